package dataset

import (
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// What a mask file says about its own values yields to what the dataset file says.

// labelOfMissing is the label of a pixel that holds the file's no-data value or
// transparent colour. It is void, unless `transparent` or the value is listed.
func (l *legend) labelOfMissing(lookUp func(maskvalue.Value) (uint8, bool), stored maskvalue.Value) uint8 {
	if label, listed := l.declared[maskvalue.Transparent]; listed {
		return label
	}
	if label, listed := lookUp(stored); listed {
		return label
	}
	return raster.Ignored
}

// tinted gives a mask its display table as a palette, if classes are listed by such colours.
func (l *legend) tinted(mask *imageio.Stored) *imageio.Stored {
	for _, tint := range mask.Tints {
		if _, listed := l.declared[maskvalue.Colour(tint.R, tint.G, tint.B)]; listed && (tint.R != tint.G || tint.G != tint.B) {
			coloured := *mask
			coloured.Palette = mask.Tints
			return &coloured
		}
	}
	return mask
}
