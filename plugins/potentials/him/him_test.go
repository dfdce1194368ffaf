package him_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/graphs/quadtree"
	"github.com/potts/potts/plugins/potentials/him"
	"github.com/potts/potts/plugins/solvers/tree"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A model is the stages' terms for one scene, and the paper's equations for the
// same energy, written out pixel by pixel.
type model struct {
	sdktest.Scene
	g       *energy.Graph
	pixels  raster.Field // of log-probabilities
	terms   []energy.Term
	weights [][]float64
}

var names = []string{"E1", "E2", "E3", "E4", "E5", "E6"}

func newModel(t *testing.T, seed uint64, width, height, classes int, graphOptions string) *model {
	m := &model{Scene: sdktest.NewScene(seed, width, height, classes)}
	m.Scores = m.Scores.Resample(3)
	m.pixels = m.Scores.Resample(1)
	example := func(in ...raster.Field) []sdk.Example {
		return []sdk.Example{{Inputs: in, Mask: m.Mask, Graph: m.g}}
	}
	graph := sdktest.New(t, quadtree.Stage, sdktest.Config{Options: graphOptions, Classes: classes})
	must(0, graph.Fit(example(m.Scores), nil))
	m.g = must(graph.Graph(m.Mask, m.Scores))

	random := rand.New(rand.NewPCG(seed, 1))
	for i, stage := range []sdk.Stage{him.Evidence, him.Contrast, him.Consistency, him.Cooccurrence, him.TemplatePrior, him.TemplateClass} {
		in := map[string][]raster.Field{"E1": {m.Scores}, "E2": {m.Image}}[names[i]]
		h := sdktest.New(t, stage, sdktest.Config{Classes: classes})
		must(0, h.Fit(example(in...), nil))
		parameter := "weights"
		if names[i] == "E4" {
			parameter = "pairs"
		}
		weights := h.Parameter(parameter)
		for j := range weights {
			weights[j] *= 0.5 + random.Float64()
			weights[j] += 0.1 * random.Float64()
		}
		m.terms, m.weights = append(m.terms, must(h.Term(m.g, in...))), append(m.weights, weights)
	}
	return m
}

func (m *model) eachPixel(node int, visit func(x, y int)) {
	box := m.g.Parts.Boxes[node]
	for y := box.Top; y < box.Bottom; y++ {
		for x := box.Left; x < box.Right; x++ {
			visit(int(x), int(y))
		}
	}
}

func (m *model) label(node int, state energy.State, x, y int) uint8 {
	p, box := m.g.Parts, m.g.Parts.Boxes[node]
	column := int((float64(x) + 0.5 - float64(box.Left)) * float64(p.Side) / float64(box.Right-box.Left))
	row := int((float64(y) + 0.5 - float64(box.Top)) * float64(p.Side) / float64(box.Bottom-box.Top))
	return state.Classes[p.Template(state.Template)[row*p.Side+column]]
}

func (m *model) mean(node int, of func(x, y int) float64) (mean float64) {
	m.eachPixel(node, func(x, y int) { mean += of(x, y) / float64(m.g.Parts.Boxes[node].Area()) })
	return mean
}

// eachPair visits a node's adjacent pixels, with their squared distance in colour.
func (m *model) eachPair(node int, visit func(x, y, u, v int, square float64)) {
	box := m.g.Parts.Boxes[node]
	m.eachPixel(node, func(x, y int) {
		for _, next := range [][2]int{{x + 1, y}, {x, y + 1}} {
			if u, v := next[0], next[1]; u < int(box.Right) && v < int(box.Bottom) {
				var square float64
				for band, value := range m.Image.Vector(y*m.g.Width + x) {
					square += math.Pow(float64(value-m.Image.Vector(v*m.g.Width + u)[band]), 2)
				}
				visit(x, y, u, v, square)
			}
		}
	})
}

func (m *model) contrast(node int, state energy.State) float64 {
	var all, allPairs, sum, pairs float64
	m.eachPair(0, func(_, _, _, _ int, square float64) { all, allPairs = all+square, allPairs+1 })
	m.eachPair(node, func(x, y, u, v int, square float64) {
		pairs++
		if m.label(node, state, x, y) == m.label(node, state, u, v) {
			sum += math.Exp(-square / (2 * all / allPairs))
		}
	})
	return sum / max(pairs, 1)
}

