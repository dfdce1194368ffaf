package presence

import (
	"math"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// calibrate finds the line that turns estimates into log-odds of the truth, by
// logistic regression. Its slope is zero unless the estimates beat each class's
// own frequency, which the other evidence in a pipeline knows already.
func calibrate(estimates, truth kernel.Matrix) (slope, offset float32) {
	const leastSkill = 0.05 // the share of the variance that must be explained
	_, deviations := fit.Moments(truth)
	variance := float64(truth.Rows) * float64(kernel.Dot(deviations, deviations))
	var unexplained float64
	for i, estimate := range estimates.Data {
		unexplained += math.Pow(float64(min(max(estimate, 0), 1)-truth.Data[i]), 2)
	}
	if unexplained >= (1-leastSkill)*variance {
		return 0, 0
	}
	// Soft targets keep the line finite where the classes are separable.
	softness := 1 / float64(len(truth.Data)+2)
	var a, b float64
	for range 30 { // Newton steps; g is the gradient for a and b, and h the Hessian
		var ga, gb, haa, hab, hbb float64
		for i, estimate := range estimates.Data {
			e, target := float64(estimate), softness+(1-2*softness)*float64(truth.Data[i])
			p := 1 / (1 + math.Exp(-a*e-b))
			ga, gb = ga+(p-target)*e, gb+p-target
			haa, hab, hbb = haa+p*(1-p)*e*e, hab+p*(1-p)*e, hbb+p*(1-p)
		}
		haa, hbb = haa+1e-3, hbb+1e-3
		determinant := haa*hbb - hab*hab
		a, b = a-(hbb*ga-hab*gb)/determinant, b-(haa*gb-hab*ga)/determinant
	}
	return float32(a), float32(b)
}
