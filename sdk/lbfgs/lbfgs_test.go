package lbfgs

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/functions"
)

func TestRosenbrock(t *testing.T) {
	calls := 0
	x, err := Minimise(func(x []float64) (float64, []float64, error) {
		calls++
		gradient := make([]float64, len(x))
		functions.ExtendedRosenbrock{}.Grad(gradient, x)
		return functions.ExtendedRosenbrock{}.Func(x), gradient, nil
	}, []float64{-1.2, 1}, Settings{Evaluations: 100})
	if err != nil || calls > 100 || !floats.EqualApprox(x, []float64{1, 1}, 1e-5) {
		t.Errorf("ended at %v after %d calls, error %v", x, calls, err)
	}
}

// A convex function is at its least within bounds exactly where no variable can move downhill.
func TestBoundedQuadratics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n := 1 + random.IntN(10)
		a, target := mat.NewDense(n+3, n, nil), mat.NewVecDense(n+3, nil)
		a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
		settings := Settings{Evaluations: 150}
		for i := range n {
			target.SetVec(i, 3*random.NormFloat64())
			settings.Low, settings.High = append(settings.Low, -random.Float64()), append(settings.High, []float64{1, math.Inf(1)}[i%2])
		}
		f := func(x []float64) (float64, []float64, error) {
			for i, v := range x {
				if v < settings.Low[i] || v > settings.High[i] {
					t.Fatalf("evaluated outside the bounds, at %v", x)
				}
			}
			var residual, gradient mat.VecDense
			residual.MulVec(a, mat.NewVecDense(n, x))
			residual.SubVec(&residual, target)
			gradient.MulVec(a.T(), &residual)
			return mat.Dot(&residual, &residual) / 2, gradient.RawVector().Data, nil
		}
		x, err := Minimise(f, make([]float64, n), settings)
		if err != nil {
			t.Fatal(err)
		}
		_, gradient, _ := f(x)
		for i, slope := range gradient {
			if slope > 1e-4 && x[i] > settings.Low[i] || slope < -1e-4 && x[i] < settings.High[i] {
				t.Fatalf("variable %d can still move downhill: at %v, gradient %v", i, x, gradient)
			}
		}
	}
}

func TestUndefinedValues(t *testing.T) {
	f := func(x []float64) (float64, []float64, error) {
		return 10*x[0] - math.Log(x[0]), []float64{10 - 1/x[0]}, nil
	}
	if x, err := Minimise(f, []float64{0.5}, Settings{Evaluations: 50}); err != nil || math.Abs(x[0]-0.1) > 1e-6 {
		t.Errorf("ended at %v, error %v; want 0.1", x, err)
	}
	if _, err := Minimise(f, []float64{-1}, Settings{Evaluations: 50}); !errors.Is(err, ErrStart) {
		t.Errorf("an undefined start gave error %v", err)
	}
}