func classesOf(state energy.State) []uint8 {
	return slices.Compact(slices.Sorted(slices.Values(state.Classes[:])))
}

// priors are log p(template) and Σ log p(template, class) at a level, with one added to each count.
func (m *model) priors(level int32, state energy.State) (template, withClasses float64) {
	templates := float64(m.g.Parts.Count())
	var nodes, alike, pairs float64
	together := map[uint8]float64{}
	for node, truth := range m.g.Truth {
		if truth == energy.Unknown || m.g.Parts.Boxes[node].Level != level {
			continue
		}
		seen := m.g.StatesOf(node)[truth]
		nodes, pairs = nodes+1, pairs+float64(len(classesOf(seen)))
		if seen.Template == state.Template {
			alike++
			for _, class := range classesOf(seen) {
				together[class]++
			}
		}
	}
	for _, class := range classesOf(state) {
		withClasses += math.Log((together[class] + 1) / (pairs + templates*float64(m.g.Classes)))
	}
	return math.Log((alike + 1) / (nodes + templates)), withClasses
}

func (m *model) alpha(i, j uint8) float64 {
	return m.weights[3][int(max(i, j))*int(max(i, j)+1)/2+int(min(i, j))]
}

func (m *model) logProbability(x, y int, class uint8) float64 {
	return float64(m.pixels.Vector(y*m.g.Width + x)[class])
}

// nodeEnergies has a node's share of each term.
func (m *model) nodeEnergies(node int, state energy.State) (e [6]float64) {
	level := m.g.Parts.Boxes[node].Level
	e[0] = -m.weights[0][level] * m.mean(node, func(x, y int) float64 { return m.logProbability(x, y, m.label(node, state, x, y)) })
	e[1] = -m.weights[1][level] * m.contrast(node, state)
	for k, i := range classesOf(state) {
		for _, j := range classesOf(state)[k:] {
			e[3] -= m.alpha(i, j)
		}
	}
	template, withClasses := m.priors(level, state)
	e[4], e[5] = -m.weights[4][level]*template, -m.weights[5][level]*withClasses
	return e
}

func (m *model) edgeEnergies(edge energy.Edge, parent, child energy.State) (e [6]float64) {
	e[2] = -m.weights[2][m.g.Parts.Boxes[edge.From].Level] * m.mean(int(edge.To), func(x, y int) float64 {
		if m.label(int(edge.From), parent, x, y) == m.label(int(edge.To), child, x, y) {
			return 1
		}
		return 0
	})
	for _, i := range classesOf(parent) {
		for _, j := range classesOf(child) {
			e[3] -= m.alpha(i, j)
		}
	}
	return e
}

func TestTermsAreThePapersEquations(t *testing.T) {
	for seed, size := range [][2]int{{37, 29}, {5, 50}, {3, 2}} {
		m := newModel(t, uint64(seed), size[0], size[1], 4, `{"levels":3}`)
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		for range 4 {
			var want [6]float64
			add := func(energies [6]float64) {
				for i, e := range energies {
					want[i] += e
				}
			}
			states := make([]int32, m.g.Nodes)
			stateOf := func(node int32) energy.State { return m.g.StatesOf(int(node))[states[node]] }
			for node := range states {
				states[node] = random.Int32N(int32(m.g.States(node)))
				add(m.nodeEnergies(node, stateOf(int32(node))))
			}
			for _, edge := range m.g.Edges {
				add(m.edgeEnergies(edge, stateOf(edge.From), stateOf(edge.To)))
			}
			for i, name := range names {
				got := (&energy.Problem{Graph: m.g, Terms: m.terms[i : i+1]}).Energy(states)
				if math.Abs(got-want[i]) > 1e-4*(1+math.Abs(want[i])) {
					t.Errorf("%v: %s is %g, not %g", size, name, got, want[i])
				}
			}
		}
	}
}

func total(energies [6]float64) (sum float64) {
	for _, e := range energies {
		sum += e
	}
	return sum
}

