package feed

import (
	"image"
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Source is the box of the file's image that the view is drawn from.
func (v View) Source() raster.Box {
	plane, box := v.unturnedFrame(), v.Frame.Box()
	if v.isZoomed() {
		across, down := v.zoomAxes()
		plane.Min.X, plane.Max.X = across.span()
		plane.Min.Y, plane.Max.Y = down.span()
	}
	box.Min.X, box.Min.Y, box.Max.X, box.Max.Y = plane.Min.X, plane.Min.Y, plane.Max.X, plane.Max.Y
	return box
}

// Pixels fills dst, a field over the view's frame. read fills a field that has the size of [View.Source].
func (v View) Pixels(dst raster.Field, read func(raster.Field) error) error {
	source := dst
	if !v.IsPlain() {
		source = raster.NewField(raster.Lattice{Frame: v.Frame.WithBox(v.Source()), Cell: 1}, dst.Channels)
	}
	if err := read(source); err != nil {
		return err
	}
	for z := range dst.Slices() {
		v.drawSlice(dst.Slice(z), source.Slice(z))
	}
	return nil
}

func (v View) drawSlice(dst, source raster.Field) {
	unturned := source
	if v.isZoomed() {
		unturned = dst
		if size := v.unturnedFrame().Size(); v.orientation != 0 {
			unturned = raster.NewField(raster.Lattice{Frame: raster.WholeFrame(size.X, size.Y), Cell: 1}, dst.Channels)
		}
		v.zoom(unturned, source)
	}
	v.exposure.apply(unturned)
	if v.orientation != 0 {
		turn(dst.Data, unturned.Data, dst.Channels, v, v.unturnedFrame())
	}
}

// Labels returns the view of a mask that covers at least [View.Source]. It may share the mask's memory.
func (v View) Labels(source raster.Mask) raster.Mask {
	if v.IsPlain() && source.Box() == v.Frame.Box() {
		return raster.Mask{Frame: v.Frame, Labels: source.Labels}
	}
	mask := raster.Mask{Frame: v.Frame, Labels: make([]uint8, v.Frame.Pixels())}
	for z := range mask.Slices() {
		slice := source.Slice(v.Frame.Z + z - source.Z)
		labels, covered := slice.Labels, slice.Box().Plane()
		if v.isZoomed() {
			labels, covered = v.zoomLabels(slice), v.unturnedFrame()
		}
		turn(mask.Slice(z).Labels, labels, 1, v, covered)
	}
	return mask
}

// turn copies one slice of the view's pixels, of n values each, from src, which covers a part of the unturned image.
func turn[T any](dst, src []T, n int, v View, covered image.Rectangle) {
	const leastCopied = 8 // values; a loop moves fewer sooner than a call does
	index := func(x, y int) int {
		at := v.unturned(x, y).Sub(covered.Min)
		return (at.Y*covered.Dx() + at.X) * n
	}
	step, width := index(1, 0)-index(0, 0), v.Frame.Width*n
	for y := range v.Frame.Height {
		row, at := dst[y*width:][:width], index(0, y)
		if step == n {
			copy(row, src[at:])
			continue
		}
		for x := 0; x < width; x, at = x+n, at+step {
			if n >= leastCopied {
				copy(row[x:x+n], src[at:])
				continue
			}
			for i := range n {
				row[x+i] = src[at+i]
			}
		}
	}
}

// zoomLabels gives each pixel of the unturned frame the nearest label.
func (v View) zoomLabels(source raster.Mask) []uint8 {
	to := v.unturnedFrame()
	columns, labels := make([]int, to.Dx()), make([]uint8, 0, to.Dx()*to.Dy())
	for x := range columns {
		columns[x] = v.unzoomed(image.Pt(to.Min.X+x, 0)).X - source.X
	}
	for y := to.Min.Y; y < to.Max.Y; y++ {
		line := source.Labels[(v.unzoomed(image.Pt(0, y)).Y-source.Y)*source.Width:]
		for _, x := range columns {
			labels = append(labels, line[x])
		}
	}
	return labels
}

// zoom interpolates the unturned frame from its source.
func (v View) zoom(dst, source raster.Field) {
	acrossAxis, downAxis := v.zoomAxes()
	across, down := acrossAxis.weights(), downAxis.weights()
	line := kernel.NewMatrix(source.Width, source.Channels)
	for y := range dst.Height {
		down.MulRow(line.Data, y, source.Grid().Lines())
		across.Mul(dst.Grid().Line(y), line)
	}
}

// A zoomAxis is the pixels [from, to) of an axis that is zoomed from original pixels to length.
type zoomAxis struct{ from, to, length, original int }

func (v View) zoomAxes() (across, down zoomAxis) {
	frame, size := v.unturnedFrame(), v.zoomedSize()
	return zoomAxis{frame.Min.X, frame.Max.X, size.X, v.original.X}, zoomAxis{frame.Min.Y, frame.Max.Y, size.Y, v.original.Y}
}

// place is where the centre of a zoomed pixel lies among the original ones.
func (a zoomAxis) place(pixel int) float64 {
	return min(max((float64(pixel)+0.5)*float64(a.original)/float64(a.length)-0.5, 0), float64(a.original-1))
}

// span is the original pixels that interpolation reads.
func (a zoomAxis) span() (first, end int) {
	return int(a.place(a.from)), min(int(a.place(a.to-1))+2, a.original)
}

// weights has a row for each zoomed pixel, and a column for each pixel of the span.
func (a zoomAxis) weights() *kernel.Sparse {
	first, end := a.span()
	weights := new(kernel.Sparse)
	for pixel := a.from; pixel < a.to; pixel++ {
		before, share := math.Modf(a.place(pixel))
		weights.Add(int(before)-first, float32(1-share))
		weights.Add(min(int(before)+1, end-1)-first, float32(share))
		weights.EndRow()
	}
	return weights
}
