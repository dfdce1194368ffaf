//go:build unix

package kernel

import (
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fence returns a function that gives the last n values before a page that may be neither read nor written.
func fence(t *testing.T) func(n int) []float32 {
	const size = 1 << 16
	memory, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	values := unsafe.Slice((*float32)(unsafe.Pointer(&memory[0])), size/4)
	return func(n int) []float32 { return values[len(values)-n:] }
}

// Tensors end where the arena does, so a vector that reads past one would crash. So would this test.
func TestNothingTouchesMemoryPastItsOperands(t *testing.T) {
	first, second, third, fourth := fence(t), fence(t), fence(t), fence(t)
	onEachPath(t, func(_ *testing.T, r *rand.Rand) {
		for n := 1; n < 140; n++ {
			x, y, z := first(n), second(n), third(n)
			for _, f := range []func(dst, src []float32){Exp, Log, Tanh, Sqrt, Abs, Gate} {
				f(x, y)
			}
			for _, f := range []func(dst, a, b []float32){Hypot, Times, Divide, Extend} {
				f(x, y, z)
			}
			Mix(x, Dot(y, z), y, Sum(y), z, 0)
			GELU(x)
			SoftmaxRow(x)

			rows, depth := 1+r.IntN(14), 1+r.IntN(35)
			a, b, c := View(first(rows*depth), rows, depth), View(second(depth*n), depth, n), View(third(rows*n), rows, n)
			bT := View(b.Data, n, depth)
			MulAdd(c, a, b)
			MulAT(b, a, c)
			Half.Pack(b).Affine(c, a, fourth(n))
			Half.PackT(bT).MulAdd(c, a)
			Half.AddGradient(b, a, c, nil)
			FixT(bT).Affine(c, a, fourth(n), new(Rounding))
			Transpose(View(fourth(depth*n), n, depth), b)
			View(fourth(depth*n), depth, n).CopyFrom(b)
			NewPixelMap(b, fourth(n)).Apply(c.Data, a.Data)
			Lab(first(3*n), second(3*n), 3)
			LogSoftmax(c.Data, c.Data, n)
			var s Sparse
			for range rows {
				s.Add(depth-1, 1)
				s.EndRow()
			}
			s.MulAdd(c, b)
		}
	})
}
