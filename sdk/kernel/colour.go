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
	for first, n := 0, len(dst)/3; first < n; first += labChunk {
		out, in := dst[3*first:3*min(first+labChunk, n)], pixels[first*bands:]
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
	toLinear.apply(grey, grey)
	toRoot.apply(grey, grey)
	for i, y := range slices.Backward(grey) {
		out[3*i], out[3*i+1], out[3*i+2] = 116*y-16, 0, 0
	}
}

func colourLab(out, in []float32, bands int) {
	room := labRooms.Get().(*[3 * labChunk]float32)
	defer labRooms.Put(room)
	xyz := room[:len(out)]
	if bands > 3 {
		View(out, len(out)/3, 3).CopyFrom(Matrix{len(out) / 3, 3, bands, in})
		in = out
	}
	toLinear.apply(out, in)
	toXYZ().Apply(xyz, out)
	toRoot.apply(xyz, xyz)
	toLab().Apply(out, xyz)
}

// labChunk is the pixels that stay in the cache from step to step.
const labChunk = 512

var labRooms = sync.Pool{New: func() any { return new([3 * labChunk]float32) }}

var (
	toLinear = curve{knee: 0.04045, slope: 1 / 12.92, shift: 0.055, scale: 1 / 1.055, exponent: 2.4}
	toRoot   = curve{knee: 216.0 / 24389, slope: 841.0 / 108, intercept: 4.0 / 29, scale: 1, exponent: 1.0 / 3}

	toXYZ = sync.OnceValue(func() PixelMap {
		return NewPixelMap(View([]float32{0.433953, 0.212671, 0.017758, 0.376219, 0.715160, 0.109477, 0.189828, 0.072169, 0.872765}, 3, 3), []float32{0, 0, 0})
	})
	toLab = sync.OnceValue(func() PixelMap {
		return NewPixelMap(View([]float32{0, 500, 0, 116, -500, 200, 0, 0, -200}, 3, 3), []float32{-16, 0, 0})
	})
)

// A curve sets dst to slope·a + intercept up to its knee, and above it to (scale·(a + shift))^exponent.
type curve struct {
	dst, a                                         []float32
	knee, slope, intercept, shift, scale, exponent float32
}

func (c curve) apply(dst, src []float32) {
	c.dst, c.a = dst, src[:len(dst)]
	bend(&c)
}

func bendPortable(c *curve) {
	for i, v := range c.a {
		if v > c.knee {
			c.dst[i] = float32(math.Exp(float64(c.exponent) * math.Log(float64(c.scale*(v+c.shift)))))
		} else {
			c.dst[i] = c.slope*v + c.intercept
		}
	}
}

// A PixelMap is an affine map of short vectors. Its matrix is repeated down a diagonal, so that several of them fill a register.
type PixelMap struct {
	in, out int
	weights Matrix
	offsets []float32
}

// NewPixelMap lays out x·weights + offsets.
func NewPixelMap(weights Matrix, offsets []float32) PixelMap {
	in, out := weights.Rows, weights.Cols
	together := max(1, panelCols/max(in, out))
	m := PixelMap{in, out, NewMatrix(together*in, together*out), slices.Repeat(offsets, together)}
	for i := range together {
		m.weights.RowSpan(i*in, (i+1)*in).ColSpan(i*out, (i+1)*out).CopyFrom(weights)
	}
	return m
}

// Apply fills dst from the pixels of src, which must be finite. They must not overlap.
func (m PixelMap) Apply(dst, src []float32) {
	for _, pixels := range [...]int{m.weights.Rows / m.in, 1} {
		in, out := pixels*m.in, pixels*m.out
		rows := len(dst) / out
		mul(View(dst, rows, out), plain(View(src, rows, in)), m.weights.RowSpan(0, in).ColSpan(0, out), Repeated(m.offsets[:out], rows))
		dst, src = dst[rows*out:], src[rows*in:]
	}
}
