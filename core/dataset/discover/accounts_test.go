package discover

import (
	"flag"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
)

func oneOf[T any](t *rapid.T, what string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, what)
}

// randomPlan puts a layout together from the parts that dataset files can describe. bands and classes are the right reading of it.
func randomPlan(t *rapid.T) (p plan, bands, classes int) {
	name := oneOf(t, "name", "#", "img#", "scan_#", "@ (#)", "%", "site-3_#_x")
	folders := oneOf(t, "folders", "KIND", "$/KIND", "KIND/$", "case #/KIND", "data v2/KIND", "$_KIND", "")
	place := func(kind, suffix string) string {
		return path.Join(strings.Replace(folders, "KIND", kind, 1), name+suffix)
	}
	images, labels := oneOf(t, "images", "images", "raw", "JPEGImages"), oneOf(t, "labels", "masks", "gt", "annotations")
	suffix := oneOf(t, "suffix", "_mask", "-labels", "")
	if folders == "" && suffix == "" {
		suffix = "_gt"
	}
	p, bands = plan{place(images, oneOf(t, "extension", ".jpg", ".png", ".TIF")): photo}, 3
	if rapid.IntRange(0, 3).Draw(t, "a file for each band") == 0 {
		ends := oneOf(t, "bands", [2]string{"_ch1.tif", "_ch2.tif"}, [2]string{"_ch00.tif", "_ch01.tif"})
		p, bands = plan{place(images, ends[0]): channel, place(images, ends[1]): channel}, 2
	}
	kinds := []struct {
		plan
		classes int
	}{
		{plan{place(labels, suffix+".png"): binary}, 2},
		{plan{place(labels, suffix+".png"): soft}, 2},
		{plan{place(labels, suffix+".png"): indexed}, 3},
		{plan{place(labels, suffix+".png"): coloured}, 3},
		{plan{place(labels, suffix+".png"): objects}, 2},
		{plan{place(labels, suffix+"_rust.png"): upper, place(labels, suffix+"_paint.png"): lower}, 3},
		{plan{place(labels, suffix+"_object1.png"): upper, place(labels, suffix+"_object2.png"): sometimes(lower)}, 2},
		{plan{place(labels, ".json"): labelMe}, 3},
		{plan{place(labels, ".geojson"): quPath}, 3},
		{plan{place(labels, ".txt"): yolo}, 3},
	}
	kind := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind of labels")]
	maps.Copy(p, kind.plan)
	return p, bands, kind.classes
}

// addStrays drops files into the root and into the folders that there are.
func addStrays(t *rapid.T, f files) (strays []string) {
	folders := append(every.Map(slices.Sorted(maps.Keys(f)), path.Dir), ".", "old")
	kinds := plan{
		"logo.png": photo, "scale bar.tif": channel, "sketch.png": binary, "notes.txt": text("taken in May"), "sizes.csv": text("name,width\na,4"),
		"settings.json": text("{}"), "export.zip": text("PK"), "damaged.jpg": text("?"), "scan.czi": text("ZISRAW"),
	}
	for range rapid.IntRange(0, 5).Draw(t, "strays") {
		name := oneOf(t, "stray", slices.Sorted(maps.Keys(kinds))...)
		if content := kinds[name]; content != nil {
			stray := path.Join(oneOf(t, "its folder", folders...), name)
			f[stray], strays, kinds[name] = content(99, name), append(strays, stray), nil // twins could be a pair
		}
	}
	return strays
}

var leftOut = regexp.MustCompile(`left out (\d+) `)

func TestEveryFileIsUsedOrNamed(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" { // unless the command line chose one
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		p, bands, classes := randomPlan(r)
		scenes := rapid.IntRange(5, 8).Draw(r, "scenes")
		f := p.files(scenes)
		strays := addStrays(r, f)
		unused := len(strays)
		// One more scene may have lost its images or its labels.
		keeps := oneOf(r, "the last scene", [2]bool{}, [2]bool{true, false}, [2]bool{false, true})
		for pattern, content := range p {
			isImage := !strings.HasSuffix(pattern, "son") && !strings.HasSuffix(pattern, ".txt") && !labelWords.in(pattern)
			if keeps[oneIf(!isImage)] {
				for name, made := range (plan{pattern: content}).files(scenes + 1) {
					unused += oneIf(f[name] == "")
					f[name] = made
				}
			}
		}
		shown := slices.Concat(slices.Sorted(maps.Keys(p)), strays, []string{fmt.Sprint(scenes, " scenes, and of another ", keeps)})
		drafts, err := Discover(f.write(t), 0)
		if err != nil || len(drafts) != 1 {
			r.Fatalf("%q gives the readings %q, and %v", shown, every.Map(drafts, (*Draft).Summary), err)
		}
		d, named := drafts[0], 0
		notes := strings.Join(append(d.Data.Notes(), d.LeftOut...), "\n")
		for _, found := range leftOut.FindAllStringSubmatch(notes, -1) {
			n, _ := strconv.Atoi(found[1])
			named += n
		}
		if len(d.Data.All()) != scenes || d.Data.Bands != bands || len(d.Data.Classes) != classes || named != unused {
			r.Fatalf("%q gives %s, with %d bands and the classes %v. Of %d unused files, it names %d:\n%s",
				shown, gist(d), d.Data.Bands, dataset.ClassNames(d.Data.Classes), unused, named, notes)
		}
	})
}
