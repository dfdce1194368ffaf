package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/potts/potts/core/imageio"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// An item is an image file of a data set.
type item struct {
	imageFile
	match   paths.Match
	missing error // why it has no labels, if it has none
}

// labels are the masks or annotation files of a data set.
type labels interface {
	classes() []Class
	// isLabel reports whether a file that matches `images` is in fact a mask.
	isLabel(written string) bool
	// find returns an error that says where the item's labels were looked for, if it has none.
	find(it *item) error
	// truth reads the headers of each item's labels.
	truth(items []*item) ([]*truthFile, error)
	notes() []string
}

func openLabels(f *file, images paths.Pattern) (labels, error) {
	if isJSON(f.masks.text) {
		return openShapeFiles(f, images)
	}
	return openMaskFiles(f, images)
}

// assemble checks a dataset file against the files that it names.
func assemble(f *file, seed uint64) (*Dataset, error) {
	d := &Dataset{Name: f.path}
	images := paths.NewPattern(f.images.text)
	source, err := openLabels(f, images)
	if err != nil {
		return nil, err
	}
	d.Classes, d.notes = source.classes(), source.notes()
	if len(d.Classes) < 2 {
		return nil, f.errorf("there must be at least two classes to tell apart, and there %s; "+
			"`potts init FOLDER` lists what the labels hold", []string{"are none", "is one"}[len(d.Classes)])
	}
	chooseColours(d.Classes)

	items, err := d.findItems(f, images, source)
	if err != nil {
		return nil, err
	}
	rules, err := readRules(f)
	if err != nil {
		return nil, err
	}
	if items, err = d.keepLabelled(f, items, rules); err != nil {
		return nil, err
	}
	if err := phrase.FirstFew(every.InParallel(len(items), func(i int) error { return items[i].inspect() })); err != nil {
		return nil, err
	}
	if err := settleAlpha(items); err != nil {
		return nil, err
	}
	truth, err := source.truth(items)
	if err != nil {
		return nil, err
	}
	if err := d.attachTruth(f, truth); err != nil {
		return nil, err
	}
	if err := d.divide(f, items, rules, seed); err != nil {
		return nil, err
	}
	all := d.All()
	assignOutputs(all)
	d.Bands, err = commonBands(all)
	return d, err
}

func (d *Dataset) findItems(f *file, images paths.Pattern, source labels) ([]*item, error) {
	matches, near, errs := images.Find(f.folder)
	err := phrase.FirstFew(errs)
	if err != nil {
		return nil, err
	}
	var items []*item
	for _, m := range matches {
		if !source.isLabel(m.Written) {
			it := &item{imageFile: imageFile{path: paths.Resolve(f.folder, m.Written), name: m.Name}, match: m}
			it.missing = source.find(it)
			items = append(items, it)
		}
	}
	near = slices.DeleteFunc(near, source.isLabel)
	const remedy = "end the pattern in .* to take every kind of image"
	switch {
	case len(items) == 0 && len(near) > 0:
		return nil, f.images.Errorf("no image matches %s, but %s would with another extension; %s", f.images.text, phrase.Some(near), remedy)
	case len(items) == 0:
		return nil, f.images.Errorf("no image matches %s; the pattern is relative to the dataset file's folder", f.images.text)
	case len(near) > 0:
		d.notef("left out %s with another extension than %s (%s); %s", phrase.Count(len(near), "image"), f.images.text, phrase.Some(near), remedy)
	}
	return items, nil
}

// keepLabelled drops the images that no split needs, so that they are never opened.
func (d *Dataset) keepLabelled(f *file, items []*item, rules splitRules) ([]*item, error) {
	var (
		kept       []*item
		unlabelled []string
		errs       []error
	)
	for _, it := range items {
		switch {
		case it.missing == nil:
			kept = append(kept, it)
		case rules.names(it):
			errs = append(errs, it.missing)
		default:
			unlabelled = append(unlabelled, it.name)
		}
	}
	if len(errs) > 0 {
		return nil, phrase.FirstFew(errs)
	}
	if len(kept) == 0 {
		return nil, f.masks.Errorf("no image has labels: %v", items[0].missing)
	}
	if len(unlabelled) > 0 {
		d.notef("left out %s with no mask (%s)", phrase.Count(len(unlabelled), "image"), phrase.Some(unlabelled))
	}
	return kept, nil
}

// commonBands lets grey and colour mix, and nothing else.
func commonBands(examples []*Example) (int, error) {
	widest := slices.MaxFunc(examples, func(a, b *Example) int { return a.Bands - b.Bands })
	for _, e := range examples {
		if e.Bands != widest.Bands && (e.Bands != 1 || widest.Bands != 3) {
			return 0, fmt.Errorf("%s has %s but %s has %s; one model cannot take both",
				cmp.Or(e.Path, e.Name), imageio.DescribeBands(e.Bands), cmp.Or(widest.Path, widest.Name), imageio.DescribeBands(widest.Bands))
		}
	}
	return widest.Bands, nil
}
