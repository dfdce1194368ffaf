package dataset

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

// Notes are warnings and counts to show the user. Some come from decoding, so
// the list grows as examples are read; ask again after a run.
func (d *Dataset) Notes() []string {
	return slices.Concat(d.notes, d.classNotes, d.strayNotes(), d.twinNotes())
}

// Note puts remarks before the data set's own notes.
func (d *Dataset) Note(remarks ...string) { d.notes = slices.Concat(remarks, d.notes) }

func (d *Dataset) notef(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// leaveOut notes files, named as the dataset file would write them, that are not used.
func (d *Dataset) leaveOut(f *file, written []string, noun, which, remedy string) {
	if len(written) > 0 {
		d.notef("left out %s %s (%s)%s", phrase.Count(len(written), noun), which, phrase.Some(written), remedy)
	}
	for _, name := range written {
		d.accounted[paths.Resolve(f.folder, name)] = true
	}
}

// AccountsFor reports whether a file is used, or counted in one of the [Dataset.Notes] as left out.
func (d *Dataset) AccountsFor(path string) bool { return d.accounted[filepath.Clean(path)] }

func (d *Dataset) strayNotes() (notes []string) {
	var total strays
	var masks []string
	for _, e := range d.All() {
		if found := e.strays.Load(); found != nil && *found != (strays{}) {
			total.snapped += found.snapped
			total.ignored += found.ignored
			masks = append(masks, e.Name)
		}
	}
	if masks != nil {
		notes = append(notes, fmt.Sprintf("the masks of %s (%s) have pixels of no declared value, from JPEG compression, "+
			"soft edges or transparency: %d went to the nearest class and %d are ignored",
			phrase.Count(len(masks), "image"), phrase.Some(masks), total.snapped, total.ignored))
	}
	return notes
}

// twinNotes warns of equal images in different splits, which flatter a score.
func (d *Dataset) twinNotes() []string {
	type place struct {
		name  string
		split int
	}
	seen := map[string]place{}
	var twins []string
	for split, examples := range d.splits() {
		for _, e := range *examples {
			for _, digest := range []*string{e.pixelDigest.Load(), e.fileDigest.Load()} {
				if digest == nil {
					continue
				}
				if first, ok := seen[*digest]; !ok {
					seen[*digest] = place{e.Name, split}
				} else if first.split != split {
					twins = append(twins, fmt.Sprintf("%s (%s) = %s (%s)", e.Name, splitNames[split], first.name, splitNames[first.split]))
					break
				}
			}
		}
	}
	if twins == nil {
		return nil
	}
	return []string{"warning: images with identical pixels are in different splits, which flatters the scores: " + phrase.Some(twins)}
}
