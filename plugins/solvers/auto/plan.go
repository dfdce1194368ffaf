package auto

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A planner holds the graph of a region's variables while their elimination is rehearsed.
type planner struct {
	words      int      // in one variable's set of neighbours
	neighbours []uint64 // those sets, with a bit for each variable
	widths     []int32  // of each variable: the logarithm of its number of choices
	// sizes has the logarithm of the size of each variable's table, with some noise to break ties, or gone.
	sizes []int32
	order []int32
}

const (
	perBit = 256 // logarithms are to base 2, in these parts
	gone   = math.MaxInt32
)

func (p *planner) set(x int32) []uint64 { return p.neighbours[int(x)*p.words:][:p.words] }

func (p *planner) around(x int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range p.set(x) {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// join makes y a neighbour of x.
func (p *planner) join(x, y int32) {
	if word, bit := &p.set(x)[y/64], uint64(1)<<(y%64); x != y && *word&bit == 0 {
		*word |= bit
		p.sizes[x] += p.widths[y]
	}
}

func (p *planner) remove(x int32) {
	for y := range p.around(x) {
		p.set(y)[x/64] &^= 1 << (x % 64)
		p.sizes[y] -= p.widths[x]
	}
	p.sizes[x] = gone
}

// plan orders the variables, always taking next the one whose table is smallest. If even that
// is too large, the most entangled variable in it is held at its present state, and is left out of the order.
func (v *mover) plan(limits room) (order []int32, allFree bool) {
	v.connect()
	v.order, allFree = v.order[:0], true
	left := float64(limits.total)
	for range v.variables {
		x := int32(slices.Index(v.sizes, slices.Min(v.sizes)))
		next, results := &v.variables[x], 1.0
		for y := range v.around(x) {
			results *= float64(len(v.variables[y].choices))
		}
		if results > 1 && (results > left || results*float64(len(next.choices)) > float64(limits.table)) {
			if limits.orNothing {
				return nil, false
			}
			v.hold(x)
			allFree = false
			continue
		}
		next.turn, next.scope = len(v.order), slices.AppendSeq(next.scope, v.around(x))
		for _, y := range next.scope {
			for _, z := range next.scope {
				v.join(y, z)
			}
		}
		v.remove(x)
		v.order, left = append(v.order, x), left-results
	}
	return v.order, allFree
}

// connect joins the variables that share a factor.
func (v *mover) connect() {
	v.words = (len(v.variables) + 63) / 64
	v.neighbours = resize(v.neighbours, v.words*len(v.variables))
	clear(v.neighbours)
	v.widths, v.sizes = v.widths[:0], v.sizes[:0]
	for _, x := range v.variables {
		width := int32(perBit * math.Log2(float64(len(x.choices))))
		v.widths, v.sizes = append(v.widths, width), append(v.sizes, width+v.random.Int32N(perBit))
	}
	for x := range int32(len(v.variables)) {
		links := v.linksOf(v.variables[x].node)
		v.work += visitWork * len(links)
		for _, l := range links {
			for _, m := range v.factors[l.factor].members {
				if y := v.places[m.node]; y >= 0 {
					v.join(x, y)
				}
			}
		}
	}
}

// hold takes away the choice of the variable with the largest table, among one and its neighbours.
func (v *mover) hold(x int32) {
	held := x
	for y := range v.around(x) {
		if v.sizes[y] > v.sizes[held] {
			held = y
		}
	}
	v.remove(held)
	v.variables[held].choices = v.variables[held].choices[:1]
	v.places[v.variables[held].node] = settled
}

// resize returns a slice of some length, whose values may be any.
func resize[T any](values []T, length int) []T { return slices.Grow(values[:0], length)[:length] }
