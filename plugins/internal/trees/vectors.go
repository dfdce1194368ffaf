package trees

import "github.com/potts/potts/sdk/kernel"

//go:generate go run -modfile=../../../tools.mod generate.go -out vectors_amd64.s -stubs stubs_amd64.go -pkg trees

// lanes divides the width of every vector that these functions add.
const lanes = 8

// scatter adds each listed row of src to the row of dst that its key names. It
// trusts its keys and rows, which only this package makes.
func scatter(dst, src []float32, width int, keys []uint8, rows []int32) {
	if !kernel.AVX2() {
		scatterPortable(dst, src, width, keys, rows)
		return
	}
	scatterAVX2(dst, src, width, keys, rows)
}

func scatterPortable(dst, src []float32, width int, keys []uint8, rows []int32) {
	for _, row := range rows {
		add(dst[int(keys[row])*width:][:width], src[int(row)*width:])
	}
}

// gather adds the picked rows of src to consecutive rows of dst. It checks its
// picks, which may come from a model file.
func gather(dst, src []float32, width int, picks []int32) {
	if !kernel.AVX2() {
		gatherPortable(dst, src, width, picks)
		return
	}
	if !gatherAVX2(dst[:len(picks)*width], src, width, picks) {
		panic("trees: a leaf has no value")
	}
}

func gatherPortable(dst, src []float32, width int, picks []int32) {
	for i, pick := range picks {
		add(dst[i*width:][:width], src[int(pick)*width:])
	}
}

// rankedTogether divides the number of values that rank is given.
const rankedTogether = 32

// rank writes the bin of each value.
func rank(bins []uint8, values []float32, e *edges) {
	if !kernel.AVX2() {
		rankPortable(bins, values, e)
		return
	}
	turned := e.turned()
	rankAVX2(bins[:len(values)], values, &turned[0], rankedTogether, 0)
}

// turnedEdges are edges in eight groups of eight, with the first of every group first, then the second, and so on.
type turnedEdges [Bins]float32

func (e *edges) turned() (t turnedEdges) {
	for i, edge := range e {
		t[i%lanes*lanes+i/lanes] = edge
	}
	return t
}

func rankPortable(bins []uint8, values []float32, e *edges) {
	for i, v := range values {
		bins[i] = e.bin(v)
	}
}

// accumulate adds to each of the Bins rows of sums all those before it.
func accumulate(sums []float32, width int) { gather(sums[width:], sums, width, firstBins[:]) }

var firstBins = func() (bins [Bins - 1]int32) {
	for i := range bins {
		bins[i] = int32(i)
	}
	return bins
}()

func add(dst, src []float32) {
	for ; len(dst) >= lanes; dst, src = dst[lanes:], src[lanes:] {
		d, s := (*[lanes]float32)(dst), (*[lanes]float32)(src)
		d[0], d[1], d[2], d[3] = d[0]+s[0], d[1]+s[1], d[2]+s[2], d[3]+s[3]
		d[4], d[5], d[6], d[7] = d[4]+s[4], d[5]+s[5], d[6]+s[6], d[7]+s[7]
	}
}
