package lanes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/pages"
)

func noise(r *rand.Rand, n int, scale float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = scale * r.Float32()
	}
	return values
}

// twins holds the two paths of compute to each other, for rows of 1 to 40 labels.
func twins(t *testing.T, compute func(r *rand.Rand, labels, width int) []float32) {
	t.Helper()
	if !vectors {
		t.Skip("only the portable path runs here")
	}
	defer func() { vectors = true }()
	for labels := 1; labels <= 40; labels++ {
		var results [2][]float32
		for i := range results {
			vectors = i == 0
			results[i] = compute(rand.New(rand.NewPCG(1, uint64(labels))), labels, Width(labels))
		}
		for i, want := range results[1] {
			if got := results[0][i]; got != want && !(math.Abs(float64(got-want)) <= 2e-5*min(1e6, max(1, math.Abs(float64(want))))) {
				t.Fatalf("%d labels: value %d is %v, and %v on the portable path", labels, i, got, want)
			}
		}
	}
}

func TestRowTwins(t *testing.T) {
	twins(t, func(r *rand.Rand, labels, width int) []float32 {
		const rows = 70
		costs := make([]float32, rows*width)
		Pad(costs, noise(r, rows*labels, 10), labels)
		shares := make([]float32, len(costs))
		Gibbs(shares, slices.Clone(costs), width, 2)
		rest := noise(r, rows*width, 0.2)
		Deduct(rest, shares, noise(r, rows, 1), width)
		places := make([]int32, rows)
		clear(shares[:width]) // a tie
		ArgMax(places, shares, width)
		for _, place := range places {
			rest = append(rest, float32(place))
		}
		return slices.Concat(costs, shares, rest)
	})
}

func TestStencilTwins(t *testing.T) {
	twins(t, func(r *rand.Rand, labels, width int) []float32 {
		const points, rows = 9, 5
		s := NewStencil(new(pages.Arena), points, 1+labels%7)
		for i := range s.Rows {
			s.Rows[i], s.Weights[i] = r.Int32N(rows), r.Float32()
		}
		values, table := noise(r, points*width, 1), noise(r, rows*width, 1)
		s.Span(1, points).Scatter(values, table, width)
		s.Span(0, points-1).Gather(values, table, width)
		s.AddOthers(values, table, noise(r, points*width, 4), noise(r, points, 1), -0.5, width)
		Stencil{1, []int32{3, 0, 4, 1}, []float32{0, 0.5, 0, 0.25}}.Smooth(table, width)
		return slices.Concat(values, table)
	})
}

func TestSimplexTwins(t *testing.T) {
	twins(t, func(r *rand.Rand, labels, _ int) []float32 {
		const count = 14
		dims := 1 + labels%MostDims
		s := Simplices{Scale: 0.8, Stretch: 0.1}
		for range dims {
			s.Steps = append(s.Steps, r.Uint64())
		}
		points := slices.Concat(make([]float32, dims), noise(r, dims, -1e8), noise(r, 4*dims, -9), noise(r, (count-6)*dims, 9))
		keys, results := make([]uint64, count*(dims+1)), make([]float32, count*(dims+2))
		s.Enclose(keys, results[count:], results[:count], points)
		for _, key := range keys {
			results = append(results, float32(key%9973))
		}
		return results
	})
}

func TestTableTwins(t *testing.T) {
	twins(t, func(r *rand.Rand, labels, _ int) []float32 {
		in, out := make([]float64, 1+r.IntN(12)), make([]float64, labels)
		for i := range in {
			in[i] = r.Float64()
		}
		table := noise(r, len(in)*len(out), -1)
		results := []float32{LargestMagnitude(table)}
		table[r.IntN(len(table))] = infinity
		for _, minimise := range []func(out, in []float64, table []float32){MinOverRows, MinOverCols} {
			minimise(out, in, table)
			for _, v := range out {
				results = append(results, float32(v))
			}
		}
		return results
	})
}

// ring is a cycle of nodes, with the given number of slots for each edge.
func ring(r *rand.Rand, nodes, width int, slots int32) *Potts {
	p := &Potts{Width: width, Unary: noise(r, nodes*width, 1), Messages: slices.Repeat([]float32{1}, nodes*int(slots)*width)}
	for node := range int32(nodes) {
		before := (node + int32(nodes) - 1) % int32(nodes)
		p.Nodes = append(p.Nodes, Node{2 * node, 2*node + r.Int32N(3), 0.5})
		p.Links = append(p.Links, Link{before * slots, 0.1 + r.Float32()}, Link{node*slots + slots - 1, 0.1 + r.Float32()})
	}
	p.Nodes = append(p.Nodes, Node{First: int32(len(p.Links))})
	return p
}

func TestPottsTwins(t *testing.T) {
	twins(t, func(r *rand.Rand, _, width int) (results []float32) {
		costs, odds, scratch := ring(r, 7, width, 1), ring(r, 7, width, 2), make([]float32, 2*width)
		for _, run := range []Run{{0, 7, false}, {2, 6, true}, {3, 3, true}, {0, 7, true}} {
			results = append(results, float32(costs.MinSum(run, scratch)), odds.SumProduct(run, 0.75, scratch))
		}
		return slices.Concat(results, costs.Messages, odds.Messages)
	})
}

func TestDecayIsExp(t *testing.T) {
	costs := noise(rand.New(rand.NewPCG(1, 2)), 4096, 75)
	costs[0], costs[1], costs[2] = 0, -3, infinity
	got := slices.Clone(costs)
	Decay(got)
	for i, cost := range costs {
		want := math.Exp(float64(-cost))
		if cost >= negligible {
			want = 0
		}
		if !(math.Abs(float64(got[i])-want) <= 3e-7*want) {
			t.Fatalf("exp(−%v) = %v, want %v", cost, got[i], want)
		}
	}
}

func TestLargestMagnitudeFindsNaNAnywhere(t *testing.T) {
	for at := range 37 {
		values := slices.Repeat([]float32{-infinity}, 37)
		values[at] = float32(math.NaN())
		if got := LargestMagnitude(values); !math.IsNaN(float64(got)) {
			t.Errorf("NaN at %d gave %v", at, got)
		}
	}
}

func TestWholeFindsAMisfitAnywhere(t *testing.T) {
	for at := range 37 {
		values, got := slices.Repeat([]float32{-99}, 37), make([]int32, 37)
		values[at] = float32(at)
		if !Whole(got, values, 100) || !slices.EqualFunc(got, values, func(a int32, b float32) bool { return float32(a) == b }) {
			t.Fatalf("%v became %v", values, got)
		}
		for _, values[at] = range []float32{0.5, -100, infinity, float32(math.NaN())} {
			if Whole(got, values, 100) {
				t.Errorf("%v at %d was taken", values[at], at)
			}
		}
	}
}
