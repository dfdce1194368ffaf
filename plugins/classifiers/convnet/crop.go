package convnet

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/raster"
)

// A cropper draws the crops that the network is trained on.
type cropper struct {
	*pool
	options *convnet
	size    raster.Point // in the output's cells
	classes [][]spot     // byObject, without the classes that have no object
	weights [][sizeSteps]float32
	// settling shows crops as they are stored, with pixels that count alike. Turns hide whatever has a
	// direction, such as shadows or masks that are drawn a little to one side, and weights enlarge small objects.
	settling bool
}

func newCropper(m *convnet, p *pool) *cropper {
	c := &cropper{pool: p, options: m, size: m.cropSize(), weights: p.objectWeights(m.Objects)}
	for _, spots := range p.byObject {
		if len(spots) > 0 {
			c.classes = append(c.classes, spots)
		}
	}
	return c
}

// draw chooses a crop: around an object of a class that is drawn evenly, or around any labelled cell.
func (c *cropper) draw(random *rand.Rand) (*example, view) {
	spots := c.byArea
	if len(spots) == 0 || random.Float64() < c.options.Balance {
		spots = c.classes[random.IntN(len(c.classes))]
	}
	at := spots[random.IntN(len(spots))]
	e := &c.examples[at.example]

	v, zoom := c.orient(random)
	// The crop's first cell is drawn so that it holds the spot, and stays inside the example if it can.
	first := func(spot, length, crop int, zoom float64) float64 {
		covered := max(int(float64(crop)*zoom), 1)
		return float64(max(min(spot-random.IntN(covered), length-covered), 0)) + float64(covered-crop)/2
	}
	cell, level := int(at.cell), c.layout.Levels[0]
	side := float64(level.Cell)
	left, top := first(cell%e.size.X, e.size.X, c.size.X, zoom), first(cell/e.size.X%e.size.Y, e.size.Y, c.size.Y, zoom)
	front := first(cell/e.size.X/e.size.Y, e.size.Z, c.size.Z, 1)
	// It turns about its middle.
	middle := place{x: side * float64(c.size.X) / 2, y: side * float64(c.size.Y) / 2}
	turned := v.at(middle)
	v.corner = place{side*left + middle.x - turned.x, side*top + middle.y - turned.y, front * float64(level.CellDepth)}
	c.jitter(&v, random)
	return e, v
}

// orient mirrors and turns a view. Half of all views are also zoomed, and turned by any angle if quarter turns
// are allowed. The others are not blurred by interpolation, just as images will not be in prediction.
func (c *cropper) orient(random *rand.Rand) (v view, zoom float64) {
	if c.settling {
		return asStored, 1
	}
	const mirrored, upsideDown, transposed = 1, 2, 4
	zoom, angle := 1.0, 0.0
	if c.options.Zoom > 1 && random.IntN(2) == 0 {
		zoom = math.Pow(c.options.Zoom, 2*random.Float64()-1)
		if c.options.Orientations > transposed {
			angle = (random.Float64() - 0.5) * math.Pi / 2
		}
	}
	sin, cos := math.Sincos(angle)
	v.across, v.down = place{x: zoom * cos, y: zoom * sin}, place{x: -zoom * sin, y: zoom * cos}
	orientation := random.IntN(c.options.Orientations)
	if orientation&mirrored != 0 {
		v.across = place{x: -v.across.x, y: -v.across.y}
	}
	if orientation&upsideDown != 0 {
		v.down = place{x: -v.down.x, y: -v.down.y}
	}
	if orientation&transposed != 0 {
		v.across, v.down = v.down, v.across
	}
	return v, zoom
}

// jitter changes the contrast of all channels together, and the level of each.
func (c *cropper) jitter(v *view, random *rand.Rand) {
	draw := func() float64 { return c.options.Jitter * (2*random.Float64() - 1) }
	v.gain = float32(math.Exp(draw()))
	for _, in := range c.layout.Inputs {
		shifts := make([]float32, len(in.Scaler.Mean))
		for channel := range shifts {
			shifts[channel] = float32(draw())
		}
		v.shifts = append(v.shifts, shifts)
	}
}

// truth writes the labels and weights of one row of a crop. Cells beyond the example are ignored.
func (c *cropper) truth(labels []uint8, weights []float32, e *example, v view, z, y int) {
	level := c.layout.Levels[0]
	side := float64(level.Cell)
	start := v.at(place{side / 2, side * (float64(y) + 0.5), float64(level.CellDepth) * (float64(z) + 0.5)})
	left, top, slice := start.x/side, start.y/side, int(start.z)/level.CellDepth
	for i := range labels {
		col, row := left+float64(i)*v.across.x, top+float64(i)*v.across.y
		labels[i] = raster.Ignored
		if col < 0 || row < 0 || int(col) >= e.size.X || int(row) >= e.size.Y || slice >= e.size.Z {
			continue
		}
		cell := (slice*e.size.Y+int(row))*e.size.X + int(col)
		if label := e.labels[cell]; label != raster.Ignored {
			labels[i], weights[i] = label, 1
			if !c.settling {
				weights[i] = c.weights[label][e.sizes[cell]]
			}
		}
	}
}
