package discover

import (
	"fmt"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/fixture"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
)

func withMasks(masks content, extra files) files {
	f := plan{"images/#.png": photo, "masks/#.png": masks}.files(8)
	maps.Copy(f, extra)
	return f
}

func TestWhatMasksMean(t *testing.T) {
	spots := inGrey(func(s scene, x, y int) int {
		return oneIf(s.depth(1, x, y) > 5) + 2*oneIf(s.depth(2, x, y) > 5)
	})
	strokes := inGrey(func(s scene, x, y int) int { return oneIf(y == 3+int(s) && x < 35) + 2*oneIf(y == 30 && x < 35) })
	seeThrough := drawn(func() canvas { return newPaletted(color.Transparent, red, blue) }, func(s scene, x, y int) color.Color {
		return []color.Color{color.Transparent, red, blue}[s.label(x, y)]
	})
	manyObjects := drawn(newGrey16, func(s scene, x, y int) color.Color {
		return color.Gray16{uint16((300 + int(s)*100 + y/5*8 + x/5) * oneIf(x%5 < 4 && y%5 < 4))}
	})
	for name, c := range map[string]struct {
		files
		want string
	}{
		"soft edges":             {withMasks(soft, nil), "[background=0..127 foreground=128..255] []"},
		"objects with a gap":     {withMasks(objects, nil), "[background=0 object=1..] []"},
		"objects beyond 255":     {withMasks(manyObjects, nil), "[background=0 object=1..] []"},
		"spots":                  {withMasks(spots, nil), "[background=0 class_1=1 class_2=2] []"},
		"strokes":                {withMasks(strokes, nil), "[class_1=1 class_2=2] [=0]"},
		"a see-through palette":  {withMasks(seeThrough, nil), "[class_1=#c80000 class_2=#0000c8] [=transparent]"},
		"one name":               {withMasks(binary, files{"classes.txt": "crack\n"}), "[background=0 crack=255] []"},
		"names sorted by CVAT":   {withMasks(binary, files{"labelmap.txt": "Crack:255,255,255::\nbackground:0,0,0::"}), "[background=0 Crack=255] []"},
		"names out of order":     {withMasks(indexed, files{"classes.csv": "id;name\n2;paint\n0;wall\n1;rust"}), "[paint=2 wall=0 rust=1] []"},
		"names in UTF-16":        {withMasks(indexed, files{"classes.txt": "\xff\xfea\x00\n\x00b\x00\n\x00c\x00"}), "[a=0 b=1 c=2] []"},
		"names of other classes": {withMasks(indexed, files{"classes.txt": "7 sky\n8 sea"}), "[background=0 class_1=1 class_2=2] []"},
	} {
		if got := describe(discover(t, c.write(t))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// formatSample is the content of a file of 21×18 pixels that another program wrote.
func formatSample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testenv.Root(), "core", "imageio", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestImagesAreFoundByContentAndNoDataIsVoid(t *testing.T) {
	labels := strings.Repeat("\x00", 21*9) + strings.Repeat("\x01", 21*9)
	d := discover(t, files{"scene.gtif": formatSample(t, "hole-uint16.tif"), "labels.npy": fixture.NPY("18, 21", []byte(labels))}.write(t))
	mask, err := d.Data.Train[0].Mask()
	if err != nil || d.images[0] != "scene.gtif" || !slices.Contains(mask.Labels, 255) {
		t.Errorf("got %s, %v and the labels %v", gist(d), err, mask.Labels)
	}
}

func plane(at func(x, y int) int) (samples []uint8) {
	for i := range sceneSide * sceneSide {
		samples = append(samples, uint8(at(i%sceneSide, i/sceneSide)))
	}
	return samples
}

// stack is a file with a page for each radius. Its mask has a disc of that size.
func stack(radii ...int) files {
	shape := fmt.Sprintf("%d, %d, %[2]d, 1", len(radii), sceneSide)
	return files{
		"stack.npy": fixture.NPY(shape, every.Map(radii, func(r int) []uint8 { return plane(scene(r).brightness) })...),
		"stack_labels.npy": fixture.NPY(shape, every.Map(radii, func(r int) []uint8 {
			return plane(func(x, y int) int { return oneIf((x-20)*(x-20)+(y-20)*(y-20) < r*r) })
		})...),
	}
}

func TestBlankSlicesAreUnlabelledUnlessObjectsTaper(t *testing.T) {
	if d := stack(0, 9, 0, 0, 10, 0, 9, 0).open(t); len(d.All()) != 3 {
		t.Errorf("three slices are labelled, but it takes %s", names(d.All()))
	}
	if text := discover(t, stack(0, 9, 0, 0, 10, 0, 9, 0).write(t)).text(""); !strings.Contains(string(text), "\nblank_masks: unlabelled\n") {
		t.Errorf("the file does not state the choice:\n%s", text)
	}
	if d := stack(0, 0, 4, 8, 10, 8, 4, 0).open(t); len(d.All()) != 8 {
		t.Errorf("a ball is labelled, but it takes only %s", names(d.All()))
	}
}

func TestMasksImplyTheAxes(t *testing.T) {
	planes := func(n int, at func(x, y int) int) string {
		return fixture.NPY(fmt.Sprintf("%d, %d, %[2]d", n, sceneSide), slices.Repeat([][]uint8{plane(at)}, n)...)
	}
	d := files{"images/a.npy": planes(6, scene(0).brightness), "masks/a.npy": fixture.NPY("40, 40", plane(scene(0).label))}.open(t)
	if d.Axes != "CYX" || d.Bands != 6 {
		t.Errorf("six channels give the axes %q and %d bands", d.Axes, d.Bands)
	}
	folder := files{"images/a.npy": planes(3, scene(0).brightness), "masks/a.npy": planes(3, func(x, y int) int { return scene(0).label(x, y) })}.write(t)
	drafts, err := Discover(folder, 0)
	if err != nil || drafts[0].Data.Axes != "ZYX" || len(drafts[0].Data.All()) != 3 {
		t.Errorf("three slices give %q, and %v", every.Map(drafts, gist), err)
	}
}

func TestBlankTestMasksAreNotScored(t *testing.T) {
	f := plan{"train/images/#.png": photo, "train/masks/#.png": indexed, "val/images/#.png": photo, "val/masks/#.png": indexed,
		"test/images/#.png": photo, "test/masks/#.png": blank}.files(3)
	if d := f.open(t); len(d.Test) != 3 || strings.Contains(names(d.All()), "test") {
		t.Errorf("the splits are %q", splitsOf(d))
	}
}

func TestForeignLabelsAreRefusedWithARemedy(t *testing.T) {
	for want, labels := range map[string]plan{
		"ImageJ ROI set; in Fiji":       {"#_RoiSet.zip": text("PK\x03\x04" + strings.Repeat("\x00", 26) + "0001-0002.roi")},
		"run lengths, as on Kaggle":     {"train.csv": text("ImageId,ClassId,EncodedPixels\n10.png,1,3 2 9 1")},
		"Label Studio export; in Label": {"masks/task-#-annotation-#-by-1-tag-rust-0.png": binary},
		"export polygons as":            {"project-1.json": text(`[{"annotations": [{"completed_by": 1}]}]`)},
		"boxes alone do not label":      {"labels/#.txt": text("0 0.5 0.5 0.2 0.2")},
	} {
		labels["#.png"] = photo
		_, err := Open(labels.files(4).write(t), 0)
		wantError(t, err, want)
	}
}

func TestABareFolderWithTwoReadingsIsNotTrainedOn(t *testing.T) {
	f := downloads["two annotators"].files(4)
	folder := f.write(t)
	_, err := Open(folder, 0)
	wantError(t, err, "2 ways", "masks_anna", "masks_ben")
	drafts, _ := Discover(folder, 0)
	f[dataset.FileName] = string(drafts[1].text(""))
	if d := f.open(t); len(d.All()) != 4 {
		t.Errorf("the chosen file gives %s", names(d.All()))
	}
}

func TestEarlierPredictionsAreNotTakenForMasks(t *testing.T) {
	folder := plan{"images/#.png": photo, "truth/#.png": sometimes(binary)}.files(9).write(t)
	for n := range scene(9) {
		labels := &imageio.Image{Width: sceneSide, Height: sceneSide, Bands: 1, Uint8: plane(n.label)}
		if err := imageio.WritePNG(filepath.Join(folder, fmt.Sprint(10+n, "_labels.png")), labels, "a model"); err != nil {
			t.Fatal(err)
		}
	}
	if d := discover(t, folder); d.masks[0] != "truth/*.png" {
		t.Errorf("got %s", gist(d))
	}
}

func TestManyNumbersAreClassesIfEachHasItsOwnLook(t *testing.T) {
	number := func(s scene, x, y int) int {
		return (1 + (y/10*4+x/10+5*int(s))%24) * oneIf(x%10 < 7 && y%10 < 7)
	}
	for classes, look := range map[int]func(s scene, x, y int) int{
		25: number,
		2:  func(s scene, x, y int) int { return (12 + int(s)%3) * oneIf(number(s, x, y) > 0) },
	} {
		image := inGrey(func(s scene, x, y int) int { return 9*look(s, x, y) + s.brightness(x, y)%20 })
		if d := (plan{"images/#.png": image, "masks/#.png": inGrey(number)}).files(9).open(t); len(d.Classes) != classes {
			t.Errorf("got %d classes, want %d", len(d.Classes), classes)
		}
	}
}
