package survey

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// FloatSize is the bytes of one channel of one sample.
const FloatSize = 4

// Samples is about how many samples a Fit gets when it asks for count of them from so many
// views of each training image, and their channels. Both are 0 until the inputs are known.
func Samples(setup sdk.Setup, count, views int) (samples, channels int64) {
	if setup.Data == nil || len(setup.Data.Inputs) == 0 {
		return 0, 0
	}
	cell := int64(raster.WholeImage)
	for _, in := range setup.Data.Inputs {
		cell = min(cell, int64(in.Cell))
	}
	train := setup.Data.Train
	cells := train.Pixels/cell/cell + int64(train.Images)
	return min(int64(count), int64(views)*cells), int64(setup.Data.Channels())
}

// SampleMemory is the size of what [sdk.Split.Sample] returns for count samples.
func SampleMemory(setup sdk.Setup, count int) int64 {
	samples, channels := Samples(setup, count, 1)
	return samples * channels * FloatSize
}
