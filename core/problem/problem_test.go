package problem

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/npy"
)

// parse reads a file's content as far as a solver's terms.
func parse(content string) (*loaded, error) {
	p, err := decode(strings.NewReader(content), int64(len(content)), 1<<16)
	if err != nil {
		return nil, err
	}
	return p.read(onHeap, Settings{})
}

func onHeap(count int) ([]float32, error) {
	return slices.Repeat([]float32{float32(math.NaN())}, count), nil
}

func (l *loaded) energyOf(states ...int32) float64 { return must(l.energy(states)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(errs ...error) {
	for _, err := range errs {
		must(0, err)
	}
}

// uaiModel has a constant, a factor over one variable twice, and the same pair in both orders.
const uaiModel = `MARKOV
2
2 3
5
0
1 1
2 0 0
2 0 1
2 1 0

1 0.5
3 1 2 3
4 5 99 99 7
6 1 2 3 4 5 0
6 11 13 17 19 23 29
`

func TestUAIAsPeopleSaveIt(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(io.WriteString(w, uaiModel))
	check(w.Close())
	products := [2][3]float64{{0.5 * 5 * 11, 0.5 * 2 * 5 * 2 * 17, 0.5 * 3 * 5 * 3 * 23}, {0.5 * 7 * 4 * 13, 0.5 * 2 * 7 * 5 * 19, 0}}
	for name, content := range map[string]string{
		"plain":    uaiModel,
		"Windows":  "\uFEFF" + strings.ReplaceAll(uaiModel, "\n", "\r\n"),
		"UTF-16":   must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(uaiModel)),
		"one line": strings.Join(strings.Fields(uaiModel), "\t"),
		"comments": "# made by a script\n" + strings.ReplaceAll(uaiModel, "\n", "# 1 2\n"),
		"Bayesian": strings.Replace(uaiModel, "MARKOV\n2\n", "bayes\n2.0\n", 1),
		"gzipped":  zipped.String(),
	} {
		f, err := parse(content)
		if err != nil || len(f.Edges) != 1 {
			t.Fatalf("%s: %v, %+v", name, err, f)
		}
		for a, row := range products {
			for b, product := range row {
				if got := math.Exp(-f.energyOf(int32(a), int32(b))); math.Abs(got-product) > 1e-9 {
					t.Errorf("%s: states %d and %d have the product %v, not %v", name, a, b, got, product)
				}
			}
		}
	}
}

func TestFactorsBeyondFloat64(t *testing.T) {
	f := must(parse("MARKOV 1 3 1 1 0 3 2e-400 1E+400 0.0e0"))
	for state, want := range []float64{400*math.Ln10 - math.Ln2, -400 * math.Ln10, math.Inf(1)} {
		if got := f.energyOf(int32(state)); got != want && !(math.Abs(got-want) < 1e-9) {
			t.Errorf("state %d costs %v, not %v", state, got, want)
		}
	}
}

// A saver writes one array of an .npz file.
type saver func(*zip.Writer)

func save[T npy.Number](name string, shape []int, values ...T) saver {
	return func(archive *zip.Writer) {
		w := must(archive.CreateHeader(&zip.FileHeader{Name: name + ".npy"}))
		check(npy.WriteHeader[T](w, shape), npy.WriteValues(w, values))
	}
}

func npz(members ...saver) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, write := range members {
		write(archive)
	}
	check(archive.Close())
	return content.String()
}

// pair is a grid of one row and two nodes.
func pair[T npy.Number](weight T, unary ...T) string {
	return npz(save("unary", []int{1, 2, 2}, unary...), save("right", []int{1, 1}, weight), save[T]("down", []int{0, 2}))
}

func TestGridsOfAnyType(t *testing.T) {
	for _, content := range []string{
		pair[uint8](5, 1, 2, 4, 8), pair[int16](5, 1, 2, 4, 8), pair[uint32](5, 1, 2, 4, 8),
		pair[int64](5, 1, 2, 4, 8), pair[float32](5, 1, 2, 4, 8), pair[float64](5, 1, 2, 4, 8),
	} {
		f := must(parse(content))
		if got := []float64{f.energyOf(0, 0), f.energyOf(0, 1), f.energyOf(1, 1)}; !slices.Equal(got, []float64{5, 14, 10}) {
			t.Errorf("energies %v", got)
		}
	}
}

