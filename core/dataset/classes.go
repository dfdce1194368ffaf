package dataset

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// A classSet has a bit for each label.
type classSet [4]uint64

func (s *classSet) add(label uint8) { s[label/64] |= 1 << (label % 64) }

func (s classSet) has(label int) bool { return s[label/64]>>(label%64)&1 == 1 }

func (s classSet) with(other classSet) classSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s classSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// A classIndex finds which classes examples hold, and reads no more masks than the question needs.
type classIndex struct {
	classes int
	of      map[*Example]classSet
	failed  bool // some mask could not be read; it fails again where it is used
}

func newClassIndex(classes int) *classIndex {
	return &classIndex{classes: classes, of: map[*Example]classSet{}}
}

// read adds examples to the index.
func (x *classIndex) read(examples []*Example) {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool { _, known := x.of[e]; return known })
	sets := make([]classSet, len(examples))
	errs := every.InParallel(len(examples), func(i int) error {
		e := examples[i]
		defer e.strays.Store(e.strays.Load()) // a note on the few masks read here would mislead
		for _, box := range e.Blocks(imageio.BlockPixels) {
			mask, err := e.ReadMask(box)
			if err != nil {
				return err
			}
			last := uint8(raster.Ignored)
			for _, label := range mask.Labels {
				if label != last && label != raster.Ignored {
					sets[i].add(label)
				}
				last = label
			}
			if sets[i].count() == x.classes {
				break
			}
		}
		return nil
	})
	for i, e := range examples {
		x.of[e], x.failed = sets[i], x.failed || errs[i] != nil
	}
}

// in returns the classes that the examples hold between them. It takes
// them from all over the list, since neighbours tend to hold the same classes.
func (x *classIndex) in(examples []*Example) (found classSet) {
	steps := max(1, len(examples)/(2*runtime.GOMAXPROCS(0)))
	for step := 0; step < steps && found.count() < x.classes; step++ {
		var taken []*Example
		for i := step; i < len(examples); i += steps {
			taken = append(taken, examples[i])
		}
		x.read(taken)
		for _, e := range taken {
			found = found.with(x.of[e])
		}
	}
	return found
}

// ClassesIn counts the classes that have a pixel in some of the data set's examples.
func (d *Dataset) ClassesIn(examples []*Example) int { return d.index.in(examples).count() }

// Varied returns up to n examples from all over the data set that show as many classes as they can.
func (d *Dataset) Varied(n int) (chosen []*Example) {
	all := d.All()
	d.index.in(all)
	var shown classSet
	for i := range min(n, len(all)) {
		from := i * len(all) / min(n, len(all))
		rest := slices.DeleteFunc(slices.Concat(all[from:], all[:from]), func(e *Example) bool { return slices.Contains(chosen, e) })
		d.index.read(rest[:1])
		// New classes count most, and then that the mask is not of one class throughout.
		merit := func(e *Example) int { return 2*shown.with(d.index.of[e]).count() + min(d.index.of[e].count(), 2)/2 }
		best := slices.MaxFunc(rest, func(a, b *Example) int { return merit(a) - merit(b) })
		chosen, shown = append(chosen, best), shown.with(d.index.of[best])
	}
	return chosen
}

// noteMissingClasses names the classes that cannot be learned, and those that cannot be scored.
func (d *Dataset) noteMissingClasses() {
	index := d.index
	train, test := index.in(d.Train), index.in(d.Test)
	d.classNotes = nil
	if index.failed {
		return
	}
	var untrained, untested []string
	for label, class := range d.Classes {
		if !train.has(label) {
			untrained = append(untrained, class.Name)
		}
		if !test.has(label) && len(d.Test) > 0 {
			untested = append(untested, class.Name)
		}
	}
	if untrained != nil {
		d.classNotes = append(d.classNotes, fmt.Sprintf("warning: no training image has a pixel of %s, so the model cannot learn %s",
			namesOfClasses(untrained), itOrThem(untrained)))
	}
	if untested != nil {
		why := ""
		if d.draw != nil {
			why = "; too few images have " + itOrThem(untested) + " for the automatic split to put some in both training and test"
		}
		d.classNotes = append(d.classNotes, fmt.Sprintf("warning: no test image has a pixel of %s, so the test scores cannot show how well the model finds %s%s",
			namesOfClasses(untested), itOrThem(untested), why))
	}
}

func namesOfClasses(names []string) string {
	if len(names) == 1 {
		return "the class " + names[0]
	}
	return "the classes " + strings.Join(names, ", ")
}

func itOrThem(names []string) string {
	if len(names) == 1 {
		return "it"
	}
	return "them"
}

// WithEveryClass returns some examples, and for each class that they lack the first of all that holds it.
func WithEveryClass(some, all []*Example, classes int) []*Example {
	index := newClassIndex(classes)
	found := index.in(some)
	for _, e := range all {
		if found.count() == classes {
			break
		}
		index.read([]*Example{e})
		if more := found.with(index.of[e]); more != found {
			some, found = append(slices.Clip(some), e), more
		}
	}
	return some
}
