package dinov2

import (
	"math"

	"github.com/potts/potts/plugins/features/dinov2/internal/vit"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// The network was trained on red, green and blue, standardised by these figures of ImageNet.
var (
	photographMean      = [vit.Bands]float32{0.485, 0.456, 0.406}
	photographDeviation = [vit.Bands]float32{0.229, 0.224, 0.225}
)

// colours returns the map from the input's bands to the standardised colours that the network reads.
func colours(data *sdk.Data) (fit.Projection, error) {
	bands := data.Channels()
	if bands != 1 && bands != vit.Bands {
		return falseColours(data.Train)
	}
	p := fit.Projection{Axes: kernel.NewMatrix(bands, vit.Bands)}
	for colour, deviation := range photographDeviation {
		p.Axes.Row(colour % bands)[colour] = 1 / deviation
		p.Offset = append(p.Offset, -photographMean[colour]/deviation)
	}
	return p, nil
}

// falseColours shows the first principal component as brightness, and the next two as hues.
func falseColours(train sdk.Split) (fit.Projection, error) {
	const megapixels, pixels = 8, 50_000
	samples, err := train.Sample(sdk.Sampling{Pass: sdk.Pass{Images: survey.Images(train, megapixels)}, Count: pixels, Unlabelled: true})
	if err != nil {
		return fit.Projection{}, err
	}
	components, err := fit.PCA(samples.Matrix(), vit.Bands)
	if err != nil {
		return fit.Projection{}, err
	}
	const (
		faint = 0.1  // a component weaker than this share of the first is not raised to its level
		flat  = 1e-3 // nor is a deviation below this
	)
	// Grey, red against blue, and green against purple, at about their strengths in photographs.
	palette := kernel.View([]float32{1, 1, 1, 0.4, 0, -0.4, -0.15, 0.3, -0.15}, len(components.Variance), vit.Bands)
	for i, variance := range components.Variance {
		scale := float32(1 / math.Sqrt(float64(max(variance, faint*faint*components.Variance[0], flat*flat))))
		if leaning(components.Axes, i) < 0 { // an axis has no sign of its own, and bright should stay bright
			scale = -scale
		}
		kernel.Scale(palette.Row(i), scale, palette.Row(i))
	}
	p := fit.Projection{Axes: kernel.NewMatrix(samples.Channels, vit.Bands), Offset: make([]float32, vit.Bands)}
	kernel.Mul(p.Axes, components.Axes, palette)
	kernel.Mul(kernel.View(p.Offset, 1, vit.Bands), kernel.View(components.Offset, 1, palette.Rows), palette)
	return p, nil
}

// leaning has the sign of a column's largest values.
func leaning(m kernel.Matrix, column int) (sum float32) {
	for i := range m.Rows {
		value := m.Row(i)[column]
		sum += value * value * value
	}
	return sum
}
