package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// coarse returns multiples of 1/8, whose sums of products are exact in any order and at either precision.
func coarse(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.IntN(33)-16) / 8
	}
	return values
}

func mustHaveSameBits(t *testing.T, name string, got, want []float32) {
	t.Helper()
	for i := range want {
		if math.Float32bits(got[i]) != math.Float32bits(want[i]) && got[i] != want[i] {
			t.Fatalf("%s: value %d is %g, want %g", name, i, got[i], want[i])
		}
	}
}

func TestDenseRoutinesMatchTheirTwins(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for cols := 1; cols < 140; cols++ {
			p := block{
				rows: 1 + r.IntN(40), cols: cols, depth: 1 + r.IntN(5), taps: []int{r.IntN(9), 0, r.IntN(9)}[:1+r.IntN(3)], rectify: r.IntN(2),
				aDown: r.IntN(9), aAcross: 1 + r.IntN(3), bDown: panelCols, bPanel: 16 * panelCols, cDown: cols + r.IntN(3), startDown: r.IntN(2) * cols,
			}
			p.tapCount, p.a, p.b, p.start = len(p.taps), coarse(r, 400), coarse(r, 9*p.bPanel), coarse(r, r.IntN(2)*p.rows*cols)
			compare := func(name string, routine, twin func(*block)) {
				got, want := p, p
				got.c = noise(r, p.rows*p.cDown+panelCols)
				want.c = slices.Clone(got.c)
				routine(&got)
				twin(&want)
				mustHaveSameBits(t, fmt.Sprint(name, " of ", p.rows, "×", cols), got.c, want.c)
			}
			compare("dense", dense, densePortable)
			pairRows(&operands{p.a, p.a, coarse(r, len(p.a))})
			pairRows(&operands{p.b, p.b, coarse(r, len(p.b))})
			compare("densePairs", densePairs, densePairsPortable)
			p.start, p.rectify, p.aSteps, p.bSteps = coarse(r, p.rows*cols), 0, make([]float32, p.rows), slices.Repeat([]float32{0x1p-20, 0x1p-21}, cols)
			for i := range p.aSteps {
				p.aSteps[i] = float32(int(1) << r.IntN(4)) // products with powers of two are exact, fused or not
			}
			compare("denseLevels", denseLevels, denseLevelsPortable)
		}
	})
}

func TestElementwiseRoutinesMatchTheirTwins(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, forms := range map[string][2]func(*operands){
			"pairNeighbours": {pairNeighbours, pairNeighboursPortable}, "pairRows": {pairRows, pairRowsPortable},
			"extend": {extend, extendPortable}, "gate": {gate, gatePortable},
		} {
			for n := range 100 {
				const room = 120
				got := noise(r, 3*room)
				got[room+r.IntN(n+1)], got[2*room+r.IntN(n+1)] = 0, float32(math.NaN())
				want := slices.Clone(got)
				for i, all := range [][]float32{got, want} {
					forms[i](&operands{all[:n], all[room:][:n], all[2*room:][:n]})
				}
				mustHaveSameBits(t, fmt.Sprint(name, " of ", n), got, want)
			}
		}
	})
}

// sideBySide is the left factor that taps stand for.
func sideBySide(a Matrix, taps []int) Matrix {
	all := NewMatrix(a.Rows, len(taps)*a.Cols)
	for i, tap := range taps {
		all.ColSpan(i*a.Cols, (i+1)*a.Cols).CopyFrom(a.shifted(tap))
	}
	return all
}

