package kernel

import (
	"math"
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
	linear, root := linearCurve(), rootCurve()
	for i := range len(dst) / 3 {
		in, out := pixels[i*bands:][:bands], dst[3*i:3*i+3]
		if bands < 3 {
			out[0], out[1], out[2] = 116*root.at(linear.at((in[0]+in[bands-1])/2))-16, 0, 0
			continue
		}
		r, g, b := linear.at(in[0]), linear.at(in[1]), linear.at(in[2])
		x := root.at(0.433953*r + 0.376219*g + 0.189828*b)
		y := root.at(0.212671*r + 0.715160*g + 0.072169*b)
		z := root.at(0.017758*r + 0.109477*g + 0.872765*b)
		out[0], out[1], out[2] = 116*y-16, 500*(x-y), 200*(y-z)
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

func (c *curve) at(v float32) float32 {
	if at := v * curveSteps; at >= 0 && at < curveSteps+1 {
		i := int(at)
		return c.table[i] + (at-float32(i))*(c.table[i+1]-c.table[i])
	}
	return float32(c.exact(float64(v)))
}
