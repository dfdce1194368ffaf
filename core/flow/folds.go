package flow

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

const (
	defaultFolds = 3
	// wholePool stands in for a fold's number where nothing is held out.
	wholePool = -1
)

// A partition deals a classifier's pool into folds: by image, or by parts of images
// if those are too few for each fold to be like the rest. The parts are square
// blocks, or the strokes of scribbled masks.
//
// As an operation it gives held-out outputs. Its first input is the classifier
// as fitted on the whole pool, and input 1+k the one that never saw fold k.
type partition struct {
	folds   int
	blocks  bool
	place   map[*dataset.Example]int // in the pool
	strokes []*foldMap               // for each place, once training has seen that the masks are scribbles
}

func newPartition(examples []*dataset.Example, folds int) partition {
	p := partition{folds: cmp.Or(folds, defaultFolds), place: map[*dataset.Example]int{}}
	p.blocks = len(examples) < 2*p.folds
	for i, e := range examples {
		p.place[e] = i
	}
	return p
}

func (p partition) String() string {
	if p.blocks {
		return fmt.Sprintf("%d folds of parts of images", p.folds)
	}
	return fmt.Sprintf("%d folds of images", p.folds)
}

// foldAt is the fold of a pixel of a piece's frame, or wholePool outside the pool.
func (p partition) foldAt(of piece, x, y int) int {
	place, pooled := p.place[of.example]
	if !pooled {
		return wholePool
	}
	if !p.blocks {
		return place % p.folds
	}
	at := of.unzoomed(of.stored(x, y))
	if p.strokes != nil {
		return p.strokes[place].at(at)
	}
	// Blocks are small enough that an object crosses several, and each fold still sees its class.
	side := min(max(min(of.example.Width, of.example.Height)/8, 4), 64)
	return (place + at.X/side + at.Y/side) % p.folds
}

// findStrokes goes over to strokes if less than a quarter of the pool is labelled.
func (p *partition) findStrokes(pool []*dataset.Example, pictures *pictures) (err error) {
	if !p.blocks {
		return nil
	}
	masks, labelled, pixels := make([]raster.Mask, len(pool)), 0, 0
	for i, e := range pool {
		if masks[i], err = pictures.masks.get(e); err != nil {
			return err
		}
		pixels += masks[i].Pixels()
		labelled += masks[i].Pixels() - bytes.Count(masks[i].Labels, []uint8{raster.Ignored})
	}
	if 4*labelled < pixels {
		p.strokes = dealStrokes(masks, p.folds)
	}
	return nil
}

// reads reports whether the held-out output for a piece needs one of the inputs.
func (p partition) reads(of piece, input int) bool {
	fold := p.foldAt(of, 0, 0)
	return input == 1+fold || p.blocks && fold != wholePool && input > 0
}

func (p partition) compute(_ context.Context, b *batch, n *node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	return eachField(which, func(i int) (raster.Field, error) {
		of := b.pieces[i]
		unseen := func(x, y int) *raster.Field { return b.values[n.inputs[1+p.foldAt(of, x, y)]][i].Field }
		first := unseen(0, 0)
		out, err := newField(scope, first.Lattice, first.Channels)
		if err != nil {
			return out, err
		}
		copy(out.Data, first.Data)
		for cell := 0; p.blocks && cell < out.Cells(); cell++ {
			x, y := cell%out.Cols()*out.Cell+out.Cell/2, cell/out.Cols()*out.Cell+out.Cell/2
			copy(out.Vector(cell), unseen(min(x, out.Width-1), min(y, out.Height-1)).Vector(cell))
		}
		return out, nil
	})
}

// A source is the labelled images that one Fit may see.
type source struct {
	examples []*dataset.Example
	// hidden, if set, says which of their pixels are held out.
	hidden func(of piece, x, y int) bool
}

// without returns the pool less one fold.
func (p partition) without(examples []*dataset.Example, fold int) source {
	if fold == wholePool {
		return source{examples: examples}
	}
	if p.blocks {
		return source{examples, func(of piece, x, y int) bool { return p.foldAt(of, x, y) == fold }}
	}
	var rest source
	for i, e := range examples {
		if i%p.folds != fold {
			rest.examples = append(rest.examples, e)
		}
	}
	return rest
}
