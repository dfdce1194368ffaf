package report

import (
	"image/color"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/raster"
)

// Miniatures keeps, for the gallery, the predictions of images that are too large to be read back whole, and of a few slices of each volume.
type Miniatures map[*dataset.Example][]overlay.Miniature

const slicesShown = 3

// NewMiniatures makes room for those of the examples that need it.
func NewMiniatures(examples []*dataset.Example, classes []dataset.Class) Miniatures {
	kept, tints := Miniatures{}, overlay.Tints(classes)
	for _, e := range examples {
		if !e.Streams() && !e.IsVolume() {
			continue
		}
		for _, z := range e.TellingSlices(slicesShown) {
			kept[e] = append(kept[e], blankMiniature(e, tints).AtSlice(z))
		}
	}
	return kept
}

// Add takes the predicted labels of a part of an example. It is safe for concurrent use.
func (kept Miniatures) Add(e *dataset.Example, part raster.Mask) {
	for _, m := range kept[e] {
		m.Add(part)
	}
}

func blankMiniature(e *dataset.Example, tints []color.RGBA) overlay.Miniature {
	return overlay.NewMiniature(imageio.PreviewSize(e.Width, e.Height, thumbnailSide), tints)
}

func truthOf(e *dataset.Example, slice int, tints []color.RGBA) (overlay.Miniature, error) {
	m := blankMiniature(e, tints).AtSlice(slice)
	for _, block := range e.Blocks(imageio.BlockPixels) {
		if slice < block.Min.Z || slice >= block.Max.Z {
			continue
		}
		part, err := e.ReadMask(block)
		if err != nil {
			return m, err
		}
		m.Add(part)
	}
	return m, nil
}

// predictionsOf has a miniature for each slice that is shown.
func (r Run) predictionsOf(e *dataset.Example, tints []color.RGBA) ([]overlay.Miniature, error) {
	if m, kept := r.Miniatures[e]; kept {
		return m, nil
	}
	m := blankMiniature(e, tints)
	file, err := imageio.Open(filepath.Join(r.Result.Folder, result.Predictions, filepath.FromSlash(predict.LabelName(e))))
	if err != nil {
		return nil, err
	}
	for _, block := range file.Headers()[0].Blocks(imageio.BlockPixels) {
		stored, err := file.StoredBox(0, block)
		if err != nil {
			return nil, err
		}
		m.Add(raster.Mask{Frame: raster.WholeFrame(e.Width, e.Height).WithBox(block), Labels: stored.Uint8})
	}
	return []overlay.Miniature{m}, nil
}
