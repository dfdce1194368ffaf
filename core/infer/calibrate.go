package infer

import "github.com/potts/potts/sdk/kernel"

// calibrate turns a row of pixels' beliefs into probabilities. strongest is scratch space for each pixel.
func (d *Decoder) calibrate(row []float32, strongest []int) {
	const largest = 1e30
	pixels := kernel.View(row, len(strongest), d.Classes)
	kernel.Clamp(row, row, -largest, largest)
	kernel.Scale(row, float32(d.InverseTemperature), row)
	if d.ClassBias == nil {
		kernel.Softmax(row, row, d.Classes)
		return
	}
	for i := range strongest {
		beliefs := pixels.Row(i)
		strongest[i] = 0
		for class, belief := range beliefs {
			if belief > beliefs[strongest[i]] {
				strongest[i] = class
			}
		}
		for class, bias := range d.ClassBias {
			beliefs[class] += bias
		}
	}
	kernel.Softmax(row, row, d.Classes)
	for i, class := range strongest {
		keepOnTop(pixels.Row(i), class)
	}
}

// keepOnTop levels a class with any that the biases have put above it, and leaves it
// just ahead. So the probabilities of a pixel in doubt never contradict its label.
func keepOnTop(probabilities []float32, top int) {
	const lead = 1e-6
	own, total, count := probabilities[top], float32(0), float32(0)
	for _, p := range probabilities {
		if p >= own {
			total, count = total+p, count+1
		}
	}
	if count == 1 {
		return
	}
	for class, p := range probabilities {
		if p >= own {
			probabilities[class] = total / count
		}
	}
	probabilities[top] += lead
}
