package filterbank

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

const (
	edgeScale = 0.7 // of the Gaussian that gradients are taken at, in pixels

	// Canny edges start at a gradient above strong, in lightness a pixel, and are
	// followed while it is above weak, for up to cannyReach−1 pixels.
	strong, weak = 0.04, 0.016
	cannyReach   = 9
)

func writeEdges(w *writer, lab [3]kernel.Grid) {
	const flat = 0.004 // the gradient below which direction fades
	dx, dy := derivative(lab[0], edgeScale, 1, 0), derivative(lab[0], edgeScale, 0, 1)
	gradient := length(dx, dy)
	w.mean(gradient)
	w.meanRoot(length(
		derivative(lab[1], edgeScale, 1, 0), derivative(lab[1], edgeScale, 0, 1),
		derivative(lab[2], edgeScale, 1, 0), derivative(lab[2], edgeScale, 0, 1),
	))
	detail := derivative(lab[0], edgeScale, 0, 0)
	kernel.Axpy(detail, -1, lab[0].Data)
	w.meanRoot(detail)
	w.mean(canny(dx, dy, gradient, lab[0].Width))

	for i, size := range gradient {
		inverse := 1 / (size + flat)
		dx[i], dy[i] = dx[i]*inverse, dy[i]*inverse
	}
	for angle := range angles {
		cos, sin := direction(angle)
		kernel.Scale(w.plane, cos, dx)
		kernel.Axpy(w.plane, sin, dy)
		for range 3 { // the eighth power of the cosine is about one angle wide
			kernel.Times(w.plane, w.plane, w.plane)
		}
		w.mean(w.plane)
	}
}

// canny returns 1 on edges and 0 elsewhere.
func canny(dx, dy, gradient []float32, width int) []float32 {
	edges, ridge := make([]float32, len(gradient)), make([]bool, len(gradient))
	var front, next []int
	for row := width; row < len(gradient)-width; row += width {
		for i := row + 1; i < row+width-1; i++ {
			if gradient[i] <= weak {
				continue
			}
			step := stepAlong(dx[i], dy[i], width)
			ridge[i] = gradient[i] > gradient[i-step] && gradient[i] >= gradient[i+step]
			if ridge[i] && gradient[i] > strong {
				edges[i], front = 1, append(front, i)
			}
		}
	}
	for range cannyReach - 1 {
		for _, i := range front {
			for _, step := range [...]int{-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1} {
				if j := i + step; ridge[j] && edges[j] == 0 {
					edges[j], next = 1, append(next, j)
				}
			}
		}
		front, next = next, front[:0]
	}
	return edges
}

// stepAlong is the offset of the neighbour that lies nearest to a gradient's line.
func stepAlong(dx, dy float32, width int) int {
	const tangent = math.Sqrt2 - 1 // of 22.5°
	switch {
	case dy*dy < tangent*tangent*dx*dx:
		return 1
	case dx*dx < tangent*tangent*dy*dy:
		return width
	case dx*dy > 0:
		return width + 1
	default:
		return width - 1
	}
}
