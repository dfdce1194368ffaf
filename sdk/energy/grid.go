package energy

import (
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// gridSteps lead from a cell to its later neighbours, in the order of a grid's edges.
var gridSteps = map[int][]raster.Point{
	4: {{X: 1}, {Y: 1}},
	8: {{X: 1}, {Y: 1}, {X: 1, Y: 1}, {X: -1, Y: 1}},
	6: {{X: 1}, {Y: 1}, {Z: 1}},
	26: {
		{X: 1}, {Y: 1}, {X: 1, Y: 1}, {X: -1, Y: 1},
		{X: -1, Y: -1, Z: 1}, {Y: -1, Z: 1}, {X: 1, Y: -1, Z: 1},
		{X: -1, Z: 1}, {Z: 1}, {X: 1, Z: 1},
		{X: -1, Y: 1, Z: 1}, {Y: 1, Z: 1}, {X: 1, Y: 1, Z: 1},
	},
}

// GridSteps lead from a cell to its later neighbours: one for each group of [LatticeEdges], in their order.
func GridSteps(neighbours int) []raster.Point { return slices.Clone(gridSteps[neighbours]) }

// GridEdges appends a flat grid's edges to edges: those to the right, then those
// down, and with 8 neighbours those down-right, then those down-left. Each group
// runs row by row, and From is always the lower node.
func GridEdges(edges []Edge, cols, rows, neighbours int) []Edge {
	return LatticeEdges(edges, raster.Lattice{Frame: raster.WholeFrame(cols, rows), Cell: 1}, neighbours)
}

// LatticeEdges is [GridEdges] for any lattice; each group runs layer after layer. With
// 4 or 8 neighbours, no edge joins two layers. 6 adds to 4 the group to the next
// layer. 26 adds to 8 the nine groups to the next layer, from up-left to down-right.
func LatticeEdges(edges []Edge, on raster.Lattice, neighbours int) []Edge {
	cols, rows := on.Cols(), on.Rows()
	for _, step := range gridSteps[neighbours] {
		offset := (step.Z*rows+step.Y)*cols + step.X
		for z := range on.Layers() - step.Z {
			for y := max(0, -step.Y); y < rows-max(0, step.Y); y++ {
				first := (z*rows + y) * cols
				for node := first + max(0, -step.X); node < first+cols-max(0, step.X); node++ {
					edges = append(edges, Edge{int32(node), int32(node + offset)})
				}
			}
		}
	}
	return edges
}

// CountLatticeEdges is how many edges [LatticeEdges] gives, or false if no grid has that many neighbours.
func CountLatticeEdges(on raster.Lattice, neighbours int) (count int, ok bool) {
	steps, ok := gridSteps[neighbours]
	for _, step := range steps {
		count += groupSize(on, step)
	}
	return count, ok
}

// groupSize is how many of a grid's edges take one step.
func groupSize(on raster.Lattice, step raster.Point) int {
	return (on.Cols() - step.X*step.X) * (on.Rows() - step.Y*step.Y) * (on.Layers() - step.Z)
}
