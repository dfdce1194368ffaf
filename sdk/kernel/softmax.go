package kernel

// softmaxBlock is how many values are worked on at once. Rows are often shorter
// than a vector, so exponentials are taken over many rows in one call.
const softmaxBlock = 1024

// Softmax turns each row of cols scores into probabilities. dst may be src.
func Softmax(dst, src []float32, cols int) {
	step := max(1, softmaxBlock/cols) * cols
	for from := 0; from < len(dst); from += step {
		block := dst[from:min(from+step, len(dst))]
		subtractMax(block, src[from:], cols)
		Exp(block, block)
		for ; len(block) > 0; block = block[cols:] {
			row := block[:cols]
			Scale(row, 1/Sum(row), row)
		}
	}
}

// LogSoftmax turns each row of cols scores into log-probabilities. dst may be src.
func LogSoftmax(dst, src []float32, cols int) {
	var room [softmaxBlock]float32
	scratch := room[:]
	if cols > softmaxBlock {
		scratch = make([]float32, cols)
	}
	step := len(scratch) / cols * cols
	for from := 0; from < len(dst); from += step {
		block := dst[from:min(from+step, len(dst))]
		subtractMax(block, src[from:], cols)
		Exp(scratch[:len(block)], block)
		totals := scratch[:len(block)/cols]
		for i := range totals {
			totals[i] = Sum(scratch[i*cols:][:cols])
		}
		Log(totals, totals)
		for i, total := range totals {
			row := block[i*cols:][:cols]
			for j := range row {
				row[j] -= total
			}
		}
	}
}

func subtractMax(dst, src []float32, cols int) {
	for from := 0; from < len(dst); from += cols {
		in, out := src[from:][:cols], dst[from:][:cols]
		highest := in[0]
		for _, v := range in[1:] {
			if v > highest {
				highest = v
			}
		}
		for j, v := range in {
			out[j] = v - highest
		}
	}
}
