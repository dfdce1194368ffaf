package mlp

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A step has two parallel halves. Threads first take spans of the batch through
// the network and back, then take spans of the weights and update them from the
// whole batch. No sum is split between threads, so their number changes nothing.
const (
	batchSpan   = 48 // samples that a thread takes at once
	mostSpans   = 10 // in a batch
	weightSpan  = 96 // rows of weights that a thread takes at once
	leastSteps  = 150
	usualSteps  = 1500 // batches grow with the samples, so that training takes about this many
	curvePoints = 25   // of the training loss, for the report
)

type trainer struct {
	*mlp
	call   *sdk.Call
	random *rand.Rand
	layers []*trainedLayer
	inputs []input
	// labelledWeight is how much a labelled sample of each class counts.
	labelledWeight []float64
	// sampleWeights is how often to show each labelled sample, or nil for all alike.
	sampleWeights []float64
	// answers are the targets of the unlabelled samples, which are the second half of a batch.
	answers kernel.Matrix
	// For each class: its share of the unlabelled samples of late, and how much one of them counts in this step.
	answered, unlabelledWeight [raster.Ignored]float64
}

// A trainedLayer is a layer with what training adds to it.
type trainedLayer struct {
	Layer
	weights, bias      *adam
	packed, packedGrad kernel.Packed
	in, grad           kernel.Matrix // for each sample: the layer's input, and the loss's gradient for its output
}

func newTrainer(m *mlp, c *sdk.Call, widths []int, inputs []raster.Field) *trainer {
	t := &trainer{mlp: m, call: c, random: c.Rand()}
	t.labelledWeight = slices.Repeat([]float64{1}, widths[len(widths)-1])
	t.inputs = newInputs(inputs, m.Dropout.Value, t.random)
	for i, width := range widths[1:] {
		l := &trainedLayer{Layer: Layer{kernel.NewMatrix(widths[i], width), make([]float32, width)}}
		for j := range l.Weights.Data {
			l.Weights.Data[j] = float32(t.random.NormFloat64() / math.Sqrt(float64(widths[i])))
		}
		l.weights, l.bias = newAdam(l.Weights.Data), newAdam(l.Bias)
		t.layers = append(t.layers, l)
	}
	t.scaleByGain(-1)
	return t
}

// run trains on standardised samples, and returns the network.
func (t *trainer) run(samples *store, epochs int) ([]Layer, error) {
	count := samples.labelled
	spans := count * epochs / (usualSteps * batchSpan)
	size := batchSpan * min(max(2, spans-spans%2), mostSpans) // an even number keeps two threads busy
	steps := max(leastSteps, count*epochs/size)
	if samples.unlabelled() > 0 {
		steps = max(steps, 2*leastSteps) // self-training starts late
		t.allocate(2 * size)
		t.answers = kernel.NewMatrix(size, t.call.Classes)
	} else {
		t.allocate(size)
	}
	var queue []int
	loss, period := 0.0, steps/curvePoints
	for step := range steps {
		for len(queue) < size {
			queue = append(queue, t.epoch(count)...)
		}
		batch := slices.Concat(queue[:size], t.selfLabel(samples, size, float64(step)/float64(steps)))
		loss += float64(t.differentiate(samples, batch)) / float64(size*period)
		queue = queue[size:]
		t.update(step, steps)
		if (step+1)%period == 0 {
			if math.IsNaN(loss) {
				return nil, errors.New("training diverged: lower its rate")
			}
			t.call.Record("training loss", loss)
			t.call.Progress(step+1, steps)
			loss = 0
		}
		if err := t.call.Err(); err != nil {
			return nil, err
		}
	}
	t.scaleByGain(1)
	network := make([]Layer, len(t.layers))
	for i, l := range t.layers {
		network[i] = l.Layer
	}
	return network, nil
}

func (t *trainer) allocate(batch int) {
	for _, l := range t.layers {
		l.in, l.grad = kernel.NewMatrix(batch, l.Weights.Rows), kernel.NewMatrix(batch, l.Weights.Cols)
	}
}

// differentiate fills each layer's in and grad for a batch of the samples, and returns its loss.
func (t *trainer) differentiate(samples *store, batch []int) float32 {
	seed, losses := t.random.Uint64(), make([]float32, 1+len(batch)/batchSpan)
	t.pack()
	crew.Spans(t.call.Threads, len(batch), batchSpan, func(_, from, to int) {
		t.load(samples, batch[from:to], from, rand.New(rand.NewPCG(seed, uint64(from))))
		t.forward(from, to)
		losses[from/batchSpan] = t.crossEntropy(samples, batch[from:to], from)
		t.backward(from, to)
	})
	return kernel.Sum(losses)
}

