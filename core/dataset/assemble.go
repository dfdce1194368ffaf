package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// An item is an image file of a data set.
type item struct {
	imageFile
	match      paths.Match
	subject    string   // what it shows: the same for images that share a mask
	labelFiles []string // none if it is all background
	isGap      bool     // it is a slice without labels, in a volume that has some
}

// labels are the masks or annotation files of a data set.
type labels interface {
	classes() []Class
	// background is the label of pixels that nothing marks.
	background() uint8
	// isLabel reports whether a file that matches `images` is in fact a mask.
	isLabel(written string) bool
	// files lists them as the dataset file would write them.
	files() []string
	// lacks returns an error that says where the item's labels were looked for, if it has none.
	lacks(it *item) error
	// truth reads the headers of each item's labels, and sets its labelFiles.
	truth(items []*item) ([]*truthFile, error)
}

// assemble checks a dataset file against the files that it names.
func assemble(f *file, seed uint64) (*Dataset, error) {
	d := &Dataset{Name: f.path, Axes: f.axes.text, file: f, Validity: f.reading.Validity, accounted: map[string]bool{}}
	images := paths.NewPattern(f.images.text)
	items, near, err := findItems(f, images)
	if err != nil {
		return nil, err
	}
	var source labels
	switch {
	case isOnMap(f, items):
		source, err = d.openLayerFiles(f, images, items)
	case annotation.IsFileName(f.masks[0].text):
		source, err = d.openShapeFiles(f, images, items)
	default:
		source, err = d.openMaskFiles(f, images, items)
	}
	if err != nil {
		return nil, err
	}
	d.Classes = source.classes()
	if len(d.Classes) < 2 {
		return nil, f.errorf("there must be at least two classes to tell apart, and there %s; "+
			"`potts init FOLDER` lists what the labels hold", []string{"are none", "is one"}[len(d.Classes)])
	}
	chooseColours(d.Classes)

	rules, err := d.readRules(f)
	if err != nil {
		return nil, err
	}
	items, err = d.keepImages(f, items, near, source)
	if err != nil {
		return nil, err
	}
	items, err = d.findBands(f, images, items)
	if err != nil {
		return nil, err
	}
	series := findSeries(f, items, source)
	items, err = d.keepLabelled(f, items, source, rules)
	if err != nil {
		return nil, err
	}
	if err := d.openItems(f, items, source); err != nil {
		return nil, err
	}
	items, err = d.makeVolumes(f, items, series)
	if err != nil {
		return nil, err
	}
	d.index = newClassIndex(len(d.Classes))
	blank := d.findBlanks(f, items, source.background())
	d.ignoreBlankSlices(f, items, source.background())
	if err := d.divide(f, rules, &draw{items: items, seed: seed, index: d.index, blank: blank, guessed: d.GuessedBlanks != ""}); err != nil {
		return nil, err
	}
	if len(d.Train) == 0 {
		return nil, f.errorf("the train split has no labelled images")
	}
	d.noteMissingClasses()
	d.noteSharedPolygons()
	all := d.All()
	assignOutputs(all)
	d.Bands, err = commonBands(all)
	return d, err
}

// findItems also returns the images that would match but for their extension.
func findItems(f *file, images paths.Pattern) (items []*item, near []string, err error) {
	matches, near, errs := images.Find(f.folder)
	for _, m := range matches {
		it := &item{imageFile: imageFile{path: paths.Resolve(f.folder, m.Written), name: m.Name}, match: m, subject: m.Class + paths.Key(m.Stars)}
		it.reading = f.reading
		items = append(items, it)
	}
	return items, near, phrase.FirstFew(errs)
}

// keepImages drops the matches that are masks, that are no images of their own, or that `leave_out` names.
func (d *Dataset) keepImages(f *file, items []*item, near []string, source labels) (kept []*item, err error) {
	isOther := func(written string) bool {
		return source.isLabel(written) || IsPicture(paths.Resolve(f.folder, written)) || IsCompanion(paths.Resolve(f.folder, written))
	}
	var named []string
	for _, it := range items {
		switch {
		case isOther(it.match.Written):
		case matchesAny(f.leaveOut, it.match.Written):
			named = append(named, it.match.Written)
		default:
			kept = append(kept, it)
		}
	}
	near = slices.DeleteFunc(near, isOther)
	const remedy = "end the pattern in .* to take every kind of image"
	switch {
	case len(kept) == 0 && len(named) > 0:
		return nil, f.leaveOut[0].Errorf("leave_out names every image")
	case len(kept) == 0 && len(near) > 0:
		return nil, f.images.Errorf("no image matches %s, but %s would with another extension; %s", f.images.text, phrase.Some(near), remedy)
	case len(kept) == 0:
		return nil, f.images.Errorf("no image matches %s; the pattern is relative to the dataset file's folder", f.images.text)
	}
	d.leaveOut(f, near, "image", "with another extension than "+f.images.text, "; "+remedy)
	d.leaveOut(f, named, "image", "that leave_out names", "")
	return kept, nil
}