func TestAGridInMemoryHasTheEnergyOfItsFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][3]int{{1, 1, 1}, {1, 9, 2}, {9, 1, 2}, {130, 140, 2}, {60, 50, 7}} { // the last two have several parts
		width, height, labels := shape[0], shape[1], shape[2]
		fill := func(count int) []float64 {
			values := make([]float64, count)
			for i := count / 2; i < count; i++ { // rounding changes nothing at first
				values[i] = 100 * random.NormFloat64()
			}
			return values
		}
		unary, right, down := fill(width*height*labels), fill((width-1)*height), fill(width*(height-1))
		states, want := make([]int32, width*height), 0.0
		for node := range states {
			states[node] = random.Int32N(int32(labels))
			want += unary[node*labels+int(states[node])]
			if x, y := node%width, node/width; x > 0 && states[node] != states[node-1] {
				want += right[y*(width-1)+x-1]
			}
			if node >= width && states[node] != states[node-width] {
				want += down[node-width]
			}
		}
		l := must(must(Grid(width, height, labels, unary, right, down)).read(onHeap, Settings{}))
		if got := l.energyOf(states...); math.Abs(got-want) > 1e-7 {
			t.Errorf("%v: the energy is %v, not %v", shape, got, want)
		}
		// With two labels, the solver's terms keep nearly all of that precision.
		graph := *l.Graph
		graph.Edges = energy.GridEdges(nil, width, height, 4)
		if got := l.offset() + (&energy.Problem{Graph: &graph, Terms: l.terms}).Energy(states); labels == 2 && !(math.Abs(got-want) < 1e-6) {
			t.Errorf("%v: the solver's energy is %v, not %v", shape, got, want)
		}
	}
}

func TestAGraphInMemory(t *testing.T) {
	l := must(must(Graph([]int{2, 3}, []Factor{
		{Costs: []float64{100}}, {[]int{0}, []float64{10, 20}}, {[]int{1, 0}, []float64{1, 2, 3, 4, 5, 6}},
	})).read(onHeap, Settings{}))
	if got := []float64{l.energyOf(0, 0), l.energyOf(0, 2), l.energyOf(1, 1)}; !slices.Equal(got, []float64{111, 115, 124}) {
		t.Errorf("energies %v", got)
	}
}

