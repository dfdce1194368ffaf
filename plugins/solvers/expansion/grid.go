package expansion

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/sdk"
)

// solve labels a level, starting from the labels of the next coarser one. With
// the large regions already in place, few moves have much to do.
func (l *level) solve(c *sdk.Call, depth, limit int) (progress, error) {
	if depth < coarseLevels && l.canCoarsen() {
		// A coarse level gives only a start. Those with more nodes cost more, so they get fewer cycles.
		halving := l.Halve()
		coarse := l.coarsen(halving, c.Threads)
		if _, err := coarse.solve(c, depth+1, depth+1); err != nil {
			return progress{}, err
		}
		l.inherit(coarse, halving, c.Threads)
	} else {
		l.takeCheapest()
	}
	m := newGridMover(l, depth == 0)
	expand := func(label int32) (bool, error) { return m.expand(c, label, m.plan(label, c.Threads)) }
	done, err := cycle(l.classes, limit, expand)
	if err != nil || done.cycles == limit || m.reach < farReach {
		return done, err
	}
	m.restart()
	again, err := cycle(l.classes, limit-done.cycles, expand)
	return progress{done.cycles + again.cycles, again.converged}, err
}

// solveWhole makes moves over the whole level, from a state for each node.
func (l *level) solveWhole(c *sdk.Call, start []int32, limit int) (progress, error) {
	spans := make([]maxflow.Span, l.Lines())
	for line := range spans {
		spans[line] = l.Whole(line)
		labels, paid := l.line(l.labels, line), l.line(l.paid, line)
		for col, label := range start[line*l.Cols:][:l.Cols] {
			labels[col], paid[col] = label, l.line(l.plane(label), line)[col]
		}
	}
	m := newGridMover(l, false)
	return cycle(l.classes, limit, func(label int32) (bool, error) {
		m.moves++
		return m.expand(c, label, spans)
	})
}

// A gridMover makes expansion moves within parts of a level.
type gridMover struct {
	*planner
	network *maxflow.Grid[int32]
	movable []int32 // as in [lanes.Move]
}

func newGridMover(l *level, finest bool) *gridMover {
	return &gridMover{newPlanner(newTiling(l), finest), maxflow.NewGrid[int32](l.Shape), pages.Mapped[int32](l.Size)}
}

// expand gives a label to the set of the spans' nodes that lowers the energy most.
func (m *gridMover) expand(c *sdk.Call, label int32, spans []maxflow.Span) (moved bool, err error) {
	if len(spans) == 0 {
		return false, nil
	}
	chunks := m.network.Cover(spans)
	maxflow.InParts(c.Threads, spans, len(chunks), func(spans []maxflow.Span) { m.stateNodes(label, spans) })
	maxflow.InParts(c.Threads, chunks, len(chunks), func(chunks []int32) { m.stateEdges(label, chunks) })
	if err := m.network.CutCovered(c); err != nil {
		return false, err
	}
	maxflow.InParts(c.Threads, spans, len(chunks), func(spans []maxflow.Span) { m.apply(label, spans) })
	m.network.Reset(c.Threads)
	return m.latestChange.Load() == m.moves, nil
}

// stateNodes and stateEdges fill the network. The source's side takes the label.
func (m *gridMover) stateNodes(label int32, spans []maxflow.Span) {
	for _, s := range spans {
		labels := m.in(m.labels, s)
		gains, movable := m.network.Excess(s)[:len(labels)], m.in(m.movable, s)[:len(labels)]
		paid, costs := m.in(m.paid, s)[:len(labels)], m.in(m.plane(label), s)[:len(labels)]
		for i, own := range labels {
			gains[i], movable[i] = paid[i]-costs[i], -(own^label)>>31
		}
	}
}

func (m *gridMover) stateEdges(label int32, chunks []int32) {
	const cachedChunks = 32
	move := lanes.Move{Label: label, Labels: m.labels, Movable: m.movable}
	for batch := range slices.Chunk(chunks, cachedChunks) {
		for d := range m.Degree() {
			move.Offset, move.Weights = m.Offsets[d], m.weights[d]
			move.Gains, move.Capacities = m.network.Plane(d)
			move.State(batch)
		}
	}
}

// apply carries out the cut's move.
func (m *gridMover) apply(label int32, spans []maxflow.Span) {
	for _, s := range spans {
		clear(m.in(m.movable, s))
		eachStretch(m.network.Sides(s), maxflow.Source, func(from, to int) {
			taken := maxflow.Span{Line: s.Line, From: s.From + from, To: s.From + to}
			labels, paid := m.in(m.labels, taken), m.in(m.paid, taken)
			for i, cost := range m.in(m.plane(label), taken) {
				labels[i], paid[i] = label, cost
			}
			m.touch(taken)
		})
	}
}
