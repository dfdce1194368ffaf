package expansion

import (
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/parallel"
)

// solve labels a level, starting from the labels of the next coarser one. With
// the large regions already in place, few moves have much to do.
func (l *level) solve(c *sdk.Call, depth, limit int) (progress, error) {
	if depth < coarseLevels && l.canCoarsen() {
		// A coarse level gives only a start. Those with more nodes cost more, so they get fewer cycles.
		coarse := l.coarsen(c.Threads)
		if _, err := coarse.solve(c, depth+1, depth+1); err != nil {
			return progress{}, err
		}
		l.inherit(coarse, c.Threads)
	} else {
		l.takeCheapest()
	}
	m := gridMover{newTiling(l, depth == 0), maxflow.NewGrid[int32](l.cols, l.rows, l.degree)}
	expand := func(label int32) (bool, error) { return m.expand(c, label, m.plan(label, c.Threads)) }
	done, err := cycle(l.classes, limit, expand)
	if err != nil || done.cycles == limit || m.reach < farReach {
		return done, err
	}
	m.restart()
	again, err := cycle(l.classes, limit-done.cycles, expand)
	return progress{done.cycles + again.cycles, again.converged}, err
}

// A gridMover makes expansion moves within parts of a level.
type gridMover struct {
	*tiling
	network *maxflow.Grid[int32]
}

// movable marks, during a move, the labels of the nodes that take part.
const movable = 1 << 30

// expand gives a label to the set of the spans' nodes that lowers the energy most.
func (m gridMover) expand(c *sdk.Call, label int32, spans []maxflow.Span) (moved bool, err error) {
	if len(spans) == 0 {
		return false, nil
	}
	const spansPerThread = 512
	eachSpan := func(visit func(maxflow.Span)) {
		parallel.Spans(c.Threads, len(spans), spansPerThread, func(_, from, to int) {
			for _, s := range spans[from:to] {
				visit(s)
			}
		})
	}
	eachSpan(func(s maxflow.Span) {
		labels := m.states()[m.first(s):][:s.To-s.From]
		for i := range labels {
			labels[i] |= movable
		}
	})
	eachSpan(func(s maxflow.Span) { m.fill(s, label) })
	if err := m.network.CutSpans(c, spans); err != nil {
		return false, err
	}
	var changed atomic.Bool
	eachSpan(func(s maxflow.Span) {
		if m.apply(s, label) && !changed.Load() {
			changed.Store(true)
		}
	})
	m.network.Reset(c.Threads)
	return changed.Load(), nil
}

// fill states the move for a span. The source's side takes the label.
func (m gridMover) fill(s maxflow.Span, label int32) {
	excess, capacities := m.network.Row(s)
	first := m.first(s)
	copy(capacities, m.weights[first*m.degree:])
	paid, costs := m.paid[first:][:len(excess)], m.plane(label)[first:][:len(excess)]
	around := func(step int) []int32 { return m.labels[m.margin+first+step:][:len(excess)] }
	labels, left, right, above, below := around(0), around(-1), around(1), around(-m.cols), around(m.cols)
	for i, own := range labels {
		excess[i] = paid[i] - costs[i]
		if own == label|movable {
			for d := range m.degree {
				capacities[i*m.degree+d] = 0
			}
		} else if m.degree != 4 || (own^left[i])|(own^right[i])|(own^above[i])|(own^below[i]) != 0 {
			excess[i] += m.restate(first+i, label, capacities[i*m.degree:][:m.degree])
		}
	}
}

// restate turns the weights of a node's arcs into capacities, and returns what
// is left over for the node to gain by moving.
func (m gridMover) restate(node int, label int32, arcs []int32) (gain int32) {
	own := m.labels[m.margin+node]
	for d, step := range m.steps {
		switch other := m.labels[m.margin+node+step]; {
		case other == own: // paid if just one moves
		case other&^movable == label: // saved if this one moves
			gain, arcs[d] = gain+arcs[d], 0
		case other&movable != 0: // saved if both move
			gain, arcs[d] = gain+arcs[d]/2, arcs[d]/2
		case other|movable == own: // paid if this one moves
			gain, arcs[d] = gain-arcs[d], 0
		default: // paid in any case
			arcs[d] = 0
		}
	}
	return gain
}

// apply carries out the cut's move on a span.
func (m gridMover) apply(s maxflow.Span, label int32) (moved bool) {
	first, sides := m.first(s), m.network.Sources(s)
	labels, costs := m.states()[first:][:len(sides)], m.plane(label)
	for i, side := range sides {
		labels[i] &^= movable
		if side&1 == 1 {
			labels[i], m.paid[first+i], moved = label, costs[first+i], true
			m.touch(s.From+i, s.Row)
		}
	}
	return moved
}
