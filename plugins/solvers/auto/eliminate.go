package auto

import "slices"

// tables is the memory of variable elimination.
type tables struct {
	joint   []float64 // the cost of each choice of one variable and its scope
	entries []int32   // where each of those lies in a table that is being added to it
	steps   []int32
	least   []float64 // the variables' results
	best    []int32
}

// entryWork is the work of adding one cost to a joint table.
const entryWork = 2

// eliminate takes the planned variables in turn. Each sums all the costs that it has a part in, reduces
// them over its own choices, and leaves the result to the next variable in its scope.
func (v *mover) eliminate(order, states []int32, reduce func(*variable)) {
	total := 0
	for _, place := range order {
		x := &v.variables[place]
		x.scope = slices.DeleteFunc(x.scope, func(y int32) bool { return len(v.variables[y].choices) == 1 })
		total += v.results(x)
	}
	v.least, v.best = resize(v.least, total), resize(v.best, total)
	for _, place := range order {
		x, results := &v.variables[place], v.results(&v.variables[place])
		total -= results
		x.least, x.best = v.least[total:][:results], v.best[total:][:results]
		v.sum(place, states)
		reduce(x)
		if len(x.scope) > 0 {
			heir := slices.MinFunc(x.scope, func(y, z int32) int { return v.variables[y].turn - v.variables[z].turn })
			v.variables[heir].inputs = append(v.variables[heir].inputs, place)
		}
	}
}

// choose gives the variables their best states, once they have been eliminated by [mover.minimise].
func (v *mover) choose(order, states []int32) {
	for _, place := range slices.Backward(order) {
		x, result := &v.variables[place], 0
		for _, y := range slices.Backward(x.scope) {
			result = result*len(v.variables[y].choices) + v.variables[y].taken
		}
		x.taken = int(x.best[result])
		states[x.node] = x.choices[x.taken]
	}
}

// results is the number of choices for a variable's scope.
func (v *mover) results(x *variable) int {
	count := 1
	for _, y := range x.scope {
		count *= len(v.variables[y].choices)
	}
	return count
}

// sum fills the joint table of a variable, whose own choice varies slowest.
func (v *mover) sum(place int32, states []int32) {
	x := &v.variables[place]
	v.joint = resize(v.joint, len(x.least)*len(x.choices))
	for choice, state := range x.choices {
		own, row := v.ownCost(x.node, state), v.joint[choice*len(x.least):][:len(x.least)]
		for i := range row {
			row[i] = own
		}
	}
	earlier := func(m member) bool { return v.places[m.node] >= 0 && v.variables[v.places[m.node]].turn < x.turn }
	for _, l := range v.linksOf(x.node) {
		f := &v.factors[l.factor]
		if slices.ContainsFunc(f.members, earlier) {
			continue
		}
		for i, entry := range v.locate(place, f.entry(states), func(y int32) { v.factorSteps(f, y) }) {
			v.joint[i] += f.cost(entry)
		}
	}
	for _, input := range x.inputs {
		from := &v.variables[input]
		for i, entry := range v.locate(place, 0, func(y int32) { v.resultSteps(from, y) }) {
			v.joint[i] += from.least[entry]
		}
	}
}

// locate returns another table's entry for each entry of a variable's joint table. first is the entry for the present
// states, and setSteps says how far each of a variable's choices lies from that.
func (v *mover) locate(place, first int32, setSteps func(y int32)) []int32 {
	v.entries = resize(v.entries, len(v.joint))
	v.entries[0] = first
	known := v.entries[:1]
	spread := func(y int32) {
		v.steps = resize(v.steps, len(v.variables[y].choices))
		clear(v.steps)
		setSteps(y)
		for choice := 1; choice < len(v.steps); choice++ {
			step, row := v.steps[choice], v.entries[choice*len(known):][:len(known)]
			for i, entry := range known {
				row[i] = entry + step
			}
		}
		known = v.entries[:len(known)*len(v.steps)]
	}
	for _, y := range v.variables[place].scope {
		spread(y)
	}
	spread(place)
	v.work += entryWork*len(known) + visitWork*len(v.variables[place].scope)
	return known
}

func (v *mover) factorSteps(f *factor, y int32) {
	x := &v.variables[y]
	for _, m := range f.members {
		if m.node != x.node {
			continue
		}
		for choice, state := range x.choices {
			v.steps[choice] = (state - x.choices[0]) * m.stride
		}
	}
}

func (v *mover) resultSteps(from *variable, y int32) {
	stride := 1
	for _, z := range from.scope {
		if z == y {
			for choice := range v.steps {
				v.steps[choice] = int32(choice * stride)
			}
			return
		}
		stride *= len(v.variables[z].choices)
	}
}

// minimise takes a variable's results from the joint table. On a tie it keeps its state.
func (v *mover) minimise(x *variable) {
	copy(x.least, v.joint)
	clear(x.best)
	for choice := 1; choice < len(x.choices); choice++ {
		for i, cost := range v.joint[choice*len(x.least):][:len(x.least)] {
			if cost < x.least[i] {
				x.least[i], x.best[i] = cost, int32(choice)
			}
		}
	}
	v.work += entryWork * len(v.joint)
}
