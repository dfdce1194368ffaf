// Package presence estimates which classes an image holds from a description of
// the whole of it. A cell's own surroundings often cannot tell a cow from a dog
// or a road from a lake; the whole image usually can.
package presence

import (
	"errors"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "presence".
var Stage = sdk.Classifier[presence]("presence").Doc(`Which classes the whole image holds, as evidence to add at every pixel.
It is a ridge regression from the inputs' means over the image, usually a fisher vector, calibrated on leave-one-out estimates.
Where those show no skill, as with a handful of images or classes that are in all of them, it favours no class.`)

type presence struct {
	Ridge        float64 `default:"0.1" min:"0.001" doc:"the penalty on the weights, relative to the variance of the inputs"`
	Balance      float64 `default:"0.4" min:"0" max:"1" doc:"0 gives the probability that a class is present, and 1 divides it by the share of images that hold the class"`
	Images       int     `default:"1500" min:"1" max:"10000" doc:"the most images that it trains on; time grows with the cube"`
	Orientations int     `default:"1" choices:"1,2,4,8" doc:"2 adds mirror images, 4 upside-down ones too, and 8 quarter turns"`

	// Log-odds of presence are Bias + Weights·x, with a row for each class.
	Weights kernel.Matrix `state:""`
	Bias    []float32     `state:""`
	// Rarity is added to the log-probabilities, for Balance.
	Rarity []float32 `state:""`
}

// leastImages is the fewest from which skill can be told from luck.
const leastImages = 10

func (p *presence) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Reach: raster.WholeImage}
	if setup.Data != nil {
		// The descriptions are copied as they grow, and the regression holds the floats of seven square matrices.
		const copies, squares = 2, 7
		images := int64(min(p.Images, setup.Data.Train.Images))
		traits.FitMemory = survey.FloatSize * images * (copies*int64(setup.Data.Channels()) + squares*images)
	}
	return traits
}

func (p *presence) Fit(c *sdk.Call, data *sdk.Data) error {
	p.Weights = kernel.NewMatrix(c.Classes, data.Channels())
	p.Bias, p.Rarity = make([]float32, c.Classes), make([]float32, c.Classes)
	if data.Train.Images < leastImages {
		return nil
	}
	images := newImages(data.Channels(), c.Classes)
	err := data.Train.Examples(sdk.Pass{Images: p.Images, Orientations: p.Orientations}, func(batch []sdk.Example) error {
		for _, e := range batch {
			images.add(e.Name, describe(e.Inputs), e.Mask)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.fit(images.matrices())
}

// fit takes a row for each image: its description, and 1 for each class that it holds.
func (p *presence) fit(x, holds kernel.Matrix) error {
	r, ok := regress(x, holds, p.Ridge)
	if !ok {
		return errors.New("its inputs are not finite")
	}
	slope, offset := calibrate(r.leftOut, holds)
	if slope <= 0 {
		return nil
	}
	shares, _ := fit.Moments(holds)
	kernel.Scale(p.Weights.Data, slope, r.weights.Data)
	for class, bias := range r.bias {
		p.Bias[class] = slope*bias + offset
		p.Rarity[class] = float32(-p.Balance * math.Log(float64(shares[class])+1/float64(holds.Rows)))
	}
	return nil
}

func (p *presence) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	x, out := describe(in), c.NewField(in[0].WithCell(raster.WholeImage), len(p.Bias))
	for class, bias := range p.Bias {
		odds := float64(bias + kernel.Dot(p.Weights.Row(class), x))
		out.Data[class] = p.Rarity[class] + float32(min(odds, 0)-math.Log1p(math.Exp(-math.Abs(odds))))
	}
	kernel.LogSoftmax(out.Data, out.Data, out.Channels)
	return out, nil
}

// describe is the mean of each channel over the image.
func describe(in []raster.Field) []float32 {
	var x []float32
	for _, f := range in {
		x = append(x, f.Resample(raster.WholeImage).Data...)
	}
	return x
}

// images gathers a row for each image. The row is the mean over an image's
// views, so that leaving it out leaves out all of them.
type images struct {
	rows     map[string]int
	views    []float32
	x, holds kernel.Matrix
}

func newImages(channels, classes int) *images {
	return &images{rows: map[string]int{}, x: kernel.NewMatrix(0, channels), holds: kernel.NewMatrix(0, classes)}
}

func (m *images) add(name string, x []float32, mask raster.Mask) {
	row, known := m.rows[name]
	if !known {
		row, m.rows[name], m.views = len(m.views), len(m.views), append(m.views, 0)
		for _, matrix := range []*kernel.Matrix{&m.x, &m.holds} {
			matrix.Rows, matrix.Data = row+1, append(matrix.Data, make([]float32, matrix.Cols)...)
		}
	}
	m.views[row]++
	kernel.Axpy(m.x.Row(row), 1, x)
	holds := m.holds.Row(row)
	for _, label := range mask.Labels {
		if label != raster.Ignored {
			holds[label] = 1
		}
	}
}

func (m *images) matrices() (x, holds kernel.Matrix) {
	for row, views := range m.views {
		kernel.Scale(m.x.Row(row), 1/views, m.x.Row(row))
	}
	return m.x, m.holds
}
