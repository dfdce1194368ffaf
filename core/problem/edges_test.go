package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEdgeListsHaveTheEnergyOfTheirArrays(t *testing.T) {
	const nodes, labels, edges = 3000, 7, 9000 // several parts of each array
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(count int) (values []float64) {
		for range count {
			values = append(values, random.NormFloat64())
		}
		return values
	}
	unary, weights, matrix, pairs := draw(nodes*labels), draw(edges), draw(labels*labels), draw(edges*labels*labels)
	var ends, states []int32
	for range edges {
		from := random.Int32N(nodes)
		ends = append(ends, from, (from+1+random.Int32N(nodes-1))%nodes)
	}
	var ofNodes, ofWeights, ofTables float64
	for node := range nodes {
		states = append(states, random.Int32N(labels))
		ofNodes += unary[node*labels+int(states[node])]
	}
	for edge := range edges {
		entry := int(states[ends[2*edge]]*labels + states[ends[2*edge+1]])
		ofWeights += weights[edge] * matrix[entry]
		ofTables += pairs[edge*labels*labels+entry]
	}
	for want, list := range map[float64]EdgeList{
		ofNodes + ofWeights: {Weights: ArrayOf(weights, edges), Matrix: ArrayOf(matrix, labels, labels)},
		ofNodes + ofTables:  {Tables: ArrayOf(pairs, edges, labels, labels)},
	} {
		list.Unary, list.Edges = ArrayOf(unary, nodes, labels), ArrayOf(ends, edges, 2)
		l := must(loadWith(must(FromEdgeList(list)), Settings{}))
		if got, solvers := l.energyOf(states...), l.solversEnergy(states); math.Abs(got-want) > 1e-9 || math.Abs(solvers-want) > 1e-3 {
			t.Errorf("the energy is %v, and the solver's %v; want %v", got, solvers, want)
		}
	}
}

func TestAMatrixOfTwoValuesBecomesPottsWeights(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		matrix, weights []float64
		potts           bool
	}{
		{[]float64{0, 1, 1, 0}, []float64{2, 3}, true},
		{[]float64{-10, 0.5, 0.5, -10}, []float64{2, -3}, true},
		{[]float64{0, 1, 1, 2}, []float64{2, 3}, false},
		{[]float64{0, inf, inf, 0}, []float64{0, 3}, false},
		{[]float64{1, 0, 0, 1}, []float64{2, inf}, false},
	} {
		grid := Grid{Unary: ArrayOf([]float64{1, 2, 4, 3, 5, 7}, 1, 3, 2), Right: ArrayOf(c.weights, 1, 2), Matrix: ArrayOf(c.matrix, 2, 2)}
		l := must(loadWith(must(FromGrid(grid)), Settings{}))
		if potts := l.terms[1].Matrix == nil; potts != c.potts {
			t.Errorf("%+v: Potts is %v", c, potts)
		}
		for choice := range int32(8) {
			states := []int32{choice & 1, choice >> 1 & 1, choice >> 2}
			if got, want := l.solversEnergy(states), l.energyOf(states...); got != want {
				t.Errorf("%+v: the solver's energy of %v is %v, want %v", c, states, got, want)
			}
		}
	}
}

func TestMistakesInAnEdgeListAreNamed(t *testing.T) {
	unary, edge := ArrayOf(make([]float32, 6), 3, 2), ArrayOf([]int64{0, 1}, 1, 2)
	late := slices.Concat(make([]float32, 5*partSize+1), []float32{float32(math.NaN())})
	for want, list := range map[string]EdgeList{
		"edge 1 joins 2 and 3":      {Unary: unary, Edges: ArrayOf([]int64{0, 1, 2, 3}, 2, 2)},
		"edge 0 joins 1 and 1":      {Unary: unary, Edges: ArrayOf([]uint8{1, 1}, 1, 2)},
		"edge 0 joins 0.5 and 1":    {Unary: unary, Edges: ArrayOf([]float64{0.5, 1}, 1, 2)},
		"a row of two nodes":        {Unary: unary, Edges: ArrayOf([]int64{0, 1, 0, 1, 2, 2}, 2, 3)},
		"there are 1 edges":         {Unary: unary, Edges: edge, Weights: ArrayOf([]float64{1, 2}, 2)},
		"it must have [1 2 2]":      {Unary: unary, Edges: edge, Tables: ArrayOf(make([]float64, 4), 2, 2)},
		"leave out weights":         {Unary: unary, Edges: edge, Tables: ArrayOf(make([]float64, 4), 1, 2, 2), Weights: ArrayOf([]float64{1})},
		"weights[0] is -Inf":        {Unary: unary, Edges: edge, Weights: ArrayOf([]float64{math.Inf(-1)}, 1)},
		"unary[40960 1] is NaN":     {Unary: ArrayOf(late, len(late)/2, 2), Edges: edge},
		"it must be nodes × labels": {Unary: ArrayOf(make([]float32, 6), 1, 3, 2), Edges: edge},
	} {
		p, err := FromEdgeList(list)
		if err == nil {
			_, err = loadWith(p, Settings{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
