package problem

import (
	"iter"
	"math"
	"slices"
)

// A part is some consecutive costs, less an offset that every labelling pays.
type part struct {
	values []float64 // valid until the next part
	offset float64
	err    error // if set, the part is the last
}

// costs are the values of one term. They can be read several times, and need never be whole in memory.
type costs struct {
	count int
	parts iter.Seq[part]
}

// partSize is about how many costs are converted at once: few enough to stay in the processor's cache.
const partSize = 1 << 14

// repeated is one cost, so many times.
func repeated(cost float64, count int) costs {
	return costs{count, func(yield func(part) bool) {
		values := slices.Repeat([]float64{cost}, min(count, partSize))
		for left := count; left > 0; left -= partSize {
			if !yield(part{values: values[:min(left, partSize)]}) {
				return
			}
		}
	}}
}

// followedBy joins the costs of two arrays.
func (c costs) followedBy(next costs) costs {
	return costs{c.count + next.count, func(yield func(part) bool) {
		for _, parts := range []iter.Seq[part]{c.parts, next.parts} {
			for p := range parts {
				if !yield(p) || p.err != nil {
					return
				}
			}
		}
	}}
}

// rounded are costs as solvers take them.
type rounded struct {
	costs
	values     []float32
	remainders []float32 // what rounding took from each value; nil if not asked for, or if exact
	exact      bool      // rounding changed nothing
	offset     float64
	largest    float64 // the greatest finite magnitude
}

// round reads the costs into memory that allocate gives.
func (c costs) round(allocate func(count int) ([]float32, error), withRemainders bool) (_ *rounded, err error) {
	r := &rounded{costs: c, exact: true}
	r.values, err = allocate(c.count)
	if err != nil {
		return nil, err
	}
	first := 0
	for p := range c.parts {
		if p.err != nil {
			return nil, p.err
		}
		r.add(first, p)
		if withRemainders && !r.exact && r.remainders == nil {
			r.remainders, err = allocate(c.count)
			if err != nil {
				return nil, err
			}
			clear(r.remainders)
		}
		if r.remainders != nil {
			r.addRemainders(first, p)
		}
		first += len(p.values)
	}
	return r, nil
}

func (r *rounded) add(first int, p part) {
	values, largest, exact := r.values[first:][:len(p.values)], r.largest, r.exact
	for i, cost := range p.values {
		values[i] = narrow(cost)
		if size := math.Abs(cost); size > largest && finite(size) {
			largest = size
		}
		exact = exact && float64(values[i]) == cost
	}
	r.offset, r.largest, r.exact = r.offset+p.offset, largest, exact
}

func (r *rounded) addRemainders(first int, p part) {
	for i, cost := range p.values {
		if math.Abs(cost) < math.MaxFloat32 {
			r.remainders[first+i] = float32(cost - float64(r.values[first+i]))
		}
	}
}

// sum adds up some costs, as they were given and less the offset. Where
// rounding changed some, it reads them all again: a copy would treble their memory.
func (r *rounded) sum(paid payments) (sum float64, err error) {
	add := func(cost, times float64) {
		if cost != 0 { // zero times infinity is zero
			sum += cost * times
		}
	}
	if r.count == 0 {
		return 0, nil
	}
	if r.exact {
		for place, times := range paid {
			add(float64(r.values[place]), times)
		}
		return sum, nil
	}
	next, stop := iter.Pull(r.parts)
	defer stop()
	var current part
	first := 0
	for place, times := range paid {
		for place >= first+len(current.values) {
			first += len(current.values)
			current, _ = next() // round has seen that the parts reach every place
			if current.err != nil {
				return 0, current.err
			}
		}
		add(current.values[place-first], times)
	}
	return sum, nil
}

// narrow rounds a cost to float32, and keeps a finite one finite.
func narrow(cost float64) float32 {
	if math.Abs(cost) > math.MaxFloat32 && finite(cost) {
		return float32(math.Copysign(math.MaxFloat32, cost))
	}
	return float32(cost)
}

// A wide number holds any cost of its kind exactly.
type wide interface{ int64 | uint64 | float64 }

// lower writes a table less its least cost, and returns that. Solvers need only
// the differences, which float32 may hold when it cannot hold the costs.
func lower[T wide](differences []float64, table []T) float64 {
	least := table[0]
	for _, cost := range table {
		if cost < least {
			least = cost
		}
	}
	if math.IsInf(float64(least), 1) {
		least = 0
	}
	for i, cost := range table {
		differences[i] = float64(cost - least)
		if differences[i] < 0 { // integers wrapped round
			differences[i] = float64(cost) - float64(least)
		}
	}
	return float64(least)
}

// isCost reports whether a value is a number or +Inf.
func isCost(value float64) bool { return value >= -math.MaxFloat64 }

const costRule = "a cost must be a number, or +inf to forbid a choice"
