package potts

import (
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/train"
)

// Data is what a model is trained on: [Examples] or [Files].
type Data interface {
	open(seed uint64) (*dataset.Dataset, error)
}

// Files is a dataset file, a folder of images and labels, or "synthetic". Its
// training and validation splits are used as by `potts run`, and its test split only to refit.
type Files string

func (f Files) open(seed uint64) (*dataset.Dataset, error) { return discover.Open(string(f), seed) }

// Examples are labelled images.
type Examples struct {
	// Classes are the names of labels 0, 1 and so on.
	Classes []string
	Train   []Example
	// Validation is for weighing and calibrating the classifiers. Without it they
	// are fitted on folds of Train as well, which takes about four times as long.
	Validation []Example
}

// An Example is an image with a label for each pixel, row by row. A few strokes among [Unlabelled] pixels will do.
type Example struct {
	Image  *Image
	Labels []uint8
}

func (x Examples) open(uint64) (*dataset.Dataset, error) {
	training, err := x.label("training", x.Train)
	if err != nil {
		return nil, err
	}
	validation, err := x.label("validation", x.Validation)
	if err != nil {
		return nil, err
	}
	return dataset.New("the data", x.Classes, training, validation, nil)
}

func (x Examples) label(split string, examples []Example) ([]*dataset.Example, error) {
	labelled := make([]*dataset.Example, len(examples))
	for i, e := range examples {
		name := fmt.Sprintf("%s example %d", split, i)
		if e.Image == nil {
			return nil, fmt.Errorf("%s has no image", name)
		}
		if pixels := e.Image.Box().Pixels(); len(e.Labels) != pixels {
			return nil, fmt.Errorf("%s has %d pixels but %d labels", name, pixels, len(e.Labels))
		}
		if at := slices.IndexFunc(e.Labels, func(label uint8) bool { return int(label) >= len(x.Classes) && label != Unlabelled }); at >= 0 {
			return nil, fmt.Errorf("%s has the label %d at index %d, but there are %d classes; name more, or give it %d for unlabelled",
				name, e.Labels[at], at, len(x.Classes), Unlabelled)
		}
		if e.Image.example.Path != "" {
			name = e.Image.example.Name // by which a stage may find a file of its own
		}
		labelled[i] = e.Image.example.WithLabels(name, slices.Clone(e.Labels))
	}
	return labelled, nil
}

// Train fits a pipeline to some data. One training runs at a time, and others wait their turn.
func (e *Engine) Train(ctx context.Context, p *Pipeline, data Data) (*Model, error) {
	return callAlone(ctx, e, func(ctx context.Context) (*Model, error) {
		resolved, err := e.resolve(p)
		if err != nil {
			return nil, err
		}
		spec := train.Spec{Pipeline: resolved}
		spec.Data, err = data.open(resolved.Seed)
		if err != nil {
			return nil, err
		}
		switch {
		case e.memory != nil:
			spec.Cache = e.memory
		case e.disk != nil:
			spec.Cache = e.disk
		}
		trainer, err := train.New(ctx, e.core, spec)
		if err != nil {
			return nil, err
		}
		trained, record, err := trainer.Train(ctx)
		if err == nil && resolved.Refit {
			trained, err = trainer.Refit(ctx, trained)
		}
		if err != nil {
			return nil, err
		}
		if _, err := trained.Encode(); err != nil { // for its checksum, and to refuse one that could not be saved
			return nil, err
		}
		return &Model{engine: e, saved: trained, notes: slices.Concat(spec.Data.Notes(), record.Notes), times: record.Times.Stages}, nil
	})
}
