// Package location counts where in an image each class tends to lie: sky at the
// top, road at the bottom, the photographer's subject in the middle.
package location

import (
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "location".
var Stage = sdk.Classifier[location]("location").Doc(`Where in the image each class tends to lie, as evidence to add to a classifier that cannot see position.
It counts the training masks on a coarse map, and gives how much likelier a class is at a place than elsewhere.
A class that few images hold is given little preference, and with scribbles or fewer than six images no class has any.`)

type location struct {
	Side         int `default:"16" min:"1" max:"256" doc:"the map's cells along each side of the image"`
	Cell         int `default:"auto" min:"1" doc:"side of the output's cells, in pixels; auto is half a cell of the map on the median image"`
	Orientations int `default:"2" choices:"1,2,4,8" doc:"2 adds mirror images, 4 upside-down ones too, and 8 quarter turns"`

	Logs kernel.Grid `state:""` // log-probabilities on the map, were all classes equally common
}

// evenImages is the number of made-up images in which each class is spread evenly.
const evenImages = 5

func (l *location) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{NoInputs: true} }

func (l *location) Fit(c *sdk.Call, data *sdk.Data) error {
	if l.Cell == 0 {
		l.Cell = max(1, min(data.Train.Width, data.Train.Height)/(2*l.Side))
	}
	counts, holders := kernel.NewGrid(l.Side, l.Side, c.Classes), make([]map[string]bool, c.Classes)
	for class := range holders {
		holders[class] = map[string]bool{}
	}
	err := data.Train.Examples(sdk.Pass{Orientations: l.Orientations, MasksOnly: true}, func(batch []sdk.Example) error {
		for _, e := range batch {
			for i, share := range l.shares(e.Mask, c.Classes) {
				counts.Data[i] += share
				if share > 0 {
					holders[i%c.Classes][e.Name] = true
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	l.Logs = kernel.NewGrid(l.Side, l.Side, c.Classes)
	kernel.Convolve(l.Logs, counts, kernel.Gaussian(1, 0), kernel.Gaussian(1, 0))
	for class := range c.Classes {
		images, mean := float64(len(holders[class])), 1e-30
		if !survey.MasksShowLayout(data.Train) {
			images = 0
		}
		for i := class; i < len(l.Logs.Data); i += c.Classes {
			mean += float64(l.Logs.Data[i]) / float64(l.Side*l.Side)
		}
		for i := class; i < len(l.Logs.Data); i += c.Classes {
			l.Logs.Data[i] = float32(math.Log((images*float64(l.Logs.Data[i])/mean + evenImages) / (images + evenImages)))
		}
	}
	kernel.LogSoftmax(l.Logs.Data, l.Logs.Data, c.Classes)
	return nil
}

// place is the map's cell under the centre of a pixel, along an axis of the given length.
func (l *location) place(pixel, length int) int {
	return (2*min(pixel, length-1) + 1) * l.Side / (2 * length)
}

// shares is the part of the image that each class covers in each of the map's cells.
func (l *location) shares(mask raster.Mask, classes int) []float32 {
	shares, columns := make([]float32, l.Side*l.Side*classes), make([]int, mask.Width)
	for x := range columns {
		columns[x] = l.place(mask.X+x, mask.ImageWidth) * classes
	}
	for y := range mask.Height {
		row := shares[l.place(mask.Y+y, mask.ImageHeight)*l.Side*classes:]
		for x, label := range mask.Labels[y*mask.Width:][:mask.Width] {
			if label != raster.Ignored {
				row[columns[x]+int(label)]++
			}
		}
	}
	kernel.Scale(shares, 1/(float32(mask.ImageWidth)*float32(mask.ImageHeight)), shares)
	return shares
}

func (l *location) Classify(c *sdk.Call, _ []raster.Field) (raster.Field, error) {
	out := c.NewField(raster.Lattice{Frame: c.Frame, Cell: l.Cell}, l.Logs.Channels)
	for y := range out.Rows() {
		from, to := l.Logs.Line(l.place(out.Y+y*l.Cell+l.Cell/2, out.ImageHeight)), out.Grid().Line(y)
		for x := range out.Cols() {
			copy(to.Row(x), from.Row(l.place(out.X+x*l.Cell+l.Cell/2, out.ImageWidth)))
		}
	}
	return out, nil
}
