// Package discover works out a dataset file for a folder of images and labels.
//
// It follows one rule: every file in the folder is accounted for. Each reading of the folder
// is weighed by the images that it labels, and the heaviest is taken. The files that it leaves
// over are named. Where readings that are about as good give different labels, the user chooses.
package discover

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/phrase"
)

// Open finds the examples of a dataset file, of generated scenes, or of a folder:
// by its own dataset file, or else by the one that [Discover] drafts.
func Open(spec string, seed uint64) (*dataset.Dataset, error) {
	if info, err := os.Stat(spec); dataset.IsSynthetic(spec) || err != nil || !info.IsDir() || exists(filepath.Join(spec, dataset.FileName)) {
		return dataset.Open(spec, seed)
	}
	drafts, err := findDrafts(spec, seed, false)
	if err != nil {
		return nil, err
	}
	if len(drafts) > 1 {
		text := fmt.Sprintf("%s can be read in %d ways:", spec, len(drafts))
		for i, d := range drafts {
			text += fmt.Sprintf("\n  %d. %s", i+1, d.Summary())
		}
		return nil, fmt.Errorf("%s\n`potts init` writes a dataset file and a picture for each, for you to choose from", text)
	}
	d := drafts[0]
	if d.unsureTurn != nil {
		return nil, d.unsureTurn
	}
	d.Data.Note(slices.Concat([]string{fmt.Sprintf("found %s, with %d classes; `potts init` writes these choices into a file that you can change",
		d.Summary(), len(d.Data.Classes))}, d.Choices, d.LeftOut)...)
	return d.Data, nil
}

// Discover drafts a dataset file for a folder, or several if the folder can be read in several ways. It reads every mask.
func Discover(root string, seed uint64) ([]*Draft, error) { return findDrafts(root, seed, true) }

// findDrafts takes stacks for volumes only in a draft that the user will see.
func findDrafts(root string, seed uint64, proposesVolumes bool) ([]*Draft, error) {
	const mostDrafts = 4
	f, err := listFolder(root)
	if err != nil {
		return nil, err
	}
	f.proposesVolumes = proposesVolumes
	readings, errs := f.readings()
	mappings, unreadable := f.mappings(readings)
	if len(mappings) > 0 {
		return f.draftMaps(mappings[:min(len(mappings), mostDrafts)], seed)
	}
	if len(readings) == 0 {
		return nil, f.refuse(append(errs, unreadable...))
	}
	var drafts []*Draft
	for _, r := range readings[:min(len(readings), mostDrafts)] {
		if len(drafts) > 0 && r.meaning == "" && all(r.files(), func(name string) bool { return drafts[0].Data.AccountsFor(f.path(name)) }) && drafts[0].listed {
			continue // such as the PNG files that a panoptic COCO file refers to
		}
		for _, r := range f.withAxes(r) {
			d, err := f.draft(r, seed)
			switch {
			case err != nil:
				errs = append([]error{err}, errs...)
			case len(drafts) > 0 && d.agreesWith(drafts[0]):
				drafts[0].choose("%s would give the same labels", d.Summary())
			default:
				drafts = append(drafts, d)
			}
		}
		if len(drafts) == 0 {
			return nil, errs[0] // a lesser reading must not hide what is wrong with the best
		}
	}
	slices.SortStableFunc(drafts, func(a, b *Draft) int { return slices.Compare(a.masks, b.masks) })
	return drafts, nil
}

// refuse says what the folder holds, when no reading pairs any of it.
func (f *folder) refuse(unreadable []error) error {
	text := fmt.Sprintf("cannot pair images with labels in %s; give each mask its image's name in a folder called masks, "+
		"or write a dataset file that says where they are", f.root)
	isUnlabelled := true
	if len(f.images) == 0 {
		text = fmt.Sprintf("there are no images in %s that potts can read", f.root)
	} else if len(unreadable) > 0 {
		return phrase.FirstFew(unreadable)
	}
	var lines string
	for _, family := range families(f.files) {
		lines += "\n  " + count(family)
		if foreign := f.whyForeign(family[0]); foreign != "" && len(f.images) > 0 {
			text = fmt.Sprintf("cannot use the labels in %s, such as %s: %s", f.root, family[0], foreign)
			isUnlabelled = false
		}
	}
	if lines != "" {
		text += ".\nThe folder holds:" + lines
	}
	if isUnlabelled {
		return NoLabelsError(text)
	}
	return errors.New(text)
}

// A NoLabelsError says that nothing in a folder looks like the labels of its images.
type NoLabelsError string

func (e NoLabelsError) Error() string { return string(e) }
