package lanes

import "slices"

// Potts holds the messages of a graph whose edges are all Potts terms.
type Potts struct {
	Width    int
	Nodes    []Node // and one more, whose First ends the links
	Links    []Link
	Unary    []float32 // a padded row for each node
	Messages []float32 // a padded row for each slot
}

// A Node has links [First, Later) to the nodes before it, and from Later on to
// those after it.
type Node struct {
	First, Later int32
	Share        float32 // how much of its belief MinSum puts into each message
}

// A Link is an edge at one of its nodes.
type Link struct {
	Slot   int32 // the row of Messages that comes in along it
	Weight float32
}

// A Run is the nodes [From, To). A forward run visits them upward, and each
// sends to the nodes after it; a backward run is the reverse.
type Run struct {
	From, To int
	Backward bool
}

// Node is the i-th node that the run visits.
func (r Run) Node(i int) int {
	if r.Backward {
		return r.To - 1 - i
	}
	return r.From + i
}

// links returns all of a node's links, and those that it sends along.
func (p *Potts) links(node int, backward bool) (all, sending []Link) {
	first, later, end := p.Nodes[node].First, p.Nodes[node].Later, p.Nodes[node+1].First
	if backward {
		return p.Links[first:end], p.Links[first:later]
	}
	return p.Links[first:end], p.Links[later:end]
}

// Message is the row of a slot.
func (p *Potts) Message(slot int32) []float32 { return p.Messages[int(slot)*p.Width:][:p.Width] }

// MinSum sends messages of costs, and returns the sum of the nodes' least
// beliefs. An edge has one slot, where each message replaces the one that came
// the other way. Weights must not be negative. scratch holds two rows.
func (p *Potts) MinSum(r Run, scratch []float32) (total float64) {
	belief := scratch[: p.Width : 2*p.Width]
	if vectors {
		return minSumVector(p, r, scratch)
	}
	for i := range r.To - r.From {
		node := r.Node(i)
		all, sending := p.links(node, r.Backward)
		copy(belief, p.Unary[node*p.Width:])
		for _, link := range all {
			addScaled(belief, 1, p.Message(link.Slot))
		}
		least, share := slices.Min(belief), p.Nodes[node].Share
		total += float64(least)
		for _, link := range sending {
			message := p.Message(link.Slot)
			for label, cost := range belief {
				message[label] = share*(cost-least) - message[label]
			}
			ceiling := slices.Min(message) + link.Weight
			for label, cost := range message {
				message[label] = min(cost, ceiling)
			}
		}
	}
	return total
}

// SumProduct sends messages of probabilities, moving each by step of the way to
// its new value, and returns the largest relative distance to one. Unary holds
// probabilities, a link's Weight is exp(−cost), and its outgoing message is at
// Slot^1. scratch holds two rows.
func (p *Potts) SumProduct(r Run, step float32, scratch []float32) (change float32) {
	belief, cavity := scratch[:p.Width], scratch[p.Width:2*p.Width]
	if vectors {
		return sumProductVector(p, r, step, scratch)
	}
	for i := range r.To - r.From {
		node := r.Node(i)
		all, sending := p.links(node, r.Backward)
		copy(belief, p.Unary[node*p.Width:])
		for _, link := range all {
			for label, factor := range p.Message(link.Slot) {
				belief[label] *= factor
			}
		}
		for _, link := range sending {
			var sum float32
			for label, factor := range p.Message(link.Slot) {
				cavity[label] = belief[label] / factor
				sum += cavity[label]
			}
			out, scale := p.Message(link.Slot^1), (1-link.Weight)/sum
			for label, old := range out {
				gap := scale*cavity[label] + link.Weight - old
				change = max(change, max(gap, -gap)/old)
				out[label] = (1-step)*old + step*(scale*cavity[label]+link.Weight)
			}
		}
	}
	return change
}