// With three templates and two classes, every one of the five nodes' joint states can be tried.
func TestFullListsGiveTheBruteForceParse(t *testing.T) {
	const templates = "Li4KLi4KCi5vCi5vCgouLgpveAo=" // whole, cut across, and a T, in base 64
	for seed := range uint64(4) {
		m := newModel(t, seed, 12, 10, 2, fmt.Sprintf(`{"levels":2,"width":0,"templates":%q}`, templates))
		// Every labelling of every template, with those that paint alike as one, is 10 states.
		const n = 10
		var own [5][n]float64
		var joint [5][n][n]float64
		for node := range own {
			if m.g.States(node) != n {
				t.Fatalf("node %d has %d states", node, m.g.States(node))
			}
			for i, state := range m.g.StatesOf(node) {
				own[node][i] = total(m.nodeEnergies(node, state))
				for j, root := range m.g.StatesOf(0) {
					if node > 0 {
						joint[node][j][i] = total(m.edgeEnergies(m.g.Edges[node-1], root, state))
					}
				}
			}
		}
		var best []int32
		least := math.Inf(1)
		for code := range int32(n * n * n * n * n) {
			states := []int32{code % n, code / n % n, code / n / n % n, code / n / n / n % n, code / n / n / n / n}
			var sum float64
			for node, state := range states {
				sum += own[node][state] + joint[node][states[0]][state]
			}
			if sum < least {
				best, least = states, sum
			}
		}
		found := must(sdktest.New(t, tree.Stage, sdktest.Config{}).Solve(&energy.Problem{Graph: m.g, Terms: m.terms}))
		if !slices.Equal(found.States, best) || math.Abs(found.Energy-least) > 1e-4 {
			t.Errorf("seed %d: the parse is %v at %g; brute force has %v at %g", seed, found.States, found.Energy, best, least)
		}
	}
}

// A learner may take the weight between the leaves and their parents to zero.
// The levels above must then still sketch the scene, each more finely than the last.
func TestEachLevelRefinesItsParentWithoutTheLeaves(t *testing.T) {
	const side, levels = 64, 4
	truth := func(x, y int) uint8 { // a disc, off centre
		if math.Hypot(float64(x-27), float64(y-36)) < 19 {
			return 1
		}
		return 0
	}
	scores := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(side, side), Cell: 1}, 2)
	mask := raster.Mask{Frame: scores.Frame, Labels: make([]uint8, side*side)}
	for pixel := range mask.Labels {
		class := truth(pixel%side, pixel/side)
		mask.Labels[pixel], scores.Vector(pixel)[class], scores.Vector(pixel)[1-class] = class, -0.1, -2.35
	}
	graph := sdktest.New(t, quadtree.Stage, sdktest.Config{Options: fmt.Sprintf(`{"levels":%d}`, levels), Classes: 2})
	must(0, graph.Fit([]sdk.Example{{Inputs: []raster.Field{scores}, Mask: mask}}, nil))
	m := &model{g: must(graph.Graph(mask, scores))}
	evidence, consistency := sdktest.New(t, him.Evidence, sdktest.Config{Classes: 2}), sdktest.New(t, him.Consistency, sdktest.Config{Classes: 2})
	must(0, evidence.Fit([]sdk.Example{{Inputs: []raster.Field{scores}, Mask: mask, Graph: m.g}}, nil))
	must(0, consistency.Fit([]sdk.Example{{Mask: mask, Graph: m.g}}, nil))
	consistency.Parameter("weights")[levels-2] = 0
	terms := []energy.Term{must(evidence.Term(m.g, scores)), must(consistency.Term(m.g))}
	found := must(sdktest.New(t, tree.Stage, sdktest.Config{}).Solve(&energy.Problem{Graph: m.g, Terms: terms}))

	var wrong [levels]int
	for node, state := range found.States {
		m.eachPixel(node, func(x, y int) {
			if m.label(node, m.g.StatesOf(node)[state], x, y) != truth(x, y) {
				wrong[m.g.Parts.Boxes[node].Level]++
			}
		})
	}
	for level := 1; level < levels; level++ {
		if 10*wrong[level] > 9*wrong[level-1] {
			t.Fatalf("from the root down, the levels get %v pixels wrong", wrong)
		}
	}
}
