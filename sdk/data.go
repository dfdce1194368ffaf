package sdk

import (
	"errors"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Data is what a stage is fitted on. It can be read in any number of passes,
// one at a time, and only the batch in hand takes memory.
type Data struct {
	// Inputs have the cell size and channels of the stage's inputs, and no Data.
	Inputs []raster.Field
	// Validation may have no images.
	Train, Validation Split

	Bands  int // of the images
	Effort Effort
}

// Effort is how much work the user wants training to do.
type Effort int32

// The efforts.
const (
	Normal   = Effort(protocol.Effort_EFFORT_NORMAL)
	Quick    = Effort(protocol.Effort_EFFORT_QUICK)
	Thorough = Effort(protocol.Effort_EFFORT_THOROUGH)
)

// Channels is the number of channels of all inputs together.
func (d *Data) Channels() int {
	channels := 0
	for _, f := range d.Inputs {
		channels += f.Channels
	}
	return channels
}

// A Split is a set of labelled images.
type Split struct {
	Images        int
	Width, Height int     // the median image's
	Pixels        int64   // in all images
	Labelled      []int64 // pixels of each class

	Depth   int            // the median volume's slices; 0 if the images are not volumes
	Spacing raster.Spacing // the median image's
	Skipped int64          // pixels of volumes that lie in slices without any label

	host       *conversation
	validation bool
	channels   int
}

// A Pass says which images to go through. The zero value is each one once, as it is.
type Pass struct {
	Images int // at most this many, spread over the split
	// Orientations is 2 to add mirror images, 4 to add upside-down ones too,
	// and 8 to add quarter turns.
	Orientations int
	Views        int    // how many of its orientations each image is shown in, if not all
	Seed         uint64 // another seed makes other random choices
	// Zoom, if above 1, enlarges or reduces each view by up to that factor. Views can then exceed Orientations.
	Zoom      float64
	Exposure  float64 // if above 1, brightens or darkens each view by up to about that factor
	MasksOnly bool    // for [Split.Examples]: leave the inputs out, and spare computing them
}

// An Example is an image, a tile of a large one or a crop, with its truth.
type Example struct {
	Name   string
	Inputs []raster.Field
	Mask   raster.Mask
	Graph  *energy.Graph // with its Truth; for potentials only
	Valid  []uint8       // as in [Call]
}

// Examples calls visit with batches of whole examples, which are gone when it
// returns. Their order is fixed, but where batches end is not.
func (s Split) Examples(pass Pass, visit func(batch []Example) error) error {
	return s.examples(s.pull(pass), visit)
}

// Cropping chooses boxes of the images, each around a labelled pixel.
type Cropping struct {
	Pass
	Count int // at most this many
	// A crop starts where a cell of every input does, and the edge of its image or
	// tile may cut it short. A Depth of zero is one slice.
	Width, Height, Depth int
	Balance              float64 // as in [Sampling], for the class of the pixel that a crop is placed around
}

// Crops calls visit with batches of examples whose frames are the crops, and
// which are gone when it returns. They come image by image, and have no Graph.
func (s Split) Crops(how Cropping, visit func(batch []Example) error) error {
	if how.Count < 1 || how.Width < 1 || how.Height < 1 {
		return errors.New("a Cropping needs a Count, a Width and a Height")
	}
	pull := s.pull(how.Pass)
	pull.Crops = &protocol.Crops{
		Count: int64(how.Count), Width: int32(how.Width), Height: int32(how.Height), Depth: int32(how.Depth), Balance: how.Balance,
	}
	return s.examples(pull, visit)
}

func (s Split) examples(pull *protocol.Pull, visit func(batch []Example) error) error {
	return s.host.pull(pull, func(codec *wire.Codec, batch *protocol.Batch) error {
		var examples []Example
		for _, encoded := range batch.Examples {
			var e wire.Example
			receiveExample(codec, encoded, &e)
			examples = append(examples, Example{
				Name: e.Name, Inputs: e.Inputs, Mask: raster.Mask{Frame: e.Frame, Labels: e.Mask}, Graph: e.Graph, Valid: e.Valid,
			})
		}
		if codec.Err != nil {
			return codec.Err
		}
		return visit(examples)
	})
}

// Sampling chooses cells of the finest input's lattice, none of them twice.
type Sampling struct {
	Pass
	Count int // at most this many; 0 for all
	// Balance draws a class in proportion to its frequency to the power
	// 1−Balance, as far as it has cells: 0 is as they come, 1 is all alike.
	Balance    float64
	Unlabelled bool // draw from all cells alike, labelled or not
}

// Samples are cells, each with the channels of all inputs as [raster.Join] gives them.
type Samples struct {
	Channels int
	Values   []float32 // a row of Channels for each sample
	Labels   []uint8   // each cell's commonest class, or raster.Ignored
	Images   []int32   // which of the split's images each came from
	Total    int       // samples in the whole pass
}

// Row is the channels of the i-th sample.
func (s *Samples) Row(i int) []float32 { return s.Values[i*s.Channels:][:s.Channels] }

// Matrix views the samples as a matrix with a row for each.
func (s *Samples) Matrix() kernel.Matrix { return kernel.View(s.Values, len(s.Labels), s.Channels) }

// Stream calls visit with batches of samples, which are gone when it returns.
// They come image by image, so shuffle them if order matters.
func (s Split) Stream(how Sampling, visit func(batch Samples) error) error {
	pull := s.pull(how.Pass)
	pull.Sampling = &protocol.Sampling{Count: int64(how.Count), Balance: how.Balance, Unlabelled: how.Unlabelled}
	return s.host.pull(pull, func(codec *wire.Codec, batch *protocol.Batch) error {
		m := batch.GetSamples()
		samples := Samples{
			Channels: s.channels, Values: wire.Receive[float32](codec, m.GetValues()),
			Labels: wire.Receive[uint8](codec, m.GetLabels()), Images: wire.Receive[int32](codec, m.GetImages()),
			Total: int(m.GetTotal()),
		}
		if codec.Err != nil {
			return codec.Err
		}
		return visit(samples)
	})
}

// Sample gathers all the batches of [Split.Stream] into memory of the stage's own.
func (s Split) Sample(how Sampling) (Samples, error) {
	all := Samples{Channels: s.channels}
	err := s.Stream(how, func(batch Samples) error {
		all.Total = batch.Total
		all.Values = append(slices.Grow(all.Values, all.Total*all.Channels-len(all.Values)), batch.Values...)
		all.Labels = append(all.Labels, batch.Labels...)
		all.Images = append(all.Images, batch.Images...)
		return nil
	})
	return all, err
}

func (s Split) pull(pass Pass) *protocol.Pull {
	return &protocol.Pull{
		Validation: s.validation, Images: int32(pass.Images),
		Orientations: int32(max(pass.Orientations, 1)), Views: int32(pass.Views), Seed: pass.Seed, MasksOnly: pass.MasksOnly,
		Zoom: pass.Zoom, Exposure: pass.Exposure,
	}
}

func newData(host *conversation, m *protocol.Data) *Data {
	data := &Data{Inputs: wire.ReceiveShapes(m.GetInputs()), Bands: int(m.GetBands()), Effort: Effort(m.GetEffort())}
	split := func(s *protocol.Split, validation bool) Split {
		return Split{
			Images: int(s.GetImages()), Width: int(s.GetWidth()), Height: int(s.GetHeight()),
			Pixels: s.GetPixels(), Labelled: s.GetLabelled(), Depth: int(s.GetDepth()), Spacing: wire.ReceiveSpacing(s.GetSpacing()),
			Skipped: s.GetSkipped(), host: host, validation: validation, channels: data.Channels(),
		}
	}
	data.Train, data.Validation = split(m.GetTrain(), false), split(m.GetValidation(), true)
	return data
}