func (t *trainer) pack() {
	crew.For(t.call.Threads, len(t.layers), func(_, i int) { t.layers[i].packed.Repack(t.layers[i].Weights) })
}

// load copies the chosen samples into the batch from row first on, with parts of each hidden.
func (t *trainer) load(samples *store, chosen []int, first int, random *rand.Rand) {
	scratch := make([]float32, samples.channels)
	for i, sample := range chosen {
		row := t.layers[0].in.Row(first + i)
		samples.read(row, sample)
		if samples.unlabelled() > 0 {
			jitter(row, scratch, samples, random)
		}
		for _, in := range t.inputs {
			values := row[:in.channels]
			row = row[in.channels:]
			if random.Float64() < t.Blackout.Value {
				clear(values)
				continue
			}
			kernel.Times(values, values, in.pattern[random.IntN(maskStarts):])
			kernel.Scale(values, float32(1/(1-t.Blackout.Value)), values)
		}
	}
}

// rows is the samples [from, to) of a batch, with no data beyond them.
func rows(batch kernel.Matrix, from, to int) kernel.Matrix {
	return kernel.View(batch.Data[from*batch.Cols:], to-from, batch.Cols)
}

// forward leaves the scores in the last layer's grad.
func (t *trainer) forward(from, to int) {
	for i, l := range t.layers {
		last := i == len(t.layers)-1
		out := rows(l.grad, from, to)
		if !last {
			out = rows(t.layers[i+1].in, from, to)
		}
		l.packed.Affine(out, rows(l.in, from, to), l.Bias)
		if !last {
			rectify(out.Data)
		}
	}
}

// crossEntropy turns scores into the gradient of the cross-entropy, and returns its sum over the labelled samples.
func (t *trainer) crossEntropy(samples *store, chosen []int, first int) (loss float32) {
	grad := rows(t.layers[len(t.layers)-1].grad, first, first+len(chosen))
	kernel.Softmax(grad.Data, grad.Data, grad.Cols)
	smoothing := float32(t.Smoothing) / float32(grad.Cols)
	for i, sample := range chosen {
		row, label := grad.Row(i), samples.labels[sample]
		if sample >= samples.labelled {
			answer := t.answers.Row(first + i - t.answers.Rows)
			kernel.Axpy(row, -1, answer)
			kernel.Scale(row, float32(t.unlabelledWeight[kernel.ArgMax(answer)]), row)
			continue
		}
		weight := t.labelledWeight[label]
		loss -= float32(weight * math.Log(float64(row[label])))
		for class := range row {
			row[class] -= smoothing
		}
		row[label] -= 1 - float32(t.Smoothing)
		kernel.Scale(row, float32(weight), row)
	}
	return loss
}

func (t *trainer) backward(from, to int) {
	var scratch [1024]float32
	for i := len(t.layers) - 1; i > 0; i-- {
		l, below := t.layers[i], rows(t.layers[i-1].grad, from, to)
		kernel.MulBT(below, rows(l.grad, from, to), l.Weights)
		// A unit passes the gradient if it was active: its output, scaled up and clamped, is 1 or 0.
		outputs := rows(l.in, from, to).Data
		for at := 0; at < len(outputs); at += len(scratch) {
			active := scratch[:min(len(scratch), len(outputs)-at)]
			kernel.Scale(active, 1e20, outputs[at:])
			kernel.Clamp(active, active, 0, 1)
			kernel.Times(below.Data[at:][:len(active)], active, below.Data[at:])
		}
	}
}

// update moves the weights. The rate rises during a warm-up, then falls to zero.
func (t *trainer) update(step, steps int) {
	const warmUp = 1.0 / 20
	progress := (float64(step) + 0.5) / float64(steps)
	rate := t.Rate * min(progress/warmUp, 1-progress)
	crew.For(t.call.Threads, len(t.layers), func(_, i int) {
		l := t.layers[i]
		l.packedGrad.Repack(l.grad)
		clear(l.bias.grad)
		for sample := range l.grad.Rows {
			kernel.Axpy(l.bias.grad, 1, l.grad.Row(sample))
		}
		l.bias.step(0, len(l.Bias), step, rate, 0)
	})
	type span struct {
		*trainedLayer
		from, to int
	}
	var spans []span
	for _, l := range t.layers {
		for from := 0; from < l.Weights.Rows; from += weightSpan {
			spans = append(spans, span{l, from, min(from+weightSpan, l.Weights.Rows)})
		}
	}
	crew.For(t.call.Threads, len(spans), func(_, i int) {
		s := spans[i]
		width := s.Weights.Cols
		s.packedGrad.MulAT(kernel.View(s.weights.grad[s.from*width:], s.to-s.from, width), s.in.ColSpan(s.from, s.to))
		s.weights.step(s.from*width, s.to*width, step, rate, t.Decay.Value)
	})
}
