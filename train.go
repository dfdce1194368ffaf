package potts

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/train"
)

// Data is what a model is trained on: [Examples] or [Files].
type Data interface {
	open(seed uint64) (*dataset.Dataset, error)
}

var errNoData = errors.New("the data is nil; give Examples or Files")

// Files is a dataset file, a folder of images and labels, or "synthetic". Its
// training and validation splits are used as by `potts run`, and its test split only to refit.
type Files string

func (f Files) open(seed uint64) (*dataset.Dataset, error) {
	if f == "" {
		return nil, errors.New(`the data's path is empty; name a dataset file, a folder or "synthetic"`)
	}
	return discover.Open(string(f), seed)
}

// Examples are labelled images.
type Examples struct {
	// Classes are the names of labels 0, 1 and so on.
	Classes []string
	// Values, if set, are the numbers from 0 to 65,535 that stand for the classes in your own masks. The model keeps them.
	Values []int
	Train  []Example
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
	names := map[string]bool{}
	training, err := x.label("training", x.Train, names)
	if err != nil {
		return nil, err
	}
	validation, err := x.label("validation", x.Validation, names)
	if err != nil {
		return nil, err
	}
	data, err := dataset.New("the data", x.Classes, training, validation, nil)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(training, func(e *dataset.Example) bool { return e.Depth > 1 }) {
		data.Volumes.Dimensions = 3
	}
	if spacing := training[0].Spacing; !slices.ContainsFunc(training, func(e *dataset.Example) bool { return e.Spacing != spacing }) {
		data.Volumes.Spacing = spacing
	}
	return data, x.giveValues(data.Classes)
}

func (x Examples) giveValues(classes []dataset.Class) error {
	if x.Values != nil && len(x.Values) != len(classes) {
		return fmt.Errorf("there are %d classes but %d values", len(x.Classes), len(x.Values))
	}
	for label, value := range x.Values {
		if value < 0 || value > math.MaxUint16 || slices.Index(x.Values, value) < label {
			return fmt.Errorf("the class %s has the value %d; give each class its own, from 0 to %d", x.Classes[label], value, math.MaxUint16)
		}
		classes[label].Value = strconv.Itoa(value)
	}
	return nil
}

// label gives each example a name that is not among those taken, since scores are counted by name.
// A file keeps its own if it can, by which a stage may find a file that goes with it.
func (x Examples) label(split string, examples []Example, taken map[string]bool) ([]*dataset.Example, error) {
	labelled := make([]*dataset.Example, len(examples))
	for i, e := range examples {
		name := fmt.Sprintf("%s example %d", split, i)
		if e.Image.check() != nil {
			return nil, fmt.Errorf("%s has no image", name)
		}
		if pixels := e.Image.Box().Pixels(); len(e.Labels) != pixels {
			return nil, fmt.Errorf("%s has %d pixels but %d labels", name, pixels, len(e.Labels))
		}
		if at := slices.IndexFunc(e.Labels, func(label uint8) bool { return int(label) >= len(x.Classes) && label != Unlabelled }); at >= 0 {
			return nil, fmt.Errorf("%s has the label %d at index %d, but there are %d classes; name more, or give it %d for unlabelled",
				name, e.Labels[at], at, len(x.Classes), Unlabelled)
		}
		if file := e.Image.example; file.Path != "" && !taken[file.Name] {
			name, taken[file.Name] = file.Name, true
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
		return e.train(ctx, train.Spec{Pipeline: resolved}, data)
	})
}

// Retrain returns a new model for other labels of the same classes. It has this model's options and features, so those
// that the engine has kept serve both, and only the stages above them are fitted. Use [Engine.Train] once the images are unlike the first.
func (m *Model) Retrain(ctx context.Context, data Data) (*Model, error) {
	return callAlone(ctx, m.engine, func(ctx context.Context) (*Model, error) {
		return m.engine.train(ctx, train.Spec{Pipeline: m.saved.Pipeline, Earlier: m.saved}, data)
	})
}

func (e *Engine) train(ctx context.Context, spec train.Spec, data Data) (_ *Model, err error) {
	if data == nil {
		return nil, errNoData
	}
	spec.Data, err = data.open(spec.Pipeline.SplitSeed())
	if err == nil {
		spec.Data, err = spec.Pipeline.Split(spec.Data)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case spec.Earlier != nil: // the cache names a fit by its data, which no longer decides the features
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
	if err == nil && spec.Pipeline.Refit {
		trained, err = trainer.Refit(ctx, trained)
	}
	if err != nil {
		return nil, err
	}
	if err := trained.Seal(); err != nil {
		return nil, err
	}
	return &Model{engine: e, saved: trained, notes: slices.Concat(spec.Data.Notes(), record.Notes), times: record.Times.Stages}, nil
}
