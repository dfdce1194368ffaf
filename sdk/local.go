package sdk

import (
	"math"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A Node holds the mean of the potential's inputs over one node's pixels.
type Node []float64

// An Edge is the two nodes that it joins.
type Edge struct{ From, To Node }

// Distance is the Euclidean distance between the two nodes' vectors.
func (e Edge) Distance() float64 { return math.Sqrt(e.SquaredDistance()) }

// SquaredDistance is the square of [Edge.Distance], and quicker.
func (e Edge) SquaredDistance() (sum float64) {
	to := e.To[:len(e.From)]
	for i, v := range e.From {
		sum += (v - to[i]) * (v - to[i])
	}
	return sum
}

// NodePotential makes a potential from the cost of giving one node one label.
// The SDK finds its gradients by differences, which suits a few parameters.
func NodePotential[T any, P interface {
	*T
	Cost(n Node, label int) float64
}](name string) Stage {
	return localStage(name, energy.NodeTable, func(self *T, nodes *nodeMeans, i int) float64 {
		return P(self).Cost(nodes.at(i/nodes.Classes), i%nodes.Classes)
	})
}

// EdgePotential makes a potential from the cost of giving one edge's nodes
// different labels. The SDK finds its gradients as for [NodePotential].
// In a volume it allows for the spacing, by [energy.Graph.WeighBySpacing].
func EdgePotential[T any, P interface {
	*T
	Weight(e Edge) float64
}](name string) Stage {
	return localStage(name, energy.EdgeWeights, func(self *T, nodes *nodeMeans, i int) float64 {
		e := nodes.Edges[i]
		return P(self).Weight(Edge{nodes.at(int(e.From)), nodes.at(int(e.To))})
	})
}

// A localFunction gives the i-th value of a term.
type localFunction[T any] func(self *T, nodes *nodeMeans, i int) float64

// localSpan is how many of a term's values one thread takes at a time.
const localSpan = 1 << 14

func localStage[T any](name string, form energy.Form, value localFunction[T]) Stage {
	d := &definition[T]{kind: protocol.Kind_KIND_POTENTIAL, name: name}
	d.complete = func(t *Traits) { t.Form, t.Needs, t.Volumes = form, append(t.Needs, LabelStates), true }
	d.forward = func(self *T, c *Call, e *wire.Example) (wire.Value, error) {
		nodes, term := meansOverNodes(c, e.Graph, e.Inputs), c.NewTerm(e.Graph, form)
		defer nodes.release()
		parallel.Spans(c.Threads, len(term.Values), localSpan, func(_, from, to int) {
			for i := from; i < to; i++ {
				term.Values[i] = float32(value(self, nodes, i))
			}
		})
		if form == energy.EdgeWeights {
			e.Graph.WeighBySpacing(term.Values)
		}
		return wire.Value{Term: &term}, nil
	}
	d.backward = func(self *T, c *Call, e *wire.Example, into Gradient[T]) error {
		by := differences[T]{self, value, meansOverNodes(c, e.Graph, e.Inputs), form, e.Gradient.Term.Values}
		defer by.nodes.release()
		if form == energy.EdgeWeights && e.Graph.ImageDepth > 1 {
			by.grad = slices.Clone(by.grad)
			e.Graph.WeighBySpacing(by.grad)
		}
		by.parameters(c, d.schema, into.Parameters)
		by.inputs(into.Inputs)
		return nil
	}
	return Stage{definition: d}
}

// nodeMeans is a graph with a vector for each node.
type nodeMeans struct {
	*energy.Graph
	channels int
	values   []float64
}

func (p *nodeMeans) at(node int) Node { return p.values[node*p.channels:][:p.channels] }

// spareVectors are reused because fresh pages cost more than filling them.
var spareVectors = sync.Pool{New: func() any { return new(nodeMeans) }}

// meansOverNodes returns the inputs' means over the nodes. Release it after use.
func meansOverNodes(c *Call, g *energy.Graph, inputs []raster.Field) *nodeMeans {
	p, _ := spareVectors.Get().(*nodeMeans)
	p.Graph, p.channels = g, 0
	for _, in := range inputs {
		p.channels += in.Channels
	}
	p.values = slices.Grow(p.values[:0], g.Nodes*p.channels)[:g.Nodes*p.channels]
	first := 0
	for _, in := range inputs {
		means := g.Pool(in)
		parallel.Spans(c.Threads, g.Nodes, localSpan, func(_, from, to int) {
			if in.Channels == p.channels {
				widen(p.values[from*in.Channels:], means[from*in.Channels:to*in.Channels])
				return
			}
			for node := from; node < to; node++ {
				widen(p.at(node)[first:], means[node*in.Channels:][:in.Channels])
			}
		})
		first += in.Channels
	}
	return p
}

func (p *nodeMeans) release() {
	p.Graph = nil
	spareVectors.Put(p)
}

func widen(dst []float64, src []float32) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = float64(v)
	}
}
