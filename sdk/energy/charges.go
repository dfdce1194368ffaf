package energy

// A charge says that a labelling pays one of a term's numbers so many times.
// The term's energy is the sum of its charges, so they are its gradient too.
type charge struct {
	inMatrix bool // otherwise the index is in Values
	index    int
	times    float64
}

// A tally is all that the cost of a [SetLabels] or [SetPotts] set depends on.
type tally struct {
	first       int       // where the set's values start
	matrixScale float64   // of SetLabels
	weights     []float64 // of the nodes that have each class; in SetLabels, their number
}

// memberWeight is what an entry of the Sets' Nodes adds to a tally.
func (t *Term) memberWeight(entry int32) float64 {
	if t.Form == SetLabels {
		return 1
	}
	return float64(t.Sets.Weight(entry))
}

// eachTally visits each set with the tally of its nodes whose state is not Unknown.
func (t *Term) eachTally(g *Graph, states []int32, visit func(set int, counted tally)) {
	counted := tally{weights: make([]float64, g.Classes)}
	for set := range t.Sets.Count() {
		clear(counted.weights)
		// Neighbours mostly agree, and a run of them adds up faster apart from the tally.
		for entry, end := t.Sets.First[set], t.Sets.First[set+1]; entry < end; {
			state, weight := states[t.Sets.Nodes[entry]], 0.0
			for ; entry < end && states[t.Sets.Nodes[entry]] == state; entry++ {
				weight += t.memberWeight(entry)
			}
			if state != Unknown {
				counted.weights[state] += weight
			}
		}
		counted.matrixScale = t.Sets.MatrixScale(set)
		visit(set, counted)
		counted.first += t.Sets.setLength(g, t.Form, set)
	}
}

// eachCharge visits what a term over sets charges for a state at each node.
func (t *Term) eachCharge(g *Graph, states []int32, visit func(charge)) {
	if t.Form != SetTables {
		t.eachTally(g, states, func(_ int, counted tally) { t.chargeTally(counted, visit) })
		return
	}
	first := 0
	for set := range t.Sets.Count() {
		visit(charge{index: first + t.tableEntry(g, set, states), times: 1})
		first += t.Sets.setLength(g, t.Form, set)
	}
}

// tableEntry is the place of the states in a set's table.
func (t *Term) tableEntry(g *Graph, set int, states []int32) (entry int) {
	for _, node := range t.Sets.Members(set) {
		entry = entry*g.States(int(node)) + int(states[node])
	}
	return entry
}

func (t *Term) chargeTally(counted tally, visit func(charge)) {
	if t.Form == SetLabels {
		t.chargeLabels(counted, visit)
	} else {
		t.chargePotts(counted, visit)
	}
}

func (t *Term) chargeLabels(counted tally, visit func(charge)) {
	pairs := t.Matrix != nil && counted.matrixScale > 0
	for b, count := range counted.weights {
		if count == 0 {
			continue
		}
		visit(charge{index: counted.first + b, times: 1})
		for a := 0; a < b && pairs; a++ {
			if counted.weights[a] > 0 {
				visit(charge{inMatrix: true, index: a*len(counted.weights) + b, times: counted.matrixScale})
			}
		}
	}
}

// chargePotts charges the first of the pieces whose least is the set's cost.
func (t *Term) chargePotts(counted tally, visit func(charge)) {
	var total float64
	for _, weight := range counted.weights {
		total += weight
	}
	slope := counted.first + len(counted.weights)
	limit := slope + 1
	best, least, dissent := limit, float64(t.Values[limit]), 0.0
	for class, weight := range counted.weights {
		cost, others := float64(t.Values[counted.first+class]), total-weight
		if others > 0 { // an infinite slope costs nothing where all agree
			cost += others * float64(t.Values[slope])
		}
		if cost < least {
			best, least, dissent = counted.first+class, cost, others
		}
	}
	visit(charge{index: best, times: 1})
	if dissent > 0 {
		visit(charge{index: slope, times: dissent})
	}
}

func (t *Term) array(c charge) []float32 {
	if c.inMatrix {
		return t.Matrix
	}
	return t.Values
}

func (t *Term) cost(c charge) float64 { return c.times * float64(t.array(c)[c.index]) }

// addCharge adds to a gradient, whose Matrix may be nil.
func (t *Term) addCharge(c charge, scale float32) {
	if into := t.array(c); into != nil {
		into[c.index] += scale * float32(c.times)
	}
}

func (t *Term) setEnergy(g *Graph, states []int32) (sum float64) {
	t.eachCharge(g, states, func(c charge) { sum += t.cost(c) })
	return sum
}

// AddSetGradient adds to grad, times scale, the gradient of a labelling's energy
// for the Values and Matrix of a term over sets. grad's Matrix may be nil.
func (t *Term) AddSetGradient(grad *Term, g *Graph, states []int32, scale float32) {
	t.eachCharge(g, states, func(c charge) { grad.addCharge(c, scale) })
}
