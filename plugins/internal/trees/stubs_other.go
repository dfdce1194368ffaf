//go:build !amd64

package trees

const noAVX2 = "trees: no AVX2"

func scatterAVX2(_, _ []float32, _ int, _ []uint8, _ []int32) { panic(noAVX2) }
func gatherAVX2(_, _ []float32, _ int, _ []int32) bool        { panic(noAVX2) }
func rankAVX2(_ []uint8, _ []float32, _ *float32, _, _ int)   { panic(noAVX2) }
func turnAVX2(_, _ []float32, _, _ int)                       { panic(noAVX2) }
func voteAVX2(_, _ []float32, _ int, _ []uint8)               { panic(noAVX2) }
func sweepAVX2([]uint8, *uint32, int, []uint8)                { panic(noAVX2) }
