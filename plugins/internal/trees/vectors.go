package trees

// lanes divides the width of every vector that these functions add.
const lanes = 8

// An addition adds some rows of src to rows of dst: scatter to those that their keys name, and
// gather to consecutive ones. Both trust the keys and the rows.
type addition struct {
	dst, src []float32
	width    int
	rows     []int32
	keys     []uint8 // one for each row of src
}

func scatterPortable(p *addition) {
	for _, row := range p.rows {
		add(p.dst[int(p.keys[row])*p.width:][:p.width], p.src[int(row)*p.width:])
	}
}

func gatherPortable(p *addition) {
	for i, row := range p.rows {
		add(p.dst[i*p.width:][:p.width], p.src[int(row)*p.width:])
	}
}

// rankedTogether divides the number of values that rank is given.
const rankedTogether = 32

// A ranking is the argument of rank, which writes the bin of each value.
type ranking struct {
	bins   []uint8
	values []float32
	edges  []turnedEdges
	// After each rankedTogether values it moves on by so many bins, and by so many turnedEdges.
	binStep, edgeStep int
}

// turnedEdges are edges in eight groups of eight, with the first of every group first, then the second, and so on.
type turnedEdges [Bins]float32

func (e *edges) turned() (t turnedEdges) {
	for i, edge := range e {
		t[i%lanes*lanes+i/lanes] = edge
	}
	return t
}

func rankPortable(p *ranking) {
	for run := range len(p.values) / rankedTogether {
		sorted := edges((*edges)(&p.edges[run*p.edgeStep]).turned()) // turning twice restores the order
		for i, v := range p.values[run*rankedTogether:][:rankedTogether] {
			p.bins[run*p.binStep+i] = sorted.bin(v)
		}
	}
}

// accumulate adds to each of the Bins rows of sums all those before it.
func accumulate(sums []float32, width int) {
	gather(&addition{dst: sums[width : Bins*width], src: sums, width: width, rows: firstBins[:]})
}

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
