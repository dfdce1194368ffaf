package raster

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomVolume(on Lattice, random *rand.Rand) Field {
	f := NewField(on, 2)
	for i := range f.Data {
		f.Data[i] = random.Float32()
	}
	return f
}

func TestAPhotographsFrameComparesEqualHoweverItIsMade(t *testing.T) {
	whole := WholeFrame(5, 4)
	for _, f := range []Frame{WholeVolume(5, 4, 1), whole.WithBox(whole.ImageBox()), whole.Slice(0), {Width: 5, Height: 4, ImageWidth: 5, ImageHeight: 4}} {
		if f != whole || f.Slices() != 1 || f.Box() != Rect(0, 0, 5, 4) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestSlicesAreViews(t *testing.T) {
	frame := WholeVolume(2, 1, 9).WithBox(Box{Point{0, 0, 4}, Point{2, 1, 7}})
	f := Field{Lattice{Frame: frame, Cell: 1, CellDepth: 2}, 1, []float32{1, 2, 3, 4}}
	for z, first := range []int{0, 0, 2} {
		if s := f.Slice(z); &s.Data[0] != &f.Data[first] || len(s.Data) != s.Cells() || s.Z != 4+z || s.Slices() != 1 {
			t.Errorf("slice %d is %+v", z, s)
		}
	}
	if m := (Mask{frame, []uint8{0, 1, 2, 3, 4, 5}}).Slice(1); !slices.Equal(m.Labels, []uint8{2, 3}) || m.Z != 5 {
		t.Errorf("got %+v", m)
	}
}

func TestCoarseCellsOfAVolumeAreMeansAndMajorities(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		frame := WholeVolume(1+random.IntN(9), 1+random.IntN(9), 2+random.IntN(7))
		on := Lattice{Frame: frame, Cell: 1 + random.IntN(4), CellDepth: random.IntN(4)}
		pixels, mask := randomVolume(on.WithCell(1), random), Mask{Frame: frame}
		sums, counts := make([]float64, on.Cells()), make([][2]int, on.Cells())
		for pixel := range frame.Pixels() {
			x, y, z := pixel%frame.Width, pixel/frame.Width%frame.Height, pixel/frame.Width/frame.Height
			cell, label := (z/on.CellSlices()*on.Rows()+y/on.Cell)*on.Cols()+x/on.Cell, random.IntN(2)
			mask.Labels = append(mask.Labels, uint8(label))
			sums[cell] += float64(pixels.Vector(pixel)[1])
			counts[cell][label]++
		}
		means := pixels.ResampleOn(on)
		labels, shares := mask.CellLabelsOn(on)
		for cell, count := range counts {
			all := float64(count[0] + count[1])
			if math.Abs(float64(means.Vector(cell)[1])-sums[cell]/all) > 1e-5 {
				t.Fatalf("%+v: cell %d has the wrong mean", on, cell)
			}
			if (labels[cell] == 1) != (count[1] > count[0]) || math.Abs(float64(shares[cell])-float64(count[labels[cell]])/all) > 1e-6 {
				t.Fatalf("%+v: cell %d with %v has the label %d", on, cell, count, labels[cell])
			}
		}
	}
}

func TestSlicesAreInterpolatedAsColumnsAre(t *testing.T) {
	values := []float32{0, 6, 3}
	across := Field{Lattice{Frame: WholeFrame(8, 1), Cell: 3}, 1, values}.Resample(1)
	through := Field{Lattice{Frame: WholeVolume(1, 1, 8), Cell: 1, CellDepth: 3}, 1, values}.Resample(1)
	if !slices.Equal(across.Data, through.Data) {
		t.Errorf("got %v along z, and %v along x", through.Data, across.Data)
	}
}

func TestGatherAndGradientAgreeWithResamplingOnVolumes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	dot := func(a, b []float32) (sum float64) {
		for i := range a {
			sum += float64(a[i] * b[i])
		}
		return sum
	}
	for range 50 {
		frame := WholeVolume(1+random.IntN(9), 1+random.IntN(9), 2+random.IntN(7))
		lattice := func() Lattice { return Lattice{Frame: frame, Cell: 1 + random.IntN(4), CellDepth: random.IntN(4)} }
		from, grad := randomVolume(lattice(), random), randomVolume(lattice(), random)
		to, cell, vector := from.ResampleOn(grad.Lattice), random.IntN(grad.Cells()), make([]float32, 2)
		from.GatherOn(vector, 2, grad.Lattice, []int32{int32(cell)})
		if math.Abs(float64(vector[1]-to.Vector(cell)[1])) > 1e-5 {
			t.Fatalf("gathered %v, want %v", vector, to.Vector(cell))
		}
		back := NewField(from.Lattice, 2)
		back.AddGradient(grad, 0)
		if a, b := dot(back.Data, from.Data), dot(grad.Data, to.Data); math.Abs(a-b) > 1e-4*b {
			t.Fatalf("the gradient is not the transpose: %g and %g", a, b)
		}
	}
}
