package energy

import "slices"

// MaxParts is the most parts that a template cuts a box into.
const MaxParts = 3

// Parts describes states that are small segmentations. Each node has a box of
// pixels; a state stretches a template over the box and gives each of the
// template's parts a class. The nodes of the deepest level paint the image.
type Parts struct {
	Boxes     []Box   // one for each node
	States    []State // laid out like a node table
	Side      int     // templates are Side × Side
	Templates []uint8 // the part of each cell, row by row, template after template
}

// A Box is a node's pixels, [Left, Right) × [Top, Bottom) of the frame, and its
// depth in a hierarchy.
type Box struct{ Left, Top, Right, Bottom, Level int32 }

// Area is the number of pixels in the box.
func (b Box) Area() int { return int(b.Right-b.Left) * int(b.Bottom-b.Top) }

// A State is a template and a class for each of its parts. The class of a part
// that the template lacks repeats that of part 0.
type State struct {
	Template uint8
	Classes  [MaxParts]uint8
}

// Present returns the state's different classes, which are the first n.
func (s State) Present() (classes [MaxParts]uint8, n int) {
	for _, class := range s.Classes {
		if !slices.Contains(classes[:n], class) {
			classes[n] = class
			n++
		}
	}
	return classes, n
}

// Count is the number of templates.
func (p *Parts) Count() int { return len(p.Templates) / (p.Side * p.Side) }

// Levels is the depth of the hierarchy, counting the root.
func (p *Parts) Levels() int {
	var deepest int32
	for _, box := range p.Boxes {
		deepest = max(deepest, box.Level)
	}
	return int(deepest) + 1
}

// Template returns the Side × Side cells of a template.
func (p *Parts) Template(index uint8) []uint8 {
	return p.Templates[int(index)*p.Side*p.Side:][:p.Side*p.Side]
}

// TemplateCell is the template's column or row under pixel at, for a box that
// spans [low, high) on that axis: the one that holds the pixel's centre.
func (p *Parts) TemplateCell(at, low, high int32) int {
	return int(2*(at-low)+1) * p.Side / int(2*(high-low))
}

// PaintBox writes the classes of a node's state into an image that is width wide.
func (p *Parts) PaintBox(labels []uint8, width, node int, state State) {
	box, template := p.Boxes[node], p.Template(state.Template)
	for y := box.Top; y < box.Bottom; y++ {
		row := template[p.TemplateCell(y, box.Top, box.Bottom)*p.Side:]
		for x := box.Left; x < box.Right; x++ {
			labels[int(y)*width+int(x)] = state.Classes[row[p.TemplateCell(x, box.Left, box.Right)]]
		}
	}
}

// StatesOf returns the states of a node of a graph that has Parts.
func (g *Graph) StatesOf(node int) []State { return g.Parts.States[g.Offset(node):g.Offset(node+1)] }
