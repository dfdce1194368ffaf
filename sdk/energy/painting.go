package energy

// A Painting gives pixels their classes where a graph's states are not classes.
// Each node has a box of pixels. A state stretches a stencil over the box, and
// names a class for each of the stencil's regions. The nodes of the deepest
// level paint the image; those above it are coarser sketches.
type Painting struct {
	Boxes []Box // one for each node

	// States has 1+Regions bytes for each entry of a node table: a stencil, and a class for each region.
	States  []uint8
	Regions int

	// Stencils has the region of each cell: row by row, layer after layer, stencil after stencil.
	Stencils             []uint8
	Width, Height, Depth int // of each stencil, in cells; a Depth of zero is one
}

// A Box is a node's pixels, [Left, Right) × [Top, Bottom) of the frame, and its
// depth in a hierarchy. In a volume it has the slices [Front, Back); with Back
// zero, it lies in the first.
type Box struct{ Left, Top, Right, Bottom, Level, Front, Back int32 }

// Area is the number of pixels in the box.
func (b Box) Area() int { return int(b.Right-b.Left) * int(b.Bottom-b.Top) * int(b.back()-b.Front) }

func (b Box) back() int32 { return max(b.Back, 1) }

func levels(boxes []Box) int {
	var deepest int32
	for _, box := range boxes {
		deepest = max(deepest, box.Level)
	}
	return int(deepest) + 1
}

// Levels is the depth of the hierarchy, counting the root.
func (p *Painting) Levels() int { return levels(p.Boxes) }

func (p *Painting) stencilCells() int { return p.Width * p.Height * max(p.Depth, 1) }

// Count is the number of stencils.
func (p *Painting) Count() int { return len(p.Stencils) / p.stencilCells() }

// Stencil returns the cells of one stencil.
func (p *Painting) Stencil(index uint8) []uint8 {
	return p.Stencils[int(index)*p.stencilCells():][:p.stencilCells()]
}

// State returns what the state at an index of a node table paints.
func (p *Painting) State(index int) (stencil uint8, classes []uint8) {
	state := p.States[index*(1+p.Regions):][:1+p.Regions]
	return state[0], state[1:]
}

// stencilCell is the cell that holds the centre of pixel at, on an axis where the box spans [low, high).
func stencilCell(at, low, high int32, cells int) int {
	return int(2*(at-low)+1) * cells / int(2*(high-low))
}

// PaintBox stretches a stencil over a box of an image whose slices are width × height.
func (p *Painting) PaintBox(labels []uint8, width, height int, box Box, stencil uint8, classes []uint8) {
	cells, columns := p.Stencil(stencil), p.Width
	for z := box.Front; z < box.back(); z++ {
		layer := cells[stencilCell(z, box.Front, box.back(), max(p.Depth, 1))*p.Height*columns:]
		for y := box.Top; y < box.Bottom; y++ {
			regions := layer[stencilCell(y, box.Top, box.Bottom, p.Height)*columns:]
			line := labels[(int(z)*height+int(y))*width:]
			for x := box.Left; x < box.Right; x++ {
				line[x] = classes[regions[stencilCell(x, box.Left, box.Right, columns)]]
			}
		}
	}
}

// StatePainting is the graph's Painting, or that of its Parts. It is nil if states are classes.
func (g *Graph) StatePainting() *Painting {
	if g.Parts != nil {
		return g.Parts.Painting()
	}
	return g.Painting
}
