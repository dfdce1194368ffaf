package learn

import (
	"context"
	"math"
	"slices"
)

const searchDoc = `Tunes the potentials' parameters for a validation score, by trying values.
It needs no gradient, so it suits kernel widths and any solver, but only a few parameters: each try labels the
validation images. It moves one parameter at a time, scales and positive weights by factors, and a long list as a whole.
A move is kept only if it gains more than the choice of images could explain. A weight that does not earn its place
becomes exactly zero. The result never scores below the starting values.`

type search struct {
	Evaluations int     `default:"30" min:"1" doc:"most times that the validation images are labelled"`
	Metric      string  `default:"mean_iou" choices:"mean_iou,global_accuracy,average_accuracy,image_iou" doc:"the score to raise; image_iou is the mean of each image's own mean IoU, in which small and stray objects count"`
	Caution     float64 `default:"1" min:"0" doc:"standard errors by which a move must gain"`
	Megapixels  float64 `default:"8" min:"0" doc:"use a random choice of validation images of about this size in all; 0 for all images"`
}

func (*search) Needs() Needs { return Needs{} }

func (l *search) Learn(ctx context.Context, m Model) ([]float64, error) {
	parameters := m.Parameters()
	if len(parameters) == 0 {
		return nil, nil
	}
	s := &patternSearch{search: l, validator: newValidator(m, l.Metric, l.Megapixels), axes: axesOf(parameters)}
	var err error
	s.best, err = s.try(ctx, startOf(parameters))
	if err != nil {
		return nil, err
	}
	for moving := true; moving; {
		moving = false
		for _, a := range s.axes {
			if a.stride < finestStride || !s.canExplore() {
				continue
			}
			if err := s.explore(ctx, a); err != nil {
				return nil, err
			}
			moving = true
		}
	}
	err = s.prune(ctx)
	return s.best.values, err
}

// A patternSearch holds the values that search has tried, and the best of them.
type patternSearch struct {
	*search
	validator validator
	axes      []*axis
	tried     []evaluation // the start comes first
	best      evaluation
}

func (s *patternSearch) try(ctx context.Context, values []float64) (evaluation, error) {
	if i := slices.IndexFunc(s.tried, func(v evaluation) bool { return slices.Equal(v.values, values) }); i >= 0 {
		return s.tried[i], nil
	}
	v, err := s.validator.try(ctx, values)
	s.tried = append(s.tried, v)
	s.validator.model.Progress(len(s.tried), s.Evaluations)
	return v, err
}

// canExplore reports whether evaluations are left, after setting aside up to a quarter of them for prune.
func (s *patternSearch) canExplore() bool {
	reserved := 0
	for _, a := range s.axes {
		if a.prunable(s.best.values) {
			reserved++
		}
	}
	return len(s.tried) < s.Evaluations-min(reserved, s.Evaluations/4)
}

// explore strides along an axis, one way or else the other, for as long as that
// gains. The next visit takes shorter strides.
func (s *patternSearch) explore(ctx context.Context, a *axis) error {
	for turns, moved := 0, false; turns < 2 && s.canExplore(); {
		candidate, err := s.try(ctx, a.moved(s.best.values))
		switch {
		case err != nil:
			return err
		case candidate.Beats(s.best.Estimate, s.Caution):
			s.best, moved = candidate, true
		case moved:
			turns = 2
		default:
			a.direction, turns = -a.direction, turns+1
		}
	}
	a.stride /= 2
	return nil
}

// prune sets to zero each weight that is not clearly better than none.
func (s *patternSearch) prune(ctx context.Context) error {
	for _, a := range slices.Backward(s.axes) {
		if !a.prunable(s.best.values) || len(s.tried) >= s.Evaluations {
			continue
		}
		values := slices.Clone(s.best.values)
		clear(values[a.from:a.to])
		candidate, err := s.try(ctx, values)
		if err != nil {
			return err
		}
		if !s.best.Beats(candidate.Estimate, s.Caution) && candidate.Score >= s.tried[0].Score {
			s.best = candidate
		}
	}
	return nil
}

const (
	firstFactor  = 3.0 // by which a whole stride multiplies a scale
	finestStride = 0.25
	longList     = 8  // a longer one is a single axis
	wideRange    = 10 // a weight whose bounds are this many times its size apart moves by factors
	leastSteps   = 4  // across a bounded parameter's range
)

// An axis is one way to vary the parameters.
type axis struct {
	group
	parameters        []Parameter // all of them
	stride, direction float64
}

func axesOf(parameters []Parameter) []*axis {
	var axes []*axis
	for _, g := range groupsOf(parameters) {
		width := 1
		if g.to-g.from > longList {
			width = g.to - g.from
		}
		for from := g.from; from < g.to; from += width {
			axes = append(axes, &axis{group: group{from, from + width, g.size}, parameters: parameters, stride: 1, direction: 1})
		}
	}
	return axes
}

// moved returns the values one stride along the axis.
func (a *axis) moved(values []float64) []float64 {
	values, step := slices.Clone(values), a.direction*a.stride
	zero := meanSquare(values[a.from:a.to]) == 0
	for i := a.from; i < a.to; i++ {
		switch p, span := a.parameters[i], a.parameters[i].High-a.parameters[i].Low; {
		case !zero && (p.Log || a.to-a.from > 1 || p.Low >= 0 && span > wideRange*a.size):
			values[i] = p.clamp(values[i] * math.Pow(firstFactor, step))
		case p.Log && step < 0: // a scale is never negative
		default:
			values[i] = p.clamp(values[i] + step*min(a.size, span/leastSteps))
		}
	}
	return values
}

// prunable reports whether the axis could be set to zero, and has not already
// shown that more of it is better.
func (a *axis) prunable(values []float64) bool {
	p, now := a.parameters[a.from], meanSquare(values[a.from:a.to])
	allowed := p.Low == 0 || p.Low < 0 && p.High >= 0 && !p.Log
	return allowed && now > 0 && now <= meanSquare(startOf(a.parameters[a.from:a.to]))
}
