package dataset

import (
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
)

const plainFile = "images: images/*.png\nmasks: masks/*_GT.png\nclasses: {a: 0, b: 255}\n"

// pairs is a folder with an image and a mask of each name, and then the extra files.
func pairs(extra files, stems ...string) files {
	f := files{FileName: plainFile}
	for i, stem := range stems {
		f["images/"+stem+".png"], f["masks/"+stem+"_GT.png"] = photograph(i), binaryPNG
	}
	maps.Copy(f, extra)
	return f
}

func numbered(n int) (stems []string) {
	for i := range n {
		stems = append(stems, fmt.Sprintf("slide%d_%d", i/4, i%4))
	}
	return stems
}

func TestFoldersAsPeopleKeepThem(t *testing.T) {
	d := pairs(files{
		FileName:           "\ufeff" + strings.ReplaceAll(plainFile+"splits:\n  train: lists\\train.txt\n  test: [images/t*.png]\n", "\n", "\r\n"),
		"lists/train.txt":  "\ufeffa [1].bmp\r\n\r\n# a comment\r\n./images/caf\u00e9.png masks/x.png \r\nBIG",
		"images/BIG.PNG":   photograph(7),
		"masks/big_GT.PNG": binaryPNG,
		"images/._t1.png":  "not an image", "images/Thumbs.db": "", "images/unlabelled.png": "never opened", "images/other.jpg": "",
	}, "a [1]", "cafe\u0301", "t1", "spare").open(t)
	if got := names(d.Train) + "|" + names(d.Test); got != "images/BIG.PNG images/a [1].png images/cafe\u0301.png|images/t1.png" {
		t.Errorf("the splits are %s", got)
	}
	wantNote(t, d, "1 image with no mask (images/unlabelled.png)")
	wantNote(t, d, "1 image that no split names (images/spare.png)")
	wantNote(t, d, "another extension")
}

func TestMistakesNameTheirPlace(t *testing.T) {
	const start = "images: images/*.png\nmasks: masks/*_GT.png\n"
	for want, extra := range map[string]files{
		"dataset.yaml:4:1: unknown key":  {FileName: plainFile + "ignores: [1]"},
		"YAML took the unquoted #ff0000": {FileName: start + "classes:\n  a: 0\n  b: #ff0000\n"},
		"YAML took the unquoted #000000": {FileName: plainFile + "ignore: #000000\n"},
		"YAML took the unquoted #00ff00": {FileName: plainFile + "ignore:\n  - #00ff00\n"},
		`"008000" is no mask value`:      {FileName: start + "classes: {a: 0, b: 008000}"},
		`"2.7" is no mask value`:         {FileName: start + "classes: {a: 0, b: 2.7}"},
		"0 is listed already":            {FileName: start + "classes: {a: [128, 0, 0], b: 1}"},
		"at least two classes":           {FileName: start},
		"no image matches":               {FileName: strings.Replace(plainFile, "images/", "photos/", 1)},
		"as many *":                      {FileName: strings.Replace(plainFile, "masks/", "m*/", 1)},
		"b_GT.png is 16×16 but":          {"images/b.png": asPNG(image.NewGray(image.Rect(0, 0, 3, 2)))},
		"masks/c_GT.png":                 {FileName: plainFile + "splits: {train: ['images/*']}", "images/c.png": photograph(0)},
		"images/a.png is in two splits":  {FileName: plainFile + "splits: {train: ['images/*'], test: ['*/a.png']}"},
		`list.txt:2: "zz" names none`:    {FileName: plainFile + "splits: {train: list.txt}", "list.txt": "a\nzz\n"},
		"no list of names":               {FileName: plainFile + "splits: {train: list.txt}"},
		"would share the mask":           {FileName: strings.Replace(plainFile, "*.png", "*.*", 1), "images/a.jpg": photograph(0)},
		"images/b.png: the file is cut":  {"images/b.png": photograph(0)[:20]},
	} {
		_, err := Open(pairs(extra, "a", "b").write(t), 0)
		wantError(t, err, want)
	}
}

func splitsOf(d *Dataset) map[string]int {
	splits := map[string]int{}
	for split, examples := range d.splits() {
		for _, e := range *examples {
			splits[e.Name] = split
		}
	}
	return splits
}

