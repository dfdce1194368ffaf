package energy

import (
	"fmt"
	"math"
)

// Sets are sets of nodes, which may overlap. No node is twice in one set.
type Sets struct {
	First []int32 // where each set starts in Nodes, and then the length of Nodes
	Nodes []int32
	// Weights says how much each entry of Nodes counts in [SetPotts], where nil is 1 for all.
	// In [SetLabels] their sum over a set multiplies the Matrix, which nil leaves as it is.
	Weights []float32
}

// Add appends a set.
func (s *Sets) Add(nodes ...int32) {
	if s.First == nil {
		s.First = []int32{0}
	}
	s.Nodes = append(s.Nodes, nodes...)
	s.First = append(s.First, int32(len(s.Nodes)))
}

// Count is the number of sets.
func (s *Sets) Count() int { return max(len(s.First)-1, 0) }

// Members returns the nodes of a set.
func (s *Sets) Members(set int) []int32 { return s.Nodes[s.First[set]:s.First[set+1]] }

// Weight is how much an entry of Nodes counts.
func (s *Sets) Weight(entry int32) float32 {
	if s.Weights == nil {
		return 1
	}
	return s.Weights[entry]
}

// MatrixScale is what a set of a [SetLabels] term multiplies the Matrix by.
func (s *Sets) MatrixScale(set int) (scale float64) {
	if s.Weights == nil {
		return 1
	}
	for _, weight := range s.Weights[s.First[set]:s.First[set+1]] {
		scale += float64(weight)
	}
	return scale
}

// Group returns a set for each group, from 0 to count−1, that has a node. groupOf is
// given one pixel of each node, counted from the frame's corner: the middle of a
// grid's cell, or a pixel well inside a region. The graph's states must be labels.
func (g *Graph) Group(count int, groupOf func(x, y int) int32) *Sets {
	groups, next := make([]int32, g.Nodes), make([]int32, count)
	g.eachMiddle(func(node, x, y int) {
		groups[node] = groupOf(x, y)
		next[groups[node]]++
	})
	sets := &Sets{First: []int32{0}, Nodes: make([]int32, g.Nodes)}
	for group, size := range next {
		next[group] = sets.First[len(sets.First)-1]
		if size > 0 {
			sets.First = append(sets.First, next[group]+size)
		}
	}
	for node, group := range groups {
		sets.Nodes[next[group]] = int32(node)
		next[group]++
	}
	return sets
}

// eachMiddle visits each node with its middle pixel. A region's is the middle of its longest run along a row.
func (g *Graph) eachMiddle(visit func(node, x, y int)) {
	if g.Cell != 0 {
		cols, rows := g.Lattice().Cols(), g.Lattice().Rows()
		for first := 0; first < g.Nodes; first += cols {
			y := min(first/cols%rows*g.Cell+g.Cell/2, g.Height-1)
			for col := range cols {
				visit(first+col, min(col*g.Cell+g.Cell/2, g.Width-1), y)
			}
		}
		return
	}
	longest := make([]struct{ first, length int }, g.Nodes)
	first := 0
	for pixel, node := range g.Regions {
		if pixel%g.Width == 0 || g.Regions[pixel-1] != node {
			first = pixel
		}
		if run := &longest[node]; pixel+1-first > run.length {
			run.first, run.length = first, pixel+1-first
		}
	}
	for node, run := range longest {
		middle := run.first + run.length/2
		visit(node, middle%g.Width, middle/g.Width%g.Height)
	}
}

// Length is the number of Values that a term of the given form has over the sets.
func (s *Sets) Length(g *Graph, form Form) (length int) {
	for set := range s.Count() {
		length += s.setLength(g, form, set)
	}
	return length
}

// setLength is one set's number of Values. A table that no memory could hold counts as MaxInt32.
func (s *Sets) setLength(g *Graph, form Form, set int) int {
	switch form {
	case SetLabels:
		return g.Classes
	case SetPotts:
		return g.Classes + 2
	case SetTables:
		entries := 1
		for _, node := range s.Members(set) {
			entries = min(entries*g.States(int(node)), math.MaxInt32)
		}
		return entries
	default:
		panic(fmt.Sprintf("%v is no form over sets", form))
	}
}
