package train

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCalibrationUndoesOverconfidenceAndLeanAndSparesAnAbsentClass(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var beliefs []float32
	var labels []uint8
	for range 20_000 {
		odds, label := 2*random.NormFloat64(), uint8(0)
		if random.Float64() < 1/(1+math.Exp(-odds)) {
			label = 1
		}
		beliefs, labels = append(beliefs, 0, float32(4*(odds+1)), 0), append(labels, label)
	}
	got, err := likeliestCalibration(beliefs, labels, 3, mostInverseTemperature)
	if err != nil || math.Abs(got.inverseTemperature-0.25) > 0.02 || math.Abs(float64(got.bias[1]-got.bias[0])+1) > 0.15 || got.bias[2] != 0 {
		t.Errorf("beliefs four times too sharp, that lean by 1, get %+v, %v", got, err)
	}
}
