package dataset

import (
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// noneMissing stands for the marks of an image whose pixels all have data.
var noneMissing = new(packedLabels)

// ignoreMissing returns the labels of a box, less those of pixels without data.
func (e *Example) ignoreMissing(labels []uint8, box raster.Box) ([]uint8, error) {
	marks, err := e.markMissing(box)
	if err != nil || marks == nil {
		return labels, err
	}
	labels = slices.Clone(labels)
	for i, mark := range marks {
		if mark == raster.Ignored {
			labels[i] = raster.Ignored
		}
	}
	return labels, nil
}

// markMissing has Ignored for each pixel of a box that has no data. It may be nil if all have.
func (e *Example) markMissing(box raster.Box) ([]uint8, error) {
	if known := e.missing.Load(); known == noneMissing {
		return nil, nil
	} else if known != nil {
		return known.read(box)
	}
	pixels, err := e.decode(box)
	if err != nil {
		return nil, err
	}
	valid := pixels.HasData()
	if valid == nil {
		if box == e.Box() {
			e.missing.Store(noneMissing)
		}
		return nil, nil
	}
	marks := make([]uint8, len(valid))
	for i, hasData := range valid {
		if !hasData {
			marks[i] = raster.Ignored
		}
	}
	if box == e.Box() {
		e.missing.Store(packLabels(raster.Mask{Frame: raster.WholeVolume(e.Width, e.Height, box.Depth()), Labels: marks}))
	}
	return marks, nil
}
