package fit

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/potts/potts/sdk/kernel"
)

// A bell draws x about its own, and y about a line through its centre.
type bell struct{ x, y, deviation, slope float64 }

func (b bell) draw(random *rand.Rand) (x, y float64) {
	dx := random.NormFloat64()
	return b.x + dx, b.y + b.slope*dx + b.deviation*random.NormFloat64()
}

func (b bell) density(x, y float64) float64 {
	dx, dy := x-b.x, (y-b.y-b.slope*(x-b.x))/b.deviation
	return math.Exp(-(dx*dx+dy*dy)/2) / (2 * math.Pi * b.deviation)
}

func TestMixtureRecoversADensity(t *testing.T) {
	for _, slope := range []float64{0, 0.8} {
		random, left, right := rand.New(rand.NewPCG(1, 2)), bell{-2, 0, 0.5, slope}, bell{2, 1, 1, -slope}
		samples, densities := kernel.NewMatrix(20_000, 2), make([]float64, 20_000)
		for i := range densities {
			x, y := []bell{right, left, left, left}[i%4].draw(random)
			samples.Row(i)[0], samples.Row(i)[1], densities[i] = float32(x), float32(y), 0.75*left.density(x, y)+0.25*right.density(x, y)
		}
		em := EM{Components: 2, Rounds: 20, Full: slope != 0, Ridge: 1e-4}
		m, err := em.Fit(samples, rand.New(rand.NewPCG(3, 4)), 1)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := em.Fit(samples, rand.New(rand.NewPCG(3, 4)), 3); !reflect.DeepEqual(m, again) {
			t.Error("the mixture depends on the number of threads")
		}
		joint, gap := kernel.NewMatrix(samples.Rows, 2), 0.0
		m.LogJoint(joint, samples)
		for i, density := range densities {
			gap += math.Abs(math.Log((math.Exp(float64(joint.Row(i)[0])) + math.Exp(float64(joint.Row(i)[1]))) / density))
		}
		gap /= float64(samples.Rows)
		if gap > 0.03 {
			t.Errorf("slope %g: log-densities are off by %g on average", slope, gap)
		}
	}
}

func TestMixtureBearsFewerSamplesThanComponents(t *testing.T) {
	samples := kernel.View([]float32{1, 0, 1, 0}, 2, 2)
	m, err := EM{Components: 5, Rounds: 3, Full: true, Ridge: 1e-3}.Fit(samples, rand.New(rand.NewPCG(1, 1)), 1)
	if sum := kernel.Sum(m.Weights); err != nil || math.Abs(float64(sum)-1) > 1e-5 {
		t.Errorf("weights sum to %g, error %v", sum, err)
	}
}
