package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/potts/potts/core/imageio"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/internal/phrase"
)

// A photograph with an EXIF orientation is stored one way round and viewed
// another, and labels without one may have been drawn on either: labelling
// tools differ, and so do versions of one tool.
const (
	asViewed = "viewed"
	asStored = "stored"
)

var maskTurns = []string{asViewed, asStored}

func (p *truthPage) fitsViewed() bool {
	mask, image := p.headers[p.page], p.item.headers[p.page]
	return mask.Width == image.Width && mask.Height == image.Height
}

func (p *truthPage) mayNeedTurn() bool {
	return p.item.headers[p.page].Orientation.Moves() && !p.headers[p.page].Orientation.Moves()
}

func (p *truthPage) fitsStored() bool {
	mask, image := p.headers[p.page], p.item.headers[p.page]
	if image.Orientation.Transposes() {
		mask.Width, mask.Height = mask.Height, mask.Width
	}
	return p.mayNeedTurn() && mask.Width == image.Width && mask.Height == image.Height
}

// settleTurns decides which labels need their image's turn. Their size tells, except for a
// square, mirrored or upside-down image. Then the dataset file does, or else the sizes of the
// other labels if they all agree. The image's edges are no guide: coarse labels often follow
// them better the wrong way round.
func (d *Dataset) settleTurns(f *file, pages []*truthPage) error {
	var viewed, stored, unsure []*truthPage
	for _, p := range pages {
		switch {
		case !p.mayNeedTurn():
		case p.fitsViewed() && p.fitsStored():
			unsure = append(unsure, p)
		case p.fitsStored():
			stored = append(stored, p)
		default:
			viewed = append(viewed, p)
		}
	}
	way := f.maskTurn.text
	assume := func(assumed, reason string) {
		way = assumed
		d.notef("labels that fit a turned photograph either way round (%s) are taken as %s, %s; mask_orientation overrides that",
			phrase.Some(every.Map(unsure, func(p *truthPage) string { return p.example().Name })), way, reason)
	}
	switch {
	case unsure == nil || way != "":
	case stored != nil && viewed == nil:
		assume(asStored, "like "+stored[0].path)
	case viewed != nil && stored == nil:
		assume(asViewed, "like "+viewed[0].path)
	case stored == nil && unsure[0].fromLabelMe:
		assume(asViewed, "as LabelMe shows them")
	default:
		if err := cmp.Or(every.InParallel(len(unsure), func(i int) error { return unsure[i].checkSymmetric(f) })...); err != nil {
			return err
		}
	}
	if way == asStored {
		stored = append(stored, unsure...)
	}
	for _, p := range stored {
		p.turn = p.item.headers[p.page].Orientation
	}
	return nil
}

// checkSymmetric is an error unless the labels are the same either way round.
func (p *truthPage) checkSymmetric(f *file) error {
	mask, err := p.mask()
	if err != nil {
		return err
	}
	labels := imageio.Image{Width: mask.Width, Height: mask.Height, Bands: 1, Uint8: mask.Labels}
	if !slices.Equal(labels.Turned(p.item.headers[p.page].Orientation).Uint8, mask.Labels) {
		return UnsureTurnError{p.item.path, p.path, f.path}
	}
	return nil
}

// An UnsureTurnError says that nothing tells which way round a mask is.
type UnsureTurnError struct{ Image, Mask, File string }

func (e UnsureTurnError) Error() string {
	return fmt.Sprintf("%s has an EXIF orientation, and its labels in %s fit it either way round; put in %s `mask_orientation: viewed` "+
		"if they match what a photo viewer shows, or else `mask_orientation: stored`", e.Image, e.Mask, e.File)
}
