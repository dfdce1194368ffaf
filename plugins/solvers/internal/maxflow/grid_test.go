package maxflow

import (
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk"
)

// A reference is a network kept in maps, and cut by the textbook's shortest paths.
type reference struct {
	excess map[point]int64
	room   map[[2]point]int64
}

type point struct{ x, y int }

func (p point) step(d int) point { return point{p.x + Steps[d].X, p.y + Steps[d].Y} }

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
		for d := range Steps {
			next := to.step(d)
			if _, seen := before[next]; !seen && !stuck[next] && r.room[[2]point{to, next}] > 0 {
				before[next], queue = to, append(queue, next)
			}
		}
	}
	for p := range before {
		stuck[p] = true
	}
}

// fill gives random values to random spans of a grid, and to a reference.
func fill(g *Grid[int32], random *rand.Rand, excess, capacity int32) ([]Span, reference) {
	r := reference{map[point]int64{}, map[[2]point]int64{}}
	var spans []Span
	for row := range g.rows {
		for from := random.IntN(2); from < g.cols; {
			s := Span{row, from, min(from+1+random.IntN(2*g.cols), g.cols)}
			spans, from = append(spans, s), s.To+1+random.IntN(3)
			values, _ := g.Row(s)
			for i := range values {
				values[i] = random.Int32N(2*excess+1) - excess
				r.excess[point{s.From + i, row}] = int64(values[i])
			}
		}
	}
	for _, s := range spans {
		_, capacities := g.Row(s)
		for i := range capacities {
			tail := point{s.From + i/int(g.degree), s.Row}
			head := tail.step(i % int(g.degree))
			if _, inside := r.excess[head]; inside {
				capacities[i] = random.Int32N(capacity + 1)
				r.room[[2]point{tail, head}] = int64(capacities[i])
			}
		}
	}
	return spans, r
}

func checkCut(t *testing.T, g *Grid[int32], random *rand.Rand, threads int, excess, capacity int32) {
	t.Helper()
	spans, r := fill(g, random, excess, capacity)
	if err := g.CutSpans(&sdk.Call{Threads: threads}, spans); err != nil {
		t.Fatal(err)
	}
	want := r.sources()
	for _, s := range spans {
		for i, side := range g.Sources(s) {
			if p := (point{s.From + i, s.Row}); (side&1 == 1) != want[p] {
				t.Fatalf("%d×%d grid of %d neighbours: %v has side %d", g.cols, g.rows, g.degree, p, side)
			}
		}
	}
	g.Reset(threads)
}

func TestSpansAgainstReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 12 {
		g := NewGrid[int32](1+random.IntN(36), 1+random.IntN(30), 4+4*random.IntN(2))
		// The grid is reused, as between moves. Small values make ties, and the limit tests overflow.
		for _, sizes := range [][2]int32{{2, 2}, {100, 30}, {100, 400}, {Limit[int32](), Limit[int32]()}} {
			checkCut(t, g, random, 1, sizes[0], sizes[1])
		}
	}
}

func TestStripsAgainstReference(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	checkCut(t, NewGrid[int32](700, 40, 4), random, 3, 100, 50)
	checkCut(t, NewGrid[int32](601, 33, 8), random, 2, 100, 15)
}

func TestClockWrapsRound(t *testing.T) {
	g := NewGrid[int32](2, 1, 4)
	g.places[g.origin()] = place{depth: 3, stamp: 1}
	s := search[int32]{network: g.network, bounds: run{0, int32(len(g.places))}, clock: 1<<31 - 1}
	s.tick()
	if s.clock != 1 || g.places[g.origin()] != (place{}) {
		t.Errorf("clock %d, place %+v: an old stamp looks current", s.clock, g.places[g.origin()])
	}
}