func TestAutomaticSplitsAreStableAndSeeded(t *testing.T) {
	before, folder := splitsOf(pairs(nil, numbered(40)...).open(t)), pairs(nil, numbered(60)...).write(t)
	grown, err := Open(folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	after := splitsOf(grown)
	for name, split := range before {
		if after[name] != split {
			t.Errorf("%s moved when images were added", name)
		}
	}
	if reseeded, err := Open(folder, 1); err != nil || maps.Equal(splitsOf(reseeded), after) {
		t.Errorf("another seed gives the same splits; %v", err)
	}
}

func TestSmallSetsStarveNoSplit(t *testing.T) {
	for _, draw := range []float64{0, 0.25, 0.9} {
		for n := 1; n <= 12; n++ {
			groups := every.Map(make([]int, n), func(int) *group { return &group{number: draw} })
			assignByNumber(groups)
			held := slices.DeleteFunc(every.Map(groups, func(g *group) int { return g.split }), func(split int) bool { return split == trainSplit })
			if 2*len(held) > n || slices.Contains(held, 2) != (n >= 2) || slices.Contains(held, 1) != (n >= 5) {
				t.Errorf("of %d images that all draw %g, these are held out: %v", n, draw, held)
			}
		}
	}
}

func TestGroupsStayTogether(t *testing.T) {
	splits := splitsOf(pairs(files{FileName: plainFile + "group: images/*_"}, numbered(40)...).open(t))
	for name, split := range splits {
		if slide, _, _ := strings.Cut(name, "_"); split != splits[slide+"_0.png"] {
			t.Errorf("%s is apart from its slide", name)
		}
	}
}

func TestIdenticalPixelsAcrossSplitsGetAWarning(t *testing.T) {
	d := pairs(files{"images/b.png": photograph(0) + "other bytes"}, "a", "b").open(t)
	for _, e := range slices.Concat(d.Train, d.Test) {
		if _, err := e.Image(); err != nil {
			t.Fatal(err)
		}
	}
	wantNote(t, d, "identical pixels")
}

func TestDigestsFollowContentAndClasses(t *testing.T) {
	digests := func(extra files) [2]string {
		e := pairs(extra, "a").open(t).Train[0]
		image, _ := e.ImageDigest()
		mask, _ := e.MaskDigest()
		return [2]string{image, mask}
	}
	plain := digests(nil)
	reordered := digests(files{FileName: strings.Replace(plainFile, "a: 0, b: 255", "b: 255, a: 0", 1)})
	repainted := digests(files{"images/a.png": photograph(5)})
	if digests(nil) != plain || reordered[0] != plain[0] || reordered[1] == plain[1] || repainted[0] == plain[0] || repainted[1] != plain[1] {
		t.Errorf("plain %v, reordered %v, repainted %v", plain, reordered, repainted)
	}
}

func TestUnlabelledImagesNeverShareAnOutput(t *testing.T) {
	p := photograph(0)
	folder := files{"x/a.png": p, "x/A.jpg": p, "x/sub/a.png": p, "x/b.png": p, "x/bad.png": "?", "x/notes.txt": "", "y/b.png": p}.write(t)
	stack := filepath.Join(testenv.Root(), "core", "imageio", "testdata", "stack.tif")
	examples, errs := Unlabelled([]string{folder + "/x", folder + "/y/b.png", folder + "/x/a.png", stack, folder + "/gone"}, func(string) bool { return false }, imageio.Reading{}, nil)
	want := "A.jpg.png a.png.png x/b.png sub/a.png y/b.png stack_p001.png stack_p002.png stack_p003.png"
	if got := strings.Join(every.Map(examples, (*Example).Output), " "); got != want || len(errs) != 2 {
		t.Errorf("got %s, %v", got, errs)
	}
}

func TestSyntheticScenesSurviveSaving(t *testing.T) {
	const spec = "synthetic:count=5,width=40,height=30,classes=4,seed=2"
	path, err := WriteSynthetic(t.TempDir(), spec)
	if err != nil {
		t.Fatal(err)
	}
	content := func(spec string) (all []any) {
		d, err := Open(spec, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range d.All() {
			image, imageErr := e.Image()
			mask, maskErr := e.Mask()
			all = append(all, e.Output(), image, imageErr, mask, maskErr)
		}
		return append(all, d.Classes, splitsOf(d))
	}
	if digestOf(content(spec)...) != digestOf(content(path)...) {
		t.Error("the saved scenes differ from those in memory")
	}
	_, err = Open("synthetic:cuont=3", 0)
	wantError(t, err, `did you mean "count"`)
}

func TestPublicSetsHaveTheirSplits(t *testing.T) {
	for name, want := range map[string][3]int{"msrc21": {276, 59, 256}, "dubai": {42, 7, 14}, "membranes": {20, 3, 7}} {
		d, err := Open(testenv.Shared(t, name), 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := [3]int{len(d.Train), len(d.Validation), len(d.Test)}; got != want {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

func BenchmarkOpen3000(b *testing.B) {
	folder := pairs(nil, numbered(3000)...).write(b)
	for b.Loop() {
		if _, err := Open(folder, 0); err != nil {
			b.Fatal(err)
		}
	}
}

func TestNamesThatAreNotUTF8StayApart(t *testing.T) {
	examples := []*Example{{Name: "\xb1\xb2.jpg"}, {Name: "\xb3\xb4.jpg"}, {Name: "A\xe9.jpg"}, {Name: "a\xe9.png"}}
	assignOutputs(examples)
	want := []string{"\xb1\xb2.png", "\xb3\xb4.png", "A\xe9.jpg.png"}
	if got := every.Map(examples, (*Example).Output); !slices.Equal(got[:3], want) || Fold(got[3]) == Fold(got[2]) {
		t.Errorf("got %q", got)
	}
}
