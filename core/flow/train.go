package flow

import (
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Record is what training has to tell, beside the model.
type Record struct {
	Curves []Curve
	// Cached names the stages, and "learner", whose results came from the cache,
	// and Saved is how long they took when they were computed.
	Cached []string
	Saved  time.Duration
}

// A Curve is a series that a stage or the learner recorded as it trained.
type Curve struct {
	Stage  string    `json:"stage"`
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

func addPoint(curves []Curve, stage, name string, value float64) []Curve {
	if notFinite(value) {
		return curves // neither JSON nor a plot can hold it
	}
	i := slices.IndexFunc(curves, func(c Curve) bool { return c.Name == name })
	if i < 0 {
		return append(curves, Curve{stage, name, []float64{value}})
	}
	curves[i].Values = append(curves[i].Values, value)
	return curves
}

// Train fits each stage in turn, then runs the learner. A plan trains once.
func (p *Plan) Train(ctx context.Context) (*model.Model, Record, error) {
	if err := p.makeKeys(); err != nil {
		return nil, Record{}, err
	}
	p.working, p.memo = p.Memory*workingShare/100, newMemo(p.Host.Arena(), p.Memory*memoShare/100)
	p.pictures = newPictures(p.data.Bands, intensity.Levels{}, p.Memory*picturesShare/100)
	defer p.memo.clear()
	defer func() { p.pictures = nil }() // an experiment keeps its rows' plans until the last has run
	if err := p.measureLevels(); err != nil {
		return nil, Record{}, err
	}
	p.specimen = p.newSpecimen()
	defer p.specimen.release()
	for i, s := range p.stages {
		if err := p.fitStage(ctx, s, p.stages[i:]); err != nil {
			return nil, Record{}, err
		}
		if err := p.probe(ctx, s); err != nil {
			return nil, Record{}, err
		}
	}
	if err := p.learn(ctx); err != nil {
		return nil, Record{}, err
	}
	sharpness, err := p.calibrate(ctx)
	if err != nil {
		return nil, Record{}, err
	}
	return p.model(sharpness), p.record, nil
}

// measureLevels finds how to scale deep images, from a few of the training images.
func (p *Plan) measureLevels() (err error) {
	defer p.clock.start(ReadingImages)()
	p.pictures.levels, err = intensity.Measure(p.data.Train)
	return err
}

// newSpecimen returns a batch with the corner of one image, which keeps its values.
func (p *Plan) newSpecimen() *batch {
	const side = 256
	example := slices.Concat(p.data.Validation, p.data.Train)[0]
	b := p.newBatch([]piece{wholePiece(example, 0).cut(image.Rect(0, 0, side, side), 0)}, 0)
	b.keepAll = true
	return b
}

// probe learns the shape of a fitted stage's output by trying it once.
func (p *Plan) probe(ctx context.Context, s *stage) error {
	if s.Kind == protocol.Kind_KIND_SOLVER {
		for _, input := range s.inputs {
			s.shape.BytesPerPixel += 2 * input.shape.BytesPerPixel
		}
		return nil
	}
	n := p.node(s, view{})
	if err := p.specimen.evaluate(ctx, n); err != nil {
		return err
	}
	s.shape = shapeOf(p.specimen.values[n][0], p.specimenPixels())
	return nil
}

// specimenPixels is the area that the specimen's graph and terms stand for. A
// hierarchy is as large on this corner as on the image that its depth is meant for.
func (p *Plan) specimenPixels() int {
	pixels := p.specimen.pieces[0].frame.Pixels()
	for n, values := range p.specimen.values {
		if g := values[0].Graph; g != nil {
			pixels = max(pixels, int(n.stage.traits.NodeArea)*g.Nodes)
		}
	}
	return pixels
}

func shapeOf(value wire.Value, pixels int) model.Shape {
	perPixel := func(words int) float64 { return float64(4*words) / float64(pixels) }
	switch f, g, t := value.Field, value.Graph, value.Term; {
	case f != nil:
		return model.Shape{Cell: f.Cell, Channels: f.Channels, BytesPerPixel: float64(4*f.Channels) / float64(f.Cell) / float64(f.Cell)}
	case g != nil:
		return model.Shape{Cell: g.Cell, BytesPerPixel: perPixel(2*len(g.Edges) + len(g.Regions) + 2*g.Nodes)}
	default:
		return model.Shape{BytesPerPixel: perPixel(len(t.Values) + len(t.Points))}
	}
}

func (p *Plan) model(sharpness float64) *model.Model {
	resolved := *p.pipeline
	resolved.Steps = nil
	m := &model.Model{
		Pipeline: &resolved, Classes: p.data.Classes, Bands: p.pictures.bands, Levels: p.pictures.levels, Sharpness: sharpness,
	}
	for _, s := range p.stages {
		step := *s.Step
		step.Options = s.remote.Options
		saved := model.Stage{State: slices.Clone(s.remote.State), StateVersion: s.plugin.Info.StateVersion, Shape: s.shape}
		for i, declared := range s.plugin.Info.Parameters {
			parameter := model.Parameter{Name: declared.Name, Alone: s.remote.Parameters[i].Values}
			if s.joint {
				parameter.Learned = s.learned[i]
			}
			saved.Parameters = append(saved.Parameters, parameter)
		}
		resolved.Steps, m.Stages = append(resolved.Steps, &step), append(m.Stages, saved)
	}
	return m
}