// findBands gives each item the files of its further bands, and drops those that lack one.
func (d *Dataset) findBands(f *file, images paths.Pattern, items []*item) ([]*item, error) {
	if len(f.bands) > 0 {
		d.BandFiles = []string{images.Text}
	}
	for _, band := range f.bands {
		pairs, err := newPairing(f, images, items, band)
		if err != nil {
			return nil, err
		}
		d.BandFiles = append(d.BandFiles, pairs.pattern.Text)
		var (
			whole   []*item
			lacking []string
		)
		for _, it := range items {
			switch found := pairs.partners(it); len(found) {
			case 0:
				if !pairs.written[it.match.Written] { // or else it is this band of another image
					lacking = append(lacking, it.match.Written)
				}
			case 1:
				it.bandPaths, whole = append(it.bandPaths, pairs.path(found[0])), append(whole, it)
			default:
				return nil, band.Errorf("%s has several files for this band: %s", it.path, phrase.Some(writtenOf(found)))
			}
		}
		if len(whole) == 0 {
			return nil, band.Errorf("%v", pairs.lacks(items[0], "file for this band"))
		}
		d.leaveOut(f, lacking, "image", "with no file for the band "+band.text, "")
		items = whole
	}
	return items, nil
}

// keepLabelled drops the images that no split needs, so that they are never opened.
func (d *Dataset) keepLabelled(f *file, items []*item, source labels, rules splitRules) ([]*item, error) {
	var (
		kept       []*item
		unlabelled []string
		errs       []error
	)
	for _, it := range items {
		switch missing := source.lacks(it); {
		case missing == nil || it.isGap || matchesAny(f.allBackground, it.match.Written):
			kept = append(kept, it)
		case rules.names(it):
			errs = append(errs, missing)
		default:
			unlabelled, d.WithoutMasks = append(unlabelled, it.match.Written), append(d.WithoutMasks, it.path)
		}
	}
	if len(errs) > 0 {
		return nil, phrase.FirstFew(errs)
	}
	if len(kept) == 0 {
		return nil, f.masks[0].Errorf("no image has labels: %v", source.lacks(items[0]))
	}
	d.leaveOut(f, unlabelled, "image", "with no mask", "")
	return kept, nil
}

// openItems reads the headers of the images and of their labels.
func (d *Dataset) openItems(f *file, items []*item, source labels) error {
	if err := phrase.FirstFew(every.InParallel(len(items), func(i int) error { return items[i].inspect() })); err != nil {
		return err
	}
	if err := cmp.Or(settleAlpha(items), d.settleDirections(items)); err != nil {
		return err
	}
	var (
		labelled []*item
		truth    []*truthFile
	)
	for _, it := range items {
		switch {
		case matchesAny(f.allBackground, it.match.Written):
			it.subject, truth = it.match.Name, append(truth, uniformTruth(it, source.background()))
		case it.isGap:
			truth = append(truth, uniformTruth(it, raster.Ignored))
		default:
			labelled = append(labelled, it)
		}
	}
	files, err := source.truth(labelled)
	if err != nil {
		return err
	}
	for _, it := range items {
		for _, file := range slices.Concat([]string{it.path}, it.bandPaths, it.file.Companions(), it.labelFiles) {
			d.accounted[filepath.Clean(file)] = true
		}
	}
	unused := slices.DeleteFunc(source.files(), func(written string) bool { return d.accounted[paths.Resolve(f.folder, written)] })
	d.leaveOut(f, unused, "label file", "with no image in use", "")
	return d.attachTruth(f, append(truth, files...))
}

// uniformTruth gives every pixel of an item one label.
func uniformTruth(it *item, label uint8) *truthFile {
	return &truthFile{
		item: it, path: it.path, headers: it.headers,
		digest: func() (string, error) { return digestOf("all", label, it.headers), nil },
		read: func(_ int, box raster.Box) ([]uint8, strays, error) {
			return slices.Repeat([]uint8{label}, box.Pixels()), strays{}, nil
		},
	}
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
