// Package kernel holds the float32 loops that stages spend their time in: dense
// and sparse matrix products, separable convolution, element-wise functions and
// colour conversion.
//
// Each has vector forms and a portable twin. The fastest path that the processor has is chosen
// when the program starts. POTTS_KERNELS names another (see [Path]), and POTTS_PORTABLE=1 forces the twins.
// All vector paths give the same float32 products to the bit. The twins round differently,
// but on any path a row's result does not depend on the other rows in the
// call, so work can be split between threads freely. Nothing here starts a
// goroutine. Shapes that do not match are a programming error, and panic.
package kernel

import (
	"os"
	"runtime"

	"golang.org/x/sys/cpu"
)

//go:generate go run ./internal/generate

// A path is a set of instructions. On one architecture, each path includes those before it.
type path int

const (
	portable path = iota
	neon
	avx2
	avx512
	avx512VNNI
	avx512BF16
)

func (p path) String() string {
	return [...]string{"portable", "neon", "avx2", "avx512", "avx512vnni", "avx512bf16"}[p]
}

// paths returns those that the processor has, from the slowest.
func paths() []path {
	if runtime.GOARCH == "arm64" {
		return []path{portable, neon}
	}
	x86, all := &cpu.X86, []path{portable}
	for i, present := range []bool{
		x86.HasAVX2 && x86.HasFMA,
		x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasAVX512BW,
		x86.HasAVX512VNNI,
		x86.HasAVX512BF16,
	} {
		if !present {
			break
		}
		all = append(all, avx2+path(i))
	}
	return all
}

var inUse = choosePath()

func choosePath() path {
	if os.Getenv("POTTS_PORTABLE") == "1" {
		return portable
	}
	all := paths()
	for _, p := range all {
		if p.String() == os.Getenv("POTTS_KERNELS") {
			return p
		}
	}
	fastest := all[len(all)-1]
	if cpu.X86.HasAMXBF16 { // Intel puts its bfloat16 speed in the tile unit, and not in the vector one
		return min(fastest, avx512VNNI)
	}
	return fastest
}

// AVX2 reports whether the AVX2 forms are in use, with FMA. A package that has
// assembly of its own follows it, so that one switch serves the whole program.
func AVX2() bool { return inUse >= avx2 }

// AVX512 reports whether the AVX-512 forms (F, DQ, VL and BW) are in use. [AVX2] is then true too.
func AVX512() bool { return inUse >= avx512 }

// NEON reports whether the NEON forms are in use.
func NEON() bool { return inUse == neon }

// Path names the code in use: "portable", "neon", "avx2", "avx512", "avx512vnni" or "avx512bf16".
func Path() string { return inUse.String() }

// operands are the argument of the element-wise routines.
type operands struct{ dst, a, b []float32 }

// multiplyAdds is the argument of peak, which only does so many, for the benchmarks to compare with.
type multiplyAdds struct{ count int }

func peakPortable(*multiplyAdds) {}

// Tables that the assembly reads.
//
//nolint:unused // the linter does not read assembly
var (
	ones         = [16]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	interleaving = [32]int16{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31}
)
