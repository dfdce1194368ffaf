package dinov2

import (
	"cmp"
	"slices"

	"github.com/potts/potts/plugins/features/dinov2/internal/vit"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

const (
	// windowsPerOverlap is a window's side in units of what it shares with the next. Work grows with the overlap.
	windowsPerOverlap = 8
	// resizeReach is how many cells beyond a window its interpolation can read.
	resizeReach = 2
)

// A span is a window's cells along one axis, with its share in each. The shares of all spans add up to 1 at every cell.
type span struct {
	first  int
	shares []float32
}

// spans covers some cells with the fewest windows, all of one size. Each fades into the next across their overlap.
func spans(cells, window int) []span {
	overlap := max(window/windowsPerOverlap, 1)
	count := max(divideUp(cells-overlap, window-overlap), 1)
	size := divideUp(cells+(count-1)*overlap, count)
	all, totals := make([]span, count), make([]float32, cells)
	for i := range all {
		all[i] = span{i * (cells - size) / max(count-1, 1), make([]float32, size)}
		for j := range size {
			all[i].shares[j] = float32(min(j, size-1-j)) + 0.5
		}
		kernel.Axpy(totals[all[i].first:][:size], 1, all[i].shares)
	}
	for _, s := range all {
		kernel.Divide(s.shares, s.shares, totals[s.first:])
	}
	return all
}

// spansOf returns what lies of a whole image's windows within some of its cells, and counts from the first of those.
// So a tile has the windows that the whole would have, and only those that cross its edge are cut short.
func spansOf(first, cells, imageCells, window int) (within []span) {
	for _, s := range spans(max(imageCells, first+cells), window) {
		if from, to := max(s.first, first), min(s.first+len(s.shares), first+cells); from < to {
			within = append(within, span{from - first, s.shares[from-s.first : to-s.first]})
		}
	}
	return within
}

func divideUp(n, by int) int { return (n + by - 1) / by }

// blendWindows adds each window's features to out, in an order that no thread changes.
func (d *dinov2) blendWindows(c *sdk.Call, out, image raster.Field) error {
	across := spansOf(out.X/d.Cell, out.Cols(), divideUp(out.ImageWidth, d.Cell), d.Window)
	down := spansOf(out.Y/d.Cell, out.Rows(), divideUp(out.ImageHeight, d.Cell), d.Window)
	count := len(across) * len(down)
	features, failures := make([]kernel.Grid, count), make([]error, count)
	network := d.network(c.Threads)
	parallel.For(c.Threads, count, func(_, i int) {
		features[i], failures[i] = d.describe(c, network, d.enlarge(image, across[i%len(across)], down[i/len(across)]), divideUp(c.Threads, count))
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	for i, window := range features {
		columns, rows := across[i%len(across)], down[i/len(across)]
		for y, tall := range rows.shares {
			for x, wide := range columns.shares {
				kernel.Axpy(out.Grid().Line(rows.first+y).Row(columns.first+x), tall*wide, window.Line(y).Row(x))
			}
		}
	}
	return nil
}

// enlarge returns a window of the image, at the size at which each cell is a patch.
func (d *dinov2) enlarge(image raster.Field, across, down span) kernel.Grid {
	patch, cell := d.Weights.Config.Patch, float64(d.Cell)/float64(image.Cell)
	axis := func(s span) vit.Axis {
		return vit.Axis{Count: len(s.shares) * patch, Start: float64(s.first) * cell, Step: cell / float64(patch), Smooth: true}
	}
	return vit.Resize(image.Grid(), axis(across), axis(down))
}

// describe returns the features of each patch of a window.
func (d *dinov2) describe(c *sdk.Call, network *vit.Network, window kernel.Grid, threads int) (kernel.Grid, error) {
	config := network.Config
	out := kernel.NewGrid(window.Width/config.Patch, window.Height/config.Patch, d.channels())
	return out, network.Forward(window, threads, func(blocks int, tokens kernel.Matrix) error {
		if place := slices.Index(d.Layers, blocks); place >= 0 {
			for patch := range out.Width * out.Height {
				network.Normalise(out.Data[patch*out.Channels+place*config.Width:][:config.Width], tokens.Row(1+patch))
			}
		}
		return c.Err()
	})
}
