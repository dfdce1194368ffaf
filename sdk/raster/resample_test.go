package raster

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/kernel"
)

func randomField(r *rand.Rand, on Lattice, channels int) Field {
	f := NewField(on, channels)
	for i := range f.Data {
		f.Data[i] = r.Float32()
	}
	return f
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-4*(1+math.Abs(float64(b))) }

func TestResampleAveragesAndInterpolates(t *testing.T) {
	ramp := Field{Lattice{Frame: WholeFrame(5, 1), Cell: 1}, 1, []float32{0, 1, 2, 3, 4}}
	coarse := ramp.Resample(2)
	for i, want := range []float32{0.5, 2.5, 4} {
		if !near(coarse.Data[i], want) {
			t.Fatalf("averaged: %v", coarse.Data)
		}
	}
	for i, want := range []float32{0.5, 1, 2, 3, 4} {
		if fine := coarse.Resample(1); !near(fine.Data[i], want) {
			t.Fatalf("interpolated: %v", fine.Data)
		}
	}
}

func TestGatherAndGradientAgreeWithResample(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sizes := []int{1, 2, 3, 4, 16, WholeImage}
	for range 200 {
		on := Lattice{Frame: WholeFrame(1+r.IntN(30), 1+r.IntN(30)), Cell: sizes[r.IntN(len(sizes))]}
		src := randomField(r, on, 1+r.IntN(20))
		out := src.Resample(sizes[r.IntN(len(sizes))])

		cell, got := r.IntN(out.Cells()), make([]float32, src.Channels)
		src.Gather(got, src.Channels, out.Cell, []int32{int32(cell)})
		for i, want := range out.Vector(cell) {
			if !near(got[i], want) {
				t.Fatalf("from %v to %d: gathered %v, want %v", on, out.Cell, got, out.Vector(cell))
			}
		}

		grad, back := randomField(r, out.Lattice, src.Channels), NewField(on, src.Channels)
		back.AddGradient(grad, 0)
		if a, b := kernel.Dot(out.Data, grad.Data), kernel.Dot(src.Data, back.Data); !near(a, b) {
			t.Fatalf("from %v to %d: the gradient is not the adjoint: %g and %g", on, out.Cell, a, b)
		}
	}
}
