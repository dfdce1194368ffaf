package problem

import (
	"fmt"
	"iter"
	"slices"

	"github.com/potts/potts/sdk/parallel"
)

// A part is a run of a term's costs.
type part struct {
	run
	array *Array // that it comes from, for messages; nil if it has been checked
	first int    // its place there
	err   error  // if set, the part is the last, and has no run
}

// costs are the values of one term. They can be read several times, and need never be whole in memory.
type costs struct {
	count    int
	parts    iter.Seq[part]
	streamed bool    // a part is valid only until the next
	constant float64 // what has been taken from them already, and every labelling pays
}

// partSize is about how many costs are converted at once: few enough to stay in the processor's cache.
const partSize = 1 << 14

// repeated is one cost, so many times.
func repeated(cost float64, count int) costs {
	return costs{count: count, parts: func(yield func(part) bool) {
		values := slices.Repeat([]float64{cost}, min(count, partSize))
		for left := count; left > 0; left -= partSize {
			if !yield(part{run: tables[float64]{values: values[:min(left, partSize)]}}) {
				return
			}
		}
	}}
}

// followedBy joins the costs of two arrays.
func (c costs) followedBy(next costs) costs {
	return costs{count: c.count + next.count, streamed: c.streamed || next.streamed, parts: func(yield func(part) bool) {
		for _, parts := range []iter.Seq[part]{c.parts, next.parts} {
			for p := range parts {
				if !yield(p) || p.err != nil {
					return
				}
			}
		}
	}}
}

// eachPart does work on each part, given its place among the costs, and sums up the roundings in order.
// Parts in memory are shared among threads.
func (c costs) eachPart(threads int, work func(p part, place int) (rounding, error)) (all rounding, err error) {
	type job struct {
		part
		place    int
		rounding rounding
	}
	var waiting []job
	flush := func() error {
		parallel.For(min(threads, c.count/partSize), len(waiting), func(_, i int) {
			j := &waiting[i]
			j.rounding, j.err = work(j.part, j.place)
		})
		for _, j := range waiting {
			if j.err != nil {
				return j.err
			}
			all.include(j.rounding)
		}
		waiting = waiting[:0]
		return nil
	}
	place := 0
	for p := range c.parts {
		if p.err != nil {
			return all, p.err
		}
		waiting, place = append(waiting, job{part: p, place: place}), place+p.length()
		if c.streamed {
			if err := flush(); err != nil {
				return all, err
			}
		}
	}
	err = flush()
	return all, err
}

// rounded are costs as solvers take them.
type rounded struct {
	costs
	rounding
	values     []float32
	remainders []float32 // what rounding took from each value; nil if not asked for, or if exact
}

// round reads the costs into memory that allocate gives.
func (c costs) round(allocate allocator, withRemainders bool, threads int) (_ *rounded, err error) {
	r := &rounded{costs: c}
	r.values, err = allocate(c.count)
	if err != nil {
		return nil, err
	}
	r.rounding, err = c.eachPart(threads, func(p part, place int) (rounding, error) {
		found, bad := p.round(r.values[place:])
		if bad >= 0 {
			return found, p.refuse(bad)
		}
		return found, nil
	})
	r.offset += c.constant
	if err != nil || !withRemainders || !r.inexact {
		return r, err
	}
	r.remainders, err = allocate(c.count)
	if err != nil {
		return nil, err
	}
	_, err = c.eachPart(threads, func(p part, place int) (rounding, error) {
		p.remainders(r.remainders[place:], r.values[place:])
		return rounding{}, nil
	})
	return r, err
}

// refuse is the error for a value that is no cost.
func (p part) refuse(i int) error {
	if p.array == nil {
		return fmt.Errorf("some costs add up to %v; %s", p.at(i), costRule)
	}
	return fmt.Errorf("%s%v is %v; %s", p.array.name, p.array.index(p.first+i), p.at(i), costRule)
}

// sum adds up some costs, as they were given. Where rounding changed
// some, it reads them again: a copy would treble their memory.
func (r *rounded) sum(paid payments) (sum float64, err error) {
	if r.count == 0 {
		return 0, nil
	}
	if !r.inexact {
		for place, times := range paid {
			sum += charge(float64(r.values[place]), times)
		}
		return r.offset + sum, nil
	}
	next, stop := iter.Pull(r.parts)
	defer stop()
	var current part
	first, end := 0, 0
	for place, times := range paid {
		for place >= end {
			current, _ = next() // round has seen that the parts reach every place
			if current.err != nil {
				return 0, current.err
			}
			first, end = end, end+current.length()
		}
		sum += charge(current.at(place-first), times)
	}
	return r.constant + sum, nil
}

// charge is a cost paid so many times, where zero times infinity is zero.
func charge(cost, times float64) float64 {
	if !finite(times) && cost == 0 {
		return 0
	}
	return cost * times
}
