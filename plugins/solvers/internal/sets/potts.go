package sets

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// noClass is the choice of a set that pays its limit, and leaves its nodes free.
const noClass = -1

// Potts is one set's part of the values of a SetPotts term.
type Potts struct {
	Costs        []float32 // of each class
	Slope, Limit float32
}

// PottsOf returns a set's values.
func PottsOf(t energy.Term, set, classes int) Potts {
	values := t.Values[set*(classes+2):]
	return Potts{values[:classes], values[classes], values[classes+1]}
}

// Dissent is what a node of some weight pays for disagreeing. Zero times infinity is zero.
func (p Potts) Dissent(weight float32) float32 {
	if weight == 0 {
		return 0
	}
	return p.Slope * weight
}

// chooseClasses has each set of a SetPotts term choose, and charges the nodes that disagree.
func (r *Reduction) chooseClasses(t energy.Term) []int32 {
	agreed, width := make([]int32, t.Sets.Count()), lanes.Width(r.Classes)
	regrets, totals := make([]float32, width), make([]float32, width)
	r.enforce()
	r.own()
	r.best = nil
	for set := range agreed {
		values := PottsOf(t, set, r.Classes)
		from, to := t.Sets.First[set], t.Sets.First[set+1]
		// Under each class, a node either takes it or pays to keep its best label.
		copy(totals, values.Costs)
		for entry := from; entry < to; entry++ {
			lanes.Pad(regrets, r.row(t.Sets.Nodes[entry]), r.Classes)
			kernel.Clamp(regrets, regrets, 0, values.Dissent(t.Sets.Weight(entry)))
			kernel.Axpy(totals, 1, regrets)
		}
		least := slices.Min(totals[:r.Classes])
		if !(least < values.Limit) {
			agreed[set] = noClass
			r.Constant += float64(values.Limit)
			continue
		}
		class := slices.Index(totals, least)
		agreed[set] = int32(class)
		r.Constant += float64(values.Costs[class])
		for entry := from; entry < to; entry++ {
			chargeOthers(r.row(t.Sets.Nodes[entry]), class, values.Dissent(t.Sets.Weight(entry)))
		}
	}
	return agreed
}

// chargeOthers adds to the cost of every label but one. Only an infinite charge forbids them.
func chargeOthers(costs []float32, spared int, charge float32) {
	own := costs[spared]
	for label, cost := range costs {
		costs[label] += charge
		if costs[label] > math.MaxFloat32 && max(cost, charge) <= math.MaxFloat32 {
			costs[label] = math.MaxFloat32
		}
	}
	costs[spared] = own
}

func (r *Reduction) slopeGradient(sets *energy.Sets, set int, class int32, forTable []float32) (sum float32) {
	for entry := sets.First[set]; entry < sets.First[set+1]; entry++ {
		row := forTable[int(sets.Nodes[entry])*r.Classes:][:r.Classes]
		sum += sets.Weight(entry) * (kernel.Sum(row) - row[class])
	}
	return sum
}
