package message

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// pottsNetwork holds float32 messages for a model whose edges are all Potts
// terms. A message then takes time in proportion to the number of labels.
type pottsNetwork struct {
	lanes.Potts
	Order
	model   *pairwise.Model
	scratch [][]float32 // for each thread
}

func newPottsNetwork(threads int, m *pairwise.Model, order Order, slots int, link func(pairwise.Arc) lanes.Link) pottsNetwork {
	width := lanes.Width(m.Classes)
	n := pottsNetwork{Order: order, model: m, Potts: lanes.Potts{
		Width: width, Nodes: pages.Make[lanes.Node](m.Nodes + 1), Links: pages.Make[lanes.Link](len(order.Arcs)),
		Unary: paddedUnary(threads, m), Messages: pages.Make[float32](slots * width),
	}}
	n.Nodes[m.Nodes].First = order.First[m.Nodes]
	parallel.Spans(threads, m.Nodes, pairwise.NodeSpan, func(_, from, to int) {
		for node := from; node < to; node++ {
			n.Nodes[node] = lanes.Node{First: order.First[node], Later: order.later[node], Share: float32(order.share(node))}
		}
		for i := order.First[from]; i < order.First[to]; i++ {
			n.Links[i] = link(order.Arcs[i])
		}
	})
	for range max(1, threads) {
		n.scratch = append(n.scratch, private[float32](2*width))
	}
	return n
}

// paddedUnary returns the unary costs in the rows of [lanes.Pad]. Every node must
// have Classes states, and pass [pairwise.Model.CheckNodes].
func paddedUnary(threads int, m *pairwise.Model) []float32 {
	width := lanes.Width(m.Classes)
	rows := pages.Make[float32](m.Nodes * width)
	parallel.Spans(threads, m.Nodes, pairwise.NodeSpan, func(_, from, to int) {
		lanes.Pad(rows[from*width:to*width], m.Unary[from*m.Classes:], m.Classes)
	})
	return rows
}

// pottsCosts passes MinSum or Reweighted messages.
type pottsCosts struct {
	pottsNetwork
	floor float64 // the sum of the nodes' least costs, which padding took away
}

// fitsPottsCosts reports whether no weight repels, and no sum can overflow.
func fitsPottsCosts(m *pairwise.Model) bool {
	const largest = 1e30
	unfit := func(weight float32) bool { return weight < 0 || weight > largest }
	return m.IsPotts() && m.First == nil && m.Largest <= largest && !slices.ContainsFunc(m.Potts, unfit)
}

func newPottsCosts(threads int, m *pairwise.Model, order Order, rule Rule) *pottsCosts {
	n := &pottsCosts{pottsNetwork: newPottsNetwork(threads, m, order, len(m.Edges), func(arc pairwise.Arc) lanes.Link {
		return lanes.Link{Slot: int32(arc.Edge()), Weight: m.Potts[arc.Edge()]}
	})}
	n.floor = sumOver(threads, m.Nodes, func(_, node int) float64 {
		if rule == MinSum {
			n.Nodes[node].Share = 1
		}
		return float64(m.Node(node)[slices.Index(n.Unary[node*n.Width:], 0)])
	})
	return n
}

func (n *pottsCosts) minSum(worker int, r lanes.Run) float64 { return n.MinSum(r, n.scratch[worker]) }

// Choose is [Network.Choose], after a backward sweep.
func (n *pottsCosts) Choose(worker, node int, states []int32) {
	costs := n.scratch[worker][:n.Width]
	copy(costs, n.Unary[node*n.Width:])
	for _, arc := range n.after(node) {
		kernel.Axpy(costs, 1, n.Message(int32(arc.Edge())))
	}
	for _, arc := range n.before(node) {
		costs[states[arc.Node]] -= n.model.Potts[arc.Edge()]
	}
	states[node] = pairwise.ArgMin(costs[:n.model.Classes])
}

// pottsOdds passes SumProduct messages as probabilities, which takes no exponentials.
type pottsOdds struct {
	pottsNetwork
	step float32
}

// fitsPottsOdds reports whether float32 can hold the product of a node's
// messages, and no weight repels so strongly that a message would cancel.
func fitsPottsOdds(m *pairwise.Model, order Order) bool {
	const strongestSum, strongestRepulsion = 50, -5
	if !m.IsPotts() || m.First != nil {
		return false
	}
	for node := range m.Nodes {
		var sum float32
		for _, arc := range order.Of(node) {
			weight := m.Potts[arc.Edge()]
			sum += max(weight, -weight)
			if sum > strongestSum || weight < strongestRepulsion {
				return false
			}
		}
	}
	return true
}

func newPottsOdds(threads int, m *pairwise.Model, order Order, damping float64) *pottsOdds {
	n := &pottsOdds{step: float32(1 - damping)}
	n.pottsNetwork = newPottsNetwork(threads, m, order, 2*len(m.Edges), func(arc pairwise.Arc) lanes.Link {
		return lanes.Link{Slot: arc.ID ^ 1, Weight: factor(m.Potts[arc.Edge()])}
	})
	parallel.Spans(threads, m.Nodes, pairwise.NodeSpan, func(_, from, to int) {
		rows := n.Unary[from*n.Width : to*n.Width]
		lanes.Gibbs(rows, rows, n.Width, 1)
		for _, link := range n.Links[order.First[from]:order.First[to]] {
			message := n.Message(link.Slot)
			for label := range message {
				message[label] = 1
			}
		}
	})
	return n
}

func factor(weight float32) float32 { return float32(math.Exp(-float64(weight))) }

func (n *pottsOdds) lean(node int, state int32) {
	for _, arc := range n.Of(node) {
		message, against := n.Message(arc.ID^1), factor(max(0, n.model.Potts[arc.Edge()]))
		for label := range message {
			message[label] = against
		}
		message[state] = 1
	}
}

func (n *pottsOdds) sumProduct(worker int, r lanes.Run) float64 {
	return float64(n.SumProduct(r, n.step, n.scratch[worker]))
}

func (n *pottsOdds) nodeMarginal(worker, node int, dst []float32) (logZ float64) {
	prior, belief := n.Unary[node*n.Width:][:n.Width], n.scratch[worker][:n.Width]
	copy(belief, prior)
	for _, arc := range n.Of(node) {
		kernel.Times(belief, belief, n.Message(arc.ID^1))
	}
	sum, costs := kernel.Sum(belief), n.model.Node(node)
	kernel.Scale(dst, 1/sum, belief)
	best := pairwise.ArgMin(costs)
	return math.Log(float64(sum)/float64(prior[best])) - float64(costs[best])
}

func (n *pottsOdds) edgeMarginal(_, edge int, marginals, dst []float32) (logZ float64) {
	e, labels := n.model.Edges[edge], n.model.Classes
	from, to := marginals[int(e.From)*labels:][:labels], marginals[int(e.To)*labels:][:labels]
	intoFrom, intoTo := n.Message(int32(2*edge + 1))[:labels], n.Message(int32(2 * edge))[:labels]
	var sumFrom, sumTo, same float64
	for label := range from {
		a, b := float64(from[label]/intoFrom[label]), float64(to[label]/intoTo[label])
		sumFrom, sumTo, same = sumFrom+a, sumTo+b, same+a*b
	}
	differ := max(0, sumFrom*sumTo-same) * float64(factor(n.model.Potts[edge]))
	if len(dst) > 0 {
		dst[0] = float32(differ / (same + differ))
	}
	return math.Log(same + differ)
}
