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
	Metric      string  `default:"mean_iou" choices:"mean_iou,global_accuracy,average_accuracy" doc:"the score to raise"`
	Caution     float64 `default:"1" min:"0" doc:"standard errors by which a move must gain"`
	Megapixels  float64 `default:"8" min:"0" doc:"use a random choice of validation images of about this size in all; 0 for all images"`
}

func (*search) Needs() Needs { return Needs{} }

func (l *search) Learn(ctx context.Context, m Model) ([]float64, error) {
	parameters := m.Parameters()
	if len(parameters) == 0 {
		return nil, nil
	}
	c := &climb{search: l, judge: newJudge(m, l.Metric, l.Megapixels), axes: axesOf(parameters)}
	var err error
	if c.best, err = c.try(ctx, startOf(parameters)); err != nil {
		return nil, err
	}
	for moving := true; moving; {
		moving = false
		for _, a := range c.axes {
			if a.stride < finestStride || !c.canExplore() {
				continue
			}
			if err := c.explore(ctx, a); err != nil {
				return nil, err
			}
			moving = true
		}
	}
	err = c.prune(ctx)
	return c.best.values, err
}

// A climb is a pattern search in progress.
type climb struct {
	*search
	judge judge
	axes  []*axis
	tried []verdict // the start comes first
	best  verdict
}

func (c *climb) try(ctx context.Context, values []float64) (verdict, error) {
	if i := slices.IndexFunc(c.tried, func(v verdict) bool { return slices.Equal(v.values, values) }); i >= 0 {
		return c.tried[i], nil
	}
	v, err := c.judge.try(ctx, values)
	c.tried = append(c.tried, v)
	c.judge.model.Progress(len(c.tried), c.Evaluations)
	return v, err
}

// canExplore leaves evaluations for prune, but never most of them.
func (c *climb) canExplore() bool {
	reserved := 0
	for _, a := range c.axes {
		if a.mayBeIdle(c.best.values) {
			reserved++
		}
	}
	return len(c.tried) < c.Evaluations-min(reserved, c.Evaluations/4)
}

// explore strides along an axis, one way or else the other, for as long as that
// gains. The next visit takes shorter strides.
func (c *climb) explore(ctx context.Context, a *axis) error {
	for turns, moved := 0, false; turns < 2 && c.canExplore(); {
		candidate, err := c.try(ctx, a.moved(c.best.values))
		switch {
		case err != nil:
			return err
		case candidate.beats(c.best, c.Caution):
			c.best, moved = candidate, true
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
func (c *climb) prune(ctx context.Context) error {
	for _, a := range slices.Backward(c.axes) {
		if !a.mayBeIdle(c.best.values) || len(c.tried) >= c.Evaluations {
			continue
		}
		values := slices.Clone(c.best.values)
		clear(values[a.from:a.to])
		candidate, err := c.try(ctx, values)
		if err != nil {
			return err
		}
		if !c.best.beats(candidate, c.Caution) && candidate.score >= c.tried[0].score {
			c.best = candidate
		}
	}
	return nil
}

const (
	firstFactor  = 3.0 // by which a whole stride multiplies a scale
	finestStride = 0.25
	longList     = 8 // a longer one is a single axis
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
			axes = append(axes, &axis{group{from, from + width, g.size}, parameters, 1, 1})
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
		case !zero && (p.Log || a.to-a.from > 1 || p.Low >= 0 && span > 10*a.size):
			values[i] = p.clamp(values[i] * math.Pow(firstFactor, step))
		case p.Log && step < 0: // a scale is never negative
		default:
			values[i] = p.clamp(values[i] + step*min(a.size, span/4))
		}
	}
	return values
}

// mayBeIdle reports whether the axis could be set to zero, and has not already
// shown that more of it is better.
func (a *axis) mayBeIdle(values []float64) bool {
	p, now := a.parameters[a.from], meanSquare(values[a.from:a.to])
	allowed := p.Low == 0 || p.Low < 0 && p.High >= 0 && !p.Log
	return allowed && now > 0 && now <= meanSquare(startOf(a.parameters[a.from:a.to]))
}
