package train

import (
	"math"
	"slices"
	"time"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/plan"
)

// A Record is what training has to tell, beside the model.
type Record struct {
	Curves []Curve
	Notes  []string // from the learner, for the user
	Times  exec.Times
	// Cached names the steps, and "learner", whose results came from the cache,
	// and Saved is how long they took when they were computed.
	Cached []string
	Saved  time.Duration
	// Choices are in the order in which they were made, and Trial is how long that among branches took.
	Choices []Choice
	Trial   time.Duration
	// HeldOut is what was held out for [Spec].ScoreOnFolds. It is empty if the labels were too few for that.
	HeldOut plan.Unit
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
