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

// embed ties each point to the corners of its simplex, by barycentric weights,
// and finds its weight on itself.
func (g *geometry) embed(points kernel.Matrix, corners lanes.Stencil, own []float32, vertices *vertexSet) {
	keys := make([]key, BlockNodes*corners.Corners)
	for from := 0; from < points.Rows; from += BlockNodes {
		to := min(from+BlockNodes, points.Rows)
		block := corners.Span(from, to)
		g.Enclose(keys, block.Weights, own[from:to], points.Data[from*points.Cols:to*points.Cols])
		vertices.number(block.Rows, keys)
	}
}
