package trees

import (
	"math/rand/v2"
	"slices"
)

// A split sends left the rows whose feature is in bin or a lower one. It is no
// split unless its gain is positive.
type split struct {
	feature int32
	bin     uint8
	gain    float32
}

// A search is one thread's means of splitting nodes.
type search struct {
	*Grower
	targets *Targets
	sums    []float32 // a vector of targets for each bin
	right   []int32
}

func newSearch(g *Grower, targets *Targets) search {
	return search{Grower: g, targets: targets, sums: make([]float32, Bins*targets.Width())}
}

func (s *search) column(feature int32) []uint8 { return s.Table.columns[feature][s.targets.First:] }

// best returns the best split of the rows on any of the features.
func (s *search) best(rows, features []int32, random *rand.PCG) split {
	least := float32(s.MinLeaf)
	if s.Sample > 0 && len(rows) > s.Sample {
		least *= float32(s.Sample) / float32(len(rows))
		rows = rows[:s.Sample]
	}
	var best split
	width, count := s.targets.Width(), s.targets.Outputs+1
	total := s.sums[(Bins-1)*width:]
	for _, feature := range features {
		column := s.column(feature)
		clear(s.sums)
		scatter(&addition{s.sums, s.targets.Values, width, rows, column})
		accumulate(s.sums, width)
		if total[count] < 2*least {
			break
		}
		try := func(bin int) {
			left := s.sums[bin*width:]
			if n := left[count]; n >= least && total[count]-n >= least {
				if gain := s.gain(left, total); gain > best.gain {
					best = split{feature, uint8(bin), gain}
				}
			}
		}
		// A random row's bin puts the threshold where the node's values are dense.
		for range s.Cuts {
			try(int(column[rows[random.Uint64()%uint64(len(rows))]]))
		}
		if s.Cuts == 0 {
			var before float32
			for bin := range Bins - 1 {
				if n := s.sums[bin*width+count]; n > before {
					try(bin)
					before = n
				}
			}
		}
	}
	return best
}

// gain is how far a split raises the criterion of [Targets], given the sums of
// the targets on its left and on both sides.
func (s *search) gain(left, total []float32) float32 {
	const roundingError = 1e-5
	n := s.targets.Outputs
	var onLeft, onRight, unsplit float32
	for k, all := range total[:n] {
		l, r := left[k], all-left[k]
		onLeft += l * l
		onRight += r * r
		unsplit += all * all
	}
	return onLeft/(left[n]+s.Ridge) + onRight/(total[n]-left[n]+s.Ridge) - (1+roundingError)*unsplit/(total[n]+s.Ridge)
}

// partition puts the rows that go left first and returns their number. Each
// side keeps its order, so its first rows are still a random sample.
func (s *search) partition(rows []int32, by split) int {
	s.right = slices.Grow(s.right[:0], len(rows))
	column, right := s.column(by.feature), s.right[:len(rows)]
	lefts, rights := 0, 0
	for _, row := range rows {
		rows[lefts], right[rights] = row, row
		above := oneIf(column[row] > by.bin)
		lefts, rights = lefts+1-above, rights+above
	}
	copy(rows[lefts:], right)
	return lefts
}
