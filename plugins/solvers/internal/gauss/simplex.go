package gauss

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
)

// A key names a vertex of the lattice: it is the sum of the vertex's integer
// coordinates, each times a random step. So a neighbour's key is one addition
// away, in any number of dimensions. Among a million vertices, the chance that
// any two share a key is about one in ten million.
type key = uint64

// A geometry places points in the permutohedral lattice. Stretched along its
// main diagonal, that lattice is the integer grid cut into simplices.
type geometry struct {
	lanes.Simplices
	directions []key // of the blur: each axis, and last the diagonal
}

func newGeometry(dims int) *geometry {
	directions, random := make([]key, dims+1), rand.New(rand.NewPCG(1, 1))
	for axis := range dims {
		directions[axis] = random.Uint64()
		directions[dims] += directions[axis]
	}
	// Splatting, blurring and slicing together have a variance of 2/3 of a step squared.
	scale, stretch := math.Sqrt(2.0/3), (math.Sqrt(float64(dims+1))-1)/float64(dims)
	return &geometry{lanes.Simplices{Steps: directions[:dims], Scale: scale, Stretch: stretch}, directions}
}

// embed ties each point to the corners of its simplex, by barycentric weights.
func (g *geometry) embed(points kernel.Matrix, corners lanes.Stencil, vertices *vertexSet) {
	keys := make([]key, BlockNodes*corners.Corners)
	for from := 0; from < points.Rows; from += BlockNodes {
		to := min(from+BlockNodes, points.Rows)
		block := corners.Span(from, to)
		g.Enclose(keys, block.Weights, points.Data[from*points.Cols:to*points.Cols])
		vertices.number(block.Rows, keys)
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
