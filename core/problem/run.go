package problem

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/npy"
)

// A run is some consecutive costs, in the type in which they were given.
type run interface {
	length() int
	at(i int) float64
	// round writes the costs as solvers take them, and returns the place of the first that is no cost, or −1.
	round(into []float32) (r rounding, bad int)
	// remainders writes what round took from each cost.
	remainders(into, rounded []float32)
	// asEdges takes each two values for an edge's nodes, and returns the place of the first edge that no graph of so many nodes has, or −1.
	asEdges(into []energy.Edge, nodes int) (bad int)
}

// A rounding says what became of some costs.
type rounding struct {
	offset  float64 // what was taken from them, and every labelling pays
	largest float64 // the greatest finite magnitude that is left
	inexact bool    // float32 changed some
}

func (r *rounding) include(other rounding) {
	r.offset, r.largest, r.inexact = r.offset+other.offset, max(r.largest, other.largest), r.inexact || other.inexact
}

// tables are a run of whole tables, each of which is rounded less its least cost. Solvers need only
// the differences, which float32 may hold when it cannot hold the costs. With a width of 0, nothing is taken.
type tables[T npy.Number] struct {
	values []T
	width  int
}

func (t tables[T]) length() int      { return len(t.values) }
func (t tables[T]) at(i int) float64 { return float64(t.values[i]) }

// round has no branch that depends on a cost, and leaves the rare extreme ones to roundWithCare.
func (t tables[T]) round(into []float32) (r rounding, bad int) {
	const magnitude = 1<<31 - 1 // a float32's bits, but for the sign. They order as the magnitudes do, with NaN last
	var largest uint32
	var lost uint64
	if t.width == 0 {
		for i, value := range t.values {
			into[i] = float32(float64(value))
			largest = max(largest, math.Float32bits(into[i])&magnitude)
			lost |= math.Float64bits(float64(value) - float64(into[i]))
		}
	}
	for at := 0; t.width > 0 && at < len(t.values); at += t.width {
		table := t.values[at : at+t.width]
		rounded, least := into[at:][:len(table)], table[0]
		for _, value := range table[1:] {
			least = min(least, value)
		}
		for i, value := range table {
			cost := above(value, least)
			narrowed := float32(cost)
			rounded[i] = narrowed
			largest = max(largest, math.Float32bits(narrowed)&magnitude)
			lost |= math.Float64bits(cost - float64(narrowed))
		}
		r.offset += float64(least)
	}
	r.largest, r.inexact = float64(math.Float32frombits(largest)), lost != 0
	if !finite(r.largest) || r.inexact && r.largest < tiniest {
		return t.roundWithCare(into)
	}
	return r, -1
}

func (t tables[T]) roundWithCare(into []float32) (r rounding, bad int) {
	bad = slices.IndexFunc(t.values, func(value T) bool { return !isCost(float64(value)) })
	if bad >= 0 {
		return r, bad
	}
	r.offset = t.eachLowered(func(i int, cost float64) {
		into[i] = narrow(cost)
		r.inexact = r.inexact || float64(into[i]) != cost
		if finite(cost) {
			r.largest = max(r.largest, math.Abs(cost))
		}
	})
	return r, -1
}

func (t tables[T]) remainders(into, rounded []float32) {
	t.eachLowered(func(i int, cost float64) {
		into[i] = 0
		if -math.MaxFloat32 < cost && cost < math.MaxFloat32 {
			into[i] = float32(cost - float64(rounded[i]))
		}
	})
}

// eachLowered visits each cost less the least of its table, and returns the sum of those least costs.
func (t tables[T]) eachLowered(visit func(i int, cost float64)) (offset float64) {
	if t.width == 0 {
		for i, value := range t.values {
			visit(i, float64(value))
		}
		return 0
	}
	for at := 0; at < len(t.values); at += t.width {
		least := leastOf(t.values[at : at+t.width])
		for i := at; i < at+t.width; i++ {
			visit(i, above(t.values[i], least))
		}
		offset += float64(least)
	}
	return offset
}

// leastOf is a table's least cost, or 0 if it forbids every choice.
func leastOf[T npy.Number](table []T) T {
	if least := slices.Min(table); !math.IsInf(float64(least), 1) {
		return least
	}
	return 0
}

// above is value − least, for a value that is not less. Integers are subtracted first, since float64 cannot hold them all.
func above[T npy.Number](value, least T) float64 {
	if isInteger := T(1)/2 == 0; isInteger {
		return float64(uint64(value) - uint64(least))
	}
	return float64(value) - float64(least)
}

// narrow rounds a cost to float32, and keeps a finite one finite.
func narrow(cost float64) float32 {
	if math.Abs(cost) > math.MaxFloat32 && finite(cost) {
		return float32(math.Copysign(math.MaxFloat32, cost))
	}
	return float32(cost)
}

// isCost reports whether a value is a number or +Inf.
func isCost(value float64) bool { return value >= -math.MaxFloat64 }

const costRule = "a cost must be a number, or +inf to forbid a choice"
