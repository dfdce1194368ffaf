// Package bands brings any image to one form, so that later stages need not know
// whether it was grey, colour or multispectral, nor how it was exposed.
package bands

import (
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "bands".
var Stage = sdk.Features[bands]("bands").Doc(`The image with brightness first, at a standard contrast and a working resolution.
One or three bands become CIE Lab, and any other number their principal components. Unless the labels are scribbles,
the directions in which the classes differ are put after the first. Channels that are flat over the training set, such as the colour of grey images saved
as RGB, are left out.`)

// bands is an affine map of each pixel, after conversion to Lab if it is grey or colour.
type bands struct {
	Cell int `default:"auto" min:"1" doc:"side of a cell, in pixels; auto is above 1 for oversampled images, and for large ones whose masks have no fine detail"`
	Keep int `default:"12" min:"1" doc:"the most channels to keep"`

	Map fit.Projection `state:""`
}

const (
	faint = 0.25 // channels weaker than this share of the first are not raised to its level
	flat  = 2e-3 // and those weaker than this share are left out

	roundingError = 1e-5 // the deviation of a flat image
)

func (*bands) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{Volumes: true, MaxInputs: 1} }

func (b *bands) Fit(_ *sdk.Call, data *sdk.Data) error {
	if b.Cell == 0 {
		var err error
		b.Cell, err = workingCell(data)
		if err != nil {
			return err
		}
	}
	const megapixels, pixelSamples, labelledSamples = 8, 50_000, 20_000
	pass := sdk.Pass{Images: survey.Images(data.Train, megapixels)}
	samples, err := data.Train.Sample(sdk.Sampling{Pass: pass, Count: pixelSamples, Unlabelled: true})
	if err != nil {
		return err
	}
	pixels := samples.Matrix()
	if inLab(pixels.Cols) {
		b.Map = levelled(labAxes(pixels), b.Keep)
		return nil
	}
	// Features are fitted once for all folds. A few strokes would each bend the
	// classes' directions toward themselves, and then be recognised when they are held out.
	var labelled sdk.Samples
	if !survey.Scribbled(data.Train) {
		labelled, err = data.Train.Sample(sdk.Sampling{Pass: pass, Count: labelledSamples, Balance: 1})
		if err != nil {
			return err
		}
	}
	axes, err := spectralAxes(pixels, labelled, b.Keep)
	if err == nil {
		b.Map = levelled(axes, b.Keep)
	}
	return err
}

// inLab is true of grey as well as colour, so that it does not matter how a grey image was saved.
func inLab(bands int) bool { return bands == 1 || bands == 3 }

// labAxes centres L, a and b, and does not turn them.
func labAxes(pixels kernel.Matrix) fit.Projection {
	lab := kernel.NewMatrix(pixels.Rows, 3)
	kernel.Lab(lab.Data, pixels.Data, pixels.Cols)
	mean, deviation := fit.Moments(lab)
	kernel.Scale(mean, -1, mean)
	kernel.Times(deviation, deviation, deviation)
	return fit.Projection{Axes: kernel.View([]float32{1, 0, 0, 0, 1, 0, 0, 0, 1}, 3, 3), Offset: mean, Variance: deviation}
}

// levelled scales the axes toward a deviation of 1, and drops the flat ones.
func levelled(p fit.Projection, keep int) fit.Projection {
	var kept []int
	for axis, variance := range p.Variance {
		if axis == 0 || len(kept) < keep && variance > flat*flat*p.Variance[0] {
			kept = append(kept, axis)
		}
	}
	out := fit.Projection{Axes: kernel.NewMatrix(p.Axes.Rows, len(kept))}
	least := faint * faint * p.Variance[0]
	if p.Variance[0] < roundingError*roundingError {
		least = 1 // flat images give no scale, and raising their rounding error would make any other image overflow
	}
	for i, axis := range kept {
		scale := float32(1 / math.Sqrt(float64(max(p.Variance[axis], least))))
		for band := range p.Axes.Rows {
			out.Axes.Row(band)[i] = scale * p.Axes.Row(band)[axis]
		}
		out.Offset = append(out.Offset, scale*p.Offset[axis])
	}
	return out
}

func (b *bands) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	const span = 2048
	image := in[0].Resample(b.Cell)
	out := c.NewUnsetField(image.Lattice, b.Map.Axes.Cols)
	lab, toBands := kernel.NewMatrix(max(c.Threads, 1), 3*span), kernel.NewPixelMap(b.Map.Axes, b.Map.Offset)
	parallel.Spans(c.Threads, image.Cells(), span, func(worker, from, to int) {
		pixels := image.Matrix().RowSpan(from, to)
		if inLab(image.Channels) {
			converted := kernel.View(lab.Row(worker), pixels.Rows, 3)
			kernel.Lab(converted.Data, pixels.Data, image.Channels)
			pixels = converted
		}
		toBands.Apply(out.Data[from*out.Channels:to*out.Channels], pixels.Data)
	})
	return out, nil
}
