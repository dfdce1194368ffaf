package flow

import (
	"context"
	"slices"

	"github.com/potts/potts/internal/wire"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// imageWide settles, for a tiled image, the fields that have one cell an image.
// Left to itself each tile would get its own, and seams would show. So they are
// averaged over the tiles, or a sample of a very large image's, and put in the memo for all.
func (f *Flow) imageWide(ctx context.Context, tiles []piece, targets []*node) error {
	const leastTiles, pixels = 4, 6_000_000
	sample := spread(tiles, max(leastTiles, pixels*len(tiles)/(tiles[0].example.Width*tiles[0].example.Height)), 0.5)
	whole := func(n *node) bool { return f.shape(n).Cell == raster.WholeImage }
	order := inOrder(targets)
	for _, n := range order {
		readLocally := slices.ContainsFunc(order, func(reader *node) bool { return !whole(reader) && slices.Contains(reader.inputs, n) })
		if !whole(n) || !readLocally && !slices.Contains(targets, n) {
			continue
		}
		mean, err := f.meanOver(ctx, sample, n)
		if err != nil {
			return err
		}
		for _, tile := range tiles {
			on := raster.Lattice{Frame: tile.frame, Cell: raster.WholeImage}
			f.memo.put(n, tile, wire.Value{Field: &raster.Field{Lattice: on, Channels: len(mean), Data: mean}})
		}
	}
	return nil
}

// meanOver averages a node's one vector over the tiles, by their cores' areas.
func (f *Flow) meanOver(ctx context.Context, tiles []piece, n *node) ([]float32, error) {
	vectors := make([][]float32, len(tiles))
	err := f.each(ctx, tiles, []*node{n}, func(ctx context.Context, b *batch) error {
		err := b.evaluate(ctx, n)
		for i := 0; err == nil && i < len(b.pieces); i++ {
			vectors[b.first+i] = slices.Clone(b.values[n][i].Field.Data)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	areas := make([]int, len(tiles))
	for i, tile := range tiles {
		areas[i] = tile.core.Dx() * tile.core.Dy()
	}
	mean := make([]float32, len(vectors[0]))
	for i, vector := range vectors {
		kernel.Axpy(mean, float32(areas[i])/float32(sum(areas)), vector)
	}
	return mean, nil
}
