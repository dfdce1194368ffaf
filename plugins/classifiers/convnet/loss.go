package convnet

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// The loss is the cross-entropy less the classes' mean soft Dice, both over weighted cells.
//
// Dice is a ratio of sums over all cells. Those sums are taken from the latest
// steps and not from the batch, so that no crop waits for another, and a class
// that is missing from one batch keeps its weight.

// A tally holds the sums that make the loss.
type tally struct {
	weight         float64
	overlap, total []float64 // for each class: Σ belief × truth, and Σ belief + truth
}

func newTally(classes int) *tally {
	return &tally{overlap: make([]float64, classes), total: make([]float64, classes)}
}

// scale multiplies all sums.
func (t *tally) scale(factor float64) {
	t.weight *= factor
	for class := range t.total {
		t.overlap[class] *= factor
		t.total[class] *= factor
	}
}

func (t *tally) add(other *tally) {
	t.weight += other.weight
	for class := range t.total {
		t.overlap[class] += other.overlap[class]
		t.total[class] += other.total[class]
	}
}

// slopes are the gradient of Dice for a cell's belief in each class, times the
// weight of all cells: −miss for any cell, and +hit for one of that class.
type slopes struct{ hit, miss []float32 }

func (t *tally) slopes(strength float64) slopes {
	const leastShare = 1e-3 // bounds the weight of a class that is hardly seen
	s := slopes{make([]float32, len(t.total)), make([]float32, len(t.total))}
	for class, total := range t.total {
		if total > 0 {
			total = max(total, leastShare*t.weight)
			hit := strength * 2 * t.weight / total / float64(len(t.total))
			s.hit[class], s.miss[class] = float32(hit), float32(hit*t.overlap[class]/total)
		}
	}
	return s
}

// differentiate sets the gradient for a row of scores, and adds the row to the tally.
func (t *tally) differentiate(gradient, scores kernel.Matrix, labels []uint8, weights []float32, s slopes) {
	// Beliefs below this are raised to it. Their gradients would become denormal, which is slow.
	const leastBelief = 1e-9
	kernel.Softmax(gradient.Data, scores.Data, scores.Cols)
	kernel.Clamp(gradient.Data, gradient.Data, leastBelief, 1)
	for i, label := range labels {
		beliefs, weight := gradient.Row(i), weights[i]
		if label == raster.Ignored {
			clear(beliefs)
			continue
		}
		right := beliefs[label]
		mean := -right * s.hit[label]
		for class, belief := range beliefs {
			mean += belief * s.miss[class]
			t.total[class] += float64(weight * belief)
		}
		for class, belief := range beliefs {
			beliefs[class] = weight * belief * (1 + s.miss[class] - mean)
		}
		beliefs[label] -= weight * (1 + right*s.hit[label])

		t.weight += float64(weight)
		t.total[label] += float64(weight)
		t.overlap[label] += float64(weight * right)
	}
}

// dice is the mean over the classes.
func (t *tally) dice() (mean float64) {
	for class, total := range t.total {
		mean += 2 * t.overlap[class] / max(total, math.SmallestNonzeroFloat64)
	}
	return mean / float64(len(t.total))
}
