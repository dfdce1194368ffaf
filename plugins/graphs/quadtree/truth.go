package quadtree

import (
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// addTruth sets the graph's Truth, Weights and Loss, and appends each true state
// to its node's list if pruning dropped it. Only leaves have a loss, since only they are scored.
func (q *quadtree) addTruth(c *sdk.Call, g *energy.Graph, shapes shapes, mask raster.Mask, lists [][]energy.State) {
	g.Truth, g.Weights = make([]int32, g.Nodes), make([]float32, g.Nodes)
	losses := make([][]float32, g.Nodes)
	counters := make([]*parts.Counter, max(c.Threads, 1))
	parallel.For(c.Threads, g.Nodes, func(worker, node int) {
		if counters[worker] == nil {
			counters[worker] = parts.NewCounter(g.Parts, mask, g.Classes)
		}
		box, shares := g.Parts.Boxes[node], counters[worker].Sums(node)
		patterns := shapes.of(box).patterns
		labelled := shares.Row(parts.Row(patterns[0].template, 0))
		g.Truth[node], g.Weights[node] = energy.Unknown, kernel.Sum(labelled)
		if g.Weights[node] > 0 {
			state := trueState(patterns, shares)
			if !slices.Contains(lists[node], state) {
				lists[node] = append(lists[node], state)
			}
			g.Truth[node] = int32(slices.Index(lists[node], state))
		}
		losses[node] = make([]float32, len(lists[node]))
		if g.Weights[node] > 0 && int(box.Level) == q.Levels-1 {
			for row := range shares.Rows {
				kernel.Times(shares.Row(row), shares.Row(row), q.ClassWeights)
			}
			best := shares.Of(lists[node][g.Truth[node]])
			for i, state := range lists[node] {
				losses[node][i] = max(0, best-shares.Of(state))
			}
		}
	})
	g.Loss = slices.Concat(losses...)
}

// trueState is the state that agrees with most labelled pixels. Ignored pixels
// leave many ties, which go to the first pattern and so to the fewest classes.
func trueState(patterns []pattern, shares parts.Sums) energy.State {
	const roundingError = 1e-6
	var present []uint8
	for class, share := range shares.Row(parts.Row(patterns[0].template, 0)) {
		if share > 0 {
			present = append(present, uint8(class))
		}
	}
	var best energy.State
	most := float32(-1)
	groups := kernel.NewMatrix(energy.MaxParts, len(present))
	for i := range patterns {
		p := &patterns[i]
		if p.groups > len(present) {
			break
		}
		p.groupSums(groups, shares, present)
		var classes [energy.MaxParts]uint8
		for group := range p.groups {
			row := groups.Row(group)
			classes[group] = present[slices.Index(row, slices.Max(row))]
		}
		// If two groups choose one class, a pattern with fewer groups has done as well.
		if state := p.state(classes); shares.Of(state) > most+roundingError {
			best, most = state, shares.Of(state)
		}
	}
	return best
}
