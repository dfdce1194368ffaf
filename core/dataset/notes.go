package dataset

import (
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset/internal/phrase"
)

// Notes are warnings and counts to show the user. Some come from decoding, so
// the list grows as examples are read; ask again after a run.
func (d *Dataset) Notes() []string {
	return slices.Concat(d.notes, d.strayNotes(), d.twinNotes())
}

func (d *Dataset) notef(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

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
