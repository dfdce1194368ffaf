package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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
			count(len(masks), "image"), some(masks), total.snapped, total.ignored))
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
	return []string{"warning: images with identical pixels are in different splits, which flatters the scores: " + some(twins)}
}

// count is a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some lists the first few names.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// firstFew joins errors, but not so many that the first scrolls out of sight.
func firstFew(errs []error) error {
	const shown = 5
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > shown {
		errs = append(errs[:shown], fmt.Errorf("and %d more", len(errs)-shown))
	}
	return errors.Join(errs...)
}
