// Package kernel holds the float32 loops that stages spend their time in: dense
// and sparse matrix products, separable convolution, element-wise functions and
// colour conversion.
//
// Each has a vector form, chosen when the program starts, and a portable twin.
// Setting POTTS_PORTABLE=1 forces the twins, and POTTS_AVX512=0 keeps to AVX2.
// AVX2 and AVX-512 give the same products to the bit. The twins round differently,
// but on any path a row's result does not depend on the other rows in the
// call, so work can be split between threads freely. Nothing here starts a
// goroutine. Shapes that do not match are a programming error, and panic.
package kernel

import (
	"os"
	"runtime"
)

//go:generate go run -modfile=../../tools.mod generate.go -out kernel_amd64.s -stubs stubs_amd64.go -pkg kernel

var (
	portable = os.Getenv("POTTS_PORTABLE") == "1"
	avx2     = hasAVX2 && !portable
	avx512   = hasAVX512 && avx2 && os.Getenv("POTTS_AVX512") != "0"
)

// AVX2 reports whether the AVX2 forms are in use, with FMA. A package that has
// assembly of its own follows it, so that one switch serves the whole program.
func AVX2() bool { return avx2 }

// AVX512 reports whether the AVX-512 forms (F, DQ and VL) are in use. [AVX2] is then true too.
func AVX512() bool { return avx512 }

// Path names the code in use: "avx512", "avx2", "portable", or the architecture where
// only the element-wise functions have a vector form.
func Path() string {
	switch {
	case avx512:
		return "avx512"
	case avx2:
		return "avx2"
	case portable:
		return "portable"
	}
	return runtime.GOARCH
}
