//go:build !amd64

package trees

const noAVX2 = "trees: no AVX2"

func scatterAVX2(_, _ []float32, _ int, _ []uint8, _ []int32) { panic(noAVX2) }
func gatherAVX2(_, _ []float32, _ int, _ []int32) bool        { panic(noAVX2) }
func rankAVX2(_ []uint8, _, _ []float32)                      { panic(noAVX2) }
func turnAVX2(_, _ []float32, _, _ int)                       { panic(noAVX2) }
func sweepAVX2([]int32, *int32, int, []float32) bool          { panic(noAVX2) }
