package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// onEachPath runs a test on every path that the processor has.
func onEachPath(t *testing.T, test func(*testing.T, *rand.Rand)) {
	defer func(p path) { inUse = p }(inUse)
	for _, inUse = range paths() {
		t.Run(Path(), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func noise(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = 2*r.Float32() - 1
	}
	return values
}

func randomMatrix(r *rand.Rand, rows, cols int) Matrix {
	stride := cols + r.IntN(3)
	return Matrix{rows, cols, stride, noise(r, rows*stride)}
}

func cloned(m Matrix) Matrix {
	m.Data = slices.Clone(m.Data)
	return m
}

func flipped(m Matrix) Matrix {
	t := NewMatrix(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Row(j)[i] = v
		}
	}
	return t
}

// byDefinition is c + a·b or a·b, with the gaps between c's rows as they were.
func byDefinition(c, a, b Matrix, add bool) Matrix {
	want := cloned(c)
	for i := range c.Rows {
		for j := range c.Cols {
			sum := 0.0
			if add {
				sum = float64(c.Row(i)[j])
			}
			for k, v := range a.Row(i) {
				sum += float64(v) * float64(b.Row(k)[j])
			}
			want.Row(i)[j] = float32(sum)
		}
	}
	return want
}

func mustBeNear(t *testing.T, name string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %g, want %g", name, i, got[i], want[i])
		}
	}
}

func TestProductsMatchTheDefinition(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for range 40 {
			m, k, n := r.IntN(1+r.IntN(220)), r.IntN(1+r.IntN(600)), r.IntN(50)
			a, b, c := randomMatrix(r, m, k), randomMatrix(r, k, n), randomMatrix(r, m, n)
			at, bt := flipped(a), flipped(b)
			for add, products := range map[bool][]func(Matrix){
				false: {
					func(c Matrix) { Mul(c, a, b) }, func(c Matrix) { MulAT(c, at, b) },
					func(c Matrix) { MulBT(c, a, bt) }, func(c Matrix) { Pack(b).Mul(c, a) },
					func(c Matrix) { p := Pack(a); p.Repack(b); p.MulAT(c, at) },
				},
				true: {
					func(c Matrix) { MulAdd(c, a, b) }, func(c Matrix) { MulATAdd(c, at, b) },
					func(c Matrix) { PackT(bt).MulAdd(c, a) },
				},
			} {
				want := byDefinition(c, a, b, add)
				for i, product := range products {
					got := cloned(c)
					product(got)
					mustBeNear(t, fmt.Sprint("product ", i, add, m, k, n), got.Data, want.Data, 1e-4)
				}
			}
		}
	})
}

func TestGateKeepsValuesWhereGatesArePositive(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for n := range 40 {
			got, gates := noise(r, n), noise(r, n)
			Clamp(gates[:n/2], gates, 0, 1)
			want := slices.Clone(got)
			for i, gate := range gates {
				if gate <= 0 {
					want[i] = 0
				}
			}
			Gate(got, gates)
			mustBeNear(t, "Gate", got, want, 0)
		}
	})
}

func TestAffineAddsTheOffsetToEveryRow(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		a, b, offset := randomMatrix(r, 107, 300), randomMatrix(r, 300, 45), noise(r, 45)
		got, want := NewMatrix(107, 45), NewMatrix(107, 45)
		want.Fill(offset)
		MulAdd(want, a, b)
		Pack(b).Affine(got, a, offset)
		mustBeNear(t, "Affine", got.Data, want.Data, 0)
	})
}

func TestARowDoesNotDependOnTheOthers(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		a, b := randomMatrix(r, 107, 300), randomMatrix(r, 300, 45)
		together, alone := NewMatrix(107, 45), NewMatrix(107, 45)
		Mul(together, a, b)
		LogSoftmax(together.Data, together.Data, 45)
		for i := range a.Rows {
			Mul(alone.RowSpan(i, i+1), a.RowSpan(i, i+1), b)
			LogSoftmax(alone.Row(i), alone.Row(i), 45)
		}
		mustBeNear(t, "row by row", alone.Data, together.Data, 0)
	})
}

func TestSparseProductsMatchDenseOnes(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for n := range 140 {
			var s Sparse
			dense := NewMatrix(1+r.IntN(9), 1+r.IntN(9))
			for i := range dense.Rows {
				for _, weight := range noise(r, r.IntN(5)) {
					col := r.IntN(dense.Cols)
					s.Add(col, weight)
					dense.Row(i)[col] += weight
				}
				s.EndRow()
			}
			b, c := randomMatrix(r, dense.Cols, n), randomMatrix(r, dense.Rows, n)
			want := byDefinition(c, dense, b, true)
			s.MulAdd(c, b)
			mustBeNear(t, "MulAdd", c.Data, want.Data, 1e-5)
			want = byDefinition(b, flipped(dense), c, false)
			s.Transposed(dense.Cols).Mul(b, c)
			mustBeNear(t, "Transposed", b.Data, want.Data, 1e-5)
		}
	})
}

func TestWrongShapesPanic(t *testing.T) {
	var s Sparse
	s.Add(2, 1)
	s.EndRow()
	for name, call := range map[string]func(){
		"inner":  func() { Mul(NewMatrix(2, 2), NewMatrix(2, 3), NewMatrix(2, 2)) },
		"result": func() { Mul(NewMatrix(2, 1), NewMatrix(2, 2), NewMatrix(2, 2)) },
		"short":  func() { Mul(NewMatrix(2, 2), Matrix{2, 2, 2, make([]float32, 3)}, NewMatrix(2, 2)) },
		"sparse": func() { s.Mul(NewMatrix(1, 2), NewMatrix(2, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{512, 512, 512}, {256, 600, 192}, {4096, 48, 16}, {4096, 64, 21}, {280, 119, 2}} {
		m, k, n := shape[0], shape[1], shape[2]
		left, right, c := View(noise(r, m*k), m, k), View(noise(r, k*n), k, n), NewMatrix(m, n)
		packed, leftT, rightT := Pack(right), flipped(left), flipped(right)
		for name, product := range map[string]func(){
			"Mul": func() { Mul(c, left, right) }, "MulAT": func() { MulAT(c, leftT, right) },
			"MulBT": func() { MulBT(c, left, rightT) }, "Packed": func() { packed.Mul(c, left) },
		} {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", m, k, n, name), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(float64(2*m*k*n*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}

// BenchmarkShareOfPeak compares a product with multiply-adds that touch no memory. They take turns,
// so that both see the same clock speed, and the best time of each counts.
func BenchmarkShareOfPeak(b *testing.B) {
	const side = 512
	defer func(p path) { inUse = p }(inUse)
	r := rand.New(rand.NewPCG(1, 2))
	left, right, c := View(noise(r, side*side), side, side), View(noise(r, side*side), side, side), NewMatrix(side, side)
	for _, inUse = range slices.DeleteFunc(paths(), func(p path) bool { return p == portable || p > avx512 }) {
		b.Run(Path(), func(b *testing.B) {
			var rates [2]float64
			for b.Loop() {
				for i, work := range []func(){func() { peak(&multiplyAdds{side * side * side}) }, func() { Mul(c, left, right) }} {
					start := time.Now()
					work()
					rates[i] = max(rates[i], 2*side*side*side/float64(time.Since(start)))
				}
			}
			b.ReportMetric(rates[0], "peak")
			b.ReportMetric(rates[1], "product")
		})
	}
}
