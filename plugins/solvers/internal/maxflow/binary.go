package maxflow

import (
	"math"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A Binary is an energy over the labels 0 and 1. Costs may be of any size, or +Inf.
type Binary struct {
	graph *energy.Graph
	nodes [][2]float64 // the cost of each label
	edges [][2]float64 // the cost of From alone having label 1, and of To alone

	cutter Cutter // made by [Binary.Prepare]
}

// BinaryBytes is the memory of a [Binary] and its search, for each node of a graph with two edges a node.
const BinaryBytes = 144

// NewBinary returns the zero energy on a graph that [Fits].
func NewBinary(g *energy.Graph) *Binary {
	return &Binary{graph: g, nodes: pages.Mapped[[2]float64](g.Nodes), edges: pages.Make[[2]float64](len(g.Edges))}
}

// Prepare builds the network, which [Binary.Minimise] would do otherwise. Another thread may give the costs meanwhile.
func (b *Binary) Prepare() {
	if b.cutter == nil {
		b.cutter = NewCutter(b.graph)
	}
}

// Reset makes the energy zero again.
func (b *Binary) Reset() {
	clear(b.nodes)
	clear(b.edges)
}

// AddNode adds to the costs of a node's labels.
func (b *Binary) AddNode(node int, zero, one float64) {
	b.nodes[node][0] += zero
	b.nodes[node][1] += one
}

// SetPotts makes an edge cost weight, which is not negative, for unequal labels.
func (b *Binary) SetPotts(edge int, weight float64) { b.edges[edge] = [2]float64{weight, weight} }

// SetEdge gives an edge its costs: e01 is that of label 0 at From and 1 at To.
//
// It returns by how much e00+e11 exceeds e01+e10, or zero if the edge is
// submodular. No cut can stand for that surplus, so it is charged to the
// nodes: e01 and e10 rise, and e00 and e11 stay as they are.
func (b *Binary) SetEdge(edge int, e00, e01, e10, e11 float64) (surplus float64) {
	if e00 == 0 && e11 == 0 && e01 >= 0 && e10 >= 0 { // the usual edge, which leaves nothing for its nodes
		b.edges[edge] = [2]float64{e10, e01}
		return 0
	}
	from, to, rest := Split([2][2]float64{{e00, e01}, {e10, e11}})
	e := b.graph.Edges[edge]
	b.AddNode(int(e.From), from[0]+rest[0][0]/2, from[1]+rest[1][1]/2)
	b.AddNode(int(e.To), to[0]+rest[0][0]/2, to[1]+rest[1][1]/2)
	b.edges[edge] = [2]float64{rest[1][0], rest[0][1]}
	return rest[0][0] + rest[1][1]
}

// Split moves the least cost of each row and column of an edge's table to its nodes. What is left is zero either
// for both equal pairs of labels, if the table is submodular, or else for both unequal pairs.
// Unlike the usual differences, it never adds a huge cost to a small one.
func Split(table [2][2]float64) (from, to [2]float64, rest [2][2]float64) {
	e00, e01, e10, e11 := table[0][0], table[0][1], table[1][0], table[1][1]
	from = [2]float64{lower(&e00, &e01), lower(&e10, &e11)}
	to = [2]float64{lower(&e00, &e10), lower(&e01, &e11)}
	// What the nodes now forbid, the edge need not.
	return from, to, [2][2]float64{
		{unlessForbidden(e00, from[0]+to[0]), unlessForbidden(e01, from[0]+to[1])},
		{unlessForbidden(e10, from[1]+to[0]), unlessForbidden(e11, from[1]+to[1])},
	}
}

// lower takes the lesser of two costs from both, and returns it. Two infinite costs stay.
func lower(a, b *float64) float64 {
	least := *a // no cost is NaN, which min would spend time on
	if *b < least {
		least = *b
	}
	if !math.IsInf(least, 1) {
		*a, *b = *a-least, *b-least
	}
	return least
}

func unlessForbidden(cost, ofNodes float64) float64 {
	if math.IsInf(ofNodes, 1) {
		return 0
	}
	return cost
}

// gain is what a node saves by taking label 1.
func (b *Binary) gain(node int) float64 {
	if zero, one := b.nodes[node][0], b.nodes[node][1]; zero != one {
		return zero - one
	}
	return 0 // even if both are infinite
}

// Minimise writes the best labelling into labels. Of equally good ones, it is
// the one with the fewest 1s.
//
// Costs are counted in integers, in which a ceiling above the best labelling's
// cost is nearly [Limit]; greater costs are lowered to the ceiling, which changes
// no optimum. If the labelling found costs far less than the ceiling, then huge
// costs that it avoids were blurring the small ones, and it is cut again under a
// lower ceiling. So the unit is at most 2⁻⁴⁰ of what the optimum pays above each
// term's least cost.
func (b *Binary) Minimise(c *sdk.Call, labels []int32) error {
	const slack = 1 << 16
	b.Prepare()
	ceiling := 2*b.finiteTotal(c.Threads) + math.SmallestNonzeroFloat32
	for {
		if err := b.cutter.Minimise(c, b.under(ceiling), labels); err != nil {
			return err
		}
		cost := b.Capacity(c.Threads, labels)
		if cost == 0 || cost*slack >= ceiling {
			return nil
		}
		ceiling = 2 * cost
	}
}

func (b *Binary) finiteTotal(threads int) float64 {
	finite := func(cost float64) float64 {
		if cost <= math.MaxFloat64 {
			return cost
		}
		return 0
	}
	return sum(threads, len(b.nodes), func(from, to int) (total float64) {
		for node := from; node < to; node++ {
			total += finite(math.Abs(b.gain(node)))
		}
		return total
	}) + sum(threads, len(b.edges), func(from, to int) (total float64) {
		for _, costs := range b.edges[from:to] {
			total += finite(costs[0]) + finite(costs[1])
		}
		return total
	})
}

// Capacity is that of a labelling's cut: its energy above the least cost of each node.
func (b *Binary) Capacity(threads int, labels []int32) float64 {
	return sum(threads, len(labels), func(from, to int) (cost float64) {
		for node := from; node < to; node++ {
			if gain := b.gain(node); (gain > 0) != (labels[node] == 1) {
				cost += math.Abs(gain)
			}
		}
		return cost
	}) + sum(threads, len(b.edges), func(from, to int) (cost float64) {
		for i, e := range b.graph.Edges[from:to] {
			if label := labels[e.To]; labels[e.From] != label {
				cost += b.edges[from+i][label]
			}
		}
		return cost
	})
}

// Scale returns the greatest power of two that keeps a cost within [Limit]. With such a factor, only costs below the unit are rounded.
func Scale(cost float64) float64 {
	_, exponent := math.Frexp(cost)
	return math.Ldexp(float64(Limit[int64]()), -exponent)
}

// scaled are a Binary's [Costs].
type scaled struct {
	*Binary
	ceiling, factor float64
}

func (b *Binary) under(ceiling float64) *scaled { return &scaled{b, ceiling, Scale(ceiling)} }

func (s *scaled) of(cost float64) int64 {
	if math.Abs(cost) > s.ceiling {
		cost = math.Copysign(s.ceiling, cost)
	}
	return int64(cost * s.factor)
}

func (s *scaled) Gains(first int, gains []int64) {
	for i := range gains {
		gains[i] = s.of(s.gain(first + i))
	}
}

func (s *scaled) Capacities(first int, out, back []int64) {
	for i, costs := range s.edges[first:][:len(out)] {
		out[i], back[i] = s.of(costs[0]), s.of(costs[1])
	}
}
