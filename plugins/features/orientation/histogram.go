package orientation

import (
	"math"
	"sync"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// slots is the size of the table that stands in for an arctangent.
const slots = 2048

// A binner sorts gradients by orientation. Bin 0 is centred on horizontal gradients.
type binner struct {
	bins              int
	bell, derivative  []float32
	binOfSlot         [slots]uint8
	reusableGradients sync.Pool
}

func newBinner(bins int, sigma float64) *binner {
	b := &binner{bins: bins, bell: kernel.Gaussian(sigma, 0), derivative: kernel.Gaussian(sigma, 1)}
	b.reusableGradients.New = func() any { return new([]float32) }
	for slot := range slots {
		x := (float64(slot)+0.5)*2/slots - 1
		b.binOfSlot[slot] = uint8(int(math.Round(math.Atan2(1-math.Abs(x), x)/math.Pi*float64(bins))) % bins)
	}
	return b
}

// slotOf turns a gradient into the upper half plane and onto the diamond
// |x| + |y| = 1, where x alone gives its angle.
func slotOf(dx, dy float32) int {
	const sign = 1 << 31
	x, y := math.Float32bits(dx), math.Float32bits(dy)
	length := math.Float32frombits(x&^sign) + math.Float32frombits(y&^sign) + 1e-20
	return int((math.Float32frombits(x^y&sign)/length+1)*(slots/2-0.01)) & (slots - 1)
}

// histograms sums the gradient's magnitude by orientation, in squares of block pixels.
func (b *binner) histograms(image raster.Field, block, threads int) kernel.Grid {
	const stripRows = 64 // few enough for the gradients to stay in the cache
	on := image.WithCell(block)
	sums := kernel.NewGrid(on.Cols(), on.Rows(), b.bins)
	parallel.Spans(threads, image.Height, max(stripRows, 4*len(b.bell))/block*block+block, func(_, from, to int) {
		room, _ := b.reusableGradients.Get().(*[]float32)
		defer b.reusableGradients.Put(room)
		top, bottom := max(from-len(b.bell)/2, 0), min(to+len(b.bell)/2, image.Height)
		dx, dy := b.gradients(room, image, top, bottom)
		for y := from; y < to; y++ {
			b.addLine(sums.Line(y/block), block, dx.Row(y-top), dy.Row(y-top))
		}
	})
	return sums
}

// gradients differentiates the grey of the image's lines [top, bottom).
func (b *binner) gradients(room *[]float32, image raster.Field, top, bottom int) (dx, dy kernel.Matrix) {
	pixels := image.Width * (bottom - top)
	if len(*room) < 3*pixels {
		*room = make([]float32, 3*pixels)
	}
	plane := func(i int) kernel.Grid {
		return kernel.Grid{Width: image.Width, Height: bottom - top, Channels: 1, Data: (*room)[i*pixels:][:pixels]}
	}
	kernel.Grey(plane(0).Data, image.Data[top*image.Width*image.Channels:], image.Channels)
	kernel.Convolve(plane(1), plane(0), b.derivative, b.bell)
	kernel.Convolve(plane(2), plane(0), b.bell, b.derivative)
	return plane(1).Lines(), plane(2).Lines()
}

func (b *binner) addLine(sums kernel.Matrix, block int, dx, dy []float32) {
	for col := range sums.Rows {
		histogram, from := sums.Row(col), col*block
		xs := dx[from:min(from+block, len(dx))]
		for i, y := range dy[from:][:len(xs)] {
			x := xs[i]
			histogram[b.binOfSlot[slotOf(x, y)]] += float32(math.Sqrt(float64(x*x + y*y)))
		}
	}
}

// circularSmoother blurs a row of bins whose ends meet.
func circularSmoother(bins int, deviation float64) *kernel.Packed {
	taps, blur := kernel.Gaussian(deviation, 0), kernel.NewMatrix(bins, bins)
	for bin := range bins {
		for t, weight := range taps {
			blur.Row(bin)[((bin+t-len(taps)/2)%bins+bins)%bins] += weight
		}
	}
	return kernel.Pack(blur)
}
