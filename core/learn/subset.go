package learn

import (
	"math/rand/v2"
	"slices"
)

// randomSubset draws examples, given the pixels of each, until they fill the budget.
// A budget of zero takes them all. The result ascends.
func randomSubset(megapixels float64, pixels []int, seed uint64) []int {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(pixels))
	const megapixel = 1e6
	left := megapixels * megapixel
	for i, example := range order {
		left -= float64(pixels[example])
		if megapixels > 0 && left <= 0 {
			order = order[:i+1]
			break
		}
	}
	slices.Sort(order)
	return order
}
