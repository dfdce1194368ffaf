package energy

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func TestLatticeEdgesJoinExactlyTheNeighbours(t *testing.T) {
	for _, size := range []raster.Point{{X: 4, Y: 3, Z: 3}, {X: 1, Y: 2, Z: 2}, {X: 3, Y: 1, Z: 1}} {
		on := raster.Lattice{Frame: raster.WholeVolume(size.X, size.Y, size.Z), Cell: 1}
		for _, neighbours := range []int{4, 6, 8, 26} {
			edges, want := LatticeEdges(nil, on, neighbours), 0
			for b := range on.Cells() {
				for a := range b {
					dx, dy, dz := a%size.X-b%size.X, a/size.X%size.Y-b/size.X%size.Y, a/size.X/size.Y-b/size.X/size.Y
					squared, touch := dx*dx+dy*dy+dz*dz, max(dx*dx, dy*dy, dz*dz) == 1
					joined := map[int]bool{4: squared == 1 && dz == 0, 6: squared == 1, 8: touch && dz == 0, 26: touch}[neighbours]
					if joined {
						want++
					}
					if joined != slices.Contains(edges, Edge{int32(a), int32(b)}) {
						t.Fatalf("%v with %d neighbours: cells %d and %d", size, neighbours, a, b)
					}
				}
			}
			if count, _ := CountLatticeEdges(on, neighbours); count != want || len(edges) != want {
				t.Errorf("%v with %d neighbours: %d edges, counted as %d, want %d", size, neighbours, len(edges), count, want)
			}
		}
	}
}

func TestVolumesArePainted(t *testing.T) {
	frame := raster.WholeVolume(2, 1, 3)
	grid := &Graph{Frame: frame, Nodes: 4, Cell: 1, CellDepth: 2}
	if got := grid.Paint([]int32{1, 2, 3, 4}).Labels; !slices.Equal(got, []uint8{1, 2, 1, 2, 3, 4}) {
		t.Errorf("a grid paints %v", got)
	}
	// One stencil of four regions over the last two slices, and a flat one of the first.
	boxes := &Graph{Frame: frame, Nodes: 2, First: []int32{0, 1, 3}, Painting: &Painting{
		Boxes:    []Box{{Right: 2, Bottom: 1}, {Right: 2, Bottom: 1, Front: 1, Back: 3}},
		Stencils: []uint8{0, 0, 0, 0, 0, 1, 2, 3}, Width: 2, Height: 1, Depth: 2, Regions: 4,
		States: []uint8{0, 9, 9, 9, 9, 0, 1, 1, 1, 1, 1, 5, 6, 7, 8},
	}}
	if got := boxes.Paint([]int32{0, 1}).Labels; !slices.Equal(got, []uint8{9, 9, 5, 6, 7, 8}) {
		t.Errorf("boxes paint %v", got)
	}
	field := raster.Field{Lattice: raster.Lattice{Frame: frame, Cell: 1}, Channels: 1, Data: []float32{0, 2, 4, 6, 8, 10}}
	regions := &Graph{Frame: frame, Nodes: 2, Regions: []int32{0, 0, 1, 1, 1, 1}}
	for _, g := range []*Graph{boxes, regions} {
		if got := g.Pool(field); !slices.Equal(got, []float32{1, 7}) {
			t.Errorf("the means are %v", got)
		}
	}
}
