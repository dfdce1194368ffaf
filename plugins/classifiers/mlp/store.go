package mlp

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/i8"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

const (
	blockRows    = 2048
	measuredRows = 8192 // samples that give the means and deviations
)

// A store keeps samples in a byte a value, which lets four times as many fit in
// memory. Each block of samples spreads the 255 levels over its own range of each
// channel, so nothing is clipped and no range need be known beforehand.
type store struct {
	channels int
	labels   []uint8
	labelled int // samples; those after them are from all over the images, and their labels are not used
	levels   []int8
	blocks   []block
	open     []float32 // the samples that are not yet in a block
}

// In a block, a value is centre + step × level.
type block struct{ centre, step []float32 }

// storeSize is the bytes that a store holds while a network trains on it.
func storeSize(samples, channels int64) int64 {
	const perSample = 1 + 2*8 // its label, and its places in the shuffled order
	floatRows := blockRows + 2*samples/blockRows
	return samples*(channels+perSample) + survey.FloatSize*floatRows*channels
}

func newStore(channels int) *store {
	return &store{channels: channels, open: make([]float32, 0, blockRows*channels)}
}

// add keeps labelled samples, which must all come before any unlabelled one.
func (s *store) add(batch sdk.Samples) error {
	s.labelled += len(batch.Labels)
	return s.addUnlabelled(batch)
}

// addUnlabelled keeps the first channels of each sample.
func (s *store) addUnlabelled(batch sdk.Samples) error {
	if s.levels == nil {
		s.levels = pages.Make[int8](batch.Total * s.channels)[:0]
	}
	s.labels = append(s.labels, batch.Labels...)
	for i := range batch.Labels {
		s.open = append(s.open, batch.Row(i)[:s.channels]...)
		if len(s.open) == cap(s.open) {
			s.seal()
		}
	}
	return nil
}

func (s *store) unlabelled() int { return len(s.labels) - s.labelled }

func (s *store) anyUnlabelled(random *rand.Rand) int { return s.labelled + random.IntN(s.unlabelled()) }

// seal makes a block of the open samples. Only the last block may be short.
func (s *store) seal() {
	if len(s.open) == 0 {
		return
	}
	low, high := slices.Clone(s.open[:s.channels]), slices.Clone(s.open[:s.channels])
	for row := range slices.Chunk(s.open, s.channels) {
		kernel.Extend(low, high, row)
	}
	b, inverse := block{low, high}, make([]float32, s.channels)
	for i := range inverse {
		b.centre[i], b.step[i] = (low[i]+high[i])/2, (high[i]-low[i])/254
		if b.step[i] > 1e-30 {
			inverse[i] = 1 / b.step[i]
		}
	}
	for row := range slices.Chunk(s.open, s.channels) {
		kernel.Axpy(row, -1, b.centre)
		kernel.Times(row, row, inverse)
		end := len(s.levels) + s.channels
		s.levels = slices.Grow(s.levels, s.channels)[:end]
		i8.Quantize(s.levels[end-s.channels:], row, 1, 0)
	}
	s.blocks, s.open = append(s.blocks, b), s.open[:0]
}

func (s *store) read(dst []float32, sample int) { s.readFrom(dst[:s.channels], sample, 0) }

// readFrom reads as many of a sample's channels as dst has room for.
func (s *store) readFrom(dst []float32, sample, first int) {
	b, end := s.blocks[sample/blockRows], first+len(dst)
	i8.Dequantize(dst, s.levels[sample*s.channels:][first:end], 1, 0)
	kernel.Times(dst, dst, b.step[first:end])
	kernel.Axpy(dst, 1, b.centre[first:end])
}

// measure fits a scaler to some of the samples. It takes a few channels at a time, which then stay in the cache.
// Unlabelled samples count too: among a few strokes, noise would look as telling as what sets the classes apart.
func (s *store) measure() (scaler fit.Scaler) {
	const channelsAtOnce = 64
	rows := min(measuredRows, len(s.labels))
	room := make([]float32, rows*channelsAtOnce)
	for first := 0; first < s.channels; first += channelsAtOnce {
		subset := kernel.View(room, rows, min(channelsAtOnce, s.channels-first))
		for i := range rows {
			s.readFrom(subset.Row(i), i*len(s.labels)/rows, first)
		}
		part := fit.Standardise(subset)
		scaler.Mean, scaler.Scale = append(scaler.Mean, part.Mean...), append(scaler.Scale, part.Scale...)
	}
	return scaler
}

// standardise ends the adding, and has read give each channel a mean of 0 and a
// deviation of 1. A channel that hardly varied is not raised far above the others
// of its input, since in other images it may vary more.
func (s *store) standardise(inputs []raster.Field) (fit.Scaler, error) {
	const mostGain = 10
	s.seal()
	scaler := s.measure()
	if total := float64(kernel.Sum(scaler.Mean)); math.IsNaN(total - total) {
		return scaler, errors.New("its inputs hold values that are not finite numbers")
	}
	rest := scaler.Scale
	for _, in := range inputs {
		scales := rest[:in.Channels]
		varied := slices.DeleteFunc(slices.Sorted(slices.Values(scales)), func(scale float32) bool { return scale == 0 })
		if len(varied) > 0 {
			kernel.Clamp(scales, scales, 0, mostGain*varied[len(varied)/2])
		}
		rest = rest[in.Channels:]
	}
	for _, b := range s.blocks {
		centre := kernel.View(b.centre, 1, s.channels)
		scaler.Apply(centre, centre)
		kernel.Times(b.step, b.step, scaler.Scale)
	}
	return scaler, nil
}
