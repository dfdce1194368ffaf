package energy

import (
	"slices"
	"unsafe"
)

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
func (p *Parts) Levels() int { return levels(p.Boxes) }

// Template returns the Side × Side cells of a template.
func (p *Parts) Template(index uint8) []uint8 {
	return p.Templates[int(index)*p.Side*p.Side:][:p.Side*p.Side]
}

// TemplateCell is the template's column or row under pixel at, for a box that
// spans [low, high) on that axis: the one that holds the pixel's centre.
func (p *Parts) TemplateCell(at, low, high int32) int {
	return stencilCell(at, low, high, p.Side)
}

// PaintBox writes the classes of a node's state into an image that is width wide.
func (p *Parts) PaintBox(labels []uint8, width, node int, state State) {
	stencils := Painting{Stencils: p.Templates, Width: p.Side, Height: p.Side}
	stencils.PaintBox(labels, width, 0, p.Boxes[node], state.Template, state.Classes[:])
}

// StatesOf returns the states of a node of a graph that has Parts.
func (g *Graph) StatesOf(node int) []State { return g.Parts.States[g.Offset(node):g.Offset(node+1)] }

// stateBytes is the size of a State, which is laid out as a [Painting] of three regions has it.
const stateBytes = 1 + MaxParts

// Painting is the same mapping in its general form. It shares the memory of p.
func (p *Parts) Painting() *Painting {
	states := unsafe.Slice((*uint8)(unsafe.Pointer(unsafe.SliceData(p.States))), stateBytes*len(p.States))
	return &Painting{Boxes: p.Boxes, States: states, Regions: MaxParts, Stencils: p.Templates, Width: p.Side, Height: p.Side}
}

// Parts is the painting as [Parts], or nil if it does not have that shape. It shares the memory of p.
func (p *Painting) Parts() *Parts {
	if p.Regions != MaxParts || p.Width != p.Height || p.Depth > 1 {
		return nil
	}
	states := unsafe.Slice((*State)(unsafe.Pointer(unsafe.SliceData(p.States))), len(p.States)/stateBytes)
	return &Parts{Boxes: p.Boxes, States: states, Side: p.Width, Templates: p.Stencils}
}
