package flow

import (
	"image"
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// zoomed returns a whole piece as it would be, had its image been stored at another size.
func (p piece) zoomed(factor float64) piece {
	scale := func(length int) int { return max(1, int(math.Round(float64(length)*factor))) }
	p.frame = raster.WholeFrame(scale(p.frame.Width), scale(p.frame.Height))
	p.core = image.Rect(0, 0, p.frame.Width, p.frame.Height)
	return p
}

// storedSize is the size of the piece's image, zoomed but not turned.
func (p piece) storedSize() (width, height int) {
	if p.orientation&transposed != 0 {
		return p.frame.ImageHeight, p.frame.ImageWidth
	}
	return p.frame.ImageWidth, p.frame.ImageHeight
}

func (p piece) isZoomed() bool {
	width, height := p.storedSize()
	return width != p.example.Width || height != p.example.Height
}

// unzoomed returns the pixel of the file's image that is nearest to one from [piece.stored].
func (p piece) unzoomed(at image.Point) image.Point {
	width, height := p.storedSize()
	return image.Pt((2*at.X+1)*p.example.Width/(2*width), (2*at.Y+1)*p.example.Height/(2*height))
}

// zoomMask returns the labels of the piece's stored frame.
func zoomMask(whole raster.Mask, p piece) raster.Mask {
	to := p.storedFrame()
	columns, labels := make([]int, to.Width), make([]uint8, 0, to.Pixels())
	for x := range columns {
		columns[x] = p.unzoomed(image.Pt(to.X+x, 0)).X
	}
	for y := range to.Height {
		line := whole.Labels[p.unzoomed(image.Pt(0, to.Y+y)).Y*whole.Width:]
		for _, x := range columns {
			labels = append(labels, line[x])
		}
	}
	return raster.Mask{Frame: to, Labels: labels}
}

// zoomImage fills dst, a frame of the zoomed image, from the part of the file's
// image, whole, that read gives it.
func zoomImage(dst raster.Field, whole raster.Frame, read func(raster.Field) error) error {
	across, left, right := zoomRule(dst.X, dst.Width, dst.ImageWidth, whole.Width)
	down, top, bottom := zoomRule(dst.Y, dst.Height, dst.ImageHeight, whole.Height)
	src := raster.NewField(raster.Lattice{Frame: reframe(whole, image.Rect(left, top, right, bottom)), Cell: 1}, dst.Channels)
	if err := read(src); err != nil {
		return err
	}
	line := kernel.NewMatrix(src.Width, src.Channels)
	for y := range dst.Height {
		down.MulRow(line.Data, y, src.Grid().Lines())
		across.Mul(dst.Grid().Line(y), line)
	}
	return nil
}

// zoomRule interpolates count pixels, from first on, of an axis that is zoomed
// from original pixels to length. Its columns are the original's [from, to).
func zoomRule(first, count, length, original int) (rule *kernel.Sparse, from, to int) {
	place := func(i int) float64 {
		return min(max((float64(i)+0.5)*float64(original)/float64(length)-0.5, 0), float64(original-1))
	}
	rule, from, to = new(kernel.Sparse), int(place(first)), min(int(place(first+count-1))+2, original)
	for i := first; i < first+count; i++ {
		before, share := math.Modf(place(i))
		rule.Add(int(before)-from, float32(1-share))
		rule.Add(min(int(before)+1, to-1)-from, float32(share))
		rule.EndRow()
	}
	return rule, from, to
}
