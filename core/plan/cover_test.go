package plan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestACoverHasEveryClassAndKeepsToItsBudget(t *testing.T) {
	const classes, budget, size = 6, 2000, 100
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		candidates := make([]Candidate, 30+random.IntN(300))
		for i := range candidates {
			candidates[i].Pixels, candidates[i].Classes[0] = size, true
		}
		for class := 1; class < classes; class++ { // class n is in at most n candidates
			for range class {
				candidates[random.IntN(len(candidates))].Classes[class] = true
			}
		}
		chosen := Cover(candidates, budget)
		var covered Classes
		for _, i := range chosen {
			covered.Add(candidates[i].Classes)
		}
		if covered.Len() != classes || len(slices.Compact(slices.Clone(chosen))) != budget/size {
			t.Fatalf("seed %d: %v cover %d classes", seed, chosen, covered.Len())
		}
		if quarter := len(candidates) / 4; chosen[0] >= quarter || chosen[len(chosen)-1] < 3*quarter {
			t.Fatalf("seed %d: %v are not spread over %d", seed, chosen, len(candidates))
		}
	}
}
