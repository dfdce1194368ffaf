package energy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// costOfSet reads each form's definition as plainly as can be.
func costOfSet(t *Term, classes, set int, values []float32, states []int32) (cost float64) {
	members := t.Sets.Members(set)
	uses := func(class int) bool {
		return slices.ContainsFunc(members, func(node int32) bool { return int(states[node]) == class })
	}
	switch t.Form {
	case SetLabels:
		for a := range classes {
			if uses(a) {
				cost += float64(values[a])
			}
			for b := a + 1; b < classes; b++ {
				if uses(a) && uses(b) {
					for i := range members {
						cost += float64(t.Matrix[a*classes+b]) * float64(t.Sets.Weights[int(t.Sets.First[set])+i])
					}
				}
			}
		}
	case SetPotts:
		cost = float64(values[classes+1])
		for class := range classes {
			sum := float64(values[class])
			for i, node := range members {
				if int(states[node]) != class {
					sum += float64(values[classes]) * float64(t.Sets.Weights[int(t.Sets.First[set])+i])
				}
			}
			cost = min(cost, sum)
		}
	default:
		entry, stride := 0, 1
		for _, node := range slices.Backward(members) {
			entry, stride = entry+stride*int(states[node]), stride*classes
		}
		cost = float64(values[entry])
	}
	return cost
}

func TestTermsOverSetsFollowTheirDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = random.Float32()
		}
		return values
	}
	for trial := range 300 {
		g := &Graph{Nodes: 6, Classes: 2 + random.IntN(3)}
		term := Term{Form: []Form{SetLabels, SetPotts, SetTables}[trial%3], Sets: &Sets{}, Matrix: numbers(g.Classes * g.Classes)}
		var states []int32
		for range g.Nodes {
			states = append(states, random.Int32N(int32(g.Classes)))
		}
		for range 3 {
			var nodes []int32
			for _, node := range random.Perm(g.Nodes)[:random.IntN(5)] {
				nodes = append(nodes, int32(node))
			}
			term.Sets.Add(nodes...)
		}
		term.Sets.Weights = numbers(len(term.Sets.Nodes))
		var want float64
		for set := range 3 {
			length := map[Form]int{SetLabels: g.Classes, SetPotts: g.Classes + 2, SetTables: int(math.Pow(float64(g.Classes), float64(len(term.Sets.Members(set)))))}
			values := numbers(length[term.Form])
			want += costOfSet(&term, g.Classes, set, values, states)
			term.Values = append(term.Values, values...)
		}
		p := &Problem{Graph: g, Terms: []Term{term}}
		if got := p.Energy(states); math.Abs(got-want) > 1e-5 || len(term.Values) != term.Sets.Length(g, term.Form) {
			t.Fatalf("%v: the energy is %g, want %g, from %d values", term.Form, got, want, len(term.Values))
		}

		grad := Term{Values: make([]float32, len(term.Values)), Matrix: make([]float32, len(term.Matrix))}
		term.AddSetGradient(&grad, g, states, 1)
		for _, array := range [][2][]float32{{term.Values, grad.Values}, {term.Matrix, grad.Matrix}} {
			for i, value := range array[0] {
				const step = 1.0 / (1 << 16)
				array[0][i] += step
				slope := (p.Energy(states) - want) / float64(array[0][i]-value)
				array[0][i] = value
				if math.Abs(slope-float64(array[1][i])) > 1e-3 {
					t.Fatalf("%v: entry %d has the gradient %g, and differences give %g", term.Form, i, array[1][i], slope)
				}
			}
		}
	}
}

func TestAnUnknownFormHasNoEnergy(t *testing.T) {
	p := &Problem{Graph: &Graph{}, Terms: []Term{{Form: 99}}}
	if p.CheckForms(NodeTable) == nil {
		t.Error("CheckForms let it pass")
	}
	defer func() {
		if recover() == nil {
			t.Error("Energy passed over it")
		}
	}()
	p.Energy(nil)
}
