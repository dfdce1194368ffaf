package train

import (
	"context"
	"iter"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A source is one split as one Fit sees it: a [feed.Source] that computes the step's inputs.
type source struct {
	program *exec.Program
	pass    exec.Pass // what all its passes share
	step    *pipeline.Step
	inputs  exec.Sources
	volumes bool // its pieces may have several slices
	flat    bool // the step takes one slice at a time
	tiling  plan.Tiling

	examples []*dataset.Example
	mask     func(exec.Piece) (raster.Mask, error)
}

// newSource returns a step's source, without examples.
func (s *session) newSource(in exec.Instance, task string) source {
	inputs := s.program.Sources(in.Step, exec.Variant{Truth: true})
	demands := s.program.Demands(inputs.Nodes())
	// Inputs that look across slices are computed in blocks even for a flat step, and not again around each slice.
	volumes := (in.Traits.Volumes || demands.Volumes) && !inputs.OneSlice
	demands.Volumes, demands.OneSlice = demands.Volumes || volumes, !volumes
	return source{
		program: s.program, pass: exec.Pass{Keep: &s.keep, Allow: s.allow, Task: task},
		step: in.Step, inputs: inputs, volumes: volumes, flat: !in.Traits.Volumes, tiling: plan.NewTiling(demands),
	}
}

// newFeeder returns a feeder of a split with one fold, or [plan.NoFold], held out.
func (s *session) newFeeder(split plan.Split, dealt folding, fold int, from source) *feed.Feeder[*dataset.Example] {
	train, validation := from, from
	examples, hidden := dealt.without(examplesOf(s.data, split), fold)
	train.examples, train.mask, validation.mask = examples, s.masks(s.hidden, hidden), s.masks()
	if split == plan.Train {
		validation.examples = s.data.Validation
	}
	feeder := &feed.Feeder[*dataset.Example]{
		Train: train, Validation: validation, Inputs: from.inputs.Shapes(), Classes: len(s.data.Classes), Bands: s.data.Bands, Threads: s.engine.Threads, Flat: from.flat,
	}
	if hidden == nil {
		feeder.Counts = &s.counts
	}
	return feeder
}

func (s source) Images() []exec.Piece {
	images := make([]exec.Piece, len(s.examples))
	for i, e := range s.examples {
		images[i] = reader.Whole(e)
	}
	return images
}

func (s source) Tiles(whole exec.Piece) []exec.Piece {
	return reader.Pieces(whole.Example, s.tiling.Cut(whole.View))
}

func (s source) Mask(p exec.Piece) (raster.Mask, error) { return s.mask(p) }
func (s source) Valid(p exec.Piece) ([]uint8, error)    { return s.program.Reader.Valid(p) }

func (s source) Examples(ctx context.Context, pieces []exec.Piece, withInputs bool) iter.Seq2[[]wire.Example, error] {
	inputs := s.inputs
	if !withInputs {
		inputs = exec.Sources{}
	}
	inputs.OneSlice = !s.volumes
	pass := s.pass
	pass.Pieces, pass.Targets = pieces, inputs.Nodes()
	return exec.Borrow(ctx, s.program, pass, func(ctx context.Context, b *exec.Batch) ([]wire.Example, error) {
		if err := b.Evaluate(ctx); err != nil {
			return nil, err
		}
		examples := make([]wire.Example, len(b.Pieces))
		for i, piece := range b.Pieces {
			mask, err := s.mask(piece)
			if err != nil {
				return nil, err
			}
			if inputs.OneSlice {
				mask = mask.Slice(exec.CoreSlice(piece))
			}
			examples[i], err = b.Example(s.step, inputs, i)
			if err != nil {
				return nil, err
			}
			examples[i].Mask = mask.Labels
		}
		return examples, nil
	})
}

func (s source) Samples(ctx context.Context, draw feed.Draw[*dataset.Example]) iter.Seq2[remote.Batch, error] {
	gatherer := exec.Gatherer{Fields: s.inputs.Fields, On: draw.Lattice}
	gatherer.InBlocks = slices.ContainsFunc(draw.Pieces, func(p exec.Piece) bool { return p.Frame.Slices() > 1 })
	pass := s.pass
	pass.Pieces, pass.Targets = draw.Pieces, gatherer.Targets()
	for _, size := range draw.Sizes {
		pass.Extra = append(pass.Extra, size*gatherer.CellBytes())
	}
	return exec.Borrow(ctx, s.program, pass, func(ctx context.Context, b *exec.Batch) (samples remote.Batch, err error) {
		cells := make([][]int32, len(b.Pieces))
		for i := range b.Pieces {
			var own remote.Batch
			cells[i], own, err = draw.Choose(b.First + i)
			if err != nil {
				return samples, err
			}
			samples.Labels, samples.Images = append(samples.Labels, own.Labels...), append(samples.Images, own.Images...)
		}
		if err := b.Evaluate(ctx); err != nil {
			return samples, err
		}
		samples.Values, err = gatherer.Gather(ctx, b, cells)
		return samples, err
	})
}
