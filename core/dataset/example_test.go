package dataset_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// formatSample is the path of one of imageio's test files, which are 21×18 pixels.
func formatSample(name string) string {
	return filepath.Join(testenv.Root(), "core", "imageio", "testdata", name)
}

func sampleFile(name string) []byte { return must(os.ReadFile(formatSample(name))) }

func pngOf(width, height int, at func(x, y int) color.NRGBA) []byte {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		m.SetNRGBA(i%width, i/width, at(i%width, i/width))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, m) // a buffer takes everything
	return file.Bytes()
}

func blackMask() []byte {
	return pngOf(21, 18, func(_, _ int) color.NRGBA { return color.NRGBA{A: 255} })
}

// openPairs saves images, each with the same mask, and opens them under some lines of a dataset file.
func openPairs(t *testing.T, lines string, mask []byte, images ...[]byte) *dataset.Dataset {
	t.Helper()
	folder := t.TempDir()
	save := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, content := range images {
		save(fmt.Sprintf("image%d.tif", i), content)
		save(fmt.Sprintf("mask%d.tif", i), mask)
	}
	save("set.yaml", []byte("images: image*.tif\nmasks: mask*.tif\n"+lines))
	return must(dataset.Open(filepath.Join(folder, "set.yaml"), 0))
}

func TestPixelsWithoutDataHaveNoLabel(t *testing.T) {
	for _, name := range []string{"hole-uint8.tif", "hole-uint16.tif", "hole-int16.tif", "hole-float32.tif", "hole-sparse.tif", "hole-alpha.tif"} {
		e := openPairs(t, "classes: {a: 0, b: 1}", blackMask(), sampleFile(name)).Train[0]
		if labels := must(e.Mask()).Labels; bytes.Count(labels, []byte{raster.Ignored}) != 16*16 || labels[0] != raster.Ignored || labels[16] != 0 {
			t.Errorf("%s has the labels %v", name, labels[:21])
		}
	}
}

func TestAMasksNoDataIsVoidUnlessItIsListed(t *testing.T) {
	labels := raster.Mask{Frame: raster.WholeFrame(21, 18), Labels: make([]uint8, 21*18)}
	labels.Labels[0], labels.Labels[1] = raster.Ignored, 1
	colours := []color.RGBA{{200, 0, 0, 255}, {0, 200, 0, 255}}
	folder := t.TempDir()
	tagged, keyed, indexed := filepath.Join(folder, "a.tif"), filepath.Join(folder, "b.png"), filepath.Join(folder, "c.png")
	for path, sink := range map[string]imageio.Sink{
		tagged:  must(imageio.NewTIFFSink(tagged, 21, 18, imageio.Legend{Numbers: []uint16{0, 1}})),
		keyed:   imageio.NewPNGSink(keyed, 21, 18, imageio.Legend{Numbers: []uint16{0, 1}}),
		indexed: imageio.NewPNGSink(indexed, 21, 18, imageio.Legend{Colours: colours}),
	} {
		if sink.Write(labels) != nil || sink.Commit() != nil {
			t.Fatal("cannot write", path)
		}
		for lines, want := range map[string]uint8{
			"classes: {a: 0, b: 1}":                                raster.Ignored,
			"classes: {a: 0, b: 1, c: 255}":                        2,
			"classes: {a: 0, b: 1, c: transparent}":                2,
			"classes: {a: 0, b: 1, c: 255}\nignore: [transparent]": raster.Ignored,
		} {
			e := openPairs(t, lines, must(os.ReadFile(path)), sampleFile("plain.bmp")).Train[0]
			if got := must(e.Mask()).Labels[:3]; !slices.Equal(got, []uint8{want, 1, 0}) {
				t.Errorf("%s under %q gives %v", filepath.Base(path), lines, got)
			}
		}
	}
}

