// Command potts-plugin-spies has stages whose outputs show what the host gave them.
package main

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

func main() {
	sdk.Serve(
		sdk.Classifier[rote]("rote"),
		sdk.Classifier[witness]("witness"),
		sdk.Features[coordinates]("coordinates"),
		sdk.Classifier[picky]("picky"),
		sdk.Features[brightness]("brightness"),
		sdk.Features[nextSlice]("next-slice"),
		sdk.Features[greedy]("greedy"),
	)
}

// rote gives class 0 the score 0 at pixels whose labels it was fitted on, and −1 at others.
type rote struct {
	Seen map[string][]uint8 `state:""`
}

func (r *rote) Fit(_ *sdk.Call, data *sdk.Data) error {
	r.Seen = map[string][]uint8{}
	return data.Train.Examples(sdk.Pass{MasksOnly: true}, func(batch []sdk.Example) error {
		for _, e := range batch {
			r.Seen[e.Name] = slices.Clone(e.Mask.Labels)
		}
		return nil
	})
}

func (r *rote) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out, seen := c.NewField(in[0].Lattice, c.Classes), r.Seen[c.Name]
	for pixel := range out.Cells() {
		if seen == nil || seen[pixel] == raster.Ignored {
			out.Vector(pixel)[0] = -1
		}
	}
	return out, nil
}

// witness records how many of its training pixels a rote input had seen, and how many not.
type witness struct{}

func (witness) Fit(c *sdk.Call, data *sdk.Data) error {
	samples, err := data.Train.Sample(sdk.Sampling{})
	seen := 0
	for i := range samples.Labels {
		if samples.Row(i)[0] == 0 {
			seen++
		}
	}
	c.Record("seen", float64(seen))
	c.Record("unseen", float64(len(samples.Labels)-seen))
	return err
}

func (witness) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	return c.NewField(in[0].Lattice, c.Classes), nil
}

// coordinates has 1000·channel + the cell's column, on cells of 4 pixels. It refuses to compute a whole large field.
type coordinates struct{}

const coordinateChannels = 9

func (s coordinates) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	if c.Frame.Width > 256 {
		return raster.Field{}, fmt.Errorf("asked for every channel of every cell")
	}
	return s.Select(c, in, nil, nil)
}

func (coordinates) Select(_ *sdk.Call, in []raster.Field, cells, channels []int32) (raster.Field, error) {
	out := raster.Field{Lattice: in[0].WithCell(4)}
	cells, channels = orAll(cells, out.Cells()), orAll(channels, coordinateChannels)
	out.Channels = len(channels)
	for _, cell := range cells {
		for _, channel := range channels {
			out.Data = append(out.Data, float32(1000*int(channel)+int(cell)%out.Cols()))
		}
	}
	return out, nil
}

func orAll(chosen []int32, n int) []int32 {
	for i := 0; chosen == nil || i > 0 && i < n; i++ {
		chosen = append(chosen, int32(i))
	}
	return chosen
}

// picky is fitted on samples of coordinates and the image, then reads a few channels of each.
type picky struct {
	Fitted bool `state:""`
}

func (p *picky) Traits(sdk.Setup) sdk.Traits {
	if !p.Fitted {
		return sdk.Traits{}
	}
	return sdk.Traits{Reads: [][]int32{{2, 7}, {1}}}
}

func (p *picky) Fit(c *sdk.Call, data *sdk.Data) error {
	p.Fitted = true
	samples, err := data.Train.Sample(sdk.Sampling{Count: 300, Balance: 1, Pass: sdk.Pass{Orientations: 8}})
	perClass := make([]float64, c.Classes)
	for i, label := range samples.Labels {
		if row := samples.Row(i); row[8]-row[0] != 8000 {
			return fmt.Errorf("a sample is %v", row)
		}
		perClass[label]++
	}
	for _, n := range perClass {
		c.Record("samples", n)
	}
	return err
}

func (p *picky) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	if got := in[0].Vector(1); !slices.Equal(got, []float32{2001, 7001}) || in[1].Channels != 1 {
		return raster.Field{}, fmt.Errorf("got %v and %d channels", got, in[1].Channels)
	}
	return c.NewField(in[0].Lattice, c.Classes), nil
}

// nextSlice takes volumes, and gives each slice the pixels of the one behind it.
type nextSlice struct{}

func (nextSlice) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{Volumes: true, ReachZ: 1} }

func (nextSlice) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out := c.NewField(in[0].Lattice, in[0].Channels)
	for z := range out.Slices() - 1 {
		copy(out.Slice(z).Data, in[0].Slice(z+1).Data)
	}
	return out, nil
}

// greedy is the image, and claims so much memory that tiles are the smallest.
type greedy struct {
	Scratch  float64 `default:"4000"`
	Resident int
}

func (g greedy) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Scratch: g.Scratch, Resident: int64(g.Resident)}
}

func (greedy) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) { return in[0], nil }

// brightness is the mean of the image, over cells of a given size or over all of it.
type brightness struct {
	Cell int `default:"1073741824"`
}

func (b brightness) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) {
	return in[0].Resample(b.Cell), nil
}
