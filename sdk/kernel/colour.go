package kernel

import (
	"math"
	"slices"
	"sync"
)

// Grey writes one value for each pixel of bands values: the luma of three bands
// (ITU-R BT.601), and the mean of any other number.
func Grey(dst, pixels []float32, bands int) {
	pixels = pixels[:len(dst)*bands]
	switch bands {
	case 1:
		copy(dst, pixels)
	case 3:
		for i := range dst {
			rgb := pixels[3*i : 3*i+3]
			dst[i] = 0.299*rgb[0] + 0.587*rgb[1] + 0.114*rgb[2]
		}
	default:
		for i := range dst {
			dst[i] = Sum(pixels[i*bands:][:bands]) / float32(bands)
		}
	}
}

// Lab writes three values for each pixel: CIE L* (0 to 100), a* and b* under
// D65. The first three bands are read as sRGB from 0 to 1. With fewer bands the
// pixel is a grey of their mean. dst may be pixels if there are three bands.
func Lab(dst, pixels []float32, bands int) {
	const chunk = 512 // pixels, which stay in the cache from step to step
	for first, n := 0, len(dst)/3; first < n; first += chunk {
		out, in := dst[3*first:3*min(first+chunk, n)], pixels[first*bands:]
		if bands < 3 {
			greyLab(out, in, bands)
		} else {
			colourLab(out, in, bands)
		}
	}
}

func greyLab(out, in []float32, bands int) {
	grey := out[:len(out)/3]
	for i := range grey {
		grey[i] = (in[i*bands] + in[i*bands+bands-1]) / 2
	}
	linearCurve().apply(grey)
	rootCurve().apply(grey)
	for i, y := range slices.Backward(grey) {
		out[3*i], out[3*i+1], out[3*i+2] = 116*y-16, 0, 0
	}
}

func colourLab(out, in []float32, bands int) {
	pixel := func(i int) *[3]float32 { return (*[3]float32)(out[3*i:]) }
	for i := range len(out) / 3 {
		*pixel(i) = [3]float32(in[i*bands:])
	}
	linearCurve().apply(out)
	for i := range len(out) / 3 {
		p := pixel(i)
		r, g, b := p[0], p[1], p[2]
		p[0], p[1], p[2] = 0.433953*r+0.376219*g+0.189828*b, 0.212671*r+0.715160*g+0.072169*b, 0.017758*r+0.109477*g+0.872765*b
	}
	rootCurve().apply(out)
	for i := range len(out) / 3 {
		p := pixel(i)
		x, y, z := p[0], p[1], p[2]
		p[0], p[1], p[2] = 116*y-16, 500*(x-y), 200*(y-z)
	}
}

var (
	linearCurve = tabulate(func(v float64) float64 {
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	})
	rootCurve = tabulate(func(v float64) float64 {
		const knee = 6.0 / 29
		if v <= knee*knee*knee {
			return v/(3*knee*knee) + 4.0/29
		}
		return math.Cbrt(v)
	})
)

const curveSteps = 2048

// A curve is a function that is interpolated on [0, 1] and computed elsewhere.
type curve struct {
	table [curveSteps + 2]float32
	exact func(float64) float64
}

// tabulate defers the work to first use, as every plugin process loads this package.
func tabulate(exact func(float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		c := &curve{exact: exact}
		for i := range c.table {
			c.table[i] = float32(exact(float64(i) / curveSteps))
		}
		return c
	})
}

// apply replaces each value by the curve's.
func (c *curve) apply(values []float32) {
	for j, v := range values {
		at := v * curveSteps
		if i := uint32(int32(at)); at >= 0 && i <= curveSteps {
			values[j] = c.table[i] + (at-float32(int32(i)))*(c.table[i+1]-c.table[i])
		} else {
			values[j] = float32(c.exact(float64(v)))
		}
	}
}
