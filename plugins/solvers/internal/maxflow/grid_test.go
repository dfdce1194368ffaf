package maxflow

import (
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A reference is a network kept in maps, and cut by the textbook's shortest paths.
type reference struct {
	steps  []point
	excess map[point]int64
	room   map[[2]point]int64
}

type point = raster.Point

func plus(p, step point) point { return point{X: p.X + step.X, Y: p.Y + step.Y, Z: p.Z + step.Z} }

func pointOf(s Shape, line, col int) point { return point{X: col, Y: line % s.Rows, Z: line / s.Rows} }

func grid(cols, rows, layers, neighbours int) *Grid[int32] {
	return NewGrid[int32](ShapeOf(&energy.Graph{Frame: raster.WholeVolume(cols, rows, layers), Cell: 1, Neighbours: neighbours}))
}

// sources drains each node's excess in turn, and returns all that the rest can reach.
func (r reference) sources() map[point]bool {
	stuck := map[point]bool{}
	for from := range r.excess {
		for r.excess[from] > 0 && !stuck[from] {
			r.drain(from, stuck)
		}
	}
	return stuck
}

func (r reference) drain(from point, stuck map[point]bool) {
	before := map[point]point{from: from}
	for queue := []point{from}; len(queue) > 0; queue = queue[1:] {
		to := queue[0]
		if r.excess[to] < 0 {
			flow := min(r.excess[from], -r.excess[to])
			for p := to; p != from; p = before[p] {
				flow = min(flow, r.room[[2]point{before[p], p}])
			}
			for p := to; p != from; p = before[p] {
				r.room[[2]point{before[p], p}] -= flow
				r.room[[2]point{p, before[p]}] += flow
			}
			r.excess[from] -= flow
			r.excess[to] += flow
			return
		}
		for _, step := range r.steps {
			next := plus(to, step)
			if _, seen := before[next]; !seen && !stuck[next] && r.room[[2]point{to, next}] > 0 {
				before[next], queue = to, append(queue, next)
			}
		}
	}
	for p := range before {
		stuck[p] = true
	}
}

// fill gives random values to some spans of a grid, and to a reference.
func fill(g *Grid[int32], spans []Span, random *rand.Rand, excess, capacity int32) reference {
	r := reference{g.Steps, map[point]int64{}, map[[2]point]int64{}}
	for _, s := range spans {
		values := g.Excess(s)
		for i := range values {
			values[i] = random.Int32N(2*excess+1) - excess
			r.excess[pointOf(g.Shape, s.Line, s.From+i)] = int64(values[i])
		}
	}
	for _, s := range spans {
		for d, step := range g.Steps {
			capacities := g.Arcs(s, Direction(d))
			for i := range capacities {
				tail := pointOf(g.Shape, s.Line, s.From+i)
				if _, inside := r.excess[plus(tail, step)]; inside {
					capacities[i] = random.Int32N(capacity + 1)
					r.room[[2]point{tail, plus(tail, step)}] = int64(capacities[i])
				}
			}
		}
	}
	return r
}

// checkCut cuts random spans of a grid, or the whole of it.
func checkCut(t *testing.T, g *Grid[int32], whole bool, random *rand.Rand, threads int, excess, capacity int32) {
	t.Helper()
	var spans []Span
	for line := range g.Lines() {
		if whole {
			spans = append(spans, g.Whole(line))
		}
		for from := random.IntN(2); !whole && from < g.Cols; {
			s := Span{line, from, min(from+1+random.IntN(2*g.Cols), g.Cols)}
			spans, from = append(spans, s), s.To+1+random.IntN(3)
		}
	}
	want, c := fill(g, spans, random, excess, capacity).sources(), &sdk.Call{Threads: threads}
	var err error
	if whole {
		err = g.Cut(c, make([]int32, g.Nodes()))
	} else {
		g.Cover(spans)
		err = g.CutCovered(c)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range spans {
		for i, side := range g.Sides(s) {
			if p := pointOf(g.Shape, s.Line, s.From+i); (side == Source) != want[p] {
				t.Fatalf("%+v: %v has side %d", g.Shape, p, side)
			}
		}
	}
	g.Reset(threads)
}

func TestCutsAgainstReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 12 {
		g := grid(1+random.IntN(36), 1+random.IntN(30), 1, 4+4*random.IntN(2))
		if i%2 == 1 {
			g = grid(1+random.IntN(12), 1+random.IntN(9), 2+random.IntN(8), 6+20*random.IntN(2))
		}
		// The grid is reused, as between moves. Small values make ties, and the limit tests overflow.
		for _, sizes := range [][2]int32{{2, 2}, {100, 30}, {100, 400}, {Limit[int32](), Limit[int32]()}} {
			checkCut(t, g, random.IntN(2) == 0, random, 1, sizes[0], sizes[1])
		}
	}
}

func TestStripsAgainstReference(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	checkCut(t, grid(700, 40, 1, 4), false, random, 3, 100, 50)
	checkCut(t, grid(301, 63, 1, 8), true, random, 2, 100, 15)
	checkCut(t, grid(20, 21, 44, 6), true, random, 2, 100, 25)
}

func TestClockWrapsRound(t *testing.T) {
	g := grid(2, 1, 1, 4)
	g.places[g.margin] = place{depth: 3, stamp: 1}
	s := search[int32]{network: g.network, bounds: run{0, int32(len(g.places))}, clock: 1<<31 - 1}
	s.tick()
	if s.clock != 1 || g.places[g.margin] != (place{}) {
		t.Errorf("clock %d, place %+v: an old stamp looks current", s.clock, g.places[g.margin])
	}
}
