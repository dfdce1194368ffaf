package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/internal/phrase"
)

// TestToTraining is the usual ratio of the test images to all others in an automatic split.
const TestToTraining = testShare / (1 - testShare)

// A Resplit is what a pipeline changes in a data set's splits. The zero value changes nothing.
type Resplit struct {
	// Folds, if set, deals all labelled images into so many folds. Fold, counted from 1, is then the test split.
	Folds int `json:"folds,omitempty"`
	Fold  int `json:"fold,omitempty"`
	// Tuning then drops the images that would be scored, and tests on others that nothing is trained on.
	Tuning bool `json:"tuning,omitempty"`
}

// HasAutomaticSplits reports whether a seed decided the splits.
func (d *Dataset) HasAutomaticSplits() bool { return d.draw != nil }

// Resplit returns the data set with other splits. The seed is the one that it was opened with.
func (d *Dataset) Resplit(how Resplit, seed uint64) (*Dataset, error) {
	if how == (Resplit{}) {
		return d, nil
	}
	other := *d
	if other.index == nil {
		other.index = newClassIndex(len(d.Classes))
	}
	if how.Folds > 0 {
		if err := other.testOnFold(how.Fold, how.Folds, seed); err != nil {
			return nil, err
		}
	}
	if how.Tuning {
		if err := other.dropScored(seed); err != nil {
			return nil, err
		}
	}
	other.noteMissingClasses()
	return &other, nil
}

func (d *Dataset) testOnFold(fold, folds int, seed uint64) error {
	all := d.All()
	groups, labelled := d.stratified(all, seed)
	if labelled < folds {
		return fmt.Errorf("%s has %s to deal out, which is too few for %d folds; ask for fewer. The images of one stack or group count as one",
			d.Name, phrase.Count(labelled, "labelled image"), folds)
	}
	validates := len(d.Validation) > 0
	d.Train, d.Test = takeEvery(all, groups, folds, fold-1)
	d.Validation = nil
	if validates {
		d.Train, d.Validation = d.setAside(d.Train, seed)
	}
	return nil
}

// dropScored tests on the validation images, and takes others from training in their place, because
// stages train on the validation split too. If those are the scored ones, or absent, it tests on training images.
func (d *Dataset) dropScored(seed uint64) error {
	hasTest, validates := AnyLabelled(d.Test), AnyLabelled(d.Validation)
	if !hasTest && !validates {
		return fmt.Errorf("%s has only training images, so none would be left to score the chosen options on; add folds: 5, or a test split", d.Name)
	}
	if hasTest && validates {
		d.Test = d.Validation
	} else {
		d.Train, d.Test = d.setAside(d.Train, seed)
	}
	if !AnyLabelled(d.Test) {
		return fmt.Errorf("%s has too few training images to hold some out and choose options on them; label more, or give it a validation split", d.Name)
	}
	d.Name, d.Validation = d.Name+" (for tuning)", nil
	if validates {
		d.Train, d.Validation = d.setAside(d.Train, seed)
	}
	return nil
}

// setAside holds out one group in five, as automatic splits do for validation. It takes none of three or fewer.
func (d *Dataset) setAside(examples []*Example, seed uint64) (kept, held []*Example) {
	const period, first = 5, 3
	groups, _ := d.stratified(examples, seed)
	return takeEvery(examples, groups, period, first)
}

// takeEvery takes the examples of the groups at first, first+period and so on. Both lists keep the examples' order.
func takeEvery(examples []*Example, groups []*group, period, first int) (left, taken []*Example) {
	isTaken := map[*Example]bool{}
	for i := first; i < len(groups); i += period {
		for _, e := range groups[i].examples {
			isTaken[e] = true
		}
	}
	for _, e := range examples {
		if isTaken[e] {
			taken = append(taken, e)
		} else {
			left = append(left, e)
		}
	}
	return left, taken
}

// stratified returns the examples' groups by their rarest class, and else at random, so that dealing
// them in turn spreads each class evenly. The first so many have a labelled pixel.
func (d *Dataset) stratified(examples []*Example, seed uint64) (groups []*group, labelled int) {
	d.index.read(examples)
	groups = d.groupsOf(examples, seed)
	holders := make([]int, len(d.Classes))
	for _, g := range groups {
		for _, e := range g.examples {
			g.classes = g.classes.with(d.index.of[e])
		}
		for label := range holders {
			if g.classes.has(label) {
				holders[label]++
			}
		}
		labelled += min(g.classes.count(), 1)
	}
	rarity := map[*group]int{}
	for _, g := range groups {
		rarity[g] = math.MaxInt
		for label, count := range holders {
			if g.classes.has(label) {
				rarity[g] = min(rarity[g], count*len(holders)+label)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(rarity[a], rarity[b]) })
	return groups, labelled
}

// groupsOf returns the groups of some examples as automatic splits would form them, in the order of their numbers.
func (d *Dataset) groupsOf(examples []*Example, seed uint64) []*group {
	dr := d.grouping
	if dr == nil { // the examples are not files, and each stands alone
		dr = &draw{seed: seed}
		for _, e := range examples {
			dr.items = append(dr.items, &item{imageFile: imageFile{pages: []*Example{e}}, subject: e.Name})
		}
	}
	wanted := map[*Example]bool{}
	for _, e := range examples {
		wanted[e] = true
	}
	groups := dr.groups(SplitRule)
	for _, g := range groups {
		g.examples = slices.DeleteFunc(g.examples, func(e *Example) bool { return !wanted[e] })
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.examples) == 0 })
}
