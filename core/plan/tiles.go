package plan

import (
	"math"
	"slices"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

const (
	// TileBytes is the most that the fields of one tile should take, and wholeBytes those of an image that is
	// labelled uncut. They are not shares of the user's budget, which would then decide where seams lie.
	TileBytes, wholeBytes = 380_000_000, 1_000_000_000
	// A tile need be no larger than sidesPerHalo times its stages' reach, as its halo then costs
	// little, or than ampleSide, as its calls then do.
	sidesPerHalo, ampleSide = 16, 2048
	// leastSide is the side below which tiles would be mostly halo.
	leastSide = 512
	// usualHalo is as much context as even the smallest tile gets, if its stages reach
	// that far, and mostHaloZ the most that any gets through the slices.
	usualHalo, mostHaloZ = 96, 16
	// seamlessHalo is the context that the parts of a tile get, so that their labels are the tile's.
	seamlessHalo = 192
	// innerCell is a multiple of the cell sizes that stages are likely to use inside.
	innerCell, innerCellInBlock = 32, 8
	// mostAlign keeps cells with no common factor from forcing tiles far past their size.
	mostAlign = 320
)

// Demands are what some stages, taken together, ask of a tile.
type Demands struct {
	BytesPerPixel float64
	// Reach and ReachZ are the sums of the stages' reaches along the longest path.
	Reach, ReachZ int
	// ImageReach is the longest reach of a stage that reads the image itself, as a network does. Unlike a sum of reaches, it need not fade.
	ImageReach int
	// Tiles must start at multiples of Align and AlignZ, and should at multiples of the Cells.
	Align, AlignZ int
	Cells         []int
	// Global is set if some stage's answer for a pixel depends on its whole frame, as a hierarchy's does.
	Global bool
	// WholeOnly is set if some stage acts only on images that are not cut. Training then cuts no more than labelling does.
	WholeOnly bool
	// Volumes is set if some stage takes several slices at once, and OneSlice if the answer is for one at a time.
	Volumes, OneSlice bool
}

// A Tiling cuts large images into overlapping tiles. It depends on the stages
// alone: never on the machine, the threads or the memory budget.
type Tiling struct {
	demands     Demands
	pixels      int // the most in a tile, halo included
	uncut       int // the most in an image that is not cut
	halo, align raster.Point
	blockDepth  int // the slices in a block, halo included
	depth       int // the most slices in a core, or 0 for as many as fit
}

// NewTiling returns the tiling that meets the demands.
func NewTiling(d Demands) Tiling {
	align, alignZ := alignment(d, innerCell, mostAlign), max(d.AlignZ, 1)
	side := min(int(math.Sqrt(TileBytes/d.BytesPerPixel)), max(sidesPerHalo*d.Reach, ampleSide))
	side = max(side, leastSide, 3*align)
	// The outer part of a long reach matters little, and would cost more than the tile's core.
	halo := kernel.RoundUp(min(d.Reach, max(side/sidesPerHalo, usualHalo)), align)
	t := Tiling{demands: d, pixels: side * side, uncut: side * side, halo: raster.Point{X: halo, Y: halo}, align: raster.Point{X: align, Y: align, Z: 1}, depth: 1}
	if d.Volumes {
		t.halo.Z, t.align.Z = kernel.RoundUp(min(d.ReachZ, mostHaloZ), alignZ), alignZ
		if !d.OneSlice {
			t.depth = 0
		}
	}
	if d.WholeOnly {
		return t.ForLabelling()
	}
	return t
}

// alignment is a multiple of inner and of what the stages need, and of as many of their cells as keep it within most.
func alignment(d Demands, inner, most int) int {
	align := feed.LCM(inner, max(d.Align, 1))
	for _, cell := range slices.Sorted(slices.Values(d.Cells)) {
		if wider := feed.LCM(align, cell); wider <= most {
			align = wider
		}
	}
	return align
}

// ForLabelling returns the tiling with larger images left uncut. Training does better
// with several tiles at once, and labels are better for having no seam.
func (t Tiling) ForLabelling() Tiling {
	t.uncut = max(t.pixels, int(wholeBytes/t.demands.BytesPerPixel))
	return t
}

// LeastPart is the fewest pixels that [Tiling.Parts] can bring a tile down to.
func (t Tiling) LeastPart(tile feed.View) int {
	if t.demands.Global || tile.Frame.Slices() > 1 {
		return tile.Frame.Pixels()
	}
	halo := t.partHalo()
	side := max(2*halo+min(halo, kernel.RoundUp(seamlessHalo, t.align.X)), leastSide)
	return min(side, tile.Frame.Width) * min(side, tile.Frame.Height)
}

func (t Tiling) partHalo() int {
	reach := max(min(t.demands.Reach, seamlessHalo), t.demands.ImageReach)
	return max(kernel.RoundUp(reach, t.align.X), t.halo.X)
}

// Parts cuts a tile of a whole view into parts of at most so many pixels, for a budget that cannot hold it.
// They see nothing beyond the tile, and enough of it that their labels are the tile's at nearly every pixel.
func (t Tiling) Parts(whole, tile feed.View, pixels int) []feed.View {
	if tile.Frame.Pixels() <= pixels {
		return []feed.View{tile}
	}
	t.pixels, t.uncut, t.halo.X, t.halo.Y = pixels, 0, t.partHalo(), t.partHalo()
	parts := t.CutBox(whole, tile.Core)
	for i, part := range parts {
		parts[i].Frame = part.Frame.WithBox(part.Frame.Box().Intersect(tile.Frame.Box()))
	}
	return parts
}

// Pixels is the most that a tile of a flat image has.
func (t Tiling) Pixels() int { return t.pixels }

// Cut returns a whole view as it is if it fits, and otherwise in tiles of about equal size.
func (t Tiling) Cut(whole feed.View) []feed.View { return t.CutBox(whole, whole.Core) }

// CutBox returns tiles whose cores cover a box of a whole view. They start where
// cells do, so that their cells are the whole image's. An image that need not
// be cut is not, even for a small box, which so gets the labels of the whole.
func (t Tiling) CutBox(whole feed.View, box raster.Box) []feed.View {
	if whole.Frame.Slices() > 1 && t.halo.Z > 0 {
		t = t.inBlocks(whole.Frame)
	}
	return t.cut(whole, box)
}

func (t Tiling) cut(whole feed.View, box raster.Box) []feed.View {
	image := whole.Frame.Box()
	depth := t.coreDepth(image)
	frameDepth := min(kernel.RoundUp(depth, t.align.Z)+2*t.halo.Z, image.Depth())
	covered := t.aligned(box).Intersect(image)
	width, height := image.Width(), image.Height()
	if width*height*frameDepth <= t.uncut {
		covered.Min.X, covered.Min.Y, covered.Max.X, covered.Max.Y = 0, 0, width, height
	} else {
		width, height = t.coreSize(covered, image, t.pixels/frameDepth)
	}
	if depth == image.Depth() {
		covered.Min.Z, covered.Max.Z = 0, depth
	}
	var tiles []feed.View
	for z := covered.Min.Z; z < covered.Max.Z; z += depth {
		for y := covered.Min.Y; y < covered.Max.Y; y += height {
			for x := covered.Min.X; x < covered.Max.X; x += width {
				core := raster.Box{Min: raster.Point{X: x, Y: y, Z: z}, Max: raster.Point{X: x + width, Y: y + height, Z: z + depth}}.Intersect(covered)
				tile := whole.Cut(t.aligned(core), t.halo)
				tile.Core = core.Intersect(box)
				if !tile.Core.Empty() {
					tiles = append(tiles, tile)
				}
			}
		}
	}
	return tiles
}

// aligned is the least box around another whose corners are on the alignment.
func (t Tiling) aligned(b raster.Box) raster.Box {
	return raster.Box{
		Min: raster.Point{X: b.Min.X / t.align.X * t.align.X, Y: b.Min.Y / t.align.Y * t.align.Y, Z: b.Min.Z / t.align.Z * t.align.Z},
		Max: raster.Point{X: kernel.RoundUp(b.Max.X, t.align.X), Y: kernel.RoundUp(b.Max.Y, t.align.Y), Z: kernel.RoundUp(b.Max.Z, t.align.Z)},
	}
}

// inBlocks is the tiling of a volume, whose tiles are about cubes in real lengths. A halo lies
// on six sides of one, so it gets less than a flat tile's, and cells that are wider than that may shift.
func (t Tiling) inBlocks(volume raster.Frame) Tiling {
	const sidesPerBlockHalo = 8
	_, gap := volume.Spacing.Ratios()
	depth := int(math.Cbrt(float64(t.pixels) / gap / gap))
	t.halo.Z = min(t.halo.Z, kernel.RoundUp(max(depth/sidesPerBlockHalo, 1), t.align.Z))
	t.blockDepth = max(depth, (sidesPerBlockHalo-2)*t.halo.Z) // rounding may have widened the halo
	halo := max(int(math.Sqrt(float64(t.pixels/min(t.blockDepth, volume.Slices()))))/sidesPerBlockHalo, 1)
	align := alignment(t.demands, innerCellInBlock, halo)
	halo = min(kernel.RoundUp(t.demands.Reach, align), max(halo/align, 1)*align)
	t.halo.X, t.halo.Y, t.align.X, t.align.Y = halo, halo, align, align
	return t
}

// coreDepth is the slices in a tile's core: all if they fit, and otherwise those of a block that is about a cube.
func (t Tiling) coreDepth(image raster.Box) int {
	switch {
	case t.depth != 0:
		return t.depth
	case image.Pixels() <= t.uncut:
		return image.Depth()
	}
	slices := max(t.blockDepth, t.pixels/(image.Width()*image.Height())) - 2*t.halo.Z
	return min(max(slices/t.align.Z, 1)*t.align.Z, image.Depth())
}

// coreSize chooses, among grids over a box whose tiles keep within an area, the one that computes the fewest pixels.
func (t Tiling) coreSize(box, image raster.Box, area int) (width, height int) {
	across := axis{box.Min.X, box.Max.X, image.Width(), t.halo.X, t.align.X}
	down := axis{box.Min.Y, box.Max.Y, image.Height(), t.halo.Y, t.align.Y}
	// If even the smallest tiles are too large, they are made no smaller than their halo.
	width, height = max(t.halo.X, t.align.X), max(t.halo.Y, t.align.Y)
	least, rows := math.MaxInt, down.length()/down.align+1
	for cols := 1; cols <= across.length()/across.align+1; cols++ {
		fits := func(rows int) bool { return across.widest(cols)*down.widest(rows) <= area }
		if !fits(rows) {
			continue
		}
		for rows > 1 && fits(rows-1) { // narrower tiles can only be taller
			rows--
		}
		if pixels := across.total(cols) * down.total(rows); pixels < least {
			least, width, height = pixels, across.step(cols), down.step(rows)
		}
	}
	return width, height
}

// An axis is the pixels [from, to) of an image of some size, which are cut into parts.
type axis struct{ from, to, size, halo, align int }

func (a axis) length() int { return a.to - a.from }

func (a axis) step(parts int) int { return kernel.RoundUp((a.length()+parts-1)/parts, a.align) }

// framed is the length of the part that starts at a pixel, with its halo.
func (a axis) framed(start, parts int) int {
	return min(min(start+a.step(parts), a.to)+a.halo, a.size) - max(start-a.halo, 0)
}

// widest is at least the longest part with its halo.
func (a axis) widest(parts int) int {
	if parts > 2 {
		return a.step(parts) + 2*a.halo
	}
	return max(a.framed(a.from, parts), a.framed(a.from+a.step(parts), parts))
}

// total is about the length of all parts with their halos.
func (a axis) total(parts int) int { return a.length() + 2*a.halo*(parts-1) }

// Windows returns a few small views, of equal size and without halos, that stand
// for the slices of a tile in an image that is too large to be seen at once.
func (t Tiling) Windows(whole, tile feed.View) []feed.View {
	const (
		count       = 8
		shareOfTile = 0.4
		golden      = 0.6180339887 // its multiples scatter the windows, where even steps would follow a diagonal
	)
	image := whole.Frame.Box()
	side := max(int(math.Sqrt(shareOfTile*float64(t.pixels)/count/float64(tile.Frame.Slices())))/t.align.X, 1) * t.align.X
	width, height := min(side, image.Width()), min(side, image.Height())
	place := func(share float64, room int) int { return int(share*float64(room)) / t.align.X * t.align.X }
	windows := make([]feed.View, count)
	for i := range windows {
		_, across := math.Modf((float64(i) + 0.5) * golden)
		box := tile.Frame.Box()
		box.Min.X, box.Min.Y = place(across, image.Width()-width), place((float64(i)+0.5)/count, image.Height()-height)
		box.Max.X, box.Max.Y = box.Min.X+width, box.Min.Y+height
		windows[i] = whole.Cut(box, raster.Point{})
	}
	return windows
}
