package precomputed

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

const height, width = 4, 5

// chance is the probability that the test's model gives a class at a pixel.
func chance(y, x, class, classes int) float64 {
	odds := func(class int) float64 { return float64(1 + (7*y+3*x+5*class)%11) }
	var sum float64
	for other := range classes {
		sum += odds(other)
	}
	return odds(class) / sum
}

// tabulate lists a function of three indices in row-major order.
func tabulate[T npy.Number](a, b, c int, value func(i, j, k int) float64) (values []T) {
	for at := range a * b * c {
		values = append(values, T(value(at/c/b, at/c%b, at%c)))
	}
	return values
}

func encode[T npy.Number](values []T, shape ...int) []byte {
	var file bytes.Buffer
	if err := npy.Write(&file, shape, values); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func fortran(file []byte) []byte { return bytes.Replace(file, []byte("False"), []byte("True "), 1) }

func classify(t *testing.T, file []byte, values string, classes int, frame raster.Frame) (raster.Field, error) {
	t.Helper()
	folder := t.TempDir()
	if file != nil {
		if err := os.WriteFile(filepath.Join(folder, "a.b.npy"), file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := &precomputed{Folder: sdk.Folder(folder), Values: values, Floor: 1e-3}
	return s.Classify(&sdk.Call{Classes: classes, Name: "a.b.jpg", Frame: frame, Threads: 2}, nil)
}

func TestEveryFormGivesTheSameField(t *testing.T) {
	last := func(y, x, k int) float64 { return chance(y, x, k, 3) }
	first := func(k, y, x int) float64 { return last(y, x, k) }
	second := func(y, x, _ int) float64 { return chance(y, x, 1, 2) }
	of := func(f func(float64) float64, p func(i, j, k int) float64) func(i, j, k int) float64 {
		return func(i, j, k int) float64 { return f(p(i, j, k)) }
	}
	scaled := of(func(p float64) float64 { return 65535 * p }, last)
	for name, c := range map[string]struct {
		file    []byte
		values  string
		classes int
	}{
		"channels last":  {encode(tabulate[float32](height, width, 3, last), height, width, 3), "auto", 3},
		"channels first": {encode(tabulate[float64](3, height, width, first), 3, height, width), "auto", 3},
		"a batch of one": {encode(tabulate[float32](3, height, width, first), 1, 3, height, width), "auto", 3},
		"Fortran order": {
			fortran(encode(tabulate[float32](3, width, height, func(k, x, y int) float64 { return last(y, x, k) }), height, width, 3)), "auto", 3,
		},
		"logarithms": {encode(tabulate[float32](height, width, 3, of(math.Log, last)), height, width, 3), "auto", 3},
		"positive logits": {
			encode(tabulate[float32](height, width, 3, of(func(p float64) float64 { return math.Log(p) + 9 }, last)), height, width, 3), "logits", 3,
		},
		"integers":      {encode(tabulate[uint16](height, width, 3, scaled), height, width, 3), "auto", 3},
		"scaled floats": {encode(tabulate[float32](height, width, 3, scaled), height, width, 3), "probabilities", 3},
		"one channel":   {encode(tabulate[float32](height, width, 1, second), height, width), "auto", 2},
		"one channel in Fortran order": {
			fortran(encode(tabulate[float32](width, height, 1, func(x, y, _ int) float64 { return second(y, x, 0) }), height, width, 1)), "auto", 2,
		},
		"one logit": {
			encode(tabulate[float32](height, width, 1, of(func(p float64) float64 { return math.Log(p / (1 - p)) }, second)), 1, height, width), "auto", 2,
		},
	} {
		for _, box := range [][4]int{{0, 0, width, height}, {1, 2, 3, 2}, {4, 0, 1, 4}, {2, 3, 1, 1}} {
			frame := raster.Frame{X: box[0], Y: box[1], Width: box[2], Height: box[3], ImageWidth: width, ImageHeight: height}
			got, err := classify(t, c.file, c.values, c.classes, frame)
			want := tabulate[float32](frame.Height, frame.Width, c.classes, func(y, x, k int) float64 {
				return math.Log(chance(frame.Y+y, frame.X+x, k, c.classes))
			})
			if err != nil || !slices.EqualFunc(got.Data, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
				t.Errorf("%s, frame %v: %v\n got %v\nwant %v", name, box, err, got.Data, want)
			}
		}
	}
}

func TestZerosAndInfinitiesMeetTheFloor(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, values := range [][]float32{{0, 1, 0, 0, 1.02, -0.02}, {-inf, 0, -inf, -inf, inf, 3}} {
		got, err := classify(t, encode(values, 1, 3, 2), "auto", 2, raster.WholeFrame(3, 1))
		want := []float64{1e-3, 1, 0.5, 0.5, 1, 1e-3}
		if err != nil || !slices.EqualFunc(got.Data, want, func(a float32, p float64) bool { return math.Abs(float64(a)-math.Log(p)) < 2e-3 }) {
			t.Errorf("%v gives %v, %v", values, got.Data, err)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	with := func(value float32) []byte {
		values := make([]float32, height*width*2)
		values[2*(width+3)] = value
		return encode(values, height, width, 2)
	}
	for _, c := range []struct {
		file         []byte
		classes      int
		values, want string
	}{
		{nil, 2, "auto", "there is no file"},
		{[]byte("PK\x03\x04"), 2, "auto", "numpy.save"},
		{with(0)[:200], 2, "logits", "cut short"},
		{with(0), 3, "auto", "one channel for each"},
		{encode(make([]float32, 40), width, height, 2), 2, "auto", "swapped"},
		{encode(make([]float32, 8), 2, 2, 2), 2, "auto", "resize"},
		{encode([]float32{}, 0, 2), 2, "auto", "resize"},
		{encode(make([]int64, 20), height, width), 3, "auto", "not the labels"},
		{encode(make([]uint8, 20), height, width), 2, "auto", "as floats"},
		{with(100), 2, "auto", "set values"},
		{with(-3), 2, "probabilities", "-3 at row 1, column 3"},
		{with(float32(math.NaN())), 2, "auto", "NaN at row 1, column 3"},
	} {
		_, err := classify(t, c.file, c.values, c.classes, raster.WholeFrame(width, height))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "a.b.npy") {
			t.Errorf("got %v, want %q and the file's name", err, c.want)
		}
	}
}
