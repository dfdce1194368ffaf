package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestConvolveMatchesTheDefinition(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for range 60 {
			src := NewGrid(1+r.IntN(40), 1+r.IntN(12), 1+r.IntN(4))
			src.Data = noise(r, len(src.Data))
			across, down := noise(r, 1+r.IntN(15)), noise(r, 1+r.IntN(15))
			got, want := NewGrid(src.Width, src.Height, src.Channels), make([]float32, len(src.Data))
			for i := range want {
				y, x, c := i/src.Channels/src.Width, i/src.Channels%src.Width, i%src.Channels
				for v, tall := range down {
					for u, wide := range across {
						line := src.Line(Mirror(y+v-len(down)/2, src.Height))
						want[i] += tall * wide * line.Row(Mirror(x+u-len(across)/2, src.Width))[c]
					}
				}
			}
			Convolve(got, src, across, down)
			mustBeNear(t, "Convolve", got.Data, want, 1e-4)
		}
	})
}

func TestMirror(t *testing.T) {
	for i, want := range []int{2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0} {
		if got := Mirror(i-4, 3); got != want {
			t.Errorf("Mirror(%d, 3) = %d, want %d", i-4, got, want)
		}
	}
}

func TestGaussiansDifferentiatePolynomials(t *testing.T) {
	for _, sigma := range []float64{0, 0.5, 1, 3.3} {
		for order, want := range []float32{7, 3, 4} {
			taps, got := Gaussian(sigma, order), float32(0)
			for i, tap := range taps {
				x := float32(i - len(taps)/2)
				got += tap * (7 + 3*x + float32(min(order, 1))*2*x*x)
			}
			mustBeNear(t, "derivative", []float32{got}, []float32{want}, 1e-4)
		}
	}
}

func TestElementwiseFunctions(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, f := range map[string]struct {
			fast  func(dst, src []float32)
			exact func(float64) float64
			scale float32
		}{
			"Exp": {Exp, math.Exp, -20}, "Log": {Log, math.Log, 50}, "Sqrt": {Sqrt, math.Sqrt, 50},
			"Tanh": {Tanh, math.Tanh, 6}, "negative Tanh": {Tanh, math.Tanh, -60}, "Abs": {Abs, math.Abs, -5},
		} {
			src, got, want := noise(r, 203), make([]float32, 203), make([]float32, 203)
			Times(src, src, src)
			Scale(src, f.scale, src)
			each(want, src, f.exact)
			f.fast(got, src)
			mustBeNear(t, name, got, want, 1e-5)
			for i := range src {
				f.fast(want[i:i+1], src[i:])
			}
			mustBeNear(t, name+" one at a time", got, want, 0)
		}
		for n := range 40 {
			a, b := noise(r, n), noise(r, n)
			want, dot, sum := make([]float32, n), float32(0), float32(0)
			for i := range a {
				want[i], dot, sum = a[i]+3*b[i], dot+a[i]*b[i], sum+a[i]
			}
			mustBeNear(t, "Dot and Sum", []float32{Dot(a, b), Sum(a)}, []float32{dot, sum}, 1e-5)
			Axpy(a, 3, b)
			mustBeNear(t, "Axpy", a, want, 1e-6)
		}
	})
}

func TestExpIsRelativelyExactOverItsRange(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		src, got := noise(r, 1001), make([]float32, 1001)
		Scale(src, expLimit, src)
		Exp(got, src)
		for i, x := range src {
			if ratio := float64(got[i]) / math.Exp(float64(x)); !(math.Abs(ratio-1) <= 1e-5) {
				t.Fatalf("Exp(%g) is %g times the truth", x, ratio)
			}
		}
	})
}

func TestExtendDivideAndArgMax(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for n := 1; n < 40; n++ {
			a, b, quotients := noise(r, n), noise(r, n), make([]float32, n)
			low, high := slices.Clone(a), slices.Clone(a)
			Extend(low, high, b)
			Divide(quotients, a, b)
			for i := range a {
				mustBeNear(t, "results", []float32{low[i], high[i], quotients[i]}, []float32{min(a[i], b[i]), max(a[i], b[i]), a[i] / b[i]}, 0)
			}
			if a[ArgMax(a)] != slices.Max(a) {
				t.Fatalf("ArgMax(%v) = %d", a, ArgMax(a))
			}
		}
	})
}

func TestSoftmax(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for _, cols := range []int{1, 2, 21, 1500} {
			scores := noise(r, cols*(3+3000/cols))
			scores[0] = 500
			got, want := make([]float32, len(scores)), make([]float32, len(scores))
			for from := 0; from < len(scores); from += cols {
				total := 0.0
				for _, v := range scores[from : from+cols] {
					total += math.Exp(float64(v))
				}
				each(want[from:from+cols], scores[from:], func(v float64) float64 { return v - math.Log(total) })
			}
			LogSoftmax(got, scores, cols)
			mustBeNear(t, "LogSoftmax", got, want, 1e-4)
			each(want, want, math.Exp)
			Softmax(scores, scores, cols)
			mustBeNear(t, "Softmax", scores, want, 1e-5)
		}
	})
}

func TestColour(t *testing.T) {
	got := make([]float32, 12)
	Lab(got, []float32{1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 3)
	mustBeNear(t, "Lab", got, []float32{100, 0, 0, 0, 0, 0, 53.24, 80.09, 67.20, 32.30, 79.19, -107.86}, 0.02)
	Lab(got[:3], []float32{0.5}, 1)
	mustBeNear(t, "Lab of a grey", got, []float32{53.39, 0, 0}, 0.01)
	Grey(got[:2], []float32{1, 0, 0, 0, 1, 1}, 3)
	mustBeNear(t, "luma", got, []float32{0.299, 0.701}, 1e-6)
	Grey(got[:1], []float32{1, 0, 0, 0}, 4)
	mustBeNear(t, "mean of bands", got, []float32{0.25}, 0)
}

func BenchmarkConvolve(b *testing.B) {
	src, dst, taps := NewGrid(512, 512, 1), NewGrid(512, 512, 1), Gaussian(2.3, 0)
	for b.Loop() {
		Convolve(dst, src, taps, taps)
	}
	b.ReportMetric(float64(4*len(taps)*len(src.Data)*b.N)/float64(b.Elapsed()), "GFLOP/s")
}

func TestLabMatchesItsTwinWhereverAPixelLies(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		pixels := noise(r, 3*(labChunk+7))
		Mix(pixels, 0.7, pixels, 0, pixels, 0.5) // some lie outside 0 to 1
		for _, c := range []curve{toLinear, toRoot} {
			got := make([]float32, len(pixels))
			c.apply(got, pixels)
			c.dst, c.a = make([]float32, len(pixels)), pixels
			bendPortable(&c)
			mustBeNear(t, "a curve", got, c.dst, 2e-6)
		}
		all, one := make([]float32, len(pixels)), make([]float32, 3)
		Lab(all, pixels, 3)
		for first := 0; first < len(all); first += 3 {
			Lab(one, pixels[first:], 3)
			mustHaveSameBits(t, "one pixel", one, all[first:][:3])
		}
	})
}
