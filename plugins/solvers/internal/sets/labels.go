package sets

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

var forbidden = float32(math.Inf(1))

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

// A ban forbids some nodes the labels that their set has not chosen.
type ban struct {
	nodes []int32
	costs []float32 // of each label: zero or +Inf
}

// chooseLabels has each set of a SetLabels term choose its labels, and forbids its nodes the others.
func (r *Reduction) chooseLabels(t energy.Term) {
	mostSamples := min(r.Nodes, max(samplesPerSet, leastPerLabel*r.Classes))
	room := pages.Take[float32](r.arena, 2*mostSamples*r.Classes)
	for set := range t.Sets.Count() {
		r.enforce()
		prices, nodes := LabelsOf(t, set, r.Classes), t.Sets.Members(set)
		allowed := bestLabels(prices, r.summarise(nodes, room))
		bans := slices.Repeat([]float32{forbidden}, r.Classes)
		allow := func(label int) { allowed, bans[label] = append(allowed, label), 0 }
		for _, label := range allowed {
			bans[label] = 0
		}
		var displaced []int32
		for _, node := range nodes {
			switch best := r.best[node]; {
			case bans[best] == 0:
			case r.canTake(node, allowed):
				displaced = append(displaced, node)
			default: // the summary has missed it
				allow(int(best))
			}
		}
		for label, cost := range bans {
			if cost != 0 && prices.opening(label, allowed) == 0 { // the edges may yet have a use for it
				allow(label)
			}
		}
		r.Constant += prices.total(allowed)
		r.pending = ban{nodes, bans}
		slices.Sort(allowed)
		for _, node := range displaced {
			r.best[node] = r.bestAmong(node, allowed)
		}
	}
}

// enforce writes the last ban into the node table. That is put off because the best labels alone can do without it.
func (r *Reduction) enforce() {
	if len(r.pending.nodes) == 0 {
		return
	}
	r.own()
	parallel.Spans(r.threads, len(r.pending.nodes), pairwise.NodeSpan, func(_, from, to int) {
		for _, node := range r.pending.nodes[from:to] {
			kernel.Axpy(r.row(node), 1, r.pending.costs)
		}
	})
	r.pending = ban{}
}

func (r *Reduction) canTake(node int32, labels []int) bool {
	costs := r.row(node)
	return slices.ContainsFunc(labels, func(label int) bool { return costs[label] < forbidden })
}

// bestAmong is the first of some labels that costs a node least.
func (r *Reduction) bestAmong(node int32, labels []int) int32 {
	costs, best := r.row(node), labels[0]
	for _, label := range labels {
		if costs[label] < costs[best] {
			best = label
		}
	}
	return int32(best)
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
// The room must hold twice as many entries.
func (r *Reduction) summarise(nodes []int32, room []float32) kernel.Matrix {
	counts, liked := make([]int, r.Classes), 0
	for _, node := range nodes {
		counts[r.best[node]]++
	}
	for _, count := range counts {
		liked += min(count, 1)
	}
	samplesPerLabel, samples := max(leastPerLabel, samplesPerSet/max(liked, 1)), 0
	for _, count := range counts {
		samples += min(count, samplesPerLabel)
	}
	byNode, filled := kernel.View(room, samples, r.Classes), 0
	credit := make([]int, r.Classes) // spreads each label's samples evenly over its nodes
	for _, node := range nodes {
		own := r.best[node]
		taken := min(counts[own], samplesPerLabel)
		credit[own] += taken
		if 2*credit[own] < counts[own] {
			continue
		}
		credit[own] -= counts[own]
		costs, regrets, weight := r.row(node), byNode.Row(filled), float32(counts[own])/float32(taken)
		for label, cost := range costs {
			regrets[label] = weight * (cost - costs[own])
		}
		filled++
	}
	kernel.Clamp(room[:samples*r.Classes], room[:samples*r.Classes], 0, mostRegret)
	byLabel := kernel.View(room[len(room)/2:], r.Classes, samples)
	kernel.Transpose(byLabel, byNode)
	return byLabel
}
