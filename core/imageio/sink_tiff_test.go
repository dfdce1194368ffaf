package imageio

import (
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

// stripes has labels 0 to 2, and no data in its first column.
func stripes(frame raster.Frame) raster.Mask {
	mask := raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
	for i := range mask.Labels {
		x, y := frame.X+i%frame.Width, frame.Y+i/frame.Width
		mask.Labels[i] = uint8((x/7 + y/5) % 3)
		if x == 0 {
			mask.Labels[i] = raster.Ignored
		}
	}
	return mask
}

// writeShuffled hands a sink boxes that follow no tile, all at once.
func writeShuffled(t *testing.T, sink Sink, whole raster.Frame) {
	t.Helper()
	h := Header{Width: whole.Width, Height: whole.Height, ByBoxes: true}
	boxes := h.Blocks(300 * 300)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(boxes), func(i, j int) { boxes[i], boxes[j] = boxes[j], boxes[i] })
	var writers sync.WaitGroup
	for _, box := range boxes {
		writers.Go(func() {
			if err := sink.Write(stripes(whole.WithBox(box))); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if err := sink.Commit(); err != nil {
		t.Fatal(err)
	}
}

var someColours = []color.RGBA{{9, 8, 7, 255}, {255, 255, 255, 255}, {1, 2, 3, 255}}

func TestSinksStoreWhatTheLegendSays(t *testing.T) {
	whole := raster.WholeFrame(701, 530)
	for name, c := range map[string]struct {
		legend Legend
		want   [3]float32 // each label's first band
	}{
		"indices": {Legend{}, [3]float32{0, 1, 2}},
		"bytes":   {Legend{Numbers: []uint16{255, 0, 7}}, [3]float32{255, 0, 7}},
		"words":   {Legend{Numbers: []uint16{3, 65535, 300}}, [3]float32{3, 65535, 300}},
		"colours": {Legend{RGB: true}, [3]float32{9, 255, 1}},
	} {
		c.legend.Colours, c.legend.Stamp = someColours, func() string { return strings.Repeat("stamp", 800) }
		png, tiff := filepath.Join(t.TempDir(), name+".png"), filepath.Join(t.TempDir(), name+".tif")
		for path, sink := range map[string]Sink{
			png: NewPNGSink(png, whole.Width, whole.Height, c.legend), tiff: must(NewTIFFSink(tiff, whole.Width, whole.Height, c.legend)),
		} {
			writeShuffled(t, sink, whole)
			got := must(must(Open(path)).Stored(0))
			for i, label := range stripes(whole).Labels {
				if got.Valid[i] != (label != raster.Ignored) || got.Valid[i] && got.Sample(i, 0) != c.want[label] {
					t.Fatalf("%s has %g at pixel %d for label %d", path, got.Sample(i, 0), i, label)
				}
			}
			for _, wantWhole := range []bool{true, false} {
				if stamp, whole, err := ReadStamp(path); stamp != c.legend.Stamp() || whole != wantWhole {
					t.Errorf("%s has the stamp %.9q, and is whole: %v; %v", path, stamp, whole, err)
				}
				if err := os.Truncate(path, must(os.Stat(path)).Size()-1); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestOverviewsHoldEveryOtherPixel(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "a.tif"), raster.WholeFrame(1101, 601)
	writeShuffled(t, must(NewTIFFSink(path, whole.Width, whole.Height, Legend{Colours: someColours})), whole)
	full, p := stripes(whole), must(Open(path)).pages[0]
	if len(p.overviews) != 2 || !slices.Equal(must(p.decode(raster.Rect(0, 0, 1, 1), asMask)).Palette[:3], someColours) {
		t.Fatalf("there are %d overviews, or other colours", len(p.overviews))
	}
	for depth, overview := range p.overviews {
		for i, label := range must(overview.decode(overview.Box(), asMask)).Uint8 {
			if x, y := i%overview.Width<<(depth+1), i/overview.Width<<(depth+1); label != full.Labels[y*whole.Width+x] {
				t.Fatalf("overview %d has %d for x=%d y=%d", depth, label, x, y)
			}
		}
	}
}

func TestAnUnfinishedTIFFNeverAppears(t *testing.T) {
	folder := t.TempDir()
	sink := must(NewTIFFSink(filepath.Join(folder, "a.tif"), 600, 9, Legend{Colours: someColours}))
	if err := sink.Write(stripes(raster.WholeFrame(599, 9))); err != nil {
		t.Fatal(err)
	}
	if err := sink.Commit(); err == nil || len(must(os.ReadDir(folder))) > 0 {
		t.Errorf("Commit gives %v, and leaves %v", err, must(os.ReadDir(folder)))
	}
}
