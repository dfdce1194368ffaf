package intensity_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/sdk/raster"
)

const side = 64

// A scene is a grey image as numbers, with its labels.
type scene struct {
	values []float32
	labels []uint8
}

// cells has a background near 1000 and, in its first rows, objects near 2000.
func cells(seed, objectRows int) scene {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	s := scene{make([]float32, side*side), make([]uint8, side*side)}
	for i := range s.values {
		if i < objectRows*side {
			s.labels[i] = 1
		}
		s.values[i] = 1000*float32(1+s.labels[i]) + float32(math.Round(40*random.NormFloat64()))
	}
	return s
}

func (s scene) times(gain float32) scene {
	for i := range s.values {
		s.values[i] *= gain
	}
	return s
}

func (s scene) set(from, to int, value float32, label uint8) scene {
	for i := from; i < to; i++ {
		s.values[i], s.labels[i] = value, label
	}
	return s
}

func converted[T uint8 | uint16](values []float32) []T {
	samples := make([]T, len(values))
	for i, v := range values {
		samples[i] = T(min(v, float32(^T(0))))
	}
	return samples
}

func (s scene) example(m imageio.Image) *dataset.Example {
	m.Width, m.Height, m.Bands = side, side, 1
	return dataset.NewExample("scene", &m, s.labels)
}

func (s scene) bytes() *dataset.Example {
	return s.example(imageio.Image{Uint8: converted[uint8](s.values)})
}
func (s scene) words() *dataset.Example {
	return s.example(imageio.Image{Uint16: converted[uint16](s.values)})
}
func (s scene) floats() *dataset.Example { return s.example(imageio.Image{Float: s.values}) }

// measure returns the levels of eight examples, as they come back from a model's file.
func measure(t *testing.T, example func(i int) *dataset.Example) (levels intensity.Levels) {
	t.Helper()
	var training []*dataset.Example
	for i := range 8 {
		training = append(training, example(i))
	}
	saved, err := json.Marshal(must(intensity.Measure(training, 2)))
	if err == nil {
		err = json.Unmarshal(saved, &levels)
	}
	if err != nil {
		t.Fatal(err)
	}
	return levels
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func field(box raster.Box, channels int) raster.Field {
	return raster.NewField(raster.Lattice{Frame: raster.WholeVolume(box.Width(), box.Height(), box.Depth()), Cell: 1}, channels)
}

func tryScaled(levels intensity.Levels, e *dataset.Example, channels int) (values []float32, unlike string, err error) {
	scale, err := levels.For(e, nil)
	if err != nil {
		return nil, "", err
	}
	dst := field(e.Box(), channels)
	_, err = scale.Fill(dst, must(e.Image()), e.Box())
	return dst.Data, strings.Join(scale.Unlike, "; "), err
}

func scaled(t *testing.T, levels intensity.Levels, e *dataset.Example) (values []float32, unlike string) {
	t.Helper()
	values, unlike, err := tryScaled(levels, e, e.Bands)
	if err != nil {
		t.Fatal(err)
	}
	return values, unlike
}

func mean(values []float32) (m float32) {
	for _, v := range values {
		m += v / float32(len(values))
	}
	return m
}

func farthest(a, b []float32) (gap float32) {
	for i := range a {
		gap = max(gap, a[i]-b[i], b[i]-a[i])
	}
	return gap
}
