package kernel

import "math"

// A Grid is an image: rows of Width pixels, each of Channels values. A plane is
// a grid of one channel.
type Grid struct {
	Width, Height, Channels int
	Data                    []float32
}

// NewGrid returns a grid of zeros.
func NewGrid(width, height, channels int) Grid {
	return Grid{width, height, channels, make([]float32, width*height*channels)}
}

// Lines views the grid as a matrix with a row for each line of pixels.
func (g Grid) Lines() Matrix { return View(g.Data, g.Height, g.Width*g.Channels) }

// Line views one line as a matrix with a row for each pixel.
func (g Grid) Line(y int) Matrix { return View(g.Data[y*g.Width*g.Channels:], g.Width, g.Channels) }

// Mirror folds an index into [0, n) as a mirror at each end would: −1 is 0, and n is n−1.
func Mirror(i, n int) int {
	if i >= 0 && i < n {
		return i
	}
	i = (i%(2*n) + 2*n) % (2 * n)
	return min(i, 2*n-1-i)
}

// Convolve filters src along its rows and down its columns, with mirrored
// borders. Taps are correlated, not flipped: tap t weighs the pixel at offset
// t − len(taps)/2. Nil taps leave that axis alone. dst has the shape of src, and
// may be src itself only if down is nil.
func Convolve(dst, src Grid, across, down []float32) {
	dst.Lines().mustBe(src.Height, src.Width*src.Channels)
	ConvolveLines(dst, src, 0, across, down)
}

// ConvolveLines is [Convolve] for only as many lines as dst has, from top on.
func ConvolveLines(dst, src Grid, top int, across, down []float32) {
	in, out := src.Lines(), dst.Lines()
	out.mustBe(out.Rows, in.Cols)
	if in.Cols == 0 {
		return
	}
	if across == nil {
		across = []float32{1}
	}
	if down == nil {
		down = []float32{1}
	}
	n, before := src.Channels, len(across)/2
	padded := make([]float32, (src.Width+len(across))*n)
	line := padded[before*n:][:in.Cols]
	shifts := Matrix{Rows: len(across), Cols: in.Cols, Stride: n, Data: padded}
	var horizontal, vertical Sparse
	horizontal.Grow(1, len(across))
	vertical.Grow(1, len(down))
	for t, weight := range across {
		horizontal.Add(t, weight)
	}
	horizontal.EndRow()
	for y := range dst.Height {
		vertical.Reset()
		for t, weight := range down {
			vertical.Add(Mirror(top+y+t-len(down)/2, src.Height), weight)
		}
		vertical.EndRow()
		vertical.MulRow(line, 0, in)
		for i := range before {
			for _, x := range [2]int{-1 - i, src.Width + i} {
				copy(padded[(before+x)*n:][:n], line[Mirror(x, src.Width)*n:])
			}
		}
		horizontal.MulRow(out.Row(y), 0, shifts)
	}
}

// GaussianRadius is the number of taps on each side of the centre of [Gaussian].
func GaussianRadius(sigma float64) int { return max(1, int(math.Ceil(3*sigma))) }

// Gaussian returns the taps that smooth at a scale of sigma pixels (order 0),
// or take the first or second derivative at that scale. They are corrected for
// sampling, so that they are exact on polynomials of that order.
func Gaussian(sigma float64, order int) []float32 {
	radius := GaussianRadius(sigma)
	sigma = max(sigma, 0.2) // narrower bells underflow, and give the same taps
	bell := make([]float64, 2*radius+1)
	var total, second, fourth float64
	for i := range bell {
		x := float64(i - radius)
		bell[i] = math.Exp(-x * x / (2 * sigma * sigma))
		total += bell[i]
		second += bell[i] * x * x
		fourth += bell[i] * x * x * x * x
	}
	taps := make([]float32, len(bell))
	for i, height := range bell {
		switch x, variance := float64(i-radius), second/total; order {
		case 0:
			taps[i] = float32(height / total)
		case 1:
			taps[i] = float32(height * x / second)
		case 2:
			taps[i] = float32(2 * height * (x*x - variance) / (fourth - variance*second))
		default:
			panic("kernel: a Gaussian's order is 0, 1 or 2")
		}
	}
	return taps
}
