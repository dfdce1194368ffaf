package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

// slides has 12 groups of two images, of which the first three groups hold a rare class.
func slides(t *testing.T, seed uint64) *Dataset {
	var all []*Example
	grouping := &draw{seed: seed}
	for i := range 24 {
		label := uint8(max(0, min(1, 6-i)))
		e := &Example{Name: fmt.Sprintf("slide%d_%d", i/2, i%2), Width: 1, Height: 1, Depth: 1, Bands: 1}
		e.truth.read = func(raster.Box) ([]uint8, error) { return []uint8{label}, nil }
		all, grouping.names = append(all, e), append(grouping.names, fmt.Sprint(i/2))
		grouping.items = append(grouping.items, &item{imageFile: imageFile{pages: []*Example{e}}, subject: e.Name})
	}
	d, err := New("slides", []string{"common", "rare"}, all[:16], all[16:20], all[20:])
	if err != nil {
		t.Fatal(err)
	}
	d.grouping = grouping
	return d
}

func slideNames(examples []*Example) map[string]int {
	names := map[string]int{}
	for _, e := range examples {
		slide, _, _ := strings.Cut(e.Name, "_")
		names[slide]++
	}
	return names
}

func TestFoldsTestEachImageOnceAndKeepGroupsWhole(t *testing.T) {
	firstFolds := map[string]bool{}
	for seed := range uint64(10) {
		d, tested := slides(t, seed), map[*Example]int{}
		for fold := 1; fold <= 3; fold++ {
			part, err := d.Resplit(Resplit{Folds: 3, Fold: fold}, seed)
			if err != nil || len(part.All()) != 24 || len(part.Test) != 8 || len(part.Validation) == 0 {
				t.Fatalf("%+v: %v", part, err)
			}
			for _, split := range part.splits() {
				if slices.Contains(slices.Collect(maps.Values(slideNames(*split))), 1) {
					t.Errorf("a slide is in two splits: %v", slideNames(*split))
				}
			}
			if part.ClassesIn(part.Test) != 2 || part.ClassesIn(part.Train) != 2 {
				t.Errorf("fold %d lacks the rare class", fold)
			}
			for _, e := range part.Test {
				tested[e]++
			}
			if fold == 1 {
				firstFolds[fmt.Sprint(slideNames(part.Test))] = true
			}
		}
		if len(tested) != 24 {
			t.Errorf("%d of 24 images were tested", len(tested))
		}
	}
	if len(firstFolds) < 5 {
		t.Errorf("ten seeds dealt only %d different folds", len(firstFolds))
	}
	if _, err := slides(t, 0).Resplit(Resplit{Folds: 13, Fold: 1}, 0); err == nil || !strings.Contains(err.Error(), "too few for 13 folds") {
		t.Error(err)
	}
}

func TestTuningNeverHoldsAScoredImage(t *testing.T) {
	for name, change := range map[string]func(*Dataset){
		"three splits":  func(*Dataset) {},
		"no validation": func(d *Dataset) { d.Validation = nil },
		"no test":       func(d *Dataset) { d.Test = nil },
	} {
		for _, how := range []Resplit{{}, {Folds: 4, Fold: 2}} {
			d := slides(t, 1)
			change(d)
			final, err := d.Resplit(how, 1)
			if err != nil {
				t.Fatal(err)
			}
			scored := final.Test
			if scored == nil {
				scored = final.Validation
			}
			how.Tuning = true
			tuning, err := d.Resplit(how, 1)
			if err != nil || len(tuning.Test) == 0 || len(tuning.All())+len(scored) != len(d.All()) ||
				slices.ContainsFunc(tuning.All(), func(e *Example) bool { return slices.Contains(scored, e) }) {
				t.Errorf("%s, %+v: %+v, %v", name, how, tuning, err)
			}
		}
	}
	if _, err := slides(t, 1).AllForTraining().Resplit(Resplit{Tuning: true}, 1); err == nil || !strings.Contains(err.Error(), "add folds") {
		t.Error(err)
	}
}