func TestTheFourthBandIsDecidedForTheSet(t *testing.T) {
	withAlpha := func(alpha func(x, y int) int) []byte {
		return pngOf(21, 18, func(x, y int) color.NRGBA { return color.NRGBA{9, uint8(x), 7, uint8(alpha(x, y))} })
	}
	infrared := withAlpha(func(x, y int) int { return 20 + 3*x + 5*y })
	stain := withAlpha(func(x, y int) int { return max(0, 9*x+y-150) })
	edgeTile := withAlpha(func(int, int) int { return 0 })
	cutOut := withAlpha(func(x, _ int) int { return min(255, 100*x) })
	for name, c := range map[string]struct {
		images [][]byte
		bands  int
	}{
		"infrared, with a blank tile": {[][]byte{edgeTile, infrared, sampleFile("fourth-band.tif")}, 4},
		"a sparse stain":              {[][]byte{stain}, 4},
		"soft-edged cut-outs":         {[][]byte{cutOut, sampleFile("opaque-alpha.tif")}, 3},
		"among files that lack it":    {[][]byte{infrared, sampleFile("plain.bmp")}, 3},
	} {
		d := openPairs(t, "classes: {a: 0, b: 1}", blackMask(), c.images...)
		for _, e := range d.All() {
			again := must(dataset.OpenExamples(e.Path, imageio.Reading{Bands: d.Bands}))[0]
			if d.Bands != c.bands || must(e.Image()).Bands != c.bands || must(again.Image()).Bands != c.bands {
				t.Errorf("%s: the set has %d bands and %s has %d, want %d", name, d.Bands, e.Name, e.Bands, c.bands)
			}
		}
	}
}

func TestTheChannelFilesOfOneImageArePredictedOnce(t *testing.T) {
	parts := []string{formatSample("ome-part-1.tif"), formatSample("ome-part-0.tif")}
	examples, errs := dataset.Unlabelled(parts, func(string) bool { return false }, imageio.Reading{}, nil)
	if len(examples) != 3 || errs != nil || examples[0].Bands != 2 || examples[0].Path != parts[1] {
		t.Errorf("got %d examples, and %v", len(examples), errs)
	}
}

func TestBoxesOfAPNGMaskArePartsOfTheWhole(t *testing.T) {
	const width, height = 600, 300
	path := filepath.Join(t.TempDir(), "tiled.tif")
	sink := must(imageio.NewTIFFSink(path, width, height, imageio.Legend{Numbers: []uint16{0}}))
	if sink.Write(raster.Mask{Frame: raster.WholeFrame(width, height), Labels: make([]uint8, width*height)}) != nil || sink.Commit() != nil {
		t.Fatal("cannot write", path)
	}
	label := func(x, y int) uint8 { return uint8((x/3 + y*y) % 2) }
	mask := pngOf(width, height, func(x, y int) color.NRGBA { return color.NRGBA{200 * label(x, y), 0, 0, 255} })
	e := openPairs(t, `classes: {a: "#000000", b: "#c80000"}`, mask, must(os.ReadFile(path))).Train[0]
	rapid.Check(t, func(r *rapid.T) {
		left, top := rapid.IntRange(0, width-1).Draw(r, "left"), rapid.IntRange(0, height-1).Draw(r, "top")
		box := raster.Rect(left, top, rapid.IntRange(left+1, width).Draw(r, "right"), rapid.IntRange(top+1, height).Draw(r, "bottom"))
		got := must(e.ReadMask(box))
		for i := range box.Pixels() {
			if !e.ByBoxes || got.Box() != box || got.Labels[i] != label(left+i%box.Width(), top+i/box.Width()) {
				r.Fatalf("pixel %d of %v is wrong", i, got.Box())
			}
		}
	})
}

func TestWindowsThatAreDecodedTogetherAreTheSame(t *testing.T) {
	labels := make([]uint8, 21*18)
	for i := range labels {
		labels[i] = uint8(i % 251)
	}
	whole := dataset.NewExample("a", &imageio.Image{Width: 21, Height: 18, Bands: 1, Uint8: labels}, labels)
	whole.ByBoxes = false
	cut := func() []*dataset.Example {
		return []*dataset.Example{whole.Window(raster.Rect(0, 0, 9, 7)), whole.Window(raster.Rect(9, 5, 21, 18)).Window(raster.Rect(2, 3, 11, 12))}
	}
	alone, together, box := cut(), cut(), raster.Rect(1, 2, 8, 6)
	dataset.DecodeTogether(together)
	for i, window := range together {
		want := must(alone[i].ReadMask(box))
		if !slices.Equal(must(window.ReadImage(box)).Uint8, want.Labels) || !slices.Equal(must(window.ReadMask(box)).Labels, want.Labels) {
			t.Errorf("window %d has other pixels or labels", i)
		}
		if inWhole := must(whole.ReadMask(window.InWhole(want).Box())); !slices.Equal(inWhole.Labels, want.Labels) {
			t.Errorf("window %d is not where it says", i)
		}
	}
}
