package paint

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

func TestBandsInSeveralFilesArePaintedAsOneImage(t *testing.T) {
	for name, c := range map[string]struct{ file, text string }{
		"without labels": {"%d.1_%s.png", `images: ["*_dapi.png", "*_gfp.*"]`},
		"with labels":    {"%[2]s/%[1]d.1.png", "images: [dapi/*.png, gfp/*.png]\nmasks: masks/*.png\nclasses: {background: 0, object: 1}\nsplits: {}"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			grey := func(path string, samples []uint8) {
				check(t, imageio.WritePNG(filepath.Join(root, path), &imageio.Image{Width: scenery.Width, Height: scenery.Height, Bands: 1, Uint8: samples}, ""))
			}
			for i := range 2 { // only the second band tells the classes
				grey(fmt.Sprintf(c.file, i, "dapi"), bytes.Repeat([]uint8{50}, scenery.Width*scenery.Height))
				grey(fmt.Sprintf(c.file, i, "gfp"), bytes.ReplaceAll(scenery.Mask(i).Labels, []uint8{1}, []uint8{200}))
			}
			if strings.Contains(c.text, "masks") {
				grey("masks/0.1.png", scenery.Mask(0).Labels)
			}
			write(t, filepath.Join(root, dataset.FileName), c.text)
			v := serve(t, Config{Folder: root})
			if files := v.painter.folder.listing().Files; len(files) != 2 || files[0].Pages[0][2] != 2 || v.painter.Notes() != nil {
				t.Fatalf("it lists %v, and notes %q", files, v.painter.Notes())
			}
			check(t, v.Dots(1, int(scenery.Mask(1).Labels[0]), image.Pt(0, 0)))
			v.scribble(0, scribbler().Scribbles[0])
			v.call("label-all", nil)
			if s := v.await(func(s report) bool { return s.Job.Report != "" }); !strings.HasPrefix(s.Job.Report, "Labelled 2 images") {
				t.Fatal(s.Job.Report)
			}
			if got := score.Count(scenery.Mask(1), v.answer(1), 2).MeanIoU(); got < 80 {
				t.Errorf("the mean IoU is %.1f", got)
			}
			v.stop()
			if d, masks := masksOf(t, filepath.Join(root, "painted")); d.Bands != 2 || len(masks) != 2 {
				t.Errorf("the painted data set has %d bands and %d masks", d.Bands, len(masks))
			}
		})
	}
}

func TestCloudsStayHiddenWhenAFolderIsPainted(t *testing.T) {
	root, pixels := t.TempDir(), scenery.Width*scenery.Height
	grey := func(path string, samples []uint8) {
		check(t, imageio.WritePNG(filepath.Join(root, path), &imageio.Image{Width: scenery.Width, Height: scenery.Height, Bands: 1, Uint8: samples}, ""))
	}
	clouds := make([]uint8, pixels)
	clouds[pixels-1] = 4
	grey("a_red.png", bytes.ReplaceAll(scenery.Mask(0).Labels, []uint8{1}, []uint8{200}))
	grey("a_clouds.png", clouds)
	write(t, filepath.Join(root, dataset.FileName), `{images: ["*_red.png", "*_clouds.png"], validity: {band: 2, invalid: [4]}}`)
	v := serve(t, Config{Folder: root})
	v.scribble(0, scribbler().Scribbles[0])
	v.call("label-all", nil)
	if s := v.await(func(s report) bool { return s.Job.Report != "" }); !strings.HasPrefix(s.Job.Report, "Labelled 1 image") {
		t.Fatal(s.Job.Report)
	}
	if labels := v.answer(0).Labels; labels[pixels-1] != raster.Ignored || labels[0] == raster.Ignored {
		t.Errorf("a clear pixel has the label %d, and a clouded one %d", labels[0], labels[pixels-1])
	}
	v.stop()
	if d, _ := masksOf(t, filepath.Join(root, "painted")); d.Bands != 1 || d.Validity == nil {
		t.Errorf("the painted data set has %d bands, and the rule %v", d.Bands, d.Validity)
	}
}

// The file's overviews hold their own number and their column, unlike its pixels, so that a tile shows which it came from.
func TestAViewFromAfarComesFromTheOverviews(t *testing.T) {
	for _, name := range []string{"overviews.tif", "overviews-ome.tif"} {
		root := t.TempDir()
		content, err := os.ReadFile(filepath.Join("testdata", name))
		check(t, err)
		write(t, filepath.Join(root, name), string(content))
		v := serve(t, Config{Folder: root})
		for level, overview := range []uint8{0, 0, 4, 4} { // it has only one of a quarter of the size
			rgba := v.call("pixels", painttest.Fields{"level": level, "bands": []int{0, 1, 1}, "white": 1})
			if first, last := rgba[:2], rgba[len(rgba)-4:][:2]; first[0] != overview || level == 2 && !slices.Equal(last, []uint8{4, 63}) {
				t.Errorf("%s: level %d starts with %v and ends with %v", name, level, first, last)
			}
		}
	}
}
