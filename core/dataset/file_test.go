package dataset

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/fixture"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
)

// quarters gives each example's name, and its labels in the four quarters of its top row.
func quarters(t *testing.T, d *Dataset) string {
	t.Helper()
	all := every.Map(d.All(), func(e *Example) string {
		mask, err := e.Mask()
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(e.Name, every.Map([]int{0, 4, 8, 12}, func(x int) int { return int(mask.Labels[x]) }))
	})
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestWhatADatasetFileCanSay(t *testing.T) {
	p, mask := photograph(0), func(levels ...uint8) string { return asPNG(greys(levels...)) }
	for name, c := range map[string]struct {
		files
		want string
	}{
		"ranges": {files{
			FileName: "images: a.png\nmasks: m.png\nclasses: {dark: 0..127, bright: 128..}\nignore: 200", "a.png": p, "m.png": mask(0, 127, 128, 200),
		}, "a.png[0 0 1 255]"},
		"a mask for each class, the smaller on top": {files{
			FileName: "images: i/*.png\nmasks: {nucleus: n/*.png, cell: c/*.png}", "i/a.png": p, "i/b.png": p,
			"n/a.png": mask(0, 0, 9, 0), "c/a.png": mask(0, 255, 255, 255), "c/b.png": mask(1, 0, 0, 0),
		}, "i/a.png[0 2 1 2] i/b.png[2 0 0 0]"},
		"a mask for each object": {files{
			FileName: "images: i/*.png\nmasks: m/*/{any}.png\nclasses: {a: 0, b: 255}", "i/a.png": p, "m/a/1.png": mask(255, 0, 0, 0), "m/a/2.png": mask(0, 0, 0, 255),
		}, "i/a.png[1 0 0 1]"},
		"classes from folders, and sound images": {files{
			FileName:       "images: i/{class}/*.png\nmasks: m/{class}/*.png\nforeground: 128..255\nall_background: i/good/*\nleave_out: i/dent/b*",
			"i/dent/a.png": p, "i/dent/b.png": p, "i/rust/a.png": p, "i/good/a.png": p, "m/dent/a.png": mask(0, 100, 200, 0), "m/rust/a.png": mask(255, 0, 0, 0),
		}, "i/dent/a.png[0 0 1 0] i/good/a.png[0 0 0 0] i/rust/a.png[2 0 0 0]"},
		"one mask for two dates": {files{
			FileName: "images: '{any}/*.jpg'\nmasks: m/*.png\nclasses: {a: 0, b: 255}", "may/a.jpg": p, "june/a.jpg": p, "m/a.png": binaryPNG,
		}, "june/a.jpg[0 0 1 1] may/a.jpg[0 0 1 1]"},
		"names beside each mask": {files{
			FileName: "images: '*/i.png'\nmasks: '*/m.png'\nmask_names: names.txt", "a/i.png": p, "b/i.png": p,
			"a/m.png": mask(0, 1, 2, 0), "b/m.png": mask(0, 1, 0, 0), "a/names.txt": "_background_\nx\ny", "b/names.txt": "_background_\ny",
		}, "a/i.png[0 1 2 0] b/i.png[0 2 0 0]"},
		"blank masks": {files{
			FileName: plainFile + "blank_masks: unlabelled", "images/a.png": p, "images/b.png": p, "masks/a_GT.png": binaryPNG, "masks/b_GT.png": mask(0),
		}, "images/a.png[0 0 1 1]"},
	} {
		if got := quarters(t, c.open(t)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestBandFilesAreJoinedInTrainingAndInPrediction(t *testing.T) {
	flat := func(level uint8) string { return asPNG(greys(level)) }
	folder := files{
		FileName:              "images: [train_red/red_*.png, train_nir/nir_*.png]\nmasks: gt/*.png\nclasses: {a: 0, b: 255}",
		"train_red/red_1.png": flat(1), "train_nir/nir_1.png": flat(2), "gt/1.png": binaryPNG, "train_red/red_2.png": flat(1), "gt/2.png": binaryPNG,
		"new/test_red/red_7.png": flat(1), "new/test_nir/nir_7.png": flat(2), "new/test_nir/nir_8.png": flat(2),
	}.write(t)
	d, err := Open(folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	wantNote(t, d, "1 image with no file for the band")
	inputs, errs := Unlabelled([]string{filepath.Join(folder, "new")}, func(string) bool { return false }, imageio.Reading{Bands: d.Bands}, d.BandFiles)
	if len(inputs) != 1 || len(errs) != 1 {
		t.Fatalf("got %s, and %v", names(inputs), errs)
	}
	wantError(t, errs[0], "nir_8.png", "not among those given")
	for _, e := range append(d.All(), inputs...) {
		if m, err := e.Image(); err != nil || m.Bands != 2 || m.Sample(0, 0) != 1 || m.Sample(0, 1) != 2 {
			t.Errorf("%s is %v, %v", e.Name, m, err)
		}
	}
}

// scans are stacks of five slices, of which the last have blank masks.
func scans(n, blank int) files {
	f := files{FileName: "images: images/*.npy\nmasks: masks/*.npy\nclasses: {a: 0, b: 255}\n"}
	marked, empty := greys(0, 255).(*image.Gray).Pix, make([]uint8, side*side)
	for i := range n {
		f[fmt.Sprintf("images/%d.npy", i)] = fixture.NPY("5, 16, 16, 1", slices.Repeat(marked, 5))
		f[fmt.Sprintf("masks/%d.npy", i)] = fixture.NPY("5, 16, 16, 1", slices.Repeat(marked, 5-blank), slices.Repeat(empty, blank))
	}
	return f
}

func TestThePagesOfAFileShareASplitIfThereAreOtherFiles(t *testing.T) {
	d := scans(6, 0).open(t)
	splits := splitsOf(d)
	for name, split := range splits {
		if file, _, _ := strings.Cut(name, "_p"); split != splits[file+"_p001.npy"] {
			t.Errorf("%s is apart from its file", name)
		}
	}
	if lone := scans(1, 0).open(t); len(d.Test) == 0 || len(lone.Test) == 0 {
		t.Errorf("six files test on %q, and one on %q", names(d.Test), names(lone.Test))
	}
	if released := d.SplitBy(0); maps.Equal(splitsOf(released), splits) {
		t.Error("an older model would be scored on slices that it was trained on")
	}
}

func TestBlankSlicesAreLeftOutUnlessTheFileSaysOtherwise(t *testing.T) {
	f := scans(1, 2)
	d := f.open(t)
	wantNote(t, d, "left out 2 slices with a blank mask")
	if now, released := len(d.All()), len(d.SplitBy(0).All()); now != 3 || released != 5 {
		t.Errorf("it takes %d slices, and %d for an older model", now, released)
	}
	f[FileName] += "blank_masks: background"
	if all := f.open(t).All(); len(all) != 5 {
		t.Errorf("with blank_masks: background it takes only %s", names(all))
	}
}

func TestABlankMaskOfASingleImageIsBackground(t *testing.T) {
	f := pairs(files{FileName: plainFile}, "a", "b")
	f["masks/b_GT.png"] = asPNG(greys(0))
	if all := f.open(t).All(); len(all) != 2 {
		t.Errorf("it takes only %s", names(all))
	}
}

func TestScribblesOfTheFirstClassAreNotBlank(t *testing.T) {
	f := pairs(files{FileName: plainFile + "ignore: [9]\nblank_masks: unlabelled"}, "a", "b", "c")
	f["masks/b_GT.png"], f["masks/c_GT.png"] = asPNG(greys(9, 9, 9, 0)), asPNG(greys(9))
	wantNote(t, f.open(t), "left out 1 image as unlabelled, since their masks are blank (images/c.")
}

func TestLeadingZerosCountOnlyWhereTheyTellFilesApart(t *testing.T) {
	p := photograph(0)
	f := files{
		FileName:       plainFile,
		"images/7.png": p, "masks/007_GT.png": binaryPNG,
		"images/8.png": p, "images/08.png": p, "masks/08_GT.png": binaryPNG,
		"images/1.5.png": p, "masks/1.05_GT.png": binaryPNG,
	}
	wantNote(t, f.open(t), "left out 2 images with no mask (images/1.5.png, images/8.png)")
}

func TestAutomaticSplitsTrainAndTestEachClass(t *testing.T) {
	f := pairs(files{FileName: strings.Replace(plainFile, "}", ", rare: 100, lone: 50}", 1)}, numbered(12)...)
	f["masks/slide0_1_GT.png"], f["masks/slide2_2_GT.png"], f["masks/slide1_0_GT.png"] = asPNG(greys(0, 100)), asPNG(greys(0, 100)), asPNG(greys(0, 50))
	folder := f.write(t)
	for seed := range uint64(30) {
		d, err := Open(folder, seed)
		if err != nil {
			t.Fatal(err)
		}
		if d.ClassesIn(d.Train) != 4 || d.ClassesIn(d.Test) != 3 || len(d.Train) < 6 {
			t.Errorf("seed %d trains on %s and tests on %s", seed, names(d.Train), names(d.Test))
		}
		wantNote(t, d, "no test image has a pixel of the class lone,")
	}
}

func TestAClassThatTrainingLacksIsNamed(t *testing.T) {
	wantNote(t, pairs(files{
		FileName: strings.Replace(plainFile, "}", ", rare: 100}", 1) + "splits: {validation: [images/b*]}", "masks/b_GT.png": asPNG(greys(0, 100)),
	}, "a", "b").open(t), "no training image has a pixel of the class rare")
}

func TestAGroupThatLeavesNoTestImageIsAnError(t *testing.T) {
	_, err := Open(pairs(files{FileName: plainFile + "group: images/*_"}, numbered(4)...).write(t), 0)
	wantError(t, err, "dataset.yaml:4", "none is left to test on")
}

func TestAWindowsShareStaysWhole(t *testing.T) {
	if got := paths.NewPattern(`\\server\share\.\images\*.png`).Text; got != "//server/share/images/*.png" {
		t.Errorf("got %s", got)
	}
}

func FuzzDatasetFile(f *testing.F) {
	for _, seed := range []string{
		plainFile + "splits: {train: ['images/[a-b]*'], test: list.txt}", plainFile + "group: '*/'\naxes: CYX\nblank_masks: unlabelled\nignore: 3..9",
		"images: [images/a.*, images/b.*]\nmasks: {x: 'masks/a{any}.png', y: '**/b_GT.*'}\nforeground: 1..", "images: '{class}/*'\nmasks: masks/*_GT\nmask_names: n",
	} {
		f.Add(seed)
	}
	folder := pairs(files{"list.txt": "b", "masks/n": "0 x\n255 y"}, "a", "b").write(f)
	f.Fuzz(func(t *testing.T, text string) {
		if leadsOut.MatchString(text) {
			t.Skip()
		}
		if d, err := Parse([]byte(text), folder, 0); err == nil && (len(d.Train) == 0 || len(d.Classes) < 2) {
			t.Errorf("it opens with %d images and %d classes", len(d.Train), len(d.Classes))
		}
	})
}

// leadsOut finds what may be a path out of the test's folder.
var leadsOut = regexp.MustCompile(`\\|(^|[^\w*}])/|\.\.($|[^\d\n])|!`)

// Each layout in the manual starts with a comment that lists its files.
func TestTheManualsLayoutsOpen(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "datasets.md"))
	layouts := regexp.MustCompile("```yaml\n# (.*)\n([^`]*)").FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1)
	if err != nil || len(layouts) == 0 {
		t.Fatal("found no layouts", err)
	}
	for _, layout := range layouts {
		f := files{FileName: layout[2]}
		for name := range strings.FieldsSeq(layout[1]) {
			f[name] = binaryPNG
			if filepath.Ext(name) == ".json" {
				f[name] = `{"shapes": [{"label": "bus", "points": [[0, 0]]}]}`
			}
		}
		folder := f.write(t)
		d, err := Open(folder, 0)
		for name := range strings.FieldsSeq(layout[1]) {
			if err != nil || !d.AccountsFor(filepath.Join(folder, name)) || strings.Contains(strings.Join(d.Notes(), " "), "left out") {
				t.Errorf("%s does not use %s; %v", layout[2], name, err)
			}
		}
	}
}
