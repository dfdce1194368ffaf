package paint

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/sdk/raster"
)

// countObjects has the number of each class's objects in the label images that the saved model gave.
// It is nil if those hold colours, as a volume's do if its masks did.
func (f *folder) countObjects(ctx context.Context, areas []predict.Area) ([]int64, error) {
	saved, err := model.Load(f.modelFile())
	if err != nil {
		return nil, err
	}
	paths, _ := f.inputs()
	examples, _ := predict.Inputs(saved, paths) // the job has the same failures
	byName := map[string]*dataset.Example{}
	for _, e := range examples {
		byName[e.Name] = e
	}
	counts := make([]int64, len(saved.Classes))
	for _, area := range areas {
		e := byName[area.Image]
		if e == nil {
			return nil, fmt.Errorf("%s has gone", area.Image)
		}
		numbers := predict.StoredNumbers(e, saved.Classes)
		if numbers == nil {
			return nil, nil
		}
		found, err := findObjects(ctx, filepath.Join(f.predictions(), filepath.FromSlash(predict.LabelName(e))), numbers)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			counts[o.Label]++
		}
	}
	return counts, nil
}

// findObjects reads a label image in which each class has a number.
func findObjects(ctx context.Context, path string, numbers []uint16) ([]objects.Object, error) {
	file, err := imageio.OpenAs(path, imageio.Reading{Dimensions: 3})
	if err != nil {
		return nil, err
	}
	labelOf := unlabelled(math.MaxUint16 + 1)
	for label, number := range numbers {
		labelOf[number] = uint8(label)
	}
	header := file.Headers()[0]
	frame := raster.WholeVolume(header.Width, header.Height, header.Depth)
	finder := objects.NewFinder(frame)
	for _, box := range header.Blocks(imageio.BlockPixels) {
		stored, err := file.StoredBox(0, box)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		if len(stored.Uint8)+len(stored.Uint16) != box.Pixels() {
			return nil, fmt.Errorf("%s is no longer a label image", path)
		}
		labels := make([]uint8, box.Pixels())
		for i := range labels {
			labels[i] = labelOf[int(stored.Sample(i, 0))]
		}
		finder.Add(raster.Mask{Frame: frame.WithBox(box), Labels: labels})
	}
	return finder.Find(objects.Rule{}).Objects, nil
}