func TestMistakesInMemoryAreNamed(t *testing.T) {
	errorOf := func(_ *Problem, err error) error { return err }
	for want, err := range map[string]error{
		"right has 2 values, but its shape [1 1] needs 1": errorOf(Grid(2, 1, 1, []int8{0, 0}, []int8{0, 0}, nil)),
		"none of them 0":                errorOf(Grid[int8](-2, -1, 1, nil, nil, nil)),
		"past the limits":               errorOf(Grid[int8](1<<32, 1<<32, 1, nil, nil, nil)),
		"there are 0 nodes":             errorOf(Graph(nil, nil)),
		"node 1 has 0 states":           errorOf(Graph([]int{2, 0}, nil)),
		"factor 0: it is over node 1":   errorOf(Graph([]int{2}, []Factor{{[]int{1}, []float64{0, 0}}})),
		"factor 0: it is over 3 nodes":  errorOf(Graph([]int{1}, []Factor{{[]int{0, 0, 0}, []float64{0}}})),
		"factor 0: it has 1 costs, but": errorOf(Graph([]int{2}, []Factor{{[]int{0}, []float64{0}}})),
		"factor 0: cost 1 is NaN":       errorOf(Graph([]int{2}, []Factor{{[]int{0}, []float64{0, math.NaN()}}})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestArraysStoredColumnByColumn(t *testing.T) {
	columns := func(archive *zip.Writer) {
		var file bytes.Buffer
		check(npy.Write(&file, []int{1, 2, 2}, []int16{1, 4, 2, 8}))
		must(must(archive.Create("unary.npy")).Write(bytes.Replace(file.Bytes(), []byte("False"), []byte("True "), 1)))
	}
	l := must(parse(npz(columns, save[int8]("right", []int{1, 1}, 5), save[int8]("down", []int{0, 2}))))
	if got := l.energyOf(1, 0); got != 2+4+5 {
		t.Errorf("the energy is %v", got)
	}
}

func TestDifferencesSurviveLargeOffsets(t *testing.T) {
	for content, want := range map[string][]float32{
		pair[int64](1, 1<<62+1, 1<<62, math.MinInt64, math.MaxInt64): {1, 0, 0, 1 << 64},
		pair[uint64](1, math.MaxUint64, math.MaxUint64-3, 0, 0):      {3, 0, 0, 0},
		pair(1, 1e12+0.25, 1e12, 1e300, 0):                           {0.25, 0, math.MaxFloat32, 0},
	} {
		if got := must(parse(content)).unary.values; !slices.Equal(got, want) {
			t.Errorf("solvers would see %v, not %v", got, want)
		}
	}
}

var faults = map[string]string{
	"":                                 "ends where the word MARKOV",
	"P6 640 480":                       "neither an .npz file nor a UAI model",
	"MARKOV 99999999999":               "from 1 to 134217728",
	"MARKOV 100000000 2 2":             "ends where a variable's number of states",
	"MARKOV 1 0":                       "from 1 to 4096",
	"MARKOV 2 4000 4000 1 2 0 1":       "which is the limit",
	"MARKOV 3 2 2 2 1\n3 0 1 2":        "line 2: factor 0 (counting from 0) is over 3 variables",
	"MARKOV 2 2 2 1 2 0 2":             "from 0 to 1",
	"MARKOV 1 2 1 1 0 3 1 1 1":         "has 3 values, but",
	"MARKOV 1 2 1 1 0 2 1":             "ends where a factor's value",
	"MARKOV 1 2 1 1 0 2 1 nan":         "must be a finite number",
	"MARKOV 1 2 1 1 0 2 1 0,5":         "must be a finite number",
	"MARKOV 1 2 1 1 0 2 1 -0.5":        "logarithms",
	"MARKOV 1 2 1 1 0 2 1 1\n\n2 1 1":  "line 3: \"2\" follows the last",
	npy.Magic:                          "single array",
	pair(1, 0, 0, math.NaN(), 0):       "unary[0 1 0] is NaN",
	pair(math.Inf(-1), 0, 0, 0, 0):     "right[0 0] is -Inf",
	pair(1e-60, 0, 1e-60, 0, 0):        "too little for float32",
	pair[int8](1, 0, 0, 0):             "unary is damaged",
	pair[int8](1, 0, 0, 0, 0, 0):       "more values than its shape",
	pair[int8](1, 0, 0, 0, 0)[:100]:    "cut short",
	npz(save[int8]("arr_0", []int{0})): `no array named unary, only ["arr_0"]`,

	strings.Replace(pair[uint8](1, 'w', 'x', 'y', 'z'), "wxyz", "wxyy", 1):   "checksum",
	shapes([]int{2, 3, 2}, []int{2, 3}, []int{1, 3}):                         "right has the shape [2 3], but",
	shapes([]int{2, 3}, []int{2, 2}, []int{1, 3}):                            "height × width × labels",
	shapes([]int{60000, 60000, 2}, []int{60000, 59999}, []int{59999, 60000}): "past the limits",
}

func shapes(unary, right, down []int) string {
	return npz(save[int8]("unary", unary), save[int8]("right", right), save[int8]("down", down))
}

func TestFaultsAreNamed(t *testing.T) {
	for content, want := range faults {
		if _, err := parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(uaiModel)
	f.Add(pair(0.1, 1, 2, 3, math.Inf(1)))
	for content := range faults {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := parse(content)
		if err != nil {
			return
		}
		last := make([]int32, file.Nodes)
		for node := range last {
			last[node] = int32(file.States(node) - 1)
		}
		file.energyOf(last...) // every table is as long as the graph says
		for _, cost := range slices.Concat(file.unary.values, file.pair.values) {
			if !(cost >= -math.MaxFloat32) {
				t.Fatalf("a solver would be given %v", cost)
			}
		}
	})
}
