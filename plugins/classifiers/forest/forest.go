// Package forest classifies cells with a random forest (Breiman, 2001): deep
// trees, each grown on a bootstrap sample, whose leaves' class shares are averaged.
package forest

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/potts/potts/plugins/internal/trees"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "forest".
var Stage = sdk.Classifier[forest]("forest").Doc(`A random forest, as in ilastik and scikit-learn.
Each tree is grown on a bootstrap sample by the Gini criterion, over 64 quantiles of each feature.
It needs no tuning and no validation split, which suits a few scribbles. With many labels, boost is usually more accurate.`)

type forest struct {
	Trees   int `default:"64" min:"1" max:"10000" doc:"the number of trees"`
	Depth   int `default:"18" min:"1" max:"64" doc:"the most splits above a leaf"`
	Leaves  int `default:"0" min:"0" doc:"the most leaves in a tree; 0 for any number. Trees of up to 256 predict several times as fast"`
	Tries   int `default:"auto" min:"1" doc:"features drawn for each split; auto is the square root of their number"`
	MinLeaf int `default:"auto" min:"1" doc:"the fewest samples in a leaf; auto is one for every 10,000 samples"`

	Samples      int     `default:"100000" min:"1" doc:"the most cells that it trains on"`
	Balance      float64 `default:"0.5" min:"0" max:"1" doc:"0 samples cells as they come, 1 samples all classes alike"`
	Orientations int     `default:"1" choices:"1,2,4,8" doc:"2 adds mirror images, 4 upside-down ones too, and 8 quarter turns"`

	Model trees.Model `state:""`
}

const (
	samplesPerLeafSample = 10000
	searchRows           = 4096 // are enough to find a large node's split
)

func (f *forest) Traits(setup sdk.Setup) sdk.Traits {
	return sdk.Traits{Reads: f.Model.Reads, FitMemory: trees.TrainingMemory(setup, f.Samples, f.Orientations)}
}

func (f *forest) Prepare() error {
	f.Model.Prepare()
	return nil
}

func (f *forest) Fit(c *sdk.Call, data *sdk.Data) error {
	table, err := trees.Training(c, data, sdk.Sampling{Pass: sdk.Pass{Orientations: f.Orientations}, Count: f.Samples, Balance: f.Balance})
	if err != nil {
		return err
	}
	f.Tries = cmp.Or(f.Tries, int(math.Ceil(math.Sqrt(float64(table.Features())))))
	f.MinLeaf = cmp.Or(f.MinLeaf, max(1, table.Rows()/samplesPerLeafSample))
	// A class that no tree votes for gets a tenth of a vote, so that its cost is finite.
	ensemble := trees.Ensemble{Base: make([]float32, c.Classes), Trees: make([]trees.Tree, f.Trees)}
	for class := range ensemble.Base {
		ensemble.Base[class] = 0.1
	}
	for done := 0; done < f.Trees; {
		batch := ensemble.Trees[done:min(done+4*max(c.Threads, 1), f.Trees)]
		parallel.For(c.Threads, len(batch), func(_, i int) {
			batch[i] = f.grow(table, c.Classes, rand.New(rand.NewPCG(c.Seed, uint64(1+done+i))))
		})
		done += len(batch)
		c.Progress(done, f.Trees)
		if err := c.Err(); err != nil {
			return err
		}
	}
	f.Model = trees.Model{Ensemble: ensemble} // a forest uses so many channels that picking them out would cost more than it saves
	return nil
}

// grow fits one tree. A row that the bootstrap draws twice counts twice.
func (f *forest) grow(table *trees.Table, classes int, random *rand.Rand) trees.Tree {
	draws := make([]float32, table.Rows())
	for range draws {
		draws[random.IntN(len(draws))]++
	}
	targets := trees.NewTargets(classes, len(draws))
	var rows []int32
	for row, n := range draws {
		if n > 0 {
			targets.Vector(row)[table.Labels[row]] = n
			targets.Weigh(row, n, n)
			rows = append(rows, int32(row))
		}
	}
	grower := trees.Grower{Table: table, Depth: f.Depth, Leaves: f.Leaves, MinLeaf: f.MinLeaf, Tries: f.Tries, Sample: searchRows}
	return grower.Grow(&targets, rows, random, func(shares []float32, rows []int32) {
		counts := targets.Sum(rows)
		kernel.Scale(shares, 1/kernel.Sum(counts), counts)
	})
}

func (f *forest) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	votes := f.Model.Apply(c, in)
	kernel.Scale(votes.Data, 1/(float32(len(f.Model.Trees))+kernel.Sum(f.Model.Base)), votes.Data)
	kernel.Log(votes.Data, votes.Data)
	return votes, nil
}
