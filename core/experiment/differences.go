package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/core/compare"
	"github.com/potts/potts/core/dataset"
)

// baselineOf is the line that another is set against: the baseline row's with the same
// values of the matrix, or the first line if there is only one row. It is nil for a baseline itself.
func (e *Experiment) baselineOf(l *Line) *Line {
	oneRow := !slices.ContainsFunc(e.Lines, func(other *Line) bool { return other.Row != e.Baseline })
	i := slices.IndexFunc(e.Lines, func(other *Line) bool {
		return oneRow || other.Row == e.Baseline && slices.Equal(other.Values, l.Values)
	})
	if i < 0 || e.Lines[i] == l {
		return nil
	}
	return e.Lines[i]
}

// compare works out each line's differences from its baseline.
func (e *Experiment) compare() {
	for _, l := range e.Lines {
		if baseline := e.baselineOf(l); baseline != nil {
			l.differences, l.unpaired = l.against(baseline)
		}
	}
}

func (l *Line) against(baseline *Line) (compare.Differences, error) {
	if len(l.Splits) != len(baseline.Splits) {
		return compare.Differences{}, errors.New("it does not have the baseline's splits")
	}
	var splits [][]compare.Pair
	for i, split := range l.Splits {
		var pairs []compare.Pair
		for seed, theirs := range baseline.Splits[i].Trials {
			if seed < len(split.Trials) && theirs.Result != nil && split.Trials[seed].Result != nil {
				pairs = append(pairs, compare.Pair{Baseline: theirs.Result, Other: split.Trials[seed].Result})
			}
		}
		if l.seedsAreIdle() && baseline.seedsAreIdle() && len(pairs[0].Baseline.Images) < compare.FewestImages {
			pairs = pairs[:1] // their agreement is no evidence
		}
		if pairs != nil {
			splits = append(splits, pairs)
		}
	}
	testToTraining := dataset.TestToTraining
	if l.folds > 0 {
		testToTraining = 1 / float64(l.folds-1)
	}
	return compare.Paired(splits, testToTraining)
}

// remarks are the sentences that explain the table's differences, seeds and choices.
func (e *Experiment) remarks() (remarks []string) {
	var scopes, idle, unpaired []string
	for _, l := range e.Lines {
		if scope := string(l.differences.Scope); len(l.differences.Of) > 0 && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		if l.seedsAreIdle() {
			idle = append(idle, l.Name())
		}
		if l.unpaired != nil {
			unpaired = append(unpaired, fmt.Sprintf("%s has no difference: %v.", l.Name(), l.unpaired))
		}
	}
	if scopes != nil {
		remarks = append(remarks, e.aboutDifferences(scopes))
	}
	switch {
	case len(idle) == len(e.Lines):
		remark := "The seed changes nothing in any row."
		if len(e.Lines[0].Splits) == 1 {
			remark += " To vary the training images, give folds: 5."
		}
		remarks = append(remarks, remark)
	case idle != nil:
		remarks = append(remarks, "The seed changes nothing in: "+strings.Join(idle, "; ")+".")
	}
	for _, s := range e.searches() {
		if s.Chosen != nil {
			remarks = append(remarks, fmt.Sprintf("%s: chose %s, the best of %d, with %s %.2f on images held out for tuning.",
				s.Name, s.Chosen, len(s.Candidates), e.Metric.Title(), *s.Chosen.score(e.Metric)))
		}
	}
	return append(remarks, unpaired...)
}

func (e *Experiment) aboutDifferences(scopes []string) string {
	from := e.Baseline
	switch {
	case len(e.Axes) == 0:
	case e.Lines[0].Row == e.Lines[len(e.Lines)-1].Row:
		from = "the first line"
	default:
		from += " with the same values"
	}
	text := "Differences are from " + from + ", paired run by run."
	scopes = slices.DeleteFunc(scopes, func(scope string) bool { return scope == string(compare.NoInterval) })
	if len(scopes) == 0 {
		return fmt.Sprintf("%s Intervals need folds, seeds that matter, or %d scored images.", text, compare.FewestImages)
	}
	return text + " Each 95% interval allows for " + strings.Join(scopes, "; or for ") + ". * marks one that excludes zero."
}
