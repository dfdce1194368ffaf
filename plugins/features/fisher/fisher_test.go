package fisher

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

func logLikelihood(m fit.Mixture, cells kernel.Matrix, component, dim int, shift, stretch float64) (sum float64) {
	for i := range cells.Rows {
		var p float64
		for j, weight := range m.Weights {
			density := float64(weight)
			for d, x := range cells.Row(i) {
				mean, deviation := float64(m.Means.Row(j)[d]), math.Sqrt(float64(m.Variances.Row(j)[d]))
				if j == component && d == dim {
					mean, deviation = mean+shift*deviation, deviation*(1+stretch)
				}
				density *= math.Exp(-math.Pow((float64(x)-mean)/deviation, 2)/2) / deviation
			}
			p += density
		}
		sum += math.Log(p)
	}
	return sum
}

func TestTheVectorIsTheLikelihoodsGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	clusters := func(n, every int) kernel.Matrix { // one in every so many lies apart
		m := kernel.NewMatrix(n, 2)
		for i := range m.Data {
			m.Data[i] = float32(random.NormFloat64())
			if i/2%every == 0 {
				m.Data[i] += 5
			}
		}
		return m
	}
	v, err := (&fisher{Components: 2, Dims: 2}).fitVocabulary(&sdk.Call{}, clusters(4000, 4))
	if err != nil || math.Abs(float64(slices.Min(v.Mixture.Weights))-0.25) > 0.01 {
		t.Fatalf("the weights are %v, and %v", v.Mixture.Weights, err)
	}
	cells := clusters(50, 2)
	got := v.encode(cells, new(pages.Room))
	v.Scaler.Apply(cells, cells)
	projected := project(v.Projection, cells, new(pages.Room))
	var want []float32
	const h = 1e-4
	for j, weight := range v.Mixture.Weights {
		for d := range 2 {
			slope := func(shift, stretch float64) float64 {
				rise := logLikelihood(v.Mixture, projected, j, d, shift, stretch) - logLikelihood(v.Mixture, projected, j, d, -shift, -stretch)
				return rise / (2 * h * math.Sqrt(float64(weight)))
			}
			want = append(want, signedRoot(slope(h, 0)), signedRoot(slope(0, h)/math.Sqrt2))
		}
	}
	if cosine := kernel.Dot(got, want) / float32(math.Sqrt(float64(kernel.Dot(want, want)))); math.Abs(float64(cosine)-1) > 1e-4 {
		t.Errorf("got %v, which is not the unit vector along %v", got, want)
	}
}
