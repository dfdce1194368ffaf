package gauss

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// picture is a kernel on a grid's positions and on colours that form noisy stripes.
func picture(cols, rows int, distance float32, colours int) (*energy.Graph, energy.Term) {
	g := &energy.Graph{Frame: raster.WholeFrame(cols, rows), Cell: 1, Nodes: cols * rows}
	t, random := energy.Term{Dims: 2 + colours}, rand.New(rand.NewPCG(1, 1))
	for node := range g.Nodes {
		x, y := node%cols, node/cols
		t.Points = append(t.Points, float32(x-9)/distance, float32(y)/distance)
		for colour := range colours {
			t.Points = append(t.Points, float32((x/10+colour*(y/12))%3)*1.5+random.Float32())
		}
	}
	return g, t
}

// patches gives each node a row whose large value depends on where it is.
func patches(g *energy.Graph) kernel.Matrix {
	values := kernel.NewMatrix(g.Nodes, lanes.Size)
	for node := range g.Nodes {
		values.Row(node)[(node%g.Width/7+node/g.Width/9)%3] = 1
	}
	return values
}

func apply(t *testing.T, threads int, g *energy.Graph, term energy.Term, values kernel.Matrix) (Filter, []float32) {
	t.Helper()
	l, sums := NewLayout(threads, new(pages.Arena), g), kernel.NewMatrix(g.Nodes, values.Cols)
	f, err := New(l, term, values.Cols)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // nothing of one round may reach the next
		l.Each(func(b Block) { f.Splat(b, b.Rows(values)) })
		f.Blur()
	}
	l.Each(func(b Block) { f.AddSums(b.Rows(sums), 1, b, b.Rows(values)) })
	return f, sums.Data
}

// allPairs follows the definition.
func allPairs(t energy.Term, values kernel.Matrix) []float64 {
	points, n := kernel.View(t.Points, values.Rows, t.Dims), values.Rows
	pairs, degrees, sums := make([]float64, n*n), make([]float64, n), make([]float64, len(values.Data))
	for at := range pairs {
		var squares float64
		for d, x := range points.Row(at / n) {
			gap := float64(x - points.Row(at % n)[d])
			squares += gap * gap
		}
		pairs[at] = math.Exp(-squares / 2)
		degrees[at/n] += pairs[at]
	}
	for at, k := range pairs {
		if i, j := at/n, at%n; i != j {
			sums[i*values.Cols+kernel.ArgMax(values.Row(j))] += k / math.Sqrt(degrees[i]*degrees[j])
		}
	}
	return sums
}

func TestFiltersFollowTheDefinition(t *testing.T) {
	for _, c := range []struct {
		cols, rows, colours int
		distance            float32
		filter              string
		tolerance           float64 // of the summed absolute error, as a share of the sums
	}{
		{25, 20, 3, 6, "exact", 1e-5},
		{45, 30, 0, 0.6, "separable", 0.01},
		{45, 30, 0, 1.7, "separable", 0.01},
		{45, 30, 0, 3, "lattice", 0.05},
		{45, 30, 1, 6, "lattice", 0.06},
		{45, 30, 3, 12, "lattice", 0.08},
	} {
		g, term := picture(c.cols, c.rows, c.distance, c.colours)
		f, got := apply(t, 2, g, term, patches(g))
		var wrong, total float64
		for i, want := range allPairs(term, patches(g)) {
			wrong, total = wrong+math.Abs(float64(got[i])-want), total+want
		}
		t.Logf("%+v: %.4f", c, wrong/total)
		if name := fmt.Sprintf("%T", f); !strings.HasSuffix(name, c.filter) || !(wrong <= c.tolerance*total) {
			t.Errorf("%+v: %s is off by %.4f", c, name, wrong/total)
		}
	}
}

func TestFiltersFollowTheDefinitionInAVolumeOfThickSlices(t *testing.T) {
	const cols, rows, layers, thickness = 14, 11, 8, 2.5
	for distance, filter := range map[float32]string{1.5: "separable", 3: "lattice"} {
		g, term := &energy.Graph{Frame: raster.WholeVolume(cols, rows, layers), Cell: 1, Nodes: cols * rows * layers}, energy.Term{Dims: 3}
		for node := range g.Nodes {
			term.Points = append(term.Points, float32(node%cols)/distance, float32(node/cols%rows)/distance, float32(node/cols/rows)*thickness/distance)
		}
		f, got := apply(t, 2, g, term, patches(g))
		var wrong, total float64
		for i, want := range allPairs(term, patches(g)) {
			wrong, total = wrong+math.Abs(float64(got[i])-want), total+want
		}
		tolerance := map[string]float64{"separable": 0.01, "lattice": 0.06}[filter]
		if name := fmt.Sprintf("%T", f); !strings.HasSuffix(name, filter) || !(wrong <= tolerance*total) {
			t.Errorf("at a distance of %v, %s is off by %.4f", distance, name, wrong/total)
		}
	}
}

func TestCutIsTheSumOverOtherLabels(t *testing.T) {
	g, term := picture(330, 200, 10, 3)
	values, labels := patches(g), make([]int32, g.Nodes)
	lanes.ArgMax(labels, values.Data, values.Cols)
	f, sums := apply(t, 2, g, term, values)
	var want float64
	for i, sum := range sums {
		want += float64(sum*(1-values.Data[i])) / 2
	}
	for range 2 {
		if got := f.(Cutter).Cut(labels); !(math.Abs(got-want) <= 1e-5*want) {
			t.Errorf("the cut weighs %v, want %v", got, want)
		}
	}
}

func TestALonePointHearsNothing(t *testing.T) {
	g, term := picture(45, 30, 0.05, 3)
	if _, sums := apply(t, 1, g, term, patches(g)); !(slices.Max(sums) < 1e-5) {
		t.Errorf("points 20 widths apart give a sum of %v", slices.Max(sums))
	}
}

func TestBandsAndThreadsChangeNothing(t *testing.T) {
	g, term := picture(330, 200, 10, 3)
	_, one := apply(t, 1, g, term, patches(g))
	if _, three := apply(t, 3, g, term, patches(g)); !slices.Equal(one, three) {
		t.Error("one thread and three differ")
	}
	// In reverse order, the same points fall into other bands.
	backward, values := slices.Collect(slices.Chunk(term.Points, term.Dims)), patches(g)
	slices.Reverse(backward)
	slices.Reverse(values.Data)
	_, reversed := apply(t, 1, g, energy.Term{Dims: term.Dims, Points: slices.Concat(backward...)}, values)
	slices.Reverse(reversed)
	if !slices.EqualFunc(one, reversed, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
		t.Error("the order of the points matters")
	}
}

func TestUnfitPointsAreRefused(t *testing.T) {
	l := NewLayout(1, new(pages.Arena), &energy.Graph{Nodes: 1})
	for _, points := range [][]float32{{}, {float32(math.NaN())}, {-1e30}, make([]float32, mostDims+1)} {
		if _, err := New(l, energy.Term{Dims: len(points), Points: points}, lanes.Size); err == nil {
			t.Errorf("%v was taken", points)
		}
	}
}

func TestTooManyDimensionsNameTheRemedy(t *testing.T) {
	wide := energy.Term{Dims: mostDims + 1, Points: make([]float32, mostDims+1)}
	if _, err := New(NewLayout(1, new(pages.Arena), &energy.Graph{Nodes: 1}), wide, lanes.Size); err == nil || !strings.Contains(err.Error(), "fewer channels") {
		t.Errorf("got %v", err)
	}
}
