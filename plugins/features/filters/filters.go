// Package filters computes Gaussian derivatives at several scales, and the
// quantities made from them that do not change when the image turns.
package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "filters".
var Stage = sdk.Features[filters]("filters").Doc(`Multiscale filters: smoothed values, gradients, Hessians and structure tensors.
At each scale, every channel gives its value, its gradient's length and its Hessian's two eigenvalues. The first channel
also gives its oriented derivatives and its structure tensor. Responses finer than the lattice are averaged over each cell.
In a volume the Gaussians are as wide across the slices as along them, by the spacing. The gradient then has three parts, and each
channel also gives the Hessian's terms across the slices and its slope there.`)

// filters is a bank of filters on one lattice.
type filters struct {
	Scales     []float64 `default:"0.7,1.4,2.8" min:"0.3" max:"256" doc:"the Gaussians' deviations, in cells of the input"`
	Cell       int       `default:"auto" min:"1" doc:"side of a cell, in pixels; auto is the coarsest that keeps the detail of the masks and of the finest scale"`
	Dimensions int       `default:"auto" choices:"2,3" doc:"2 filters each slice of a volume alone; auto is 3 for volumes"`

	Unit int `state:""` // the input's cell size
}

const (
	scoresPerCell = 6  // classes × cells for each cell of the input, above which classifiers are too costly
	stripPixels   = 64 // the least height that is filtered at once, in cells of the input
)

func (f *filters) Traits(sdk.Setup) sdk.Traits {
	widest := slices.Max(append([]float64{1}, f.Scales...))
	traits := sdk.Traits{Volumes: f.Dimensions == 3 || f.Dimensions == 0 && f.Unit == 0, MaxInputs: 1, Reach: (kernel.GaussianRadius(widest) + 3*int(widest+1)) * f.Unit}
	if f.Dimensions == 3 {
		traits.ReachZ = kernel.GaussianRadius(widest * float64(f.Unit))
	}
	return traits
}

func (f *filters) Prepare() error {
	if len(f.Scales) == 0 {
		return errors.New("scales is empty; give at least one")
	}
	return nil
}

func (f *filters) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	f.Unit = data.Inputs[0].Cell
	f.Dimensions = cmp.Or(f.Dimensions, survey.Dimensions(data.Train))
	if f.Cell == 0 {
		f.Cell, err = f.lattice(c.Classes, data.Train)
	}
	if err == nil && f.Cell%f.Unit != 0 {
		return fmt.Errorf("cell is %d, which is not a multiple of the input's %d", f.Cell, f.Unit)
	}
	return err
}

// lattice chooses cells of 1, 2 or 4 of the input's. Going from 1 to 2 may cost more
// IoU than going on to 4, because interpolation recovers most of it. So may any step
// from cells that are too costly for the number of classes. Scribbles show no
// shapes, and get the finest cells that are not too costly.
func (f *filters) lattice(classes int, train sdk.Split) (int, error) {
	const closeFidelity, looseFidelity = 0.95, 0.87
	cell := 1
	for ; cell < 4; cell *= 2 {
		costly := classes > scoresPerCell*cell*cell
		if float64(2*cell) <= slices.Min(f.Scales) || costly && survey.Scribbled(train) {
			continue
		}
		fidelity := closeFidelity
		if cell == 1 || costly {
			fidelity = looseFidelity
		}
		coarser, err := survey.Coarsest(train, cell*f.Unit, 2*cell*f.Unit, fidelity)
		if err != nil || coarser == cell*f.Unit {
			return coarser, err
		}
	}
	return cell * f.Unit, nil
}

// Extract computes, for each scale in turn, the responses of each channel in turn.
func (f *filters) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	image := in[0]
	bank := f.bank(image)
	last := bank[len(bank)-1]
	out := c.NewUnsetField(image.WithCell(f.Cell), last.first+last.responses())
	rows := max(1, stripPixels*f.Unit/f.Cell)
	if f.Dimensions == 3 {
		rows = out.Rows() // a slice is first filtered across the others, as a whole
	}
	strips := (out.Rows() + rows - 1) / rows
	parallel.For(c.Threads, out.Slices()*strips, func(_, i int) {
		w, from := workspaces.Get().(*workspace), i%strips*rows
		defer workspaces.Put(w)
		w.filter(out, bank, i/strips, from, min(from+rows, out.Rows()))
	})
	return out, nil
}

// bank has a filter for each scale and channel.
func (f *filters) bank(image raster.Field) (bank []*filter) {
	type level struct {
		planes   kernel.Matrix // a row for each channel
		toOutput raster.Resampler
	}
	pyramid, channels := map[int]level{}, 0
	for _, scale := range f.Scales {
		for channel := range image.Channels {
			step := f.step(scale, channel)
			plane := raster.Field{Lattice: image.WithCell(step * f.Unit), Channels: 1}
			l, made := pyramid[step]
			if !made {
				used := 1 // see step
				if step == f.step(scale, 1) {
					used = image.Channels
				}
				l = level{kernel.NewMatrix(used, plane.Cells()), plane.Slice(0).Resampler(f.Cell)}
				kernel.Transpose(l.planes, image.Resample(plane.Cell).Matrix().ColSpan(0, used))
				pyramid[step] = l
			}
			plane.Data = l.planes.Row(channel)
			p := newFilter(plane, scale*float64(f.Unit), channel == 0, f.Dimensions == 3)
			p.toOutput, p.first, channels = l.toOutput, channels, channels+p.responses()
			bank = append(bank, p)
		}
	}
	return bank
}

// step is how much the image is reduced before a channel is filtered at a scale.
// Only the first channel is filtered more finely than the output's lattice.
func (f *filters) step(scale float64, channel int) int {
	step := 1
	for f.Cell%(2*step*f.Unit) == 0 && (channel > 0 || scale >= 1.4*float64(step)) {
		step *= 2
	}
	return step
}
