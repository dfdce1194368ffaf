// Package position tells a classifier where in the image a cell lies.
package position

import (
	"cmp"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "position".
var Stage = sdk.Features[position]("position").Doc(`Where each cell lies in its image, as cosines of its two coordinates, or three in a volume.
The first pair falls from 1 to −1 across the image and down it, and each later pair has half a wave more.
With fewer than six training images they are all 0, since a classifier would only learn those images' own layout.`)

type position struct {
	Cell       int `default:"16" min:"1" doc:"side of a cell, in pixels"`
	Waves      int `default:"4" min:"1" max:"64" doc:"cosines for each coordinate"`
	Dimensions int `default:"auto" choices:"2,3" doc:"2 leaves out the place among the slices; auto is 3 for volumes"`

	Blank bool `state:""`
}

func (p *position) Fit(_ *sdk.Call, data *sdk.Data) error {
	p.Blank, p.Dimensions = !survey.ShowsLayout(data.Train), cmp.Or(p.Dimensions, survey.Dimensions(data.Train))
	return nil
}

func (*position) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Volumes: true, Unsupervised: true, NoInputs: true}
}

// Extract computes the cosines at the centre of each cell.
func (p *position) Extract(c *sdk.Call, _ []raster.Field) (raster.Field, error) {
	axes := max(p.Dimensions, 2)
	out := c.NewField(raster.Lattice{Frame: c.Frame, Cell: p.Cell}, axes*p.Waves)
	if p.Blank {
		return out, nil
	}
	for wave := range p.Waves {
		across, down := cosines(wave, p.Cell, out.X, out.Width, out.ImageWidth), cosines(wave, p.Cell, out.Y, out.Height, out.ImageHeight)
		cell := 0
		for _, z := range cosines(wave, 1, out.Z, out.Slices(), max(out.ImageDepth, 1)) {
			for _, y := range down {
				for _, x := range across {
					copy(out.Vector(cell)[axes*wave:][:axes], []float32{x, y, z})
					cell++
				}
			}
		}
	}
	return out, nil
}

// cosines has a value for each cell of a frame that covers length pixels of whole from origin on.
func cosines(wave, cell, origin, length, whole int) []float32 {
	var values []float32
	for start := 0; start < length; start += cell {
		centre := float64(origin) + float64(start+min(start+cell, length))/2
		values = append(values, float32(math.Cos(float64(wave+1)*math.Pi*centre/float64(whole))))
	}
	return values
}
