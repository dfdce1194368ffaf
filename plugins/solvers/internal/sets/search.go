package sets

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
)

// mostTrials bounds the time of a search, which only dozens of labels that are all in doubt reach.
const mostTrials = 4000

// A search finds the labels for which their price, plus each node's least regret among them, is least.
// It is a branch and bound whose first descent is the greedy choice.
type search struct {
	prices  Labels
	regrets kernel.Matrix // a row for each label
	trials  int

	best  []int
	least float64

	scratch, unused []float32
}

// A candidate is a label that might be added to those chosen so far.
type candidate struct {
	label         int
	price, regret float64 // of the chosen labels with this one
	bound         float64 // on every choice that adds this one, and perhaps later candidates
}

// bestLabels returns none if every label has an infinite price.
func bestLabels(prices Labels, regrets kernel.Matrix) []int {
	if regrets.Cols == 0 {
		return nil
	}
	s := &search{prices: prices, regrets: regrets, least: math.Inf(1), scratch: make([]float32, regrets.Cols), unused: make([]float32, regrets.Cols)}
	all := make([]candidate, regrets.Rows)
	for label := range all {
		all[label].label = label
	}
	s.extend(nil, s.regretsOf(nil), candidate{regret: math.Inf(1)}, all)
	s.dropUseless()
	return s.best
}

// lower gives each node the use of one more label, and returns the sum of their regrets.
func (s *search) lower(regrets []float32, label int) float64 {
	s.trials++
	kernel.Extend(regrets, s.unused, s.regrets.Row(label))
	return float64(kernel.Sum(regrets))
}

func (s *search) regretsOf(labels []int) []float32 {
	regrets := slices.Repeat([]float32{mostRegret}, s.regrets.Cols)
	for _, label := range labels {
		s.lower(regrets, label)
	}
	return regrets
}

// extend tries every way to add offered labels to those chosen, which leave the nodes these regrets.
func (s *search) extend(chosen []int, regrets []float32, present candidate, offered []candidate) {
	if total := present.price + present.regret; total < s.least {
		s.best, s.least = slices.Clone(chosen), total
	}
	// Beside more labels a label saves less and costs more, so one that does not pay now never will.
	var candidates []candidate
	for _, c := range offered {
		copy(s.scratch, regrets)
		c.price, c.regret = present.price+s.prices.opening(c.label, chosen), s.lower(s.scratch, c.label)
		if c.price+c.regret < present.price+present.regret {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.price+a.regret, b.price+b.regret) })
	copy(s.scratch, regrets)
	for i := len(candidates) - 1; i >= 0; i-- {
		candidates[i].bound = candidates[i].price + s.lower(s.scratch, candidates[i].label)
	}
	next := make([]float32, len(regrets))
	for i, c := range candidates {
		if c.bound < s.least && (i == 0 || s.trials < mostTrials) {
			copy(next, regrets)
			s.lower(next, c.label)
			s.extend(append(chosen, c.label), next, c, candidates[i+1:])
		}
	}
}

// dropUseless mends a search that was cut short, where later labels may have done an earlier one's work.
func (s *search) dropUseless() {
	for i := 0; s.trials >= mostTrials && len(s.best) > 1 && i < len(s.best); i++ {
		rest := slices.Delete(slices.Clone(s.best), i, i+1)
		if total := s.prices.total(rest) + float64(kernel.Sum(s.regretsOf(rest))); total < s.least {
			s.best, s.least = rest, total
			i--
		}
	}
}
