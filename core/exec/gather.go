package exec

import (
	"context"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// A Gatherer takes chosen cells of some fields, with their channels side by side.
type Gatherer struct {
	Fields   []*Node
	On       raster.Lattice // the size of the cells, without a frame
	InBlocks bool           // pieces have several slices
}

// selects reports whether a field's stage can be asked for the chosen cells alone.
func (g Gatherer) selects(n *Node) bool {
	c, ok := n.selector()
	return ok && n.Shape().Field().SameCells(g.On) && (c.Traits.Volumes || !g.InBlocks)
}

// Targets are the nodes that a pass must evaluate for it.
func (g Gatherer) Targets() []*Node {
	var targets []*Node
	for _, n := range g.Fields {
		if g.selects(n) {
			targets = append(targets, n.inputs...)
		} else {
			targets = append(targets, n)
		}
	}
	return targets
}

// Channels is the length of a row.
func (g Gatherer) Channels() (channels int) {
	for _, n := range g.Fields {
		channels += n.Shape().Channels
	}
	return channels
}

// CellBytes is the memory that gathering takes for each cell: its row, and what the selecting stages answer.
func (g Gatherer) CellBytes() int {
	values := g.Channels()
	for _, n := range g.Fields {
		if g.selects(n) {
			values += n.Shape().Channels
		}
	}
	return values * arena.SizeOf[float32]()
}

// Gather returns a row for each of each piece's cells. The rows last as long as the batch.
func (g Gatherer) Gather(ctx context.Context, b *Batch, cells [][]int32) ([]float32, error) {
	count, stride := 0, g.Channels()
	for _, own := range cells {
		count += len(own)
	}
	rows, err := arena.Make[float32](b.Scratch, count*stride)
	if err != nil {
		return nil, err
	}
	first := 0
	for _, n := range g.Fields {
		if err := g.gatherField(ctx, b, n, cells, rows[first:], stride); err != nil {
			return nil, err
		}
		first += n.Shape().Channels
	}
	return rows, nil
}

// gatherField writes one field's channels at the start of each row.
func (g Gatherer) gatherField(ctx context.Context, b *Batch, n *Node, cells [][]int32, rows []float32, stride int) error {
	row := 0
	if !g.selects(n) {
		for i, own := range cells {
			field, on := b.Value(n, i).Field, g.On
			on.Frame = field.Frame
			field.GatherOn(rows[row*stride:], stride, on, own)
			row += len(own)
		}
		return nil
	}
	c, _ := n.selector()
	examples, err := c.examples(b, b.all())
	if err != nil {
		return err
	}
	for i := range examples {
		examples[i].Cells = cells[i]
	}
	values, err := c.forward(ctx, b, n, remote.Request{Examples: examples}, b.Scratch)
	for i, value := range values {
		for at := range cells[i] {
			copy(rows[row*stride:], value.Field.Vector(at))
			row++
		}
	}
	return err
}
