package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/potts/potts"
)

// An image's array is slices × height × width × bands.
type image struct {
	Samples array
	Spacing potts.Spacing
}

// open copies the samples, since an engine may keep an image after the call.
func (m image) open(memory region) (*potts.Image, error) {
	const axes = 4
	if len(m.Samples.Shape) != axes {
		return nil, fmt.Errorf("an image's array cannot have the shape %v", m.Samples.Shape)
	}
	switch m.Samples.Type {
	case "u1":
		return imageOf[uint8](memory, m)
	case "u2":
		return imageOf[uint16](memory, m)
	case "f4":
		return imageOf[float32](memory, m)
	}
	return nil, fmt.Errorf("samples cannot have the type %s", m.Samples.Type)
}

func imageOf[T potts.Sample](memory region, m image) (*potts.Image, error) {
	samples, err := view[T](memory, m.Samples)
	if err != nil {
		return nil, err
	}
	sides := m.Samples.Shape
	return potts.NewImage(potts.Shape{Depth: sides[0], Height: sides[1], Width: sides[2], Bands: sides[3], Spacing: m.Spacing}, slices.Clone(samples))
}

type example struct {
	Image  image
	Labels array
}

func openExamples(memory region, given []example) ([]potts.Example, error) {
	examples := make([]potts.Example, len(given))
	for i, e := range given {
		var errImage, errLabels error
		examples[i].Image, errImage = e.Image.open(memory)
		examples[i].Labels, errLabels = view[uint8](memory, e.Labels)
		if err := cmp.Or(errImage, errLabels); err != nil {
			return nil, err
		}
	}
	return examples, nil
}

// A trainCall has Files, or else examples.
type trainCall struct {
	Pipeline pipelineChoice
	Files    *potts.Files

	Classes           []string
	Values            []int
	Train, Validation []example
}

func (r *trainCall) data(memory region) (potts.Data, error) {
	if r.Files != nil {
		return *r.Files, nil
	}
	train, errTrain := openExamples(memory, r.Train)
	validation, errValidation := openExamples(memory, r.Validation)
	return potts.Examples{Classes: r.Classes, Values: r.Values, Train: train, Validation: validation}, cmp.Or(errTrain, errValidation)
}

// A modelAnswer has the model's Content, from which the client can load it into another host.
type modelAnswer struct {
	Handle   int64    `json:"handle"`
	Content  []byte   `json:"content,omitempty"`
	Plugins  []string `json:"plugins,omitempty"`
	Classes  []string `json:"classes"`
	Values   []int    `json:"values"`
	Bands    int      `json:"bands"`
	Volumes  bool     `json:"volumes"`
	EightBit bool     `json:"eight_bit"`
	Notes    []string `json:"notes,omitempty"`
}

// keep holds a model until the client forgets it.
func (s *server) keep(c *call, m *potts.Model, plugins []string) *modelAnswer {
	s.models.Store(c.id, m)
	input := m.Input()
	return &modelAnswer{
		Handle: c.id, Plugins: plugins, Classes: m.Classes(), Values: m.Values(), Notes: m.Notes(),
		Bands: input.Bands, Volumes: input.Volumes, EightBit: input.EightBit,
	}
}

func (s *server) model(handle int64) (*potts.Model, error) {
	m, ok := s.models.Load(handle)
	if !ok {
		return nil, errors.New("the host has no such model")
	}
	return m.(*potts.Model), nil
}

func (s *server) train(ctx context.Context, c *call, r *trainCall) (*modelAnswer, error) {
	_, stop := s.watch.add(c)
	defer stop()
	p, errPipeline := s.engines.load(r.Pipeline)
	data, errData := r.data(c.memory)
	if err := cmp.Or(errPipeline, errData); err != nil {
		return nil, err
	}
	m, err := p.engine.Train(ctx, p.Pipeline, data)
	if err != nil {
		return nil, err
	}
	answer := s.keep(c, m, p.plugins)
	answer.Content, err = m.Encode()
	return answer, err
}

// A loadCall has a model's Content, or else its Path.
type loadCall struct {
	Content       *array
	Path          string
	Sets, Plugins []string
}

func (s *server) load(c *call, r *loadCall) (*modelAnswer, error) {
	engine, err := s.engines.with(r.Plugins)
	if err != nil {
		return nil, err
	}
	if r.Content == nil {
		m, err := engine.Open(r.Path, r.Sets...)
		if err != nil {
			return nil, err
		}
		answer := s.keep(c, m, r.Plugins)
		answer.Content, err = m.Encode()
		return answer, err
	}
	content, err := view[uint8](c.memory, *r.Content)
	if err != nil {
		return nil, err
	}
	m, err := engine.Decode(slices.Clone(content))
	if err != nil {
		return nil, err
	}
	return s.keep(c, m, r.Plugins), nil
}

type saveCall struct {
	Model int64
	Path  string
}

func (s *server) save(r *saveCall) error {
	m, err := s.model(r.Model)
	if err != nil {
		return err
	}
	return m.Save(r.Path)
}

type predictCall struct {
	Model  int64
	Images []prediction
}

// A prediction has room for either Labels or Probabilities.
type prediction struct {
	Image                 image
	Labels, Probabilities *array
}

// predict returns, for each image, the ways in which it is unlike the training data.
func (s *server) predict(ctx context.Context, c *call, r *predictCall) ([][]string, error) {
	_, stop := s.watch.add(c)
	defer stop()
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	unlike := make([][]string, len(r.Images))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.engines.options.Threads + 1) // one is made ready while the others are computed
	for i, p := range r.Images {
		group.Go(func() (err error) {
			unlike[i], err = p.run(ctx, m, c.memory)
			if err != nil && len(r.Images) > 1 {
				return fmt.Errorf("image %d: %w", i, err)
			}
			return err
		})
	}
	return unlike, group.Wait()
}

func (p prediction) run(ctx context.Context, m *potts.Model, memory region) (unlike []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.Image.Spacing = cmp.Or(p.Image.Spacing, m.Input().Spacing)
	pixels, err := p.Image.open(memory)
	if err != nil {
		return nil, err
	}
	found, err := m.Predict(ctx, pixels, potts.Query{Probabilities: p.Probabilities != nil})
	if err != nil {
		return nil, err
	}
	return found.Unlike, cmp.Or(fill(memory, p.Labels, found.Labels), fill(memory, p.Probabilities, found.Probabilities.Data))
}
