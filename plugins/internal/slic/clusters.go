package slic

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A point is a colour and a position in pixels, or a sum of them.
type point struct{ l, a, b, x, y, count float32 }

func (p *point) add(q point) {
	p.l, p.a, p.b, p.x, p.y, p.count = p.l+q.l, p.a+q.a, p.b+q.b, p.x+q.x, p.y+q.y, p.count+q.count
}

func (p *point) mean() point {
	return point{p.l / p.count, p.a / p.count, p.b / p.count, p.x / p.count, p.y / p.count, 1}
}

func (p *point) colourDistance(l, a, b float32) float32 {
	return (p.l-l)*(p.l-l) + (p.a-a)*(p.a-a) + (p.b-b)*(p.b-b)
}

// clusters are seeded on an even lattice. The lines through the seeds cut the
// image into boxes, and the pixels of a box choose among the seeds at its corners.
type clusters struct {
	lab           kernel.Grid
	xs, ys        []int // the boxes' bounds: 0, each seed's coordinate, and the image's size
	cols, rows    int
	centres       []point
	spatialWeight float32 // what a squared pixel of distance counts in squared colour
	stride        int     // between the pixels that move the centres
}

func boxBounds(length, size int) []int {
	seeds, bounds := max(1, (length+size/2)/size), []int{0}
	for i := range seeds {
		bounds = append(bounds, (2*i+1)*length/(2*seeds))
	}
	return append(bounds, length)
}

func newClusters(lab kernel.Grid, size int, compactness float64) *clusters {
	c := &clusters{lab: lab, xs: boxBounds(lab.Width, size), ys: boxBounds(lab.Height, size), stride: 1}
	c.cols, c.rows, c.spatialWeight = len(c.xs)-2, len(c.ys)-2, float32(math.Pow(compactness/float64(size), 2))
	if size >= 6 {
		c.stride = 2
	}
	for _, y := range c.ys[1 : c.rows+1] {
		for _, x := range c.xs[1 : c.cols+1] {
			c.centres = append(c.centres, pointAt(lab, x, y))
		}
	}
	return c
}

func pointAt(lab kernel.Grid, x, y int) point {
	colour := lab.Data[3*(y*lab.Width+x):][:3]
	return point{colour[0], colour[1], colour[2], float32(x), float32(y), 1}
}

// assign gives every pixel its nearest centre.
func (c *clusters) assign(nearest []int32, threads int) {
	parallel.For(threads, c.rows+1, func(_, band int) {
		for y := c.ys[band]; y < c.ys[band+1]; y++ {
			c.assignLine(nearest[y*c.lab.Width:], band, y, 1)
		}
	})
}

// move takes each centre to the mean of its pixels. It uses nearest as scratch space.
func (c *clusters) move(nearest []int32, threads int) {
	// A row of centres draws on the bands of boxes above and below it: one odd and one even.
	sums := [2][]point{make([]point, len(c.centres)), make([]point, len(c.centres))}
	parallel.For(threads, c.rows+1, func(_, band int) {
		for y := kernel.RoundUp(c.ys[band], c.stride); y < c.ys[band+1]; y += c.stride {
			line := nearest[y*c.lab.Width:]
			c.assignLine(line, band, y, c.stride)
			for x := 0; x < c.lab.Width; x += c.stride {
				sums[band%2][line[x]].add(pointAt(c.lab, x, y))
			}
		}
	})
	for i, sum := range sums[0] {
		sum.add(sums[1][i])
		if sum.count > 0 {
			c.centres[i] = sum.mean()
		}
	}
}

func (c *clusters) assignLine(nearest []int32, band, y, stride int) {
	upper, lower := max(band-1, 0)*c.cols, min(band, c.rows-1)*c.cols
	colours := c.lab.Lines().Row(y)
	for box := range c.cols + 1 {
		left, right := max(box-1, 0), min(box, c.cols-1)
		corners := [4]int{upper + left, upper + right, lower + left, lower + right}
		for x := kernel.RoundUp(c.xs[box], stride); x < c.xs[box+1]; x += stride {
			l, a, b := colours[3*x], colours[3*x+1], colours[3*x+2]
			// Distances' bits order as they do, so the least is found without a branch
			// once the last two bits say whose it is.
			least := uint32(math.MaxUint32)
			for corner, i := range &corners {
				centre := &c.centres[i]
				dx, dy := centre.x-float32(x), centre.y-float32(y)
				least = min(least, math.Float32bits(centre.colourDistance(l, a, b)+c.spatialWeight*(dx*dx+dy*dy))&^3|uint32(corner))
			}
			nearest[x] = int32(corners[least&3])
		}
	}
}
