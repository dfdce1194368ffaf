// Package lbfgs minimises a smooth function within bounds, by limited-memory
// BFGS with projection.
//
// It is meant for functions that are dear to evaluate, so its limit counts
// evaluations and most steps take one. A variable that its gradient holds
// against a bound stays there, and the others take a quasi-Newton step.
package lbfgs

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Function returns its value at x, and its gradient in a slice of its own. A
// value that is not finite makes the search step back.
type Function func(x []float64) (value float64, gradient []float64, err error)

// Settings limit a search.
type Settings struct {
	Low, High   []float64 // bounds on each variable, perhaps infinite; both nil for none
	Evaluations int       // at most this many
	// Tolerance ends the search when three steps in a row have each gained less
	// than this share of the value.
	Tolerance float64
}

// ErrStart is returned when there is no slope to follow from the start.
var ErrStart = errors.New("the loss or its gradient is not finite at the starting values")

const (
	memory     = 20   // steps that estimate the curvature
	sufficient = 1e-4 // share of the predicted gain that a step must achieve
	patience   = 3
)

// A point is an evaluation of the function.
type point struct {
	x, gradient []float64
	value       float64
}

func (p point) finite() bool {
	sum := p.value + floats.Sum(p.gradient)
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// A step is a change of the variables, and the change of the gradient that came with it.
type step struct{ moved, turned []float64 }

type search struct {
	Settings
	f       Function
	history []step
}

// Minimise returns the lowest point that it finds from start. It never evaluates
// f outside the bounds.
func Minimise(f Function, start []float64, settings Settings) ([]float64, error) {
	s := &search{Settings: settings, f: f}
	at, err := s.evaluate(slices.Clone(start))
	if err != nil {
		return nil, err
	}
	if !at.finite() {
		return nil, ErrStart
	}
	for slow := 0; s.Evaluations > 0 && slow < patience; {
		next, err := s.descend(at, s.direction(at))
		if err != nil {
			return nil, err
		}
		if next.value >= at.value {
			if s.history == nil {
				break
			}
			s.history = nil // the estimate misled; try straight downhill
			continue
		}
		slow++
		if at.value-next.value > s.Tolerance*math.Abs(at.value) {
			slow = 0
		}
		s.history = append(s.history[max(0, len(s.history)+1-memory):], step{minus(next.x, at.x), minus(next.gradient, at.gradient)})
		at = next
	}
	return at.x, nil
}

func minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// evaluate moves x into the bounds, and calls the function there.
func (s *search) evaluate(x []float64) (point, error) {
	for i := range s.Low {
		x[i] = min(max(x[i], s.Low[i]), s.High[i])
	}
	s.Evaluations--
	value, gradient, err := s.f(x)
	return point{x, gradient, value}, err
}

// freePart returns v with zeros for the variables that are held against a bound.
func (s *search) freePart(v []float64, at point) []float64 {
	if s.Low == nil {
		return v
	}
	v = slices.Clone(v)
	for i, x := range at.x {
		if x <= s.Low[i] && at.gradient[i] >= 0 || x >= s.High[i] && at.gradient[i] <= 0 {
			v[i] = 0
		}
	}
	return v
}

// direction is the two-loop recursion, on the free variables.
func (s *search) direction(at point) []float64 {
	type used struct {
		step
		curvature, share float64
	}
	var steps []used
	direction := floats.ScaleTo(make([]float64, len(at.x)), -1, s.freePart(at.gradient, at))
	for _, past := range slices.Backward(s.history) {
		past = step{s.freePart(past.moved, at), s.freePart(past.turned, at)}
		curvature := floats.Dot(past.moved, past.turned)
		if curvature <= 1e-8*floats.Norm(past.moved, 2)*floats.Norm(past.turned, 2) {
			continue
		}
		share := floats.Dot(past.moved, direction) / curvature
		floats.AddScaled(direction, -share, past.turned)
		steps = append(steps, used{past, curvature, share})
	}
	if len(steps) > 0 {
		floats.Scale(steps[0].curvature/floats.Dot(steps[0].turned, steps[0].turned), direction)
	} else if length := floats.Norm(direction, 2); length > 0 {
		floats.Scale(1/length, direction)
	}
	for _, past := range slices.Backward(steps) {
		floats.AddScaled(direction, past.share-floats.Dot(past.turned, direction)/past.curvature, past.moved)
	}
	return direction
}

// descend shortens a step until it gains enough. It returns at if none does.
func (s *search) descend(at point, direction []float64) (point, error) {
	const shortest = 1e-5
	if floats.Dot(direction, at.gradient) >= 0 {
		return at, nil
	}
	for length := 1.0; s.Evaluations > 0 && length > shortest; {
		next, err := s.evaluate(floats.AddScaledTo(make([]float64, len(at.x)), at.x, length, direction))
		if err != nil {
			return at, err
		}
		predicted, actual := floats.Dot(at.gradient, minus(next.x, at.x)), next.value-at.value
		switch {
		case !next.finite() || predicted >= 0:
			length /= 10
		case actual <= sufficient*predicted:
			return next, nil
		default: // to the bottom of the parabola through what is known
			length *= min(max(predicted/(2*(predicted-actual)), 0.1), 0.5)
		}
	}
	return at, nil
}
