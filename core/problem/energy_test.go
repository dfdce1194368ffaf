package problem

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/energy"
)

func TestSpacingStretchesAKernelsPoints(t *testing.T) {
	var last []float32
	p := picture{grid: []int{2, 3, 4}, steps: must(readSpacing(ArrayOf([]float64{2, 1, 0.5}, 3), 3))}
	if err := p.eachPoint(kernel{distance: 2}, func(point []float32) { last = slices.Clone(point) }); err != nil || !slices.Equal(last, []float32{1.5, 2, 2}) {
		t.Errorf("the last point is %v: %v", last, err)
	}
	for _, sizes := range [][]float64{{1, 1}, {1, 0, 1}, {-1, -1, -1}, {math.Inf(1), 1, 1}} {
		if _, err := readSpacing(ArrayOf(sizes, len(sizes)), 3); err == nil {
			t.Errorf("%v was accepted", sizes)
		}
	}
}

func TestAGridHasTheEnergyOfItsFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	fill := func(count int) []float64 {
		values := make([]float64, count)
		for i := count / 2; i < count; i++ { // rounding changes nothing at first
			values[i] = 100 * random.NormFloat64()
		}
		return values
	}
	// Some have several parts. A depth of 0 is a flat grid.
	for i, size := range [][4]int{{0, 1, 1, 1}, {0, 9, 1, 2}, {0, 1, 9, 2}, {0, 140, 130, 2}, {0, 50, 60, 7}, {1, 3, 4, 2}, {5, 4, 3, 2}, {3, 1, 4, 3}, {30, 25, 24, 3}} {
		depth, height, width, labels := max(size[0], 1), size[1], size[2], size[3]
		shaped := func(values []float64, shape ...int) Array { return ArrayOf(values, shape[1-min(size[0], 1):]...) }
		nodes, back := depth*height*width, 0.7
		unary, right, down, matrix := fill(nodes*labels), fill(depth*height*(width-1)), fill(depth*(height-1)*width), fill(labels*labels)
		g := Grid{Unary: shaped(unary, depth, height, width, labels), Right: shaped(right, depth, height, width-1), Down: shaped(down, depth, height-1, width)}
		if size[0] > 0 {
			g.Back = ArrayOf([]float64{back})
		}
		if i%2 == 0 {
			g.Matrix = ArrayOf(matrix, labels, labels)
		}
		states, want := make([]int32, nodes), 0.0
		pay := func(weight float64, from, to int) {
			if g.Matrix.given() {
				want += weight * matrix[int(states[from])*labels+int(states[to])]
			} else if states[from] != states[to] {
				want += weight
			}
		}
		for node := range states {
			states[node] = random.Int32N(int32(labels))
			want += unary[node*labels+int(states[node])]
			x, y, z := node%width, node/width%height, node/width/height
			if x > 0 {
				pay(right[(z*height+y)*(width-1)+x-1], node-1, node)
			}
			if y > 0 {
				pay(down[(z*(height-1)+y-1)*width+x], node-width, node)
			}
			if z > 0 {
				pay(back, node-width*height, node)
			}
		}
		l := must(loadWith(must(FromGrid(g)), Settings{}))
		if got := l.energyOf(states...); math.Abs(got-want) > 1e-6 {
			t.Errorf("%v: the energy is %v, not %v", size, got, want)
		}
		allowed := 1.0
		if labels == 2 && !g.Matrix.given() { // then the solver's terms keep nearly all of that precision
			allowed = 1e-6
		}
		if got := l.solversEnergy(states); !(math.Abs(got-want) < allowed) {
			t.Errorf("%v: the solver's energy is %v, not %v", size, got, want)
		}
	}
}

func TestFactorsOfAnyOrderHaveTheEnergyOfTheirSum(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		counts, states := make([]int, 1+random.IntN(6)), []int32{}
		for node := range counts {
			counts[node] = 1 + random.IntN(4)
			states = append(states, random.Int32N(int32(counts[node])))
		}
		factors, want := make([]Factor, random.IntN(6)), 0.0
		for i := range factors {
			entry, entries := 0, 1
			for range random.IntN(6) { // in any order, and perhaps twice
				node := random.IntN(len(counts))
				factors[i].Nodes = append(factors[i].Nodes, node)
				entry, entries = entry*counts[node]+int(states[node]), entries*counts[node]
			}
			for range entries {
				factors[i].Costs = append(factors[i].Costs, random.NormFloat64())
			}
			want += factors[i].Costs[entry]
		}
		l := must(loadWith(must(FromFactors(counts, factors)), Settings{}))
		if got, solvers := l.energyOf(states...), l.solversEnergy(states); math.Abs(got-want) > 1e-12 || math.Abs(solvers-want) > 1e-5 {
			t.Fatalf("%v of %v: the energy is %v, and %v for a solver, not %v", states, factors, got, solvers, want)
		}
	}
}

