package convnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

func noise(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func unscaled(channels int) fit.Scaler {
	return fit.Scaler{Mean: make([]float32, channels), Scale: slices.Repeat([]float32{1}, channels)}
}

func randomTensor(random *rand.Rand, size raster.Point, channels int) tensor {
	t := tensor{size: size, channels: channels, margin: 1}
	t.data = noise(random, t.length())
	t.clearPadding()
	return t
}

// byDefinition is one output of a convolution, from the weights as [z][y][x][in][out], or [z][y][in][x][out] going up.
func byDefinition(c *convolution, weights []float32, src tensor, at raster.Point, out int) (sum float32) {
	value := func(x, y, z, channel int) float32 {
		if x < 0 || y < 0 || z < 0 || x >= src.size.X || y >= src.size.Y || z >= src.size.Z {
			return 0
		}
		return src.row(z, y).Row(x)[channel]
	}
	side, first := 1, at
	switch c.stencil {
	case up:
		for in := range c.in {
			sum += value(at.X/2, at.Y/2, at.Z/c.slices, in) * weights[(((at.Z%c.slices*2+at.Y%2)*c.in+in)*2+at.X%2)*c.out+out]
		}
		return sum
	case around:
		side, first = 3, raster.Point{X: at.X - 1, Y: at.Y - 1, Z: at.Z - c.slices/2}
	case down:
		side, first = 2, raster.Point{X: 2 * at.X, Y: 2 * at.Y, Z: c.slices * at.Z}
	case pointwise:
	}
	for i := range c.fanIn() {
		cell := i / c.in
		sum += value(first.X+cell%side, first.Y+cell/side%side, first.Z+cell/side/side, i%c.in) * weights[i*c.out+out]
	}
	return sum
}

func TestConvolutionsMatchTheDefinition(t *testing.T) {
	random, size := rand.New(rand.NewPCG(1, 2)), raster.Point{X: 40, Y: 10, Z: 4}
	for _, c := range []convolution{
		{stencil: pointwise, slices: 1}, {stencil: around, slices: 1}, {stencil: around, slices: 3},
		{stencil: down, slices: 1}, {stencil: down, slices: 2}, {stencil: up, slices: 1}, {stencil: up, slices: 2},
	} {
		c.in, c.out = 3, 5
		from := map[stencil]raster.Point{
			pointwise: size, around: size, down: {X: 80, Y: 20, Z: 4 * c.slices}, up: {X: 20, Y: 5, Z: 4 / c.slices},
		}[c.stencil]
		weights, src, dst := noise(random, c.weightCount()), randomTensor(random, from, c.in), randomTensor(random, size, c.out)
		clear(dst.data)
		c.pack(weights)
		for i := range dst.bands() {
			c.apply(dst, src, dst.band(i), nil, false)
		}
		for row := range size.Z * size.Y {
			want := make([]float32, size.X*c.out)
			for i := range want {
				want[i] = byDefinition(&c, weights, src, raster.Point{X: i / c.out, Y: row % size.Y, Z: row / size.Y}, i%c.out)
			}
			stagetest.Near(t, "a row", dst.row(row/size.Y, row%size.Y).Data, want, 1e-4)
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	for name, sliceGap := range map[string]float64{"flat": math.Inf(1), "volume": 1, "thick slices": 2.5} {
		t.Run(name, func(t *testing.T) {
			random, frame := rand.New(rand.NewPCG(3, 4)), raster.WholeVolume(24, 16, 4)
			layout := Layout{Levels: newLevels(1, 1, []int{4, 5, 3}, sliceGap, 64), Classes: 3}
			fields := []raster.Field{raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, 2), raster.NewField(raster.Lattice{Frame: frame, Cell: 2}, 3)}
			for _, f := range fields {
				copy(f.Data, noise(random, len(f.Data)))
			}
			layout.place(fields, []fit.Scaler{unscaled(2), unscaled(3)})
			checkGradients(t, newNetwork(&layout), fields, random)
		})
	}
}

// checkGradients takes the loss to be a random linear function of the scores.
func checkGradients(t *testing.T, n *network, fields []raster.Field, random *rand.Rand) {
	t.Helper()
	for _, l := range n.layers {
		for _, c := range l.convolutions {
			c.precision = kernel.Full // rounding would drown the differences
		}
	}
	var values, gradients workspace
	values.arrange(n, n.tensors(sizeOf(fields[0].Lattice)), keepingAll)
	gradients.arrange(n, n.tensors(sizeOf(fields[0].Lattice)), replacing)
	copy(gradients.memory, noise(random, len(gradients.memory))) // what an earlier crop left must not matter
	n.read(&values, fields, asStored)
	slope := slices.Clone(gradients.scores().data)
	loss := func(weights []float32) (sum float64) {
		n.pack(weights)
		n.forward(weights, &values)
		for i, score := range values.scores().data {
			sum += float64(score) * float64(slope[i])
		}
		return sum
	}
	weights, gradient := n.randomWeights(random), make([]float32, n.weights)
	kernel.Axpy(weights, 0.05, noise(random, len(weights))) // a bias of zero would put units exactly at their bend
	loss(weights)
	bounds := []int{n.weights}
	for _, l := range n.layers {
		bounds = append(bounds, l.bias)
		for _, c := range l.convolutions {
			c.packBackward(weights, make([]float32, c.weightCount()))
			bounds = append(bounds, c.first)
		}
	}
	n.backward(gradient, &values, &gradients)

	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i, from := range bounds[:len(bounds)-1] {
		const step = 1e-4
		part := gradient[from:bounds[i+1]]
		direction := noise(random, len(part))
		moved := func(by float32) float64 {
			changed := slices.Clone(weights)
			kernel.Axpy(changed[from:bounds[i+1]], by, direction)
			return loss(changed)
		}
		got, want := float64(kernel.Dot(part, direction)), (moved(step)-moved(-step))/(2*step)
		if norm := math.Sqrt(float64(kernel.Dot(part, part))); norm == 0 || math.Abs(got-want) > 0.05*norm {
			t.Errorf("weights %d to %d: the slope is %g, and %g by differences", from, bounds[i+1], got, want)
		}
	}
}

func TestTheLossGradientMatchesDifferences(t *testing.T) {
	const cells, classes, strength = 12, 3, 1.5
	random := rand.New(rand.NewPCG(5, 6))
	scores, labels, weights := noise(random, cells*classes), make([]uint8, cells), make([]float32, cells)
	for i := range labels {
		labels[i], weights[i] = uint8(i%classes), 0.5+random.Float32()
	}
	labels[4] = raster.Ignored
	gradient := kernel.NewMatrix(cells, classes)
	sums := func(scores []float32, s slopes) *tally {
		sum := newTally(classes)
		sum.differentiate(gradient, kernel.View(scores, cells, classes), labels, weights, s)
		return sum
	}
	noDice := newTally(classes).slopes(0)
	loss := func(i int, by float32) float64 {
		moved := slices.Clone(scores)
		moved[i] += by
		sum := sums(moved, noDice)
		total := -strength * sum.weight * sum.dice()
		kernel.LogSoftmax(moved, moved, classes)
		for cell, label := range labels {
			if label != raster.Ignored {
				total -= float64(weights[cell] * moved[cell*classes+int(label)])
			}
		}
		return total
	}
	want := make([]float32, len(scores))
	for i := range want {
		want[i] = float32((loss(i, 0.02) - loss(i, -0.02)) / 0.04)
	}
	sums(scores, sums(scores, noDice).slopes(strength))
	stagetest.Near(t, "gradient", gradient.Data, want, 5e-3)
}

func TestMuonStepsAlongANearlyOrthogonalMatrix(t *testing.T) {
	const rows, cols = 40, 6
	gradient := kernel.View(noise(rand.New(rand.NewPCG(7, 8)), rows*cols), rows, cols)
	for i := range rows {
		gradient.Row(i)[0] *= 30
	}
	m := newMuon(kernel.NewMatrix(rows, cols))
	m.step(slices.Clone(gradient.Data), 1, 0)
	gram, identity := kernel.NewMatrix(cols, cols), kernel.NewMatrix(cols, cols)
	kernel.MulAT(gram, m.weights, m.weights)
	addToDiagonal(identity, 1)
	stagetest.Near(t, "the step's Gram matrix", gram.Data, identity.Data, 0.6)
	if kernel.Dot(m.weights.Data, gradient.Data) >= 0 {
		t.Error("the step goes uphill")
	}
}
