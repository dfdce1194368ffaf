package trees

import "github.com/potts/potts/sdk/kernel"

var hasAVX2 = kernel.Path() == "avx2"

// scatter trusts its keys and rows, which only this package makes.
func scatter(dst, src []float32, width int, keys []uint8, rows []int32) {
	if !hasAVX2 {
		scatterPortable(dst, src, width, keys, rows)
		return
	}
	scatterAVX2(dst, src, width, keys, rows)
}

// gather checks its picks, which may come from a model file.
func gather(dst, src []float32, width int, picks []int32) {
	if !hasAVX2 {
		gatherPortable(dst, src, width, picks)
		return
	}
	if !gatherAVX2(dst[:len(picks)*width], src, width, picks) {
		panic("trees: a leaf has no value")
	}
}

func rank(bins []uint8, values []float32, e *edges) {
	if !hasAVX2 {
		rankPortable(bins, values, e)
		return
	}
	rankAVX2(bins[:len(values)], values, e[:])
}
