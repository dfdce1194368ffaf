// Package parts sums fields and masks over the parts of a graph's templates. It
// is for graphs and potentials whose states are small segmentations; see [energy.Parts].
//
// A node's box is first summed over the cells of the templates' grid. One matrix
// product then gives every part of every template, and any state's sum is three
// look-ups, however many pixels it covers.
package parts

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Row numbers the parts of all templates.
func Row(template uint8, part int) int { return int(template)*energy.MaxParts + part }

// Sums have a [Row] for each part of each template and a column for each
// channel. They are divided by the area of the node's box.
type Sums struct{ kernel.Matrix }

// Of is the mean over the box of the channel that a state gives each pixel as its class.
func (s Sums) Of(state energy.State) (sum float32) {
	for part, class := range state.Classes {
		sum += s.Data[Row(state.Template, part)*s.Stride+int(class)]
	}
	return sum
}

// Add is the backward pass of [Sums.Of].
func (s Sums) Add(state energy.State, gradient float32) {
	for part, class := range state.Classes {
		s.Data[Row(state.Template, part)*s.Stride+int(class)] += gradient
	}
}

// A summer turns sums over the templates' cells into sums over their parts.
type summer struct {
	*energy.Parts
	members kernel.Matrix // 1 where a part, by row, holds a cell, by column
	cells   kernel.Matrix
	sums    Sums
}

func newSummer(p *energy.Parts, channels int) summer {
	cells, rows := p.Side*p.Side, p.Count()*energy.MaxParts
	s := summer{p, kernel.NewMatrix(rows, cells), kernel.NewMatrix(cells, channels), Sums{kernel.NewMatrix(rows, channels)}}
	for template := range p.Count() {
		for cell, part := range p.Template(uint8(template)) {
			s.members.Row(Row(uint8(template), int(part)))[cell] = 1
		}
	}
	return s
}

func (s *summer) total() Sums {
	kernel.Mul(s.sums.Matrix, s.members, s.cells)
	return s.sums
}

// A Counter counts the labels of a mask. It is for one goroutine.
type Counter struct {
	summer
	mask    raster.Mask
	columns []int
}

// NewCounter returns a counter of a mask that has the graph's frame.
func NewCounter(p *energy.Parts, mask raster.Mask, classes int) *Counter {
	return &Counter{summer: newSummer(p, classes), mask: mask}
}

// Sums returns the share of a node's pixels that are in each part and of each
// class. They last until the next call.
func (c *Counter) Sums(node int) Sums {
	box := c.Boxes[node]
	c.columns = c.columns[:0]
	for x := box.Left; x < box.Right; x++ {
		c.columns = append(c.columns, c.TemplateCell(x, box.Left, box.Right)*c.cells.Stride)
	}
	c.cells.Clear()
	for y := box.Top; y < box.Bottom; y++ {
		counts := c.cells.Data[c.TemplateCell(y, box.Top, box.Bottom)*c.Side*c.cells.Stride:]
		for x, label := range c.mask.Labels[int(y)*c.mask.Width:][box.Left:box.Right] {
			if label != raster.Ignored {
				counts[c.columns[x]+int(label)]++
			}
		}
	}
	sums := c.total()
	kernel.Scale(sums.Data, 1/float32(box.Area()), sums.Data)
	return sums
}
