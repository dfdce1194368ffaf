package him

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// likeness is exp(−distance² / 2γ²) for an image's pairs of adjacent pixels: from
// each pixel to the next across, and then from each to the next down.
type likeness struct {
	image           raster.Field
	squares, values []float32
	sum, scale      float32 // of the squares, and 1/2γ²
}

// newLikeness takes γ as a multiple of the pairs' root-mean-square distance.
func newLikeness(in []raster.Field, gamma float64) likeness {
	image := raster.Join(in).Resample(1)
	l := likeness{image: image, squares: make([]float32, 2*image.Pixels()), values: make([]float32, 2*image.Pixels())}
	across, down := l.halves(l.squares)
	for y := range image.Height {
		row, first := image.Row(y), y*image.Width
		l.sum += squaredDistances(across[first:][:image.Width-1], row, row[image.Channels:], image.Channels)
		if y+1 < image.Height {
			l.sum += squaredDistances(down[first:][:image.Width], row, image.Row(y+1), image.Channels)
		}
	}
	l.sum = max(l.sum, 1e-12)
	l.scale = pairsIn(l.whole()) / (float32(2*gamma*gamma) * l.sum)
	kernel.Scale(l.values, -l.scale, l.squares)
	kernel.Exp(l.values, l.values)
	return l
}

func squaredDistances(dst, a, b []float32, channels int) (sum float32) {
	for i := range dst {
		var square float32
		for at := i * channels; at < (i+1)*channels; at++ {
			square += (a[at] - b[at]) * (a[at] - b[at])
		}
		dst[i] = square
	}
	return kernel.Sum(dst)
}

// pairsIn counts a box's pairs of adjacent pixels, but is never zero.
func pairsIn(b energy.Box) float32 {
	return float32(max(1, 2*b.Area()-int(b.Right-b.Left)-int(b.Bottom-b.Top)))
}

func (l *likeness) whole() energy.Box {
	return energy.Box{Right: int32(l.image.Width), Bottom: int32(l.image.Height)}
}

func (l *likeness) halves(pairs []float32) (across, down []float32) {
	return pairs[:l.image.Pixels()], pairs[l.image.Pixels():]
}

// each visits the pairs within a box, with their two pixels.
func (l *likeness) each(box energy.Box, visit func(pair, from, to int)) {
	for y := box.Top; y < box.Bottom; y++ {
		for x := box.Left; x < box.Right; x++ {
			pixel := int(y)*l.image.Width + int(x)
			if x+1 < box.Right {
				visit(pixel, pixel, pixel+1)
			}
			if y+1 < box.Bottom {
				visit(l.image.Pixels()+pixel, pixel, pixel+l.image.Width)
			}
		}
	}
}

// backward takes the gradient for the values, which it overwrites, to the inputs.
func (l *likeness) backward(slopes []float32, inputs []raster.Field) {
	kernel.Times(slopes, slopes, l.values)
	throughGamma := kernel.Dot(slopes, l.squares) / l.sum
	pixels := raster.NewField(l.image.Lattice, l.image.Channels)
	l.each(l.whole(), func(pair, from, to int) {
		slope := 2 * l.scale * (throughGamma - slopes[pair])
		for c, v := range l.image.Vector(from) {
			change := slope * (v - l.image.Vector(to)[c])
			pixels.Vector(from)[c] += change
			pixels.Vector(to)[c] -= change
		}
	})
	on, channels := raster.Finest(inputs)
	joined := raster.NewField(on, channels)
	joined.AddGradient(pixels, 0)
	raster.Split(inputs, joined)
}
