package flow

// upTo lists 0 to n−1.
func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

// spread picks at most count of the items, evenly.
func spread[T any](items []T, count int) []T {
	if count <= 0 || count >= len(items) {
		return items
	}
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[int((float64(i)+0.5)*float64(len(items))/float64(count))]
	}
	return picked
}
