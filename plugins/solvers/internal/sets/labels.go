package sets

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// Labels is one set's part of a SetLabels term.
type Labels struct {
	Costs  []float32 // of each class
	matrix []float32
	scale  float64
}

// LabelsOf returns a set's costs.
func LabelsOf(t energy.Term, set, classes int) Labels {
	return Labels{t.Values[set*classes:][:classes], t.Matrix, t.Sets.MatrixScale(set)}
}

// Pair is the cost of using two different labels.
func (l Labels) Pair(a, b int) float64 {
	if l.matrix == nil || l.scale == 0 {
		return 0
	}
	return l.scale * float64(l.matrix[min(a, b)*len(l.Costs)+max(a, b)])
}

// opening is the cost of using one more label.
func (l Labels) opening(label int, beside []int) float64 {
	cost := float64(l.Costs[label])
	for _, other := range beside {
		cost += l.Pair(label, other)
	}
	return cost
}

func (l Labels) total(labels []int) (cost float64) {
	for i, label := range labels {
		cost += l.opening(label, labels[:i])
	}
	return cost
}

// chooseLabels has each set of a SetLabels term choose its labels, and forbids its nodes the others.
func (r *Reduction) chooseLabels(t energy.Term) {
	r.own()
	for set := range t.Sets.Count() {
		prices, nodes := LabelsOf(t, set, r.Classes), t.Sets.Members(set)
		best := r.cheapest(nodes)
		allowed := bestLabels(prices, r.summarise(nodes, best))
		// The summary may have missed a node that can take none of them.
		for i, node := range nodes {
			if !r.canTake(node, allowed) {
				allowed = append(allowed, int(best[i]))
			}
		}
		bans := make([]float32, r.Classes)
		for label := range bans {
			switch {
			case slices.Contains(allowed, label):
			case prices.opening(label, allowed) == 0: // the edges may yet have a use for it
				allowed = append(allowed, label)
			default:
				bans[label] = float32(math.Inf(1))
			}
		}
		r.Constant += prices.total(allowed)
		parallel.Spans(r.threads, len(nodes), pairwise.NodeSpan, func(_, from, to int) {
			for _, node := range nodes[from:to] {
				kernel.Axpy(r.row(node), 1, bans)
			}
		})
	}
}

func (r *Reduction) canTake(node int32, labels []int) bool {
	costs := r.row(node)
	for _, label := range labels {
		if costs[label] <= math.MaxFloat32 {
			return true
		}
	}
	return false
}

// Cheapest returns each node's label of least cost in the reduced node table.
func (r *Reduction) Cheapest() []int32 {
	nodes := make([]int32, r.Nodes)
	for node := range nodes {
		nodes[node] = int32(node)
	}
	return r.cheapest(nodes)
}

func (r *Reduction) cheapest(nodes []int32) []int32 {
	const batch = 64 // few enough rows to stay in the nearest cache
	best, width := make([]int32, len(nodes)), lanes.Width(r.Classes)
	parallel.Spans(r.threads, len(nodes), pairwise.NodeSpan, func(_, from, to int) {
		scratch := make([]float32, batch*width)
		for from < to {
			// Nodes that follow each other are read in one go.
			run := 1
			for run < min(batch, to-from) && nodes[from+run] == nodes[from]+int32(run) {
				run++
			}
			rows := scratch[:run*width]
			lanes.Pad(rows, r.costs[int(nodes[from])*r.Classes:], r.Classes)
			kernel.Scale(rows, -1, rows)
			lanes.ArgMax(best[from:from+run], rows, width)
			from += run
		}
	})
	return best
}

const (
	// The samples are shared equally among the labels that some node likes best, so that
	// a small object is as well known as a large one. Many labels still get a few each.
	samplesPerSet, leastPerLabel = 2048, 16
	// mostRegret stands for a forbidden label. Sums of it stay finite.
	mostRegret = 1e30
)

// summarise returns a row for each label, and a column for each of a sample of the nodes. An entry is
// what the label costs the node above its best, times the number of nodes that the node stands for.
func (r *Reduction) summarise(nodes, best []int32) kernel.Matrix {
	counts, liked := make([]int, r.Classes), 0
	for _, label := range best {
		if counts[label] == 0 {
			liked++
		}
		counts[label]++
	}
	samplesPerLabel, samples := max(leastPerLabel, samplesPerSet/max(liked, 1)), 0
	for _, count := range counts {
		samples += min(count, samplesPerLabel)
	}
	regrets, column := kernel.NewMatrix(r.Classes, samples), 0
	credit := make([]int, r.Classes) // spreads each label's samples evenly over its nodes
	for i, own := range best {
		taken := min(counts[own], samplesPerLabel)
		credit[own] += taken
		if 2*credit[own] < counts[own] {
			continue
		}
		credit[own] -= counts[own]
		costs, weight := r.row(nodes[i]), float32(counts[own])/float32(taken)
		for label, cost := range costs {
			regrets.Row(label)[column] = min(weight*(cost-costs[own]), mostRegret)
		}
		column++
	}
	return regrets
}
