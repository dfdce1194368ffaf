package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A Candidate is an image, or a window of one, that a small training set may take.
type Candidate struct {
	Pixels  int
	Classes Classes
}

// Cover chooses candidates that have about so many pixels together, and returns their places in
// order. Each class, the rarest first, gets a few that hold it. The rest are spread over the whole list.
func Cover(candidates []Candidate, pixels int) (chosen []int) {
	const perClass = 3
	// In the order of the golden ratio's multiples, any first few are spread evenly.
	left, holders := make([]int, len(candidates)), map[int]int{}
	for i, c := range candidates {
		left[i] = i
		for class, held := range c.Classes {
			if held {
				holders[class]++
			}
		}
	}
	turn := func(i int) float64 { return math.Mod(float64(i)*math.Phi, 1) }
	slices.SortFunc(left, func(a, b int) int { return cmp.Compare(turn(a), turn(b)) })
	rarestFirst := slices.SortedFunc(maps.Keys(holders), func(a, b int) int { return cmp.Or(holders[a]-holders[b], a-b) })

	covered := map[int]int{}
	take := func(at int) {
		c := candidates[left[at]]
		for _, class := range rarestFirst {
			if c.Classes[class] {
				covered[class]++
			}
		}
		pixels -= c.Pixels
		chosen, left = append(chosen, left[at]), slices.Delete(left, at, at+1)
	}
	for round := range perClass {
		for _, class := range rarestFirst {
			at := slices.IndexFunc(left, func(i int) bool { return candidates[i].Classes[class] })
			// The first round goes past the budget if it must, so that no class is lost.
			if at >= 0 && covered[class] <= round && (round == 0 || pixels > 0) {
				take(at)
			}
		}
	}
	for pixels > 0 && len(left) > 0 {
		take(0)
	}
	slices.Sort(chosen)
	return chosen
}
