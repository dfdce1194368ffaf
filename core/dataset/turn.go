package dataset

import (
	"fmt"

	"github.com/potts/potts/core/picture"
)

// A photograph with an EXIF orientation is stored one way round and viewed
// another, and a mask without one may have been drawn on either.
var maskTurns = []string{"viewed", "stored"}

func fitsViewed(mask, image picture.Header) bool {
	return mask.Width == image.Width && mask.Height == image.Height
}

func fitsStored(mask, image picture.Header) bool {
	if image.Orientation.Transposes() {
		mask.Width, mask.Height = mask.Height, mask.Width
	}
	return image.Orientation.Moves() && !mask.Orientation.Moves() && fitsViewed(mask, image)
}

// settleTurns decides which masks need their image's turn. The size tells,
// except for a square or upside-down image; then the dataset file does, or
// else the other masks if they all agree.
func settleTurns(f *file, masks []maskFile) error {
	var (
		someViewed, someStored bool
		unsure                 []*picture.Orientation
		example                maskFile
	)
	for _, m := range masks {
		for page, image := range m.item.headers {
			viewed, stored := fitsViewed(m.headers[page], image), fitsStored(m.headers[page], image)
			if stored {
				m.turns[page] = image.Orientation
			}
			switch {
			case viewed && stored:
				unsure, example = append(unsure, &m.turns[page]), m
			case stored:
				someStored = true
			case image.Orientation.Moves() && !m.headers[page].Orientation.Moves():
				someViewed = true
			}
		}
	}
	if f.maskTurn.text != "" {
		someViewed, someStored = f.maskTurn.text == "viewed", f.maskTurn.text == "stored"
	}
	if len(unsure) > 0 && someViewed == someStored {
		return fmt.Errorf("%s has an EXIF orientation, and its mask %s fits it either way round; add to %s `mask_orientation: viewed` "+
			"if the mask matches what a photo viewer shows, or else `mask_orientation: stored`", example.item.path, example.path, f.path)
	}
	for _, turn := range unsure {
		if someViewed {
			*turn = 0
		}
	}
	return nil
}
