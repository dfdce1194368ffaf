package trees

//go:generate go run -modfile=../../../tools.mod vectors_gen.go -out vectors_amd64.s -stubs vectors_stubs_amd64.go -pkg trees

// lanes divides the width of every vector that these functions add.
const lanes = 8

// scatterPortable adds each listed row of src to the row of dst that its key names.
func scatterPortable(dst, src []float32, width int, keys []uint8, rows []int32) {
	for _, row := range rows {
		add(dst[int(keys[row])*width:][:width], src[int(row)*width:])
	}
}

// gatherPortable adds the picked rows of src to consecutive rows of dst.
func gatherPortable(dst, src []float32, width int, picks []int32) {
	for i, pick := range picks {
		add(dst[i*width:][:width], src[int(pick)*width:])
	}
}

// rankedTogether divides the number of values that rank is given.
const rankedTogether = 32

// rankPortable writes the bin of each value.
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
