// Package boost classifies cells with gradient-boosted trees.
//
// One tree serves all classes: its leaves hold a score for each. So the cost of
// a tree hardly grows with the number of classes, and a split that tells cow
// from grass is found once. Three samplings keep a tree cheap and unlike the
// others: it sees one block of the shuffled rows, each of its levels tries a few
// features at random thresholds, and a large node searches only its first rows.
package boost

import (
	"github.com/potts/potts/plugins/internal/trees"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "boost".
var Stage = sdk.Classifier[boost]("boost").Doc(`Gradient-boosted trees, each of which scores every class.
It suits many features of unlike scales, and keeps only a sample of cells, at one byte a feature.
Rare classes are sampled more densely. It stops when the validation split no longer gains.`)

type boost struct {
	Trees    int     `default:"500" min:"1" max:"100000" doc:"the most trees"`
	Depth    int     `default:"5" min:"1" max:"12" doc:"the most splits above a leaf"`
	Rate     float64 `default:"0.1" min:"0.0001" max:"1" doc:"the share of a Newton step that each tree takes"`
	Tries    int     `default:"64" min:"1" doc:"features drawn for each split"`
	Features int     `default:"0" min:"0" doc:"once the trees read this many features, later ones draw from those alone, and prediction computes no others; 0 for no limit"`
	MinLeaf  int     `default:"20" min:"1" doc:"the fewest samples in a leaf"`
	Ridge    float64 `default:"0.2" min:"0.0001" doc:"how strongly leaves are pulled toward zero"`
	Patience int     `default:"150" min:"0" doc:"trees without a gain on validation after which it stops; 0 never stops early"`

	Samples      int     `default:"120000" min:"1" doc:"the most cells that it trains on"`
	Balance      float64 `default:"0.5" min:"0" max:"1" doc:"0 samples cells as they come, 1 samples all classes alike"`
	Orientations int     `default:"2" choices:"1,2,4,8" doc:"2 adds mirror images, 4 upside-down ones too, and 8 quarter turns"`

	Model trees.Model `state:""`
}

// validationShare is the number of training samples for each one of validation.
const validationShare = 6

func (b *boost) Traits(setup sdk.Setup) sdk.Traits {
	samples := b.Samples + b.Samples/validationShare
	return sdk.Traits{Reads: b.Model.Reads, FitMemory: trees.TrainingMemory(setup, samples, b.Orientations)}
}

func (b *boost) Prepare() error {
	b.Model.Prepare()
	return nil
}

func (b *boost) Fit(c *sdk.Call, data *sdk.Data) error {
	train, err := trees.Training(c, data, sdk.Sampling{Pass: sdk.Pass{Orientations: b.Orientations}, Count: b.Samples, Balance: b.Balance})
	if err != nil {
		return err
	}
	validation := train.Sibling()
	if data.Validation.Images > 0 && b.Patience > 0 {
		how := sdk.Sampling{Count: 1 + b.Samples/validationShare, Balance: b.Balance}
		if err := validation.Fill(c, data.Validation, how); err != nil {
			return err
		}
	}
	ensemble, err := b.train(c, train, validation)
	b.Model = trees.NewModel(ensemble, data.Inputs)
	return err
}

func (b *boost) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out := b.Model.Apply(c, in)
	kernel.LogSoftmax(out.Data, out.Data, out.Channels)
	return out, nil
}
