package flow

import (
	"context"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// imageWide settles, for a tiled image, the fields that have one cell an image.
// Left to itself each tile would get its own, and seams would show. So they are
// averaged over the image first, and put in the memo for all its tiles.
func (f *Flow) imageWide(ctx context.Context, tiles []piece, targets []*node) error {
	order := inOrder(targets)
	whole := func(n *node) bool { return f.shape(n).Cell == raster.WholeImage && len(n.inputs) > 0 }
	var wide []*node
	for _, n := range order {
		readLocally := slices.ContainsFunc(order, func(reader *node) bool { return !whole(reader) && slices.Contains(reader.inputs, n) })
		if whole(n) && (readLocally || slices.Contains(targets, n)) {
			wide = append(wide, n)
		}
	}
	if wide == nil {
		return nil
	}
	means, err := f.meansOver(ctx, f.survey(tiles, wide), wide)
	for i, mean := range means {
		for _, tile := range tiles {
			on := raster.Lattice{Frame: tile.frame, Cell: raster.WholeImage}
			f.memo.put(wide[i], tile, wire.Value{Field: &raster.Field{Lattice: on, Channels: len(mean), Data: mean}})
		}
	}
	return err
}

// survey returns the pieces that stand for a whole image: its tiles if it is
// small, and otherwise windows spread over it, so that little is computed twice.
func (f *Flow) survey(tiles []piece, wide []*node) []piece {
	const leastPixels, shareOfImage, window = 2_000_000, 25, 512
	e := tiles[0].example
	if e.Width*e.Height <= leastPixels {
		return tiles
	}
	cutter := f.tiling(wide)
	cutter.side, cutter.halo = min(cutter.side, max(window, cutter.align)), 0
	cutter.whole = 0
	windows := cutter.cut(e)
	count := max(leastPixels, e.Width*e.Height/shareOfImage) * len(windows) / (e.Width * e.Height)
	// Steps of the golden ratio scatter the windows, where even steps could follow one column.
	var sample []piece
	for i := range count + 1 {
		sample = append(sample, windows[int(float64(i)*0.6180339887*float64(len(windows)))%len(windows)])
	}
	return sample
}

// meansOver averages each node's one vector over the pieces, by their cores' areas.
func (f *Flow) meansOver(ctx context.Context, pieces []piece, nodes []*node) ([][]float32, error) {
	vectors := make([][][]float32, len(pieces))
	err := f.each(ctx, pieces, nodes, func(ctx context.Context, b *batch) error {
		err := b.evaluate(ctx, nodes...)
		for i := 0; err == nil && i < len(b.pieces); i++ {
			for _, n := range nodes {
				vectors[b.first+i] = append(vectors[b.first+i], slices.Clone(b.values[n][i].Field.Data))
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	areas := make([]int, len(pieces))
	for i, p := range pieces {
		areas[i] = p.core.Dx() * p.core.Dy()
	}
	means, total := make([][]float32, len(nodes)), float32(sum(areas))
	for n := range nodes {
		means[n] = make([]float32, len(vectors[0][n]))
		for i := range pieces {
			kernel.Axpy(means[n], float32(areas[i])/total, vectors[i][n])
		}
	}
	return means, nil
}
