package bands

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// spectralAxes gives uncorrelated axes for any number of bands: the first
// principal component, the directions in which the classes differ, and then the
// other components. What tells classes apart is often a small difference between
// bands, which principal components alone would bury or drop. It overwrites pixels.
func spectralAxes(pixels kernel.Matrix, labelled sdk.Samples, keep int) (fit.Projection, error) {
	white, strengths, err := whiten(pixels)
	if err != nil {
		return white, err
	}
	differences, err := classDifferences(white, labelled, keep/2)
	if err != nil {
		return white, err
	}
	// In white's space, axes at right angles are uncorrelated.
	var axes [][]float32
	var variances []float32
	for component, strength := range strengths {
		unit := make([]float32, len(strengths))
		unit[component] = 1
		candidates := [][]float32{unit}
		if component == 0 {
			candidates = append(candidates, differences...)
		}
		for _, axis := range candidates {
			if len(axes) < keep && straighten(axis, axes) {
				axes, variances = append(axes, axis), append(variances, strength)
			}
		}
	}
	out := fit.Projection{Axes: kernel.NewMatrix(pixels.Cols, len(axes)), Variance: variances}
	for i, axis := range axes {
		kernel.Scale(axis, float32(math.Sqrt(float64(variances[i]))), axis)
		for band := range pixels.Cols {
			out.Axes.Row(band)[i] = kernel.Dot(white.Axes.Row(band), axis)
		}
		out.Offset = append(out.Offset, kernel.Dot(white.Offset, axis))
	}
	return out, nil
}

// whiten finds the principal components of the standardised bands that are more
// than rounding error. It returns them at a deviation of 1, with their variances.
func whiten(pixels kernel.Matrix) (white fit.Projection, strengths []float32, err error) {
	const mostComponents, rounding = 64, 1e-8
	scaler := fit.Standardise(pixels)
	scaler.Apply(pixels, pixels)
	p, err := fit.PCA(pixels, mostComponents)
	if err != nil {
		return p, nil, err
	}
	count := 1
	for count < len(p.Variance) && p.Variance[count] > rounding*p.Variance[0] {
		count++
	}
	white = fit.Projection{Axes: kernel.NewMatrix(pixels.Cols, count), Offset: make([]float32, count)}
	for band, scale := range scaler.Scale {
		row := white.Axes.Row(band)
		for i := range row {
			row[i] = scale * p.Axes.Row(band)[i] / float32(math.Sqrt(max(float64(p.Variance[i]), 1e-20)))
		}
		kernel.Axpy(white.Offset, -scaler.Mean[band], row)
	}
	return white, p.Variance[:count], nil
}

// classDifferences are the directions, in white's space, along which the classes'
// means lie farthest apart: Fisher's linear discriminants.
func classDifferences(white fit.Projection, labelled sdk.Samples, most int) (directions [][]float32, err error) {
	const leastVariance = 0.005 // of the means; that of the pixels is 1
	classes := slices.Compact(slices.Sorted(slices.Values(labelled.Labels)))
	if len(classes) < 2 || most == 0 {
		return nil, nil
	}
	sums, counts := kernel.NewMatrix(len(classes), labelled.Channels), make([]float32, len(classes))
	for i, label := range labelled.Labels {
		class, _ := slices.BinarySearch(classes, label)
		kernel.Axpy(sums.Row(class), 1, labelled.Row(i))
		counts[class]++
	}
	for class, count := range counts {
		kernel.Scale(sums.Row(class), 1/count, sums.Row(class))
	}
	means := kernel.NewMatrix(len(classes), white.Axes.Cols)
	white.Apply(means, sums)
	components, err := fit.PCA(means, most)
	for axis, variance := range components.Variance {
		if variance < leastVariance {
			break
		}
		direction := make([]float32, means.Cols)
		for i := range direction {
			direction[i] = components.Axes.Row(i)[axis]
		}
		directions = append(directions, direction)
	}
	return directions, err
}

// straighten turns a unit vector to right angles with the others, and reports
// whether enough of it lay outside them for that.
func straighten(vector []float32, others [][]float32) bool {
	const leastLength = 0.05
	for _, other := range others {
		kernel.Axpy(vector, -kernel.Dot(vector, other), other)
	}
	length := float32(math.Sqrt(float64(kernel.Dot(vector, vector))))
	if length < leastLength {
		return false
	}
	kernel.Scale(vector, 1/length, vector)
	return true
}
