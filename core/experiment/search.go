package experiment

import (
	"errors"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/core/score"
)

// A Search chooses a line's options for one split. Its candidates run on a data set from which that split's test images are gone.
type Search struct {
	Name       string
	Candidates []*Candidate
	Chosen     *Candidate // nil until they have run, and if all failed
}

// A Candidate is one combination of the searched values.
type Candidate struct {
	Settings []string // each as PATH=VALUE
	*Trial
}

func (c *Candidate) String() string { return strings.Join(c.Settings, ", ") }

// candidateInfix stands between a search's name and a candidate's number.
const candidateInfix = ", candidate "

func searchName(candidate string) string {
	return candidate[:max(strings.LastIndex(candidate, candidateInfix), 0)]
}

// A variant is what a trial becomes if a certain candidate is chosen.
type variant struct {
	pipeline *pipeline.Pipeline
	run      *run.Run
}

// score is nil if the candidate failed, or lacks the figure.
func (c *Candidate) score(metric score.Measure) *float64 {
	if c.Result == nil {
		return nil
	}
	return metric.Of(c.Result.Metrics.Summary)
}

// choose takes the best candidate, and of equals the first.
func (s *Search) choose(metric score.Measure) {
	for _, c := range s.Candidates {
		if c.score(metric) != nil && (s.Chosen == nil || *c.score(metric) > *s.Chosen.score(metric)) {
			s.Chosen = c
		}
	}
}

// choice is the trial's chosen settings, if it has any.
func (t *Trial) choice() string {
	if t.search == nil || t.search.Chosen == nil {
		return ""
	}
	return t.search.Chosen.String()
}

// takeChoice gives a trial the pipeline that its search chose.
func (t *Trial) takeChoice() error {
	if t.search == nil {
		return nil
	}
	chosen := t.variants[t.search.Chosen]
	if chosen == nil {
		return errors.New("no candidate of its search gave the metric, so no options were chosen")
	}
	t.Pipeline, t.Run, t.variants = chosen.pipeline, chosen.run, nil
	return nil
}
