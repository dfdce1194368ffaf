package intensity

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// A sampleType is how an image holds its samples.
type sampleType int

const (
	uint8Samples sampleType = iota
	uint16Samples
	floatSamples
)

func typeOf(m *imageio.Image) sampleType {
	switch {
	case m.Uint16 != nil:
		return uint16Samples
	case m.Float != nil:
		return floatSamples
	}
	return uint8Samples
}

// A histogram is some scattered pixels of one image, all with data.
// It does not depend on labels, so training and prediction see the same one.
type histogram struct {
	sampleType sampleType
	bands      [][]float32 // each sorted
	grey       bool        // its bands are equal
}

const (
	// An 8-bit image is sampled more thinly, since it seldom sets a range.
	histogramPixels, byteHistogramPixels = 4096, 512
	// An image that streams is judged by some windows of about windowPixels each.
	windowPixels = 1 << 16
	windows      = 16
)

// histogramOf samples an image. Its pixels, whole, may be nil.
func histogramOf(e *dataset.Example, whole *imageio.Image) (h histogram, err error) {
	if e.Streams() {
		parts, err := readWindows(e)
		if err != nil {
			return h, err
		}
		return newHistogram(parts), nil
	}
	if whole == nil {
		whole, err = e.Image()
		if err != nil {
			return h, err
		}
	}
	return newHistogram([]*imageio.Image{whole}), nil
}

// readWindows reads scattered parts of a large image, and more of them where many have no data.
func readWindows(e *dataset.Example) (parts []*imageio.Image, err error) {
	const mostRounds = 16
	blocks := shuffled(e.Blocks(windowPixels))
	var last *imageio.Image
	for round := 0; round < mostRounds && len(blocks) > 0 && len(parts) < windows/2; round++ {
		read := make([]*imageio.Image, min(windows, len(blocks)))
		errs := make([]error, len(read))
		parallel.For(runtime.GOMAXPROCS(0), len(read), func(_, i int) { read[i], errs[i] = e.ReadImage(blocks[i]) })
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
		blocks, last = blocks[len(read):], read[0]
		parts = append(parts, slices.DeleteFunc(read, func(m *imageio.Image) bool {
			valid := m.HasData()
			return valid != nil && !slices.Contains(valid, true)
		})...)
	}
	if parts == nil {
		return []*imageio.Image{last}, nil
	}
	return parts, nil
}

// shuffled orders blocks so that any first few lie all over the image.
func shuffled(blocks []raster.Box) []raster.Box {
	coprime := func(a, b int) bool {
		for b != 0 {
			a, b = b, a%b
		}
		return a == 1
	}
	step := int(float64(len(blocks)) / math.Phi)
	for !coprime(step, len(blocks)) {
		step++
	}
	order := make([]raster.Box, len(blocks))
	for i := range order {
		order[i] = blocks[(len(blocks)/2+i*step)%len(blocks)]
	}
	return order
}

func newHistogram(parts []*imageio.Image) histogram {
	h := histogram{sampleType: typeOf(parts[0]), bands: make([][]float32, parts[0].Bands), grey: true}
	wanted := histogramPixels
	if h.sampleType == uint8Samples {
		wanted = byteHistogramPixels
	}
	for _, m := range parts {
		pixels := scatteredWithData(m, wanted/len(parts))
		for band := range h.bands {
			h.bands[band] = slices.Grow(h.bands[band], len(pixels))
			for _, pixel := range pixels {
				h.bands[band] = append(h.bands[band], m.Sample(pixel, band))
			}
		}
	}
	for _, values := range h.bands {
		h.grey = h.grey && slices.Equal(values, h.bands[0])
	}
	for _, values := range h.bands {
		if h.sampleType == uint8Samples {
			sortBytes(values)
		} else {
			slices.Sort(values)
		}
	}
	return h
}

// scatteredWithData returns about n pixels, however few of the image's have data.
func scatteredWithData(m *imageio.Image, n int) []int {
	valid := m.HasData()
	if valid == nil {
		return slices.AppendSeq(make([]int, 0, n), m.Scattered(n))
	}
	count := 1
	for _, ok := range valid {
		if ok {
			count++
		}
	}
	var pixels []int
	for pixel := range m.Scattered(n * len(valid) / count) {
		if valid[pixel] {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// sortBytes sorts by counting. A general sort would show in the time that the fastest models take for a photograph.
func sortBytes(values []float32) {
	var counts [256]int
	for _, v := range values {
		counts[uint8(v)]++
	}
	for v, count := range counts {
		for i := range count {
			values[i] = float32(v)
		}
		values = values[count:]
	}
}

// band returns the values for one of a model's bands; grey stands for every colour.
func (h histogram) band(band int) []float32 { return h.bands[band%len(h.bands)] }

func (h histogram) isEmpty() bool { return len(h.bands[0]) == 0 }

// Tones are the 1st, 50th and 99th percentiles of one band of one image.
type tones struct{ dark, median, bright float32 }

// tones leaves zeros out, since they are so often a border or a masked background.
func (h histogram) tones(band int) tones {
	values := h.band(band)
	firstZero, _ := slices.BinarySearch(values, 0)
	pastZero, _ := slices.BinarySearch(values, math.SmallestNonzeroFloat32)
	zeros := pastZero - firstZero
	n := len(values) - zeros
	if n == 0 {
		return tones{}
	}
	at := func(rank int) float32 {
		if rank >= firstZero {
			rank += zeros
		}
		return values[rank]
	}
	return tones{at(n / 100), at(n / 2), at(n - 1 - n/100)}
}

// usedRange spans sorted values, less any few that lie far out, such as hot pixels.
func usedRange(sorted []float32) interval {
	if len(sorted) == 0 {
		return noValues
	}
	last := len(sorted) - 1
	bulk := interval{sorted[last/1000], sorted[last-last/1000]}
	if bulk.width() == 0 {
		return interval{sorted[0], sorted[last]}
	}
	bulk = bulk.grown(bulk.width() / 2)
	first := slices.IndexFunc(sorted, bulk.holds)
	for !bulk.holds(sorted[last]) {
		last--
	}
	return interval{sorted[first], sorted[last]}
}