func TestKernelsHaveTheirSettings(t *testing.T) {
	p := must(FromGrid(Grid{
		Unary: ArrayOf(make([]int8, 8), 2, 1, 2, 2), Matrix: ArrayOf([]int8{0, 3, 3, 0}, 2, 2),
		Kernels: ArrayOf([]float32{5, 2, 0, 7, 4, 10}, 2, 3), Image: ArrayOf([]uint8{10, 20, 30, 40}, 2, 1, 2),
	}))
	terms := must(loadWith(p, Settings{})).terms
	for i, want := range []energy.Term{
		{Values: []float32{5}, Points: []float32{0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0.5, 0, 0.5}},
		{Values: []float32{7}, Points: []float32{0, 0, 0, 1, 0.25, 0, 0, 2, 0, 0, 0.25, 3, 0.25, 0, 0.25, 4}},
	} {
		if got := terms[1+i]; !slices.Equal(got.Values, want.Values) || !slices.Equal(got.Points, want.Points) || !slices.Equal(got.Matrix, []float32{0, 3, 3, 0}) {
			t.Errorf("kernel %d is %+v", i, got)
		}
	}
}

func TestOccupiedCellsAreCountedClosely(t *testing.T) {
	for distance, want := range map[float64]float64{1: 300 * 200, 10: 30 * 20} {
		if got := must(picture{grid: []int{300, 200}, steps: [3]float32{1, 1}}.occupiedCells(kernel{distance: distance})); math.Abs(float64(got)/want-1) > 0.02 {
			t.Errorf("%d cells, not %v", got, want)
		}
	}
}

func TestMistakesInMemoryAreNamed(t *testing.T) {
	errorOf := func(_ *Problem, err error) error { return err }
	observe := func(e Evidence) error { return e.check(must(FromFactors([]int{2, 3}, nil))) }
	for want, err := range map[string]error{
		"right has 3 values, but its shape [1 2] needs 2": errorOf(FromGrid(Grid{Unary: ArrayOf(make([]int8, 3), 1, 3, 1), Right: ArrayOf(make([]int8, 3), 1, 2)})),
		"right has 2 values, but its shape [] needs 1":    errorOf(FromGrid(Grid{Unary: ArrayOf(make([]int8, 3), 1, 3, 1), Right: ArrayOf(make([]int8, 2))})),
		"none of them 0":                errorOf(FromGrid(Grid{Unary: ArrayOf[int8](nil, -2, -1, 1)})),
		"past the limits":               errorOf(FromGrid(Grid{Unary: ArrayOf[int8](nil, 1<<32, 1<<32, 1)})),
		"there are 0 nodes":             errorOf(FromFactors(nil, nil)),
		"node 1 has 0 states":           errorOf(FromFactors([]int{2, 0}, nil)),
		"factor 0: it is over node 1":   errorOf(FromFactors([]int{2}, []Factor{{[]int{1}, []float64{0, 0}}})),
		"states make more than":         errorOf(FromFactors([]int{2}, []Factor{{make([]int, 64), nil}})),
		"factor 0: it has 1 costs, but": errorOf(FromFactors([]int{2}, []Factor{{[]int{0}, []float64{0}}})),
		"factor 0: cost 1 is NaN":       errorOf(FromFactors([]int{2}, []Factor{{[]int{0}, []float64{0, math.NaN()}}})),
		"the nodes are 0 to 1":          observe(Evidence{2: 0}),
		"its labels are 0 to 1":         observe(Evidence{0: 2, 1: 2}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var evidenceFiles = map[string]Evidence{
	"0": {}, "1\n0\n": {}, "1 4 1": {4: 1}, "1\n1 4 1": {4: 1},
	"2 0 1 5 0": {0: 1, 5: 0}, "\uFEFF1\r\n2\r\n0 1 # seen\r\n5 0\r\n": {0: 1, 5: 0}, "2 3 1 3 1": {3: 1},
	// These are refused.
	"": nil, "2 0 1": nil, "1 0 1 2 3": nil, "2\n1 0 1\n1 0 0": nil, "2 3 1 3 0": nil, "1 0 -1": nil, "1 x 0": nil,
}

func TestEvidenceFiles(t *testing.T) {
	for content, want := range evidenceFiles {
		if got, err := decodeEvidence(strings.NewReader(content)); !maps.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
}

func FuzzEvidence(f *testing.F) {
	for content := range evidenceFiles {
		f.Add(content)
	}
	p := must(FromFactors([]int{2, 3, 1, 2, 2, 2}, nil))
	f.Fuzz(func(t *testing.T, content string) {
		evidence, err := decodeEvidence(strings.NewReader(content))
		if err != nil {
			return
		}
		l, err := loadWith(p, Settings{Evidence: evidence})
		if err != nil {
			return
		}
		states := make([]int32, l.Nodes)
		if got := l.solversEnergy(states); evidence.holdsIn(states) != (got == 0) {
			t.Errorf("under %v, the first labels cost %v", evidence, got)
		}
	})
}
