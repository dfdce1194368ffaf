package discover

import (
	"slices"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/imageio"
)

// A look is what a glance at an image file shows. It is zero for a file that cannot be read.
type look struct {
	pixels, bands int
	busy          float64 // the share of pixels that differ from the one before
	manyValues    bool
	binary        bool   // it has two values at most, apart from soft edges
	marked        []bool // at points all over it, whether it is bright
}

// lookAt glances at files, each at most once.
func (f *folder) lookAt(names ...string) []*look {
	looks := every.Map(names, func(name string) *look { return f.looks[name] })
	every.InParallel(len(names), func(i int) error {
		if looks[i] == nil {
			looks[i] = newLook(f.path(names[i]))
		}
		return nil
	})
	for i, name := range names {
		f.looks[name] = looks[i]
	}
	return looks
}

func newLook(path string) *look {
	const fewValues, points = 16, 1 << 14
	file, err := imageio.Open(path)
	if err != nil {
		return &look{}
	}
	page := len(file.Headers()) / 2
	header := file.Headers()[page]
	l := &look{pixels: header.Width * header.Height, bands: header.Bands, busy: 1, manyValues: true}
	blocks := header.Blocks(imageio.BlockPixels)
	stored, err := file.StoredBox(page, blocks[len(blocks)/2])
	if err != nil {
		return &look{}
	}
	p, err := maskvalue.NewPixels(stored)
	if err != nil {
		return l // it has more bands than a mask, or fractions
	}
	brightness := func(v maskvalue.Value) int {
		if c, ok := p.ColourOf(v); ok {
			return int(max(c.R, c.G, c.B))
		}
		return int(v % maskvalue.Transparent)
	}
	values, runs, top, size := map[maskvalue.Value]bool{}, 0, 0, stored.Width*stored.Height
	for r := range p.Runs() {
		runs++
		if len(values) <= fewValues {
			values[r.Value] = true
		}
		if runs < points {
			top = max(top, brightness(r.Value))
		}
	}
	l.busy, l.manyValues = float64(runs)/float64(size), len(values) > fewValues
	l.binary = len(values) <= 2 || l.manyValues && l.mayBeMask()
	for at := 0; at < size; at += size/points | 1 {
		l.marked = append(l.marked, 2*brightness(p.At(at)) > top)
	}
	return l
}

func (l *look) mayBeMask() bool {
	const mostlyFlat = 0.3
	return l.pixels > 0 && (l.busy <= mostlyFlat || !l.manyValues)
}

// overlap is the intersection over union of what two lists of masks mark, and the share of the pixels that both mark.
func overlap(a, b []*look) (iou, share float64) {
	var both, either, all float64
	for i := range a {
		for at := range min(len(a[i].marked), len(b[i].marked)) {
			both += float64(oneIf(a[i].marked[at] && b[i].marked[at]))
			either += float64(oneIf(a[i].marked[at] || b[i].marked[at]))
			all++
		}
	}
	return both / max(either, 1), both / max(all, 1)
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !test(element) })
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
