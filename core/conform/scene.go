package conform

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Scene is a small synthetic image, and all that a stage might want to know of it.
type Scene struct {
	Image  raster.Field // three bands
	Scores raster.Field // a mediocre classifier's log-probabilities
	Mask   raster.Mask  // with a few pixels ignored

	classes int
}

// NewScene paints slanted bands, each class with its own colour and stripes, under noise.
func NewScene(seed uint64, width, height, classes int) Scene {
	random := rand.New(rand.NewPCG(seed, 1))
	on := raster.Lattice{Frame: raster.WholeFrame(width, height), Cell: 1}
	s := Scene{raster.NewField(on, 3), raster.NewField(on, classes), raster.Mask{Frame: on.Frame}, classes}
	shift, slant := random.Float64()*float64(classes), random.Float64()
	for pixel := range on.Cells() {
		x, y := float64(pixel%width), float64(pixel/width)
		class := int(shift+float64(classes)*(x+slant*y)/float64(width)) % classes
		angle := math.Pi * float64(class) / float64(classes)
		stripes := 0.1 * math.Sin(1.5*(x*math.Cos(angle)+y*math.Sin(angle)))
		for band := range 3 {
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

// Grid is the four-connected grid of the given cells, with its truth.
func (s Scene) Grid(cell int) *energy.Graph {
	g := &energy.Graph{Frame: s.Mask.Frame, Classes: s.classes, Cell: cell, Neighbours: 4}
	g.Nodes, g.Edges = g.Lattice().Cells(), energy.GridEdges([]energy.Edge{}, g.Lattice().Cols(), g.Lattice().Rows(), 4)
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
	for pixel := range g.Pixels() {
		g.Regions = append(g.Regions, int32(pixel/g.Width/cell*g.Lattice().Cols()+pixel%g.Width/cell))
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
		Parts: &energy.Parts{Side: 2, Templates: []uint8{0, 0, 0, 0, 0, 1, 0, 1}},
	}
	g.Parts.Boxes = []energy.Box{{Right: int32(g.Width), Bottom: int32(g.Height)}}
	for leaf := range leaves.Nodes {
		left, top := leaf%leaves.Lattice().Cols()*cell, leaf/leaves.Lattice().Cols()*cell
		g.Parts.Boxes = append(g.Parts.Boxes, energy.Box{
			Left: int32(left), Top: int32(top), Right: int32(min(left+cell, g.Width)), Bottom: int32(min(top+cell, g.Height)), Level: 1,
		})
		g.Edges = append(g.Edges, energy.Edge{To: int32(leaf + 1)})
	}
	for range g.Nodes {
		for class := range uint8(s.classes) {
			g.Parts.States = append(g.Parts.States, energy.State{Classes: [energy.MaxParts]uint8{class, class, class}})
		}
		g.Parts.States = append(g.Parts.States, energy.State{Template: 1, Classes: [energy.MaxParts]uint8{0, 1, 0}})
		g.First = append(g.First, int32(len(g.Parts.States)))
	}
	return g
}

// term is a random term that favours equal labels, so that any solver of its form can take it.
func (s Scene) term(g *energy.Graph, form energy.Form, random *rand.Rand) energy.Term {
	t := energy.Term{Form: form, Values: make([]float32, g.Length(form))}
	for i := range t.Values {
		t.Values[i] = random.Float32()
	}
	if form == energy.Kernel {
		t.Points, t.Dims = g.Pool(s.Image), s.Image.Channels
	}
	if form == energy.EdgeTables {
		offsets := g.EdgeOffsets()
		for edge, e := range g.Edges {
			table, cols, weight := t.Values[offsets[edge]:offsets[edge+1]], g.States(int(e.To)), random.Float32()
			for i := range table {
				if table[i] = weight; i/cols == i%cols {
					table[i] = 0
				}
			}
		}
	}
	return t
}
