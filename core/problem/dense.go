package problem

import (
	"github.com/potts/potts/sdk/energy"
)

// The usual two kernels of a dense CRF: a near one over position, and a far one over position and colour.
const (
	denseKernels          = 2
	nearWidth, nearWeight = 3, 3   // pixels, nats
	farWidth, farWeight   = 80, 10 // the same
	colourWidth           = 13     // of 255
	positionDims          = 2
)

// A picture is a grid's image, with one or three values for each node.
type picture struct{ array }

func (p picture) width() int    { return p.Shape[1] }
func (p picture) nodes() int    { return p.Shape[0] * p.Shape[1] }
func (p picture) channels() int { return p.Len() / p.nodes() }

// eachPixel reads the picture row by row.
func (p picture) eachPixel(visit func(x, y int, levels []float32)) error {
	node, channels, width := 0, p.channels(), p.width()
	for run, err := range runsOf[float32](p.array, partSize*channels) {
		if err != nil {
			return err
		}
		for ; len(run) > 0; run, node = run[channels:], node+1 {
			visit(node%width, node/width, run[:channels])
		}
	}
	return nil
}

func (p picture) kernels(allocate allocator, perNat float64) ([]energy.Term, error) {
	near := energy.Term{Form: energy.Kernel, Values: []float32{float32(nearWeight * perNat)}, Dims: positionDims}
	far := energy.Term{Form: energy.Kernel, Values: []float32{float32(farWeight * perNat)}, Dims: positionDims + p.channels()}
	points, err := allocate(p.nodes() * (near.Dims + far.Dims))
	if err != nil {
		return nil, err
	}
	near.Points, far.Points = points[:0], points[p.nodes()*near.Dims:][:0]
	err = p.eachPixel(func(x, y int, levels []float32) {
		near.Points = append(near.Points, float32(x)/nearWidth, float32(y)/nearWidth)
		far.Points = append(far.Points, float32(x)/farWidth, float32(y)/farWidth)
		for _, level := range levels {
			far.Points = append(far.Points, level/colourWidth)
		}
	})
	return []energy.Term{near, far}, err
}

// occupiedCells counts the cubes, each as wide as the far kernel, that hold some pixel. A fast filter's
// memory grows with them. They are few in a photograph, and nearly as many as the pixels in noise.
func (p picture) occupiedCells() (cells int, err error) {
	band := map[[4]int32]struct{}{} // the cubes of farWidth rows
	err = p.eachPixel(func(x, y int, levels []float32) {
		if x == 0 && y%farWidth == 0 {
			cells += len(band)
			clear(band)
		}
		cell := [4]int32{int32(x / farWidth)}
		for i, level := range levels {
			cell[1+i] = int32(level / colourWidth)
		}
		band[cell] = struct{}{}
	})
	return cells + len(band), err
}
