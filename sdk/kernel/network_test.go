package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFixedIsWithinItsRoundingOfTheProduct(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		var scratch Rounding
		for range 30 {
			rows, depth, cols := r.IntN(110), r.IntN(70), r.IntN(140)
			a, b, c, offset := randomMatrix(r, rows, depth), randomMatrix(r, cols, depth), randomMatrix(r, rows, cols), noise(r, cols)
			want := cloned(c)
			want.Fill(offset)
			want = byDefinition(want, a, flipped(b), true)
			FixT(b).Affine(c, a, offset, &scratch)
			for i, got := range c.Data {
				if !(math.Abs(float64(got-want.Data[i])) <= 4e-5*float64(depth)) {
					t.Fatalf("%d×%d×%d: value %d is %g, want %g", rows, depth, cols, i, got, want.Data[i])
				}
			}
		}
	})
}

func TestFixedDoesNotOverflow(t *testing.T) {
	onEachPath(t, func(t *testing.T, _ *rand.Rand) {
		const depth = 4096
		a, c := NewMatrix(3, depth), NewMatrix(3, 3)
		copy(a.Row(0), slices.Repeat([]float32{-1000}, depth))
		a.Row(1)[5] = 64000
		FixT(a).Affine(c, a, make([]float32, 3), new(Rounding))
		for i, want := range []float32{4096e6, -64e6, 0, -64e6, 4096e6, 0, 0, 0, 0} {
			if !(math.Abs(float64(c.Data[i]-want)) <= 1e-3*math.Abs(float64(want))) {
				t.Errorf("value %d is %g, want %g", i, c.Data[i], want)
			}
		}
	})
}

func TestNetworkFunctionsMatchTheirDefinitions(t *testing.T) {
	functions := map[string]struct {
		apply  func([]float32)
		define func(x float64, all []float32) float64
	}{
		"GELU": {GELU, func(x float64, _ []float32) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }},
		"SoftmaxRow": {SoftmaxRow, func(x float64, all []float32) float64 {
			total := 0.0
			for _, other := range all {
				total += math.Exp(float64(other) - x)
			}
			return 1 / total
		}},
		"Standardise": {func(v []float32) { Standardise(v, v, 0.5) }, func(x float64, all []float32) float64 {
			var mean, square float64
			for _, other := range all {
				mean += float64(other) / float64(len(all))
				square += float64(other) * float64(other) / float64(len(all))
			}
			return (x - mean) / math.Sqrt(square-mean*mean+0.5)
		}},
	}
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, f := range functions {
			for n := range 70 {
				src := noise(r, n+1)
				Scale(src, []float32{1, 5, 200}[n%3], src)
				got := slices.Clone(src)
				f.apply(got[:n])
				for i, x := range src[:n] {
					if want := f.define(float64(x), src[:n]); !(math.Abs(float64(got[i])-want) <= 1e-5*max(1, want)) {
						t.Fatalf("%s of %d values: %g gives %g, want %g", name, n, x, got[i], want)
					}
				}
				if got[n] != src[n] {
					t.Fatalf("%s wrote past %d values", name, n)
				}
			}
		}
	})
}

func BenchmarkFixed(b *testing.B) {
	const rows, depth, cols = 96, 384, 1536
	r, scratch := rand.New(rand.NewPCG(1, 2)), new(Rounding)
	a, f, c, offset := randomMatrix(r, rows, depth), FixT(randomMatrix(r, cols, depth)), NewMatrix(rows, cols), noise(r, cols)
	for b.Loop() {
		f.Affine(c, a, offset, scratch)
	}
	b.ReportMetric(2*rows*depth*cols*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gop/s")
}
