package dataset

import (
	"fmt"

	"github.com/potts/potts/core/imageio"
)

// A Listing is an unlabelled example in a form that can be handed to another machine.
type Listing struct {
	Path, Name, Output string
	Page               int
	BandPaths          []string
}

// Listing describes an example from [Unlabelled].
func (e *Example) Listing() Listing { return Listing{e.Path, e.Name, e.output, e.page, e.bandPaths} }

// Relist is the reverse of [Example.Listing], with the model's reading. What cannot be read is returned as errors.
func Relist(listings []Listing, reading imageio.Reading) (examples []*Example, errs []error) {
	var file *imageFile
	for _, l := range listings {
		if file == nil || file.path != l.Path { // the pages of a stack come together
			file = &imageFile{path: l.Path, bandPaths: l.BandPaths, reading: reading}
			if err := file.inspect(); err != nil {
				errs, file = append(errs, err), nil
				continue
			}
		}
		if l.Page >= len(file.pages) {
			errs = append(errs, fmt.Errorf("%s no longer has a page %d", l.Path, l.Page+1))
			continue
		}
		e := file.pages[l.Page]
		e.Name, e.output = l.Name, l.Output
		examples = append(examples, e)
	}
	return examples, errs
}
