package learn

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A dual minimises regularisation/2·|x|² + Σᵢ Hᵢ(x) within bounds, where each Hᵢ is the highest
// of very many planes, by block-coordinate Frank-Wolfe (Lacoste-Julien and others, 2013).
//
// Each block has a mixture of the planes that it has seen. A mixture lies below Hᵢ, so the
// minimum with the mixtures in place of the Hᵢ is a lower bound, which every step raises. That minimum
// is at x = −(the mixtures' summed slopes)/regularisation, moved into the bounds. Steps are pairwise, and
// planes are kept to be used again without the solver (Osokin and others, 2016).
type dual struct {
	parameters     []Parameter
	start, sizes   []float64 // x is (values − start)/sizes, so that the parameters' units don't matter
	low, high      []float64 // of x
	regularisation float64

	blocks          [][]plane
	x, slope        []float64 // slope is that of the mixtures' sum
	direction, next []float64 // scratch for a step
}

// A plane is one rival labelling's loss, as a function of x.
type plane struct {
	offset float64
	slope  []float64
	share  float64 // of its block's mixture
}

func (p *plane) at(x []float64) float64 { return p.offset + floats.Dot(p.slope, x) }

// newDual starts each block at the truth's own plane, which is zero. The regularisation must be set before the first step.
func newDual(parameters []Parameter, blocks int) *dual {
	vector := func() []float64 { return make([]float64, len(parameters)) }
	d := &dual{parameters: parameters, start: startOf(parameters), x: vector(), slope: vector(), direction: vector(), next: vector()}
	for _, g := range groupsOf(parameters) {
		for j := g.from; j < g.to; j++ {
			d.sizes = append(d.sizes, g.size)
			d.low, d.high = append(d.low, (parameters[j].Low-d.start[j])/g.size), append(d.high, (parameters[j].High-d.start[j])/g.size)
		}
	}
	flat := vector()
	for range blocks {
		d.blocks = append(d.blocks, []plane{{slope: flat, share: 1}})
	}
	return d
}

// values are the parameters' values at a point.
func (d *dual) values(x []float64) []float64 {
	values := make([]float64, len(x))
	for j := range x {
		values[j] = d.parameters[j].clamp(d.start[j] + d.sizes[j]*x[j])
	}
	return values
}

// mostPlanes is how many a block keeps, unless more are in its mixture.
const mostPlanes = 32

// add gives a block the plane that touches a loss at x.
func (d *dual) add(block int, loss Loss) {
	slope, planes := floats.MulTo(loss.Gradient, loss.Gradient, d.sizes), d.blocks[block]
	if oldest := slices.IndexFunc(planes, func(p plane) bool { return p.share == 0 }); oldest >= 0 && len(planes) >= mostPlanes {
		planes = slices.Delete(planes, oldest, oldest+1)
	}
	d.blocks[block] = append(planes, plane{offset: loss.Value - floats.Dot(slope, d.x), slope: slope})
}

// step moves some of a block's mixture from its lowest plane at x to the block's highest.
func (d *dual) step(block int) {
	var highest, lowest *plane
	var top, bottom float64
	for i := range d.blocks[block] {
		p := &d.blocks[block][i]
		height := p.at(d.x)
		if highest == nil || height > top {
			highest, top = p, height
		}
		if p.share > 0 && (lowest == nil || height < bottom) {
			lowest, bottom = p, height
		}
	}
	if !(top > bottom) {
		return
	}
	floats.SubTo(d.direction, highest.slope, lowest.slope)
	// The bound is a parabola in the share that moves, until one more parameter comes off its
	// own bound. If that makes the parabola's top an overshoot, the step is halved.
	var curvature float64
	for j, x := range d.x {
		if d.low[j] < x && x < d.high[j] {
			curvature += d.direction[j] * d.direction[j] / d.regularisation
		}
	}
	const mostHalvings, rounding = 40, 1e-6
	share := min(lowest.share, (top-bottom)/curvature)
	for range mostHalvings {
		for j, slope := range d.slope {
			d.next[j] = min(max(-(slope+share*d.direction[j])/d.regularisation, d.low[j]), d.high[j])
		}
		if highest.at(d.next)-lowest.at(d.next) >= -rounding*(top-bottom) {
			highest.share, lowest.share = highest.share+share, lowest.share-share
			floats.AddScaled(d.slope, share, d.direction)
			d.x, d.next = d.next, d.x
			return
		}
		share /= 2
	}
}

// revisit steps on the planes that are known, which costs far less than finding new ones.
func (d *dual) revisit(random *rand.Rand) {
	const steps = 20_000
	for range max(1, steps/len(d.blocks)) {
		for _, block := range random.Perm(len(d.blocks)) {
			d.step(block)
		}
	}
}

// primal is the objective at a point, if every block has its highest plane there. Otherwise it is less.
func (d *dual) primal(x []float64) float64 {
	sum := d.regularisation * floats.Dot(x, x) / 2
	for _, planes := range d.blocks {
		highest := slices.MaxFunc(planes, func(a, b plane) int { return cmp.Compare(a.at(x), b.at(x)) })
		sum += highest.at(x)
	}
	return sum
}

// bound is the dual's value. No x has a lower objective, whatever the solver.
func (d *dual) bound() float64 {
	sum := d.regularisation*floats.Dot(d.x, d.x)/2 + floats.Dot(d.slope, d.x)
	for _, planes := range d.blocks {
		for _, p := range planes {
			sum += p.share * p.offset
		}
	}
	return sum
}
