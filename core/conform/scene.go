package conform

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

const sceneBands = 3

// A Scene is a small synthetic image, and all that a stage might want to know of it.
type Scene struct {
	Image  raster.Field // three bands
	Scores raster.Field // a mediocre classifier's log-probabilities
	Mask   raster.Mask  // with a few pixels ignored

	classes int
}

// NewScene paints slanted bands, each class with its own colour and stripes, under noise.
func NewScene(seed uint64, width, height, classes int) Scene {
	return NewVolume(seed, width, height, 1, classes)
}

// NewVolume is [NewScene] with slices, which lie two pixels apart. The bands move a little from each to the next.
func NewVolume(seed uint64, width, height, depth, classes int) Scene {
	random := rand.New(rand.NewPCG(seed, 1))
	on := raster.Lattice{Frame: raster.WholeVolume(width, height, depth), Cell: 1}
	if depth > 1 {
		on.Spacing = raster.Spacing{X: 1, Y: 1, Z: 2, Unit: "µm"}
	}
	s := Scene{raster.NewField(on, sceneBands), raster.NewField(on, classes), raster.Mask{Frame: on.Frame}, classes}
	shift, slant := random.Float64()*float64(classes), random.Float64()
	for pixel := range on.Cells() {
		x, y := float64(pixel%width+pixel/width/height), float64(pixel/width%height)
		class := int(shift+float64(classes)*(x+slant*y)/float64(width)) % classes
		angle := math.Pi * float64(class) / float64(classes)
		stripes := 0.1 * math.Sin(1.5*(x*math.Cos(angle)+y*math.Sin(angle)))
		for band := range sceneBands {
			s.Image.Vector(pixel)[band] = float32(0.5 + 0.2*math.Cos(2*angle+2*float64(band)) + stripes + 0.3*(random.Float64()-0.5))
		}
		scores, sum := s.Scores.Vector(pixel), 0.0
		scores[class] = 1.5
		for c := range scores {
			scores[c] += float32(random.NormFloat64())
			sum += math.Exp(float64(scores[c]))
		}
		for c := range scores {
			scores[c] -= float32(math.Log(sum))
		}
		if pixel%37 == 36 {
			class = raster.Ignored
		}
		s.Mask.Labels = append(s.Mask.Labels, uint8(class))
	}
	return s
}

// Grid is the grid of the given cells, with its truth. It has 4 neighbours, or 6 in a volume.
func (s Scene) Grid(cell int) *energy.Graph {
	g := &energy.Graph{Frame: s.Mask.Frame, Classes: s.classes, Cell: cell, Neighbours: 4}
	if g.Slices() > 1 {
		g.Neighbours = 6
	}
	g.Nodes, g.Edges = g.Lattice().Cells(), energy.LatticeEdges([]energy.Edge{}, g.Lattice(), g.Neighbours)
	var labels []uint8
	labels, g.Weights = s.Mask.CellLabels(cell)
	for _, label := range labels {
		truth := int32(label)
		if label == raster.Ignored {
			truth = energy.Unknown
		}
		g.Truth = append(g.Truth, truth)
	}
	return g
}

// tree has a grid's nodes, as regions, joined as a binary tree.
func (s Scene) tree(cell int) *energy.Graph {
	g := s.Grid(cell)
	on := g.Lattice()
	for pixel := range g.Pixels() {
		x, y, z := pixel%g.Width, pixel/g.Width%g.Height, pixel/g.Width/g.Height
		g.Regions = append(g.Regions, int32((z*on.Rows()+y/cell)*on.Cols()+x/cell))
	}
	g.Cell, g.Neighbours, g.Edges = 0, 0, g.Edges[:0]
	for node := int32(1); int(node) < g.Nodes; node++ {
		g.Edges = append(g.Edges, energy.Edge{From: (node - 1) / 2, To: node})
	}
	return g
}

// hierarchy is the whole image above its cells. A state is one class, or two side by side.
func (s Scene) hierarchy(cell int) *energy.Graph {
	leaves := s.Grid(cell)
	g := &energy.Graph{
		Frame: leaves.Frame, Classes: s.classes, Nodes: leaves.Nodes + 1, First: []int32{0},
		Truth: append([]int32{energy.Unknown}, leaves.Truth...), Weights: append([]float32{0}, leaves.Weights...),
		Painting: &energy.Painting{Regions: 3, Width: 2, Height: 2, Stencils: []uint8{0, 0, 0, 0, 0, 1, 0, 1}},
	}
	painting, on := g.Painting, leaves.Lattice()
	painting.Boxes = []energy.Box{{Right: int32(g.Width), Bottom: int32(g.Height), Back: int32(g.Depth)}}
	for leaf := range leaves.Nodes {
		left, top, z := leaf%on.Cols()*cell, leaf/on.Cols()%on.Rows()*cell, leaf/on.Cols()/on.Rows()
		box := energy.Box{Left: int32(left), Top: int32(top), Right: int32(min(left+cell, g.Width)), Bottom: int32(min(top+cell, g.Height)), Level: 1}
		if g.Slices() > 1 {
			box.Front, box.Back = int32(z), int32(z+1)
		}
		painting.Boxes, g.Edges = append(painting.Boxes, box), append(g.Edges, energy.Edge{To: int32(leaf + 1)})
	}
	for node := range g.Nodes {
		for class := range uint8(s.classes) {
			painting.States = append(painting.States, 0, class, class, class)
		}
		painting.States = append(painting.States, 1, 0, 1, 0)
		g.First = append(g.First, int32((node+1)*(s.classes+1)))
	}
	return g
}