func TestProductsWithExtrasAreExactAtEitherPrecision(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for i := range 60 {
			precision, rows, cols := Precision(i%2), r.IntN(120), 1+r.IntN(20)
			depth, taps, all := r.IntN(1+r.IntN(700)), []int(nil), noTaps
			if i%3 > 0 {
				depth, taps = 2*r.IntN(20), []int{r.IntN(50), r.IntN(50), r.IntN(50)}
				all = taps
			}
			a := Matrix{rows, depth, r.IntN(depth + 3), coarse(r, (rows+1)*(depth+3)+50)}
			wide := sideBySide(a, all)
			b, c := View(coarse(r, wide.Cols*cols), wide.Cols, cols), View(coarse(r, rows*cols), rows, cols)
			want := byDefinition(c, wide, b, true)
			Clamp(want.Data, want.Data, 0, math.MaxFloat32)
			got := cloned(c)
			precision.PackT(flipped(b)).Product(got, a, Extras{Start: got, Taps: taps, Rectify: true})
			mustHaveSameBits(t, "Product", got.Data, want.Data)
			precision.Pack(b).MulAT(got, flipped(wide))
			mustHaveSameBits(t, "MulAT", got.Data, byDefinition(c, wide, b, false).Data)

			want = byDefinition(b, flipped(wide), c, true)
			precision.AddGradient(b, a, c, taps)
			mustHaveSameBits(t, "AddGradient", b.Data, want.Data)
		}
	})
}

func TestVectorPathsGiveTheBitsOfFusedMultiplyAdds(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		if inUse == portable {
			return
		}
		a, b, c := randomMatrix(r, 27, 300), randomMatrix(r, 300, 117), randomMatrix(r, 27, 117)
		want := cloned(c)
		for i := range c.Rows {
			for k, x := range a.Row(i) {
				for j, y := range b.Row(k) {
					want.Row(i)[j] = float32(math.FMA(float64(x), float64(y), float64(want.Row(i)[j])))
				}
			}
		}
		MulAdd(c, a, b)
		mustHaveSameBits(t, "MulAdd", c.Data, want.Data)
	})
}

func TestReductionsMatchTheirTwins(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, forms := range map[string][2]func(*reduction){"dot": {dot, dotPortable}, "sum": {sum, sumPortable}} {
			for n := range 200 {
				got := reduction{a: coarse(r, n), b: coarse(r, n)}
				want := got
				forms[0](&got)
				forms[1](&want)
				if got.total != want.total {
					t.Fatalf("%s of %d values is %g, want %g", name, n, got.total, want.total)
				}
			}
		}
	})
}

// A NaN that became a number would hide a fault from the host, which checks what stages return.
func TestOddValuesGiveWhatTheTwinsGive(t *testing.T) {
	infinity := float32(math.Inf(1))
	odd := []float32{float32(math.NaN()), math.Float32frombits(0xffffffff), infinity, -infinity, 0, 1e-42, -1e-42, 3e38, -3e38}
	inPlace := func(f func(dst, src []float32)) func([]float32) { return func(v []float32) { f(v, v) } }
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, f := range map[string]func([]float32){
			"Exp": inPlace(Exp), "Log": inPlace(Log), "Tanh": inPlace(Tanh), "Sqrt": inPlace(Sqrt), "GELU": GELU, "SoftmaxRow": SoftmaxRow,
			"Clamp":      func(v []float32) { Clamp(v, v, -1, 1) },
			"Softmax":    func(v []float32) { Softmax(v, v, len(v)) },
			"LogSoftmax": func(v []float32) { LogSoftmax(v, v, len(v)) },
			"Rectify": func(v []float32) {
				Pack(View(slices.Clone(v), 1, len(v))).Product(View(v, 1, len(v)), View([]float32{1}, 1, 1), Extras{Rectify: true})
			},
		} {
			const n = 19
			for i := range len(odd) * n {
				got, tested := noise(r, n), inUse
				got[i%n] = odd[i/n]
				want := slices.Clone(got)
				f(got)
				inUse = portable
				f(want)
				inUse = tested
				for j := range got {
					g, w := float64(got[j]), float64(want[j])
					if g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w)/max(1, math.Abs(w)) <= 1e-5) {
						t.Fatalf("%s with %g at %d: value %d is %g, want %g", name, odd[i/n], i%n, j, g, w)
					}
				}
			}
		}
	})
	Round(odd)
	if !math.IsNaN(float64(odd[1])) {
		t.Errorf("a NaN was rounded to %g", odd[1])
	}
}

