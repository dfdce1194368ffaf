package maxflow

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

type listedCosts struct{ gains, out, back []int64 }

func (l listedCosts) Gains(first int, gains []int64) { copy(gains, l.gains[first:]) }

func (l listedCosts) Capacities(first int, out, back []int64) {
	copy(out, l.out[first:])
	copy(back, l.back[first:])
}

// withHubs draws a graph in which a few nodes have many edges, and some edges are there twice.
func withHubs(r *rand.Rand, nodes int) (*energy.Graph, listedCosts) {
	g, costs := &energy.Graph{Nodes: nodes, Classes: 2}, listedCosts{}
	for node := range nodes {
		costs.gains = append(costs.gains, r.Int64N(41)-20)
		for _, other := range []int{node + 1 + r.IntN(3), node + 1 + r.IntN(3), r.IntN(nodes), r.IntN(4) * nodes / 4} {
			if other != node && other < nodes {
				g.Edges = append(g.Edges, energy.Edge{From: int32(node), To: int32(other)})
				costs.out, costs.back = append(costs.out, r.Int64N(6)), append(costs.back, r.Int64N(6))
			}
		}
	}
	return g, costs
}

// The flow that is left in the network proves the cut: it is a valid one, and
// the nodes with label 1 are those that an excess can still reach, none of which has a deficit.
func TestCutsOfGraphsWithHubsAreProvedByTheirFlow(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		g, costs := withHubs(r, []int{600, 3 * stripNodes, 5 * stripNodes}[seed%3])
		n, labels := newGraph(g), make([]int32, g.Nodes)
		for _, threads := range []int{1, 3} {
			if err := n.Minimise(&sdk.Call{Threads: threads}, costs, labels); err != nil {
				t.Fatal(err)
			}
			excess, open := slices.Clone(costs.gains), make([][]int32, g.Nodes)
			for i, e := range g.Edges {
				arc := n.forward[i]
				out, back := n.residual[arc], n.residual[arc+n.links[arc].arc]
				if min(out, back) < 0 || out+back != costs.out[i]+costs.back[i] {
					t.Fatalf("seed %d: edge %d has room for %d and %d", seed, i, out, back)
				}
				excess[e.From] -= costs.out[i] - out
				excess[e.To] += costs.out[i] - out
				if out > 0 {
					open[e.From] = append(open[e.From], e.To)
				}
				if back > 0 {
					open[e.To] = append(open[e.To], e.From)
				}
			}
			want := make([]int32, g.Nodes)
			var reach func(node int32)
			reach = func(node int32) {
				if excess[node] < 0 {
					t.Fatalf("seed %d, %d threads: more could flow to node %d", seed, threads, node)
				}
				want[node] = 1
				for _, next := range open[node] {
					if want[next] == 0 {
						reach(next)
					}
				}
			}
			for node := range excess {
				if excess[node] > 0 {
					reach(int32(node))
				}
			}
			if !slices.Equal(labels, want) {
				t.Errorf("seed %d, %d threads: the labels are not those of the least minimum cut", seed, threads)
			}
		}
	}
}
