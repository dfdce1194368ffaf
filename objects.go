package potts

import (
	"cmp"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/predict"
)

type (
	// An Object is a connected region of one class, with its size, centre, box, length, intensity and confidence.
	Object = predict.Object
	// ObjectOptions say which regions are objects. The zero value takes what the model chose in training.
	ObjectOptions = predict.ObjectOptions
)

// measureObjects has a request also fill in the prediction's objects.
func (p *Prediction) measureObjects(request *infer.Request, predictor *infer.Predictor, m *model.Model, e *dataset.Example, options ObjectOptions) error {
	meter, wrong := predict.NewObjectMeter(m, e, request.Box, options)
	_, tooLarge := predictor.Spare("the objects' numbers", 4*request.Box.Pixels())
	earlier := *request
	request.Beliefs = true
	request.Tile = func(tile infer.Tile) error {
		if earlier.Tile != nil {
			if err := earlier.Tile(tile); err != nil {
				return err
			}
		}
		return meter.Add(tile, tile.Labels())
	}
	request.Done = func(labelled infer.Labelled) error {
		found, set, err := meter.Measure(labelled.Image)
		p.Objects, p.Numbers = found, set.Numbers(earlier.Box)
		return cmp.Or(err, earlier.Done(labelled))
	}
	return cmp.Or(wrong, tooLarge)
}
