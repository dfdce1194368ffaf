package train

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCalibrationUndoesOverconfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var beliefs []float32
	var labels []uint8
	for range 20_000 {
		odds, label := 2*random.NormFloat64(), uint8(0)
		if random.Float64() < 1/(1+math.Exp(-odds)) {
			label = 1
		}
		beliefs, labels = append(beliefs, 0, float32(4*odds)), append(labels, label)
	}
	if got := likeliestInverseTemperature(beliefs, labels, 2); math.Abs(got-0.25) > 0.01 {
		t.Errorf("beliefs four times too sharp are scaled by %v", got)
	}
}
