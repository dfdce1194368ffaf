package paint

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/sdk/raster"
)

// countObjects has the number of each class's objects in the label images that gave some areas. Each slice of a stack counts alone.
func (f *folder) countObjects(ctx context.Context, areas []predict.Area, classes int) ([]int64, error) {
	counts := make([]int64, classes)
	names := f.labelNames()
	for _, area := range areas {
		path := filepath.Join(f.predictions(), filepath.FromSlash(names[area.Image]))
		file, err := imageio.OpenAs(path, imageio.Reading{}.ForMask())
		if err != nil {
			return nil, err
		}
		frame := raster.WholeFrame(area.Width, area.Height)
		finder := objects.NewFinder(frame)
		for box := range bands(area.Width, area.Height, file.Headers()[0].ByBoxes) {
			stored, err := file.StoredBox(0, box)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			if len(stored.Uint8) != box.Pixels() {
				return nil, fmt.Errorf("%s is no longer a label image", path)
			}
			finder.Add(raster.Mask{Frame: frame.WithBox(box), Labels: stored.Uint8})
		}
		for _, o := range finder.Find(objects.Rule{}).Objects {
			if int(o.Label) < classes {
				counts[o.Label]++
			}
		}
	}
	return counts, nil
}

// labelNames has the name of each input's label image, by the name that `potts predict` gives the input.
func (f *folder) labelNames() map[string]string {
	paths, _ := f.inputs()
	examples, _ := dataset.Unlabelled(paths, predict.IsOutput, f.reading(), nil) // the job has the same failures
	names := map[string]string{}
	for _, e := range examples {
		names[e.Name] = predict.LabelName(e)
	}
	return names
}
