package problem

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"math"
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
	return loadWith(p, Settings{})
}

func loadWith(p *Problem, settings Settings) (*loaded, error) {
	t, err := p.task(settings)
	if err != nil {
		return nil, err
	}
	return t.read(onHeap, 2)
}

// solversEnergy is a labelling's energy by the terms that a solver is given.
func (l *loaded) solversEnergy(states []int32) float64 {
	graph := *l.Graph
	if l.grid != nil {
		graph.Edges = make([]energy.Edge, l.model.pair.count)
		listGridEdges(graph.Edges, l.grid)
	}
	return l.offset() + (&energy.Problem{Graph: &graph, Terms: l.terms}).Energy(states)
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
	"":                                                  "ends where the word MARKOV",
	"P6 640 480":                                        "neither an .npz file nor a UAI model",
	"MARKOV 99999999999":                                "from 1 to 134217728",
	"MARKOV 100000000 2 2":                              "ends where a variable's number of states",
	"MARKOV 1 0":                                        "from 1 to 4096",
	"MARKOV 2 4000 4000 1 2 0 1":                        "which is the limit",
	"MARKOV 3 99 99 99 1\n3 0 1 2":                      "line 2: the factors have more than",
	"MARKOV 2 2 2 1 2 0 2":                              "from 0 to 1",
	"MARKOV 1 2 1 1 0 3 1 1 1":                          "has 3 values, but",
	"MARKOV 1 2 1 1 0 2 1":                              "ends where a factor's value",
	"MARKOV 1 2 1 1 0 2 1 nan":                          "must be a finite number",
	"MARKOV 1 2 1 1 0 2 1 0,5":                          "must be a finite number",
	"MARKOV 1 2 1 1 0 2 1 -0.5":                         "logarithms",
	"MARKOV 1 2 1 1 0 2 1 1\n\n2 1 1":                   "line 3: \"2\" follows the last",
	npy.Magic:                                           "single array",
	pair(1, 0, 0, math.NaN(), 0):                        "unary[0 1 0] is NaN",
	pair(math.Inf(-1), 0, 0, 0, 0):                      "right[0 0] is -Inf",
	pair(1e-60, 0, 1e-60, 0, 0):                         "too little for float32",
	pair[int8](1, 0, 0, 0):                              "unary is damaged",
	pair[int8](1, 0, 0, 0, 0, 0):                        "more values than its shape",
	pair[int8](1, 0, 0, 0, 0)[:100]:                     "cut short",
	npz(save[int8]("arr_0", []int{0})):                  `"arr_0" was saved without a name`,
	npz(save[int8]("right", nil, 1)):                    "no array named unary",
	square():                                            "nothing joins its nodes",
	square(one("right")):                                "no array named down; give one of the shape [1 2]",
	square(one("right"), one("dowm")):                   `no array named "dowm"; did you mean "down"?`,
	square(one("right"), one("down"), one("pairwise")):  `no array named "pairwise"; choose from back, down, image, kernels, matrix`,
	square(one("right"), one("down"), one("down")):      "two arrays named down",
	square(one("right"), one("down"), one("back")):      "back joins slices",
	square(one("right"), one("down"), one("matrix")):    "so it must have [2 2]",
	square(one("right"), save("down", nil, math.NaN())): "down[] is NaN",
	square(one("right"), one("down"), save("matrix", []int{2, 2}, 0, 1, math.NaN(), 0)): "matrix[1 0] is NaN",
	square(one("kernels")):                                                                        "give a row of weight, distance and difference",
	square(save("kernels", []int{3}, 1.0, 0, 0)):                                                  "a distance above 0",
	square(save("kernels", []int{3}, 1.0, 1, 1)):                                                  "array named image",
	square(save("kernels", []int{3}, 1.0, 1, 1), one("image")):                                    "image has the shape []",
	square(save("kernels", []int{3}, 1.0, 1, 1), save("image", []int{2, 2}, 0, 0, 0, math.NaN())): "image[1 1] is NaN",

	strings.Replace(pair[uint8](1, 'w', 'x', 'y', 'z'), "wxyz", "wxyy", 1):   "checksum",
	shapes([]int{2, 3, 2}, []int{2, 3}, []int{1, 3}):                         "right has the shape [2 3], but",
	shapes([]int{2, 3}, []int{2, 2}, []int{1, 3}):                            "height × width × labels",
	shapes([]int{60000, 60000, 2}, []int{60000, 59999}, []int{59999, 60000}): "past the limits",
}

// square is a grid of 2 × 2 nodes and two labels.
func square(others ...saver) string {
	return npz(append(others, save("unary", []int{2, 2, 2}, make([]int8, 8)...))...)
}

func one(name string) saver { return save[int8](name, nil, 1) }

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
	f.Add("MARKOV 3 2 1 2 1 4 2 1 0 2 8 1 2 3 4 5 6 7 8")
	f.Add("MARKOV 3 2 2 2 1 3 2 1 0 8 1 2 3 4 5 6 7 0")
	f.Add(square(one("right"), one("down"), save[int8]("matrix", []int{2, 2}, 0, 1, 2, 0), save[int8]("kernels", []int{3}, 1, 2, 0)))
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
		for _, cost := range slices.Concat(file.unary.values, file.pair.values, file.set.values) {
			if !(cost >= -math.MaxFloat32) {
				t.Fatalf("a solver would be given %v", cost)
			}
		}
	})
}
