//go:build !amd64

package trees

func scatter(dst, src []float32, width int, keys []uint8, rows []int32) {
	scatterPortable(dst, src, width, keys, rows)
}

func gather(dst, src []float32, width int, picks []int32) { gatherPortable(dst, src, width, picks) }

func rank(bins []uint8, values []float32, e *edges) { rankPortable(bins, values, e) }

type router = walker
