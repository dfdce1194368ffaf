package gauss

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
)

// A key names a vertex of the lattice: it is the sum of the vertex's integer
// coordinates, each times a random step. So a neighbour's key is one addition
// away, in any number of dimensions. Among a million vertices, the chance that
// any two share a key is about one in ten million.
type key = uint64

// A geometry places points in the permutohedral lattice. Stretched along its
// main diagonal, that lattice is the integer grid, with each cube cut into one
// simplex for each order of the coordinates' fractions.
type geometry struct {
	dims  int
	steps []key // for each axis, and last for the diagonal: the directions of the blur
}

func newGeometry(dims int) geometry {
	g, random := geometry{dims, make([]key, dims+1)}, rand.New(rand.NewPCG(1, 1))
	for axis := range dims {
		g.steps[axis] = random.Uint64()
		g.steps[dims] += g.steps[axis]
	}
	return g
}

// A coordinate's fraction and its axis share one integer, so that they sort together.
const (
	fractionBits = 24
	axisBits     = 5
	unit         = 1 << fractionBits
)

// embed ties each point to the corners of its simplex, by barycentric weights.
func (g geometry) embed(points kernel.Matrix, corners lanes.Stencil, vertices *vertexSet) {
	// Splatting, blurring and slicing together have a variance of 2/3 of a step squared.
	scale := unit * math.Sqrt(2.0/3)
	stretch := (math.Sqrt(float64(g.dims+1)) - 1) / float64(g.dims)
	var room [mostDims + 1]int32
	sorted, steps := room[:g.dims+1], g.steps[:g.dims+1] // the last fraction stays zero
	for i := range points.Rows {
		point := points.Row(i)
		var sum float32
		for _, x := range point {
			sum += x
		}
		var vertex key
		for axis, x := range point {
			at := int64(scale * (float64(x) + stretch*float64(sum)))
			vertex += key(at>>fractionBits) * steps[axis]
			fraction := int32(at&(unit-1))<<axisBits | int32(axis)
			for j, other := range sorted[:axis] {
				sorted[j], fraction = max(other, fraction), min(other, fraction)
			}
			sorted[axis] = fraction
		}
		rows, weights := corners.Rows[i*len(sorted):][:len(sorted)], corners.Weights[i*len(sorted):][:len(sorted)]
		above := int32(unit)
		for corner, entry := range sorted {
			row := vertices.find(vertex)
			if row < 0 {
				row = vertices.add(vertex)
			}
			rows[corner], weights[corner] = row, float32(above-entry>>axisBits)/unit
			above = entry >> axisBits
			vertex += steps[entry&(1<<axisBits-1)]
		}
	}
}

// ownWeight is how much of a point's value comes back to it, on a lattice that
// lacks no vertex. Corners c steps apart are joined by two ways around the n
// directions of the blur, which weigh 2^−c and 2^(c−n).
func ownWeight(weights []float32) float32 {
	around := 1 / float32(uint64(1)<<len(weights))
	var own, near, far float32
	for _, w := range weights {
		own += w * (w*(1+2*around) + 2*(near+around*far))
		near, far = (near+w)/2, (far+w)*2
	}
	return own
}

// A vertexSet numbers keys in the order in which they were added. It is a hash
// table with linear probing: the built-in map takes several times as long.
type vertexSet struct {
	keys  []key
	slots []slot
	shift uint
}

type slot struct {
	key    key
	number int32 // from 1, so that an empty slot is zero
}

func newVertexSet() *vertexSet {
	const bits = 10
	return &vertexSet{slots: make([]slot, 1<<bits), shift: 64 - bits}
}

// locate returns the slot that holds a key, or where it would go.
func (s *vertexSet) locate(k key) *slot {
	for i := int(k >> (s.shift & 63)); ; i = (i + 1) & (len(s.slots) - 1) {
		if at := &s.slots[i]; at.key == k || at.number == 0 {
			return at
		}
	}
}

// find returns a key's number, or −1.
func (s *vertexSet) find(k key) int32 { return s.locate(k).number - 1 }

// add numbers a key that is not in the set.
func (s *vertexSet) add(k key) int32 {
	if 3*len(s.keys) >= len(s.slots) {
		s.slots, s.shift = pages.Make[slot](2*len(s.slots)), s.shift-1
		for i, known := range s.keys {
			*s.locate(known) = slot{known, int32(i + 1)}
		}
	}
	s.keys = append(s.keys, k)
	*s.locate(k) = slot{k, int32(len(s.keys))}
	return int32(len(s.keys) - 1)
}
