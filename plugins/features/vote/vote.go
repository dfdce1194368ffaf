// Package vote sums up what a classifier thinks of a whole image or a large
// cell, so that a second classifier can weigh that against each pixel's evidence.
package vote

import (
	"cmp"
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "vote".
var Stage = sdk.Features[vote]("vote").Doc(`Two summaries of a classifier over the whole image, or over large cells, for stack.
The log of each class's mean probability tells whether it was seen anywhere. Its mean log-probability tells how the
classifier leans everywhere, which whole-image evidence would otherwise count twice.`)

// vote has the first summary of every class, then the second.
type vote struct {
	Cell int `default:"0" min:"0" doc:"side of a cell, in pixels; 0 for the whole image"`
}

// floor keeps a summary from ruling a class out altogether.
const floor = 1e-3

func (v *vote) Traits(sdk.Setup) sdk.Traits {
	if v.Cell == 0 {
		return sdk.Traits{MaxInputs: 1, Reach: raster.WholeImage}
	}
	return sdk.Traits{MaxInputs: 1, Reach: v.Cell}
}

func (v *vote) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	scores := in[0]
	if scores.Channels != c.Classes {
		return raster.Field{}, fmt.Errorf("its input has %d channels for %d classes, and must be a classifier", scores.Channels, c.Classes)
	}
	probabilities := raster.NewField(scores.Lattice, c.Classes)
	kernel.Exp(probabilities.Data, scores.Data)
	out := c.NewField(scores.WithCell(cmp.Or(v.Cell, raster.WholeImage)), 2*c.Classes)
	out.AddResampled(probabilities, 0)
	out.AddResampled(scores, c.Classes)
	for cell := range out.Cells() {
		means := out.Vector(cell)[:c.Classes]
		for class := range means {
			means[class] += floor
		}
		kernel.Log(means, means)
	}
	return out, nil
}
