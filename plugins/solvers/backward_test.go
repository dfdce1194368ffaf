package solvers

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/meanfield"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A marginalLoss is a weighted sum of the marginals that mean field gives.
type marginalLoss struct {
	testing.TB
	problem *energy.Problem
	weights []float32
}

var fewIterations = meanfield.Solver{Iterations: 3, Temperature: 1.5}

func (l marginalLoss) value() (sum float64) {
	l.problem.Want = energy.WantNodeMarginals
	s, err := fewIterations.Solve(&sdk.Call{}, l.problem)
	if err != nil {
		l.Fatal(err)
	}
	for i, marginal := range s.Marginals {
		sum += float64(marginal) * float64(l.weights[i])
	}
	return sum
}

func (l marginalLoss) gradient(threads int) ([]energy.Term, error) {
	var into sdk.Gradient[meanfield.Solver]
	for _, t := range l.problem.Terms {
		into.Terms = append(into.Terms, energy.Term{
			Values: make([]float32, len(t.Values)), Matrix: make([]float32, len(t.Matrix)), Points: make([]float32, len(t.Points)),
		})
	}
	return into.Terms, fewIterations.Backward(&sdk.Call{Threads: threads}, l.problem, energy.Solution{}, energy.Solution{Marginals: l.weights}, into)
}

// slopes returns the loss's slope as some of the problem's values move in a direction: by a gradient, and by differences.
func (l marginalLoss) slopes(values, gradient, direction []float32, step float32) (claimed, measured float64) {
	origin := slices.Clone(values)
	defer copy(values, origin)
	for _, sign := range []float32{1, -1} {
		for i := range values {
			values[i] = origin[i] + sign*step*direction[i]
		}
		measured += l.value() / float64(2*sign*step)
	}
	for i, slope := range gradient {
		claimed += float64(slope) * float64(direction[i])
	}
	return claimed, measured
}

func TestMeanFieldsGradientsMatchDifferences(t *testing.T) {
	for seed, f := range slices.Repeat(families(), 4) {
		if f.costs != "plain" || f.states == "ragged" {
			continue
		}
		p, r := f.problem(uint64(seed)), rand.New(rand.NewPCG(uint64(seed), 1))
		if r.IntN(4) == 0 {
			p.Terms = p.Terms[:1]
		}
		addKernels(p, r)
		if r.IntN(2) == 0 {
			clear(p.Terms[r.IntN(len(p.Terms))].Values) // a term that is off must still have a gradient
		}
		if r.IntN(3) == 0 {
			p.Start = make([]int32, p.Nodes)
		}
		loss := marginalLoss{t, p, f.values(r, p.Nodes*p.Classes, -2)}
		gradients, err := loss.gradient(1)
		if err != nil {
			t.Fatal(err)
		}
		for i, term := range p.Terms {
			for part, pair := range [][2][]float32{{term.Values, gradients[i].Values}, {term.Matrix, gradients[i].Matrix}, {term.Points, gradients[i].Points}} {
				direction := f.values(r, len(pair[0]), -2)
				for j := 0; term.Form == energy.Kernel && part == 1 && j < len(direction); j++ {
					direction[j] = direction[j%p.Classes*p.Classes+j/p.Classes]
				}
				if got, want := loss.slopes(pair[0], pair[1], direction, 1.0/1024); !(math.Abs(got-want) < 2e-3*(1+math.Abs(want))) {
					t.Errorf("%v, seed %d: part %d of term %d (%v) has slope %.5f, want %.5f", f, seed, part, i, term.Form, got, want)
				}
			}
		}
	}
}

