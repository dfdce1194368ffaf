package slic

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// sets is a union-find forest in which a set's root is its lowest member.
type sets []int32

func (s sets) root(i int32) int32 {
	for s[i] != i {
		s[i], i = s[s[i]], s[s[i]]
	}
	return i
}

func (s sets) join(a, b int32) {
	a, b = s.root(a), s.root(b)
	s[max(a, b)] = min(a, b)
}

// renumber replaces each member with the number of its set, counted from 0, and
// returns how many sets there are. It uses the forest up.
func (s sets) renumber(members []int32) (count int) {
	for i, parent := range s {
		s[i] = s[parent]
		if int(parent) == i {
			s[i] = int32(count)
			count++
		}
	}
	for i, member := range members {
		members[i] = s[member]
	}
	return count
}

// connect turns each pixel's cluster into a connected region, and returns their
// number. A piece of fewer than least pixels joins a neighbour.
func connect(regions []int32, lab kernel.Grid, least int) int {
	pieces := make([]point, splitIntoPieces(regions, lab.Width))
	for y := range lab.Height {
		for x, piece := range regions[y*lab.Width:][:lab.Width] {
			pieces[piece].add(pointAt(lab, x, y))
		}
	}
	small, merged := make([]bool, len(pieces)), make(sets, len(pieces))
	targets, distances := make([]int32, len(pieces)), make([]float32, len(pieces))
	for i := range pieces {
		small[i], pieces[i] = pieces[i].count < float32(least), pieces[i].mean()
		merged[i], targets[i], distances[i] = int32(i), int32(i), math.MaxFloat32
	}
	// A small piece joins the neighbour that is nearest in colour, and a large piece if any touches it.
	consider := func(piece, target int32) {
		const lastResort = 1e6
		distance := pieces[piece].colourDistance(pieces[target].l, pieces[target].a, pieces[target].b)
		if small[target] {
			distance += lastResort
		}
		if distance < distances[piece] {
			targets[piece], distances[piece] = target, distance
		}
	}
	EachBorder(regions, lab.Width, func(a, b int32) {
		if small[a] {
			consider(a, b)
		}
		if small[b] {
			consider(b, a)
		}
	})
	for piece, target := range targets {
		merged.join(int32(piece), target)
	}
	return merged.renumber(regions)
}

// splitIntoPieces numbers the 4-connected pieces of equal value, in place.
func splitIntoPieces(values []int32, width int) int {
	var runs sets
	above, current := make([]int32, width), make([]int32, width) // values, which runs have replaced
	for start := 0; start < len(values); start += width {
		line := values[start:][:width]
		copy(current, line)
		for x, value := range current {
			begins := x == 0 || value != current[x-1]
			if begins {
				runs = append(runs, int32(len(runs)))
			}
			line[x] = int32(len(runs) - 1)
			if start > 0 && above[x] == value && (begins || above[x-1] != value) {
				runs.join(line[x], values[start-width+x])
			}
		}
		above, current = current, above
	}
	return runs.renumber(values)
}
