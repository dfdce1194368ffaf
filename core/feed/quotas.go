package feed

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/raster"
)

// A share says how many cells of each class a piece has, and how many it gives to a pass.
type share struct{ has, gives []int }

// allot draws count cells in all from pieces with the given class counts. It
// returns only the pieces that give any, so that the others are never computed.
func allot[P any](pieces []P, counts [][]int, count int, balance float64, random *rand.Rand) (givers []P, shares []share) {
	if len(counts) == 0 {
		return nil, nil
	}
	totals, gives := make([]int, len(counts[0])), make([][]int, len(counts))
	for i, has := range counts {
		gives[i] = make([]int, len(has))
		for class, cells := range has {
			totals[class] += cells
		}
	}
	for class, quota := range quotas(totals, count, balance) {
		// Systematic sampling: each piece gives its share, and rounding errors don't add up.
		carry := random.IntN(max(totals[class], 1))
		for i := 0; quota > 0 && i < len(counts); i++ {
			carry += counts[i][class] * quota
			gives[i][class], carry = carry/totals[class], carry%totals[class]
		}
	}
	for i, piece := range pieces {
		if sum(gives[i]) > 0 {
			givers, shares = append(givers, piece), append(shares, share{counts[i], gives[i]})
		}
	}
	return givers, shares
}

// quotas shares count among classes in proportion to size^(1−balance). A class
// that is too small gives all that it has, and the others make up for it.
func quotas(sizes []int, count int, balance float64) []int {
	if count <= 0 || count >= sum(sizes) {
		return sizes
	}
	given, exhausted := make([]int, len(sizes)), make([]bool, len(sizes))
	weight := func(class int) float64 { return math.Pow(float64(sizes[class]), 1-balance) }
	for changed := true; changed; {
		changed = false
		left, weights := count, 0.0
		for class, size := range sizes {
			if exhausted[class] {
				left -= size
			} else {
				weights += weight(class)
			}
		}
		for class, size := range sizes {
			if !exhausted[class] {
				given[class] = min(int(float64(left)*weight(class)/weights), size)
				exhausted[class] = given[class] == size
				changed = changed || exhausted[class]
			}
		}
	}
	// What rounding has left over goes to the classes that it left with nothing.
	for class, size := range sizes {
		if size > 0 && given[class] == 0 && sum(given) < count {
			given[class] = 1
		}
	}
	return given
}

// choose picks the cells that a piece gives, ascending, from the class of each.
// Every choice is as likely as any other (Knuth's selection sampling).
func (s share) choose(classes []uint8, random *rand.Rand) []int32 {
	var left, wanted [raster.Ignored + 1]int
	copy(left[:], s.has)
	copy(wanted[:], s.gives)
	cells := make([]int32, 0, sum(s.gives))
	for cell, class := range classes {
		if wanted[class] > 0 && random.IntN(left[class]) < wanted[class] {
			cells = append(cells, int32(cell))
			wanted[class]--
		}
		left[class]--
	}
	return cells
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
