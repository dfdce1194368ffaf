package discover

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// How far pairs are believed to be images and their labels.
const (
	certain  = 1.0
	likely   = 0.5 // the names say so or the content does, but not both
	sideline = 0.1 // a factor for previews and the like, which count only where there is nothing else
)

// judge sets and returns the belief in pairs, from their names and a few of their files.
func (f *folder) judge(p *pairs) float64 {
	if p.judged {
		return p.belief
	}
	p.judged = true
	keys := spaced(p.keys, samples)
	if annotation.IsFileName(p.masks) {
		p.belief = f.judgeShapes(firstOf(p.labelsOf, keys))
		if p.belief > 0 && all(f.lookAt(firstOf(p.imagesOf, keys)...), func(l *look) bool { return !l.manyValues && l.mayBeMask() }) {
			p.belief *= likely
		}
	} else {
		p.belief = f.judgeMasks(p, keys)
		if all(f.lookAt(firstOf(p.labelsOf, keys)...), func(l *look) bool { return l.predicted }) {
			p.belief *= sideline * sideline // a model may have labelled far more images than people did
		}
	}
	const fewPairs = 3
	name := path.Base(paths.Stem(p.masks))
	mayBeChance := len(p.keys) < fewPairs && !labelWords.in(name) && !strings.Contains(name, "*")
	for _, aside := range []bool{areAside(p.images), p.hasMasksAside(), variantWords.in(p.masks), p.view, mayBeChance} {
		if aside {
			p.belief *= sideline
		}
	}
	return p.belief
}

// hasMasksAside recognises previews, and masks that were put by when better ones were made.
func (l layout) hasMasksAside() bool {
	return previewWords.in(l.masks) || staleWords.count(l.masks) > staleWords.count(l.images)
}

func areAside(images string) bool { return previewWords.in(images) || soundWords.in(images) }

func (f *folder) judgeShapes(names []string) (belief float64) {
	for _, name := range names {
		switch file, err := annotation.Read(f.path(name), ""); {
		case errors.Is(err, annotation.ErrUnknownFormat) || err == nil && file.Format.ListsImages():
		case err == nil && len(file.Labels) > 0 || errors.Is(err, annotation.ErrOnMap):
			return certain
		default: // opening the data set will say what is wrong, if nothing else is found
			belief = sideline
		}
	}
	return belief
}

func (f *folder) judgeMasks(p *pairs, keys []string) float64 {
	words := labelWords.count(p.masks) - labelWords.count(p.images)
	masks := f.lookAt(firstOf(p.labelsOf, keys)...)
	if !slices.ContainsFunc(masks, (*look).mayBeMask) {
		if words > 0 {
			return likely * sideline // opening the data set will say what is wrong, if nothing else is found
		}
		return 0
	}
	p.binary = all(masks, func(l *look) bool { return l.binary })
	const alike, broad = 0.9, 0.4
	iou, share := overlap(masks[1:], masks)
	p.view = p.binary && iou > alike && share > broad
	fits, busier, photographs := false, false, false
	for i, image := range f.lookAt(firstOf(p.imagesOf, keys)...) {
		fits = fits || image.pixels == masks[i].pixels
		busier = busier || image.busy > 2*masks[i].busy || image.manyValues && !masks[i].manyValues
		photographs = photographs || image.pixels > 0 && !image.mayBeMask() || image.manyValues && labelWords.count(p.images) == 0
	}
	switch {
	case fits && busier && photographs && (words > 0 || labelWords.count(p.images) == 0):
		return certain
	case words > 0 || fits && busier && (photographs || words == 0):
		return likely / float64(1+labelWords.count(p.images))
	}
	return 0
}

// A look is what a glance at an image file shows. It is zero for a file that cannot be read.
type look struct {
	pixels, bands int
	busy          float64 // the share of pixels that differ from the one before
	manyValues    bool
	binary        bool   // it has two values at most, apart from soft edges
	predicted     bool   // potts wrote it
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
	stamp, _, _ := imageio.ReadStamp(path) // a file of another format has none
	l.predicted = stamp != ""
	blocks := header.Blocks(imageio.BlockPixels)
	stored, err := file.StoredBox(page, blocks[len(blocks)/2])
	if err != nil {
		return &look{}
	}
	stored.Image = *stored.Slice(stored.Depth / 2)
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
	const mostlyFlat, noise = 0.3, 0.6 // a dim channel has few values too, but they are noise
	return l.pixels > 0 && (l.busy <= mostlyFlat || !l.manyValues && l.busy < noise)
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
