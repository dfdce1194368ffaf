package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/raster"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// FileName is the usual name of a folder's dataset file.
const FileName = "dataset.yaml"

// openFolder uses the folder's own dataset file, or else the one that [Discover] would draft.
func openFolder(folder string, seed uint64) (*Dataset, error) {
	if own := filepath.Join(folder, FileName); exists(own) {
		return Open(own, seed)
	}
	draft, err := Discover(folder, seed)
	if err != nil {
		return nil, err
	}
	if draft.unsureTurn != nil {
		return nil, draft.unsureTurn
	}
	d := draft.Data
	d.notes = slices.Concat([]string{fmt.Sprintf("found images %s and labels %s with %d classes; `potts init` writes these choices "+
		"into a file that you can change", draft.images, draft.masks, len(d.Classes))}, draft.Choices, d.notes)
	return d, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Discover works out a dataset file for a folder of images and labels. It reads every mask.
func Discover(folder string, seed uint64) (*Draft, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", folder)
	}
	// A folder that cannot be read is reported later, if the data turns out to need it.
	files, _ := paths.List(folder, func(sub string) bool { return !exists(filepath.Join(folder, sub, "model.potts")) })
	d := &Draft{folder: folder, seed: seed}
	if err := d.findLayout(files); err != nil {
		return nil, err
	}
	labelled, masks, err := d.pair()
	if err != nil {
		return nil, err
	}
	if !isJSON(d.masks) {
		found, err := surveyMasks(masks)
		if err != nil {
			return nil, err
		}
		if err := d.guessClasses(found, files); err != nil {
			return nil, err
		}
		if len(d.Classes) < 2 && found.masksWhere(func(t tally) bool { return t.lossy }) > 0 {
			return nil, fmt.Errorf("the masks %s in %s show only one class; JPEG does not keep apart values as close as 0, 1 and 2, "+
				"so export such masks again as PNG", d.masks, folder)
		}
		if len(d.Classes) < 2 {
			return nil, fmt.Errorf("the masks %s in %s hold only one class, and it takes two to learn from", d.masks, folder)
		}
	}
	err = d.open()
	if unsure, ok := errors.AsType[unsureTurnError](err); ok {
		unsure.file = "the dataset file, which `potts init` writes,"
		d.unsureTurn = unsure
		d.choose("set mask_orientation before you train, since %s is turned by EXIF and %s fits it either way round", unsure.image, unsure.mask)
		err = d.open()
	}
	if err == nil && isJSON(d.masks) {
		err = d.measureShapes()
	}
	if err == nil {
		d.chooseSplits(guessSplits(files, labelled))
	}
	return d, err
}

// pair returns the images that have labels and, if those are masks, their paths.
func (d *Draft) pair() (labelled []*item, masks []string, err error) {
	f, images := &file{path: d.folder, folder: d.folder, images: entry{text: d.images}, masks: entry{text: d.masks}}, paths.NewPattern(d.images)
	var source labels
	if isJSON(d.masks) {
		source, err = openShapeFiles(f, images)
	} else {
		pairs, failure := newPairing(f, images)
		source, err = &maskFiles{pairing: pairs}, failure
	}
	if err != nil {
		return nil, nil, err
	}
	labelled, err = new(Dataset).findItems(f, images, source)
	labelled = slices.DeleteFunc(labelled, func(it *item) bool { return it.missing != nil })
	if files, ok := source.(*maskFiles); ok && err == nil {
		masks, err = files.paths(labelled)
	}
	return labelled, masks, err
}

// open reads the draft as any dataset file is read, so that both give the same data.
func (d *Draft) open() error {
	root, err := yamlfile.Parse(d.folder, d.text(""))
	if err != nil {
		return err
	}
	f, err := parseFile(d.folder, d.folder, root)
	if err != nil {
		return err
	}
	if d.unsureTurn != nil {
		f.maskTurn.text = asViewed // either will do for listing classes and splits
	}
	data, err := assemble(f, d.seed)
	if err == nil {
		d.Data = data
	}
	return err
}

// measureShapes draws all shapes, to list the classes with their shares.
func (d *Draft) measureShapes() error {
	all := d.Data.All()
	counts := make([][raster.Ignored + 1]int64, len(all))
	err := phrase.FirstFew(every.InParallel(len(all), func(i int) error {
		mask, err := all[i].Mask()
		for _, label := range mask.Labels {
			counts[i][label]++
		}
		return err
	}))
	share := func(label int) float64 {
		var own, total int64
		for i, e := range all {
			own, total = own+counts[i][label], total+int64(e.Width*e.Height)
		}
		return 100 * float64(own) / float64(total)
	}
	for label, class := range d.Data.Classes {
		d.Classes = append(d.Classes, DraftClass{class.Name, []string{class.Name}, share(label)})
	}
	d.Classes[0].Values = []string{backgroundLabel}
	if share(raster.Ignored) > 0 {
		d.Ignored = []DraftClass{{"", []string{voidLabel}, share(raster.Ignored)}}
	}
	d.choose("pixels outside every shape are the class background; move %s to ignore if only parts of the images were labelled", backgroundLabel)
	return err
}