func TestMeanFieldsGradientsAreFiniteUnderExtremeCosts(t *testing.T) {
	for seed, f := range families() {
		if f.states == "ragged" {
			continue
		}
		p := f.problem(uint64(seed))
		gradients, err := marginalLoss{t, p, family{}.values(rand.New(rand.NewPCG(1, 1)), p.Nodes*p.Classes, -2)}.gradient(1)
		if _, refusal := fewIterations.Solve(&sdk.Call{}, p); (err == nil) != (refusal == nil) {
			t.Fatalf("%v: Backward says %v, and Solve %v", f, err, refusal)
		}
		for _, g := range gradients {
			if slices.ContainsFunc(slices.Concat(g.Values, g.Matrix), func(v float32) bool { return v-v != 0 }) {
				t.Errorf("%v: a gradient is %v", f, g)
			}
		}
	}
}

// stripesLoss rewards the true labels of noisy stripes, in a tile far from its image's corner.
// Its kernel is on position and, if there are three widths, on brightness.
func stripesLoss(t testing.TB, side int, widths ...float32) marginalLoss {
	const classes, stripe, corner = 3, 9, 3000
	r := rand.New(rand.NewPCG(2, 3))
	g := &energy.Graph{Frame: raster.WholeFrame(side, side), Nodes: side * side, Classes: classes, Cell: 1, Neighbours: 4}
	kernel, weights := energy.Term{Form: energy.Kernel, Values: []float32{3}, Dims: len(widths)}, make([]float32, g.Nodes*classes)
	costs := family{}.values(r, len(weights), -2)
	for node := range g.Nodes {
		x, y := node%side, node/side
		truth := (x + y/2) / stripe % classes
		weights[node*classes+truth] = 1
		costs[node*classes+truth]--
		for dim, width := range widths {
			kernel.Points = append(kernel.Points, []float32{float32(corner + x), float32(y), float32(truth) + 2*r.Float32()}[dim]/width)
		}
	}
	return marginalLoss{t, &energy.Problem{Graph: g, Terms: []energy.Term{{Form: energy.NodeTable, Values: costs}, kernel}}, weights}
}

func TestFastFiltersGiveNearlyTheSlopesOfAKernelsWidths(t *testing.T) {
	for _, widths := range [][]float32{{0.8, 0.8}, {8, 8}, {8, 8, 1.5}} {
		loss := stripesLoss(t, 100, widths...)
		gradients, err := loss.gradient(1)
		if err != nil {
			t.Fatal(err)
		}
		kernel, gradient := loss.problem.Terms[1], gradients[1]
		if got, want := loss.slopes(kernel.Values, gradient.Values, []float32{1}, 0.05); !(math.Abs(got/want-1) < 0.01) {
			t.Errorf("widths %v: the weight has slope %.2f, want %.2f", widths, got, want)
		}
		for dim := range widths {
			stretch := make([]float32, len(kernel.Points))
			for i := dim; i < len(stretch); i += kernel.Dims {
				stretch[i] = kernel.Points[i]
			}
			if got, want := loss.slopes(kernel.Points, gradient.Points, stretch, 0.1); !(math.Abs(got/want-1) < 0.25) {
				t.Errorf("widths %v: dimension %d has slope %.2f, want %.2f", widths, dim, got, want)
			}
		}
	}
}

func TestMeanFieldsGradientsDoNotDependOnThreads(t *testing.T) {
	loss := stripesLoss(t, 260, 8, 8) // two bands
	p, r := loss.problem, rand.New(rand.NewPCG(4, 5))
	p.Edges = energy.GridEdges(nil, p.Width, p.Height, p.Neighbours)
	p.Terms = append(p.Terms, energy.Term{Form: energy.EdgeWeights, Values: family{}.values(r, len(p.Edges), 0), Matrix: family{}.values(r, 9, 0)})
	one, err := loss.gradient(1)
	if three, _ := loss.gradient(3); err != nil || !reflect.DeepEqual(one, three) {
		t.Errorf("the gradients differ; error %v", err)
	}
}

func BenchmarkMeanFieldBackward(b *testing.B) {
	loss := stripesLoss(b, 400, 4, 4, 1)
	for b.Loop() {
		if _, err := loss.gradient(1); err != nil {
			b.Fatal(err)
		}
	}
}
