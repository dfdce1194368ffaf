// Package lanes holds the solvers' inner loops, each in a vector form, for AVX2 and
// NEON, and as a portable twin. It follows package kernel's choice between them.
//
// Most work on rows that hold one value for each label, padded to whole vectors.
// The assembly checks no bounds, so the indices in a [Potts] or a [Stencil], and the
// chunks of [Arcs], must lie within the rows that they are used with.
package lanes

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

//go:generate go run -modfile=../../../../tools.mod generate/main.go generate/rows.go generate/tables.go generate/potts.go generate/simplex.go generate/stencil.go generate/flow.go generate/move.go -out lanes_amd64.s
//go:generate go run ./generate/neon

var vectors = kernel.Path() != "portable"

// Vectors reports whether the vector forms are in use.
func Vectors() bool { return vectors }

// Size is the number of values in a vector. With NEON, a vector is a pair of registers.
const Size = 8

// Width is the length of a padded row for that many labels.
func Width(labels int) int { return (labels + Size - 1) &^ (Size - 1) }

var infinity = float32(math.Inf(1))
