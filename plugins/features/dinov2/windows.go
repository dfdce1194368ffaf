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
	// windowsPerHeld is a frame's windows for each one that is in the network at a time. The threads share those.
	windowsPerHeld = 4
	// resizeReach is how many cells beyond a window its interpolation can read.
	resizeReach = 2
)

// A span is a window's cells along one axis, with its share in each. The shares of all spans add up to 1 at every cell.
type span struct {
	first  int
	shares []float32
	place  vit.Place // of those cells in the window, if it is cut short
}

// spans covers some cells with the fewest windows, all of one size. Each fades into the next across their overlap.
func spans(cells, window int) []span {
	overlap := max(window/windowsPerOverlap, 1)
	count := max(kernel.DivideUp(cells-overlap, window-overlap), 1)
	size := kernel.DivideUp(cells+(count-1)*overlap, count)
	all, totals := make([]span, count), make([]float32, cells)
	for i := range all {
		all[i] = span{i * (cells - size) / max(count-1, 1), make([]float32, size), vit.Place{Whole: size}}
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
			within = append(within, span{from - first, s.shares[from-s.first : to-s.first], vit.Place{First: from - s.first, Whole: len(s.shares)}})
		}
	}
	return within
}

// blendWindows adds each window's features to out, in an order that no thread changes.
func (d *dinov2) blendWindows(c *sdk.Call, out, image raster.Field) error {
	across := spansOf(out.X/d.Cell, out.Cols(), kernel.DivideUp(out.ImageWidth, d.Cell), d.Window)
	down := spansOf(out.Y/d.Cell, out.Rows(), kernel.DivideUp(out.ImageHeight, d.Cell), d.Window)
	count, network := len(across)*len(down), d.network(c.Threads)
	atOnce := min(max(count/windowsPerHeld, 1), c.Threads)
	features, failures := make([]kernel.Grid, atOnce), make([]error, atOnce)
	window := func(i int) (columns, rows span) { return across[i%len(across)], down[i/len(across)] }
	for first := 0; first < count; first += atOnce {
		held := min(atOnce, count-first)
		parallel.For(held, held, func(_, i int) {
			columns, rows := window(first + i)
			features[i], failures[i] = d.describe(c, network, image, columns, rows, kernel.DivideUp(c.Threads, held))
		})
		if err := cmp.Or(failures...); err != nil {
			return err
		}
		for i := range held {
			columns, rows := window(first + i)
			blend(out.Grid(), features[i], columns, rows)
		}
	}
	return nil
}

// blend adds a window's share of its features.
func blend(out, features kernel.Grid, columns, rows span) {
	for y, tall := range rows.shares {
		for x, wide := range columns.shares {
			kernel.Axpy(out.Line(rows.first+y).Row(columns.first+x), tall*wide, features.Line(y).Row(x))
		}
	}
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
func (d *dinov2) describe(c *sdk.Call, network *vit.Network, image raster.Field, across, down span, threads int) (kernel.Grid, error) {
	config, out := network.Config, kernel.NewGrid(len(across.shares), len(down.shares), d.channels())
	return out, network.Forward(d.enlarge(image, across, down), across.place, down.place, threads, func(blocks int, tokens kernel.Matrix) error {
		if place := slices.Index(d.Layers, blocks); place >= 0 {
			for patch := range out.Width * out.Height {
				network.Normalise(out.Data[patch*out.Channels+place*config.Width:][:config.Width], tokens.Row(1+patch))
			}
		}
		return c.Err()
	})
}
