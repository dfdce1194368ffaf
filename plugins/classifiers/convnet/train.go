package convnet

import (
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
)

// A trainer fits a network's weights. Each crop of a batch is one thread's work,
// and has its own gradient; these are added in order, so threads change nothing.
type trainer struct {
	*network
	options *convnet
	call    *sdk.Call
	crops   *cropper

	weights    []float32
	parameters []parameter
	workers    []worker
	gradients  [][]float32 // for each crop of a batch
	tallies    []*tally    // likewise
}

// A parameter is the weights of a convolution, or a bias.
type parameter struct {
	values      kernel.Matrix // a view of the network's weights
	first       int           // where that starts
	convolution *convolution  // nil for a bias
	// basis, unless it is empty, turns the optimiser's own weights into the values.
	basis     kernel.Matrix
	optimiser *muon
}

// A worker is the memory that one thread needs for one crop.
type worker struct{ values, gradients workspace }

func newTrainer(m *convnet, c *sdk.Call, p *pool) (*trainer, error) {
	t := &trainer{network: newNetwork(&m.Layout), options: m, call: c, crops: newCropper(m, p)}
	t.workers = make([]worker, min(max(c.Threads, 1), m.Batch))
	for i := range t.workers {
		t.workers[i].values.arrange(t.network, t.tensors(t.crops.size), keepingAll)
		t.workers[i].gradients.arrange(t.network, t.tensors(t.crops.size), replacing)
	}
	random := c.Rand()
	t.weights = t.randomWeights(random)
	for range m.Batch {
		t.gradients, t.tallies = append(t.gradients, kernel.Aligned(len(t.weights))), append(t.tallies, newTally(t.Classes))
	}
	for _, l := range t.layers {
		for _, conv := range l.convolutions {
			if err := t.addConvolution(conv, random); err != nil {
				return nil, err
			}
		}
		if l.skip == none && !l.holdsInputs() {
			bias := kernel.View(t.weights[l.bias:], l.channels, 1)
			t.parameters = append(t.parameters, parameter{values: bias, first: l.bias, optimiser: newMuon(bias)})
		}
	}
	return t, nil
}

func (t *trainer) addConvolution(c *convolution, random *rand.Rand) (err error) {
	p := parameter{values: kernel.View(t.weights[c.first:], c.weightCount()/c.out, c.out), first: c.first, convolution: c}
	learned := p.values
	if t.layers[c.source].holdsInputs() && c.fanIn() <= mostWhitened {
		p.basis, err = t.whitening(c, random)
		if err != nil {
			return err
		}
		learned.Data = slices.Clone(learned.Data)
	}
	p.optimiser = newMuon(learned)
	t.publish(p)
	t.parameters = append(t.parameters, p)
	return nil
}

func (t *trainer) run() error {
	const (
		memory  = 0.95 // the share of the loss's sums that is kept from step to step
		reports = 50
	)
	steps, recent := t.options.Steps, newTally(t.Classes)
	for step := range steps {
		if err := t.call.Err(); err != nil {
			return err
		}
		t.crops.settling = float64(steps-step) <= t.options.Settle.Value*float64(steps)
		slopes := recent.slopes(t.options.Dice)
		crew.For(len(t.workers), len(t.gradients), func(worker, i int) {
			random := rand.New(rand.NewPCG(t.call.Seed, uint64(1+step*len(t.gradients)+i)))
			t.learn(&t.workers[worker], i, slopes, random)
		})
		recent.scale(memory)
		for _, crop := range t.tallies {
			recent.add(crop)
		}
		rate := t.options.Rate * schedule((float64(step)+0.5)/float64(steps))
		crew.For(t.call.Threads, len(t.parameters), func(_, i int) { t.update(t.parameters[i], rate) })
		if (step+1)%max(steps/reports, 1) == 0 {
			t.call.Progress(step+1, steps)
			t.call.Record("Dice on the training crops", recent.dice())
		}
	}
	return nil
}

// schedule is the share of the highest rate to use when a share of the steps is done.
func schedule(done float64) float64 {
	const warming = 0.05
	return min(done/warming, (1-done)/(1-warming))
}

// learn sets the gradient and the tally of the batch's i-th crop.
func (t *trainer) learn(w *worker, i int, s slopes, random *rand.Rand) {
	e, v := t.crops.draw(random)
	t.read(&w.values, e.inputs, v)
	t.forward(t.weights, &w.values)

	size, scores, forScores := t.crops.size, w.values.scores(), w.gradients.scores()
	labels, weights := make([]uint8, size.X), make([]float32, size.X)
	t.tallies[i].scale(0)
	for z := range size.Z {
		for y := range size.Y {
			t.crops.truth(labels, weights, e, v, z, y)
			t.tallies[i].differentiate(forScores.row(z, y), scores.row(z, y), labels, weights, s)
		}
	}
	clear(t.gradients[i])
	t.backward(t.gradients[i], &w.values, &w.gradients)
}

func (t *trainer) update(p parameter, rate float64) {
	sum := kernel.View(t.gradients[0][p.first:], p.values.Rows, p.values.Cols)
	for _, gradient := range t.gradients[1:] {
		kernel.Axpy(sum.Data, 1, gradient[p.first:])
	}
	if p.basis.Data != nil {
		kernel.MulAT(p.values, p.basis, sum) // publish sets the values again
		sum = p.values
	}
	p.optimiser.step(sum.Data, rate, t.options.Decay)
	t.publish(p)
}

// publish makes the optimiser's weights the ones that the next passes use.
func (t *trainer) publish(p parameter) {
	c := p.convolution
	if c == nil {
		return
	}
	if p.basis.Data != nil {
		kernel.Mul(p.values, p.basis, p.optimiser.weights)
	}
	c.pack(t.weights)
	if !t.layers[c.source].holdsInputs() {
		c.packBackward(t.weights, p.optimiser.direction.Data)
	}
}
