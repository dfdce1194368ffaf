package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/kernel"
)

func TestBiasesMoveProbabilitiesAndNeverTheLikeliestClass(t *testing.T) {
	d, random := Decoder{Classes: 3, InverseTemperature: 0.5, ClassBias: []float32{1, 0, -1}}, rand.New(rand.NewPCG(1, 2))
	for range 500 {
		row, want, total := make([]float32, 3), make([]float32, 3), float32(0)
		for class := range row {
			row[class] = float32(3 * random.NormFloat64())
			want[class] = float32(math.Exp(float64(row[class]/2 + d.ClassBias[class])))
			total += want[class]
		}
		label := kernel.ArgMax(row)
		d.calibrate(row, make([]int, 1))
		undisputed := kernel.ArgMax(want) == label
		if kernel.ArgMax(row) != label || math.Abs(float64(kernel.Sum(row))-1) > 1e-5 || undisputed && math.Abs(float64(row[0]-want[0]/total)) > 1e-5 {
			t.Fatalf("a pixel of class %d has probabilities %v", label, row)
		}
	}
}
