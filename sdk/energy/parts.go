package energy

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

// A State is a template and a class for each of its parts. The class of a part
// that the template lacks repeats that of part 0.
type State struct {
	Template uint8
	Classes  [MaxParts]uint8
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
