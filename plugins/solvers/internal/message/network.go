package message

import (
	"math"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
)

// A Rule says how a message is made from a belief.
type Rule int

const (
	// MinSum sends the least cost for each of the neighbour's states: max-product.
	MinSum Rule = iota
	// Reweighted is MinSum with each belief shared between the chains through its node.
	Reweighted
	// SumProduct sends −log Σ exp(−cost) in place of the least cost.
	SumProduct
)

// A Network holds a message of costs for each arc of a model with any terms.
//
// An infinite message proves that a state is in no labelling of finite energy.
// So such a state stays infinite in all that its node sends, and ∞ − ∞ never arises.
type Network struct {
	Order
	model   *pairwise.Model
	rule    Rule
	damping float64
	first   []int // where the message of each arc ID starts
	values  []float64
	workers []scratch
}

// Scratch is the most bytes that passing messages holds for each node of a graph with two edges a node.
func Scratch(rule Rule, labels int) float64 {
	const arcs, arcBytes, pottsNodeBytes = 4, 8, 12
	rows := 1 + arcs/2 // the node's own costs, and a message for each edge
	if rule == SumProduct {
		rows = 1 + arcs
	}
	potts, general := pottsNodeBytes+4*rows*lanes.Width(labels), 8*arcs*labels
	return float64(pairwise.ModelBytes + pairwise.AdjacencyBytes + 2*pairwise.StatesBytes + arcs*arcBytes + max(potts, general))
}

// scratch is one thread's space.
type scratch struct {
	belief, cavity, other, out []float64
	table, joint               []float32
}

// NewNetwork returns a network whose messages are zero, for use by that many threads.
func NewNetwork(threads int, m *pairwise.Model, order Order, rule Rule) *Network {
	n := &Network{Order: order, model: m, rule: rule, first: make([]int, 2*len(m.Edges)+1), workers: make([]scratch, max(1, threads))}
	for i, e := range m.Edges {
		n.first[2*i+1] = n.first[2*i] + m.States(int(e.To))
		n.first[2*i+2] = n.first[2*i+1] + m.States(int(e.From))
	}
	n.values = pages.Make[float64](n.first[2*len(m.Edges)])
	most, table := m.MostStates(), 0
	if !m.IsPotts() {
		table = lanes.Width(m.LargestTable())
	}
	row := func() []float64 { return private[float64](most) }
	for i := range n.workers {
		n.workers[i] = scratch{row(), row(), row(), row(), private[float32](table), private[float32](table)}
	}
	return n
}

// private returns memory that shares no cache line with another thread's.
func private[F float32 | float64](n int) []F {
	const margin = 32
	return make([]F, n+2*margin)[margin : margin+n]
}

func (n *Network) message(arcID int32) []float64 { return n.values[n.first[arcID]:n.first[arcID+1]] }

// costs writes a node's own costs, plus the messages that come back along arcs.
func (n *Network) costs(dst []float64, node int, arcs []pairwise.Arc) []float64 {
	unary := n.model.Node(node)
	dst = dst[:len(unary)]
	for state, cost := range unary {
		dst[state] = float64(cost)
	}
	for _, arc := range arcs {
		for state, cost := range n.message(arc.ID ^ 1) {
			dst[state] += cost
		}
	}
	return dst
}

// lower takes the least cost from all, unless it is infinite, and returns it.
func lower(costs []float64) float64 {
	least := costs[pairwise.ArgMin(costs)]
	if !math.IsInf(least, 1) {
		for i := range costs {
			costs[i] -= least
		}
	}
	return least
}

// exclude writes a share of a belief, less one message that it includes.
func exclude(dst, belief []float64, share float64, message []float64) []float64 {
	dst = dst[:len(belief)]
	for state, cost := range belief {
		dst[state] = cost
		if !math.IsInf(cost, 1) {
			dst[state] = share*cost - message[state]
		}
	}
	return dst
}

// Visit has a node send to its later neighbours, or backward to its earlier ones.
// It returns the node's least belief, and for SumProduct how far a message moved.
func (n *Network) Visit(worker, node int, backward bool) (least, change float64) {
	s := &n.workers[worker]
	belief := n.costs(s.belief, node, n.Of(node))
	least = lower(belief)
	arcs, share := n.after(node), 1.0
	if backward {
		arcs = n.before(node)
	}
	if n.rule == Reweighted {
		share = n.share(node)
	}
	for _, arc := range arcs {
		cavity, message := exclude(s.cavity, belief, share, n.message(arc.ID^1)), n.message(arc.ID)
		if n.rule != SumProduct {
			n.pass(s, arc, message, cavity)
			continue
		}
		out := s.out[:len(message)]
		n.pass(s, arc, out, cavity)
		lower(out)
		change = max(change, n.settle(message, out))
	}
	return least, change
}

// settle moves a message toward its new value, and returns how far off it was.
func (n *Network) settle(message, target []float64) (change float64) {
	for state, cost := range target {
		old := message[state]
		if cost == old {
			continue
		}
		change = max(change, math.Abs(cost-old))
		message[state] = cost
		if n.damping > 0 {
			message[state] = n.damping*old + (1-n.damping)*cost
		}
	}
	return change
}

// Choose gives a node its best state, given the states of its earlier neighbours
// and the messages from its later ones.
func (n *Network) Choose(worker, node int, states []int32) {
	costs := n.costs(n.workers[worker].belief, node, n.after(node))
	for _, arc := range n.before(node) {
		for state := range costs {
			costs[state] += n.model.ArcCost(arc, int32(state), states[arc.Node])
		}
	}
	states[node] = pairwise.ArgMin(costs)
}

func (n *Network) minSum(worker int, r lanes.Run) (total float64) {
	for i := range r.To - r.From {
		least, _ := n.Visit(worker, r.Node(i), r.Backward)
		total += least
	}
	return total
}

func (n *Network) lean(node int, state int32) {
	const against = 30 // nats, which leave the other states no chance
	for _, arc := range n.Of(node) {
		message := n.message(arc.ID ^ 1)
		for other := range message {
			message[other] = against
		}
		message[state] = 0
	}
}

func (n *Network) sumProduct(worker int, r lanes.Run) (largest float64) {
	for i := range r.To - r.From {
		_, change := n.Visit(worker, r.Node(i), r.Backward)
		largest = max(largest, change)
	}
	return largest
}

func (n *Network) nodeMarginal(worker, node int, dst []float32) (logZ float64) {
	belief := n.costs(n.workers[worker].belief, node, n.Of(node))
	least := lower(belief)
	total := softMin(belief)
	for state, cost := range belief {
		dst[state] = float32(math.Exp(total - cost))
	}
	return -least - total
}

func (n *Network) edgeMarginal(worker, edge int, _, dst []float32) (logZ float64) {
	s, e := &n.workers[worker], n.model.Edges[edge]
	cavity := func(dst []float64, node int32, incoming int) []float64 {
		belief := n.costs(dst, int(node), n.Of(int(node)))
		lower(belief)
		logZ += softMin(belief)
		return exclude(belief, belief, 1, n.message(int32(incoming)))
	}
	from, to := cavity(s.cavity, e.From, 2*edge+1), cavity(s.other, e.To, 2*edge)
	if n.model.IsPotts() {
		total := pottsJoint(s, from, to, float64(n.model.Potts[edge]), dst)
		return logZ - total
	}
	total := tableJoint(s, from, to, n.model.Table(edge, s.table), dst)
	return logZ - total
}