func TestFunctionsMatchTheirTwins(t *testing.T) {
	inPlanes := func(routine func(*columns)) func([]float32, int) {
		return func(all []float32, n int) {
			const stride = 112
			c := columns{all[:(1+n%3)*stride], 1 + n%3, n, stride}
			routine(&c)
			for row := range c.rows {
				clear(all[row*stride+n : (row+1)*stride]) // the room for whole vectors may hold anything
			}
		}
	}
	inRow := func(routine func(*operands)) func([]float32, int) {
		return func(all []float32, n int) { routine(&operands{all[:n], all[100:][:n], all[200:][:n]}) }
	}
	mixed := func(routine func(*mixture)) func([]float32, int) {
		return inRow(func(p *operands) { routine(&mixture{p.dst, p.a, p.b, &[3]float32{0.3, -0.2, 5}}) })
	}
	unlessEmpty := func(routine func(*turn)) func(*turn) {
		return func(p *turn) {
			if p.rows > 0 && p.cols <= p.dstDown {
				routine(p)
			}
		}
	}
	turned := func(routine func(*turn)) func([]float32, int) {
		return func(all []float32, n int) { routine(&turn{all, all[2000:], n % 37, n * 7 % 41, 38, 43}) }
	}
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for name, forms := range map[string][2]func([]float32, int){
			"tanh": {inRow(tanh), inRow(tanhPortable)}, "hypot": {inRow(hypot), inRow(hypotPortable)}, "gelu": {inRow(gelu), inRow(geluPortable)},
			"softmaxRow": {inRow(softmaxRow), inRow(softmaxRowPortable)}, "mix": {mixed(mix), mixed(mixPortable)},
			"copyRows":          {turned(unlessEmpty(copyRows)), turned(unlessEmpty(copyRowsPortable))},
			"transpose":         {turned(transpose), turned(transposePortable)},
			"softmaxColumns":    {inPlanes(softmaxColumns), inPlanes(softmaxColumnsPortable)},
			"logSoftmaxColumns": {inPlanes(logSoftmaxColumns), inPlanes(logSoftmaxColumnsPortable)},
			"argMaxColumns":     {inPlanes(argMaxColumns), inPlanes(argMaxColumnsPortable)},
		} {
			for n := range 100 {
				got := coarse(r, 4000)
				Mix(got, 3, got, 0, got, -float32(n%2*7))
				want := slices.Clone(got)
				forms[0](got, n)
				forms[1](want, n)
				mustBeNear(t, fmt.Sprint(name, " of ", n), got, want, 3e-6)
			}
		}
	})
}

func TestImpossibleClassesStaySoAndNaNIsNotHidden(t *testing.T) {
	onEachPath(t, func(t *testing.T, _ *rand.Rand) {
		scores := []float32{float32(math.Inf(-1)), 3, float32(math.NaN()), 1}
		LogSoftmax(scores, scores, 2)
		if !math.IsInf(float64(scores[0]), -1) || scores[1] != 0 || !math.IsNaN(float64(scores[2])) {
			t.Errorf("got %v", scores)
		}
	})
}

func TestArgMaxRowsTakesTheFirstOfEquals(t *testing.T) {
	onEachPath(t, func(t *testing.T, r *rand.Rand) {
		for _, cols := range []int{1, 2, 21, 300} {
			m, places := View(coarse(r, 300*cols), 300, cols), make([]int32, 300)
			ArgMaxRows(places, m)
			for i, place := range places {
				if want := slices.Index(m.Row(i), slices.Max(m.Row(i))); int(place) != want {
					t.Fatalf("row %d of %d columns: got %d, want %d", i, cols, place, want)
				}
			}
		}
	})
}
