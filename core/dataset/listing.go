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
	Slices             []Listing `json:",omitempty"` // of a volume that has a file for each
}

// Listing describes an example from [Unlabelled].
func (e *Example) Listing() Listing {
	l := Listing{Path: e.Path, Name: e.Name, Output: e.output, Page: e.page, BandPaths: e.bandPaths}
	for _, slice := range e.slices {
		l.Slices = append(l.Slices, slice.Listing())
	}
	return l
}

// Relist is the reverse of [Example.Listing], with the model's reading. What cannot be read is returned as errors.
func Relist(listings []Listing, reading imageio.Reading) (examples []*Example, errs []error) {
	var file *imageFile
	for _, l := range listings {
		if l.Slices != nil {
			e, err := relistVolume(l, reading)
			if err != nil {
				errs = append(errs, err)
			} else {
				examples = append(examples, e)
			}
			continue
		}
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

func relistVolume(l Listing, reading imageio.Reading) (*Example, error) {
	pictures, errs := Relist(l.Slices, reading)
	if errs != nil {
		return nil, errs[0]
	}
	e, err := stack(l.Name, pictures)
	if err == nil {
		e.output = l.Output
	}
	return e, err
}
