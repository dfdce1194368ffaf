package orientation

import (
	"math"
	"sync"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// A binner sorts gradients by orientation. Bin 0 is centred on horizontal gradients.
type binner struct {
	bins              int
	bell, derivative  []float32
	binOfSlot         [slotCount]uint8
	reusableGradients sync.Pool
}

func newBinner(bins int, sigma float64) *binner {
	b := &binner{bins: bins, bell: kernel.Gaussian(sigma, 0), derivative: kernel.Gaussian(sigma, 1)}
	b.reusableGradients.New = func() any { return new([]float32) }
	for slot := range slotCount {
		b.binOfSlot[slot] = uint8(int(math.Round(angleOf(slot)/math.Pi*float64(bins))) % bins)
	}
	return b
}

// histograms sums the gradient's magnitude by orientation, in squares of block pixels.
func (b *binner) histograms(image raster.Field, block, threads int) kernel.Grid {
	const stripRows = 64 // few enough for the gradients to stay in the cache
	on := image.WithCell(block)
	sums := kernel.NewGrid(on.Cols(), on.Rows(), b.bins)
	parallel.Spans(threads, image.Height, max(stripRows, 4*len(b.bell))/block*block+block, func(_, from, to int) {
		scratch, _ := b.reusableGradients.Get().(*[]float32)
		defer b.reusableGradients.Put(scratch)
		top, bottom := max(from-len(b.bell)/2, 0), min(to+len(b.bell)/2, image.Height)
		dx, dy := b.gradients(scratch, image, top, bottom)
		slots := make([]int32, image.Width)
		for y := from; y < to; y++ {
			toPolar(slots, dx.Row(y-top), dy.Row(y-top))
			b.addLine(sums.Line(y/block).Data, block, slots, dx.Row(y-top))
		}
	})
	return sums
}

// gradients differentiates the grey of the image's lines [top, bottom).
func (b *binner) gradients(scratch *[]float32, image raster.Field, top, bottom int) (dx, dy kernel.Matrix) {
	pixels := image.Width * (bottom - top)
	if len(*scratch) < 3*pixels {
		*scratch = make([]float32, 3*pixels)
	}
	plane := func(i int) kernel.Grid {
		return kernel.Grid{Width: image.Width, Height: bottom - top, Channels: 1, Data: (*scratch)[i*pixels:][:pixels]}
	}
	kernel.Grey(plane(0).Data, image.Data[top*image.Width*image.Channels:], image.Channels)
	kernel.Convolve(plane(1), plane(0), b.derivative, b.bell)
	kernel.Convolve(plane(2), plane(0), b.bell, b.derivative)
	return plane(1).Lines(), plane(2).Lines()
}

func (b *binner) addLine(histograms []float32, block int, slots []int32, magnitudes []float32) {
	magnitudes = magnitudes[:len(slots)]
	first, next := 0, block
	for x, slot := range slots {
		if x == next {
			first, next = first+b.bins, next+block
		}
		histograms[first+int(b.binOfSlot[slot&(slotCount-1)])] += magnitudes[x]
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
