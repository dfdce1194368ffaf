package convnet

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/kernel"
)

// A network is an encoder and a decoder, joined at each level as in the U-Net of
// Ronneberger, Fischer and Brox (2015), but by sums:
//
//	entered = relu(down(encoded, a level finer) + pointwise(inputs))
//	encoded = relu(around(entered))
//	joined  = encoded + up(decoded, a level coarser)
//	decoded = relu(around(joined))
//
// The finest level is the costliest, so its inputs give encoded directly.
type network struct {
	*Layout
	layers  []layer // each after those that it reads; the last gives the classes' scores
	inputs  []int   // for each level, the layer that its inputs are read into, or none
	weights int     // their number, with the biases
}

// none stands for no layer.
const none = -1

// A layer is the sum of its convolutions, and of either a bias or an earlier layer.
// One with no convolutions holds inputs.
type layer struct {
	level, channels int
	convolutions    []*convolution
	skip            int // the layer that it adds to, or none
	bias            int // the place of its bias among the weights, if it has no skip
	rectified       bool
	// replaces is a layer whose gradient shares memory with its own, or none.
	replaces int
}

func (l *layer) holdsInputs() bool { return len(l.convolutions) == 0 }

func newNetwork(layout *Layout) *network {
	n := &network{Layout: layout}
	entered, encoded := make([]int, len(n.Levels)), make([]int, len(n.Levels))
	for level := range n.Levels {
		var sources []*convolution
		if level > 0 {
			sources = append(sources, n.link(down, encoded[level-1], level))
		}
		n.inputs = append(n.inputs, none)
		if channels := n.channelsAt(level); channels > 0 {
			n.inputs[level] = n.add(layer{level: level, channels: channels, skip: none, replaces: none})
			sources = append(sources, n.link(n.entry(level), n.inputs[level], level))
		}
		entered[level], encoded[level] = none, n.rectify(level, none, sources...)
		if level > 0 {
			entered[level] = encoded[level]
			encoded[level] = n.rectify(level, none, n.link(around, entered[level], level))
		}
	}
	decoded := encoded[len(n.Levels)-1]
	for level := len(n.Levels) - 2; level >= 0; level-- {
		joined := n.add(layer{
			level: level, channels: n.Levels[level].Width, convolutions: []*convolution{n.link(up, decoded, level)},
			skip: encoded[level], replaces: encoded[level],
		})
		decoded = n.rectify(level, entered[level], n.link(around, joined, level))
	}
	n.add(layer{channels: n.Classes, convolutions: []*convolution{n.link(pointwise, decoded, 0)}, skip: none, replaces: none})
	return n
}

// entry is how a level reads its inputs. Many channels are costly to convolve, and describe their surroundings already.
func (n *network) entry(level int) stencil {
	if level == 0 && n.channelsAt(0) <= n.Levels[0].Width {
		return around
	}
	return pointwise
}

// link starts a convolution from a layer to a level.
func (n *network) link(s stencil, source, level int) *convolution {
	from := n.layers[source]
	c := &convolution{stencil: s, source: source, in: from.channels, slices: n.Levels[level].Slices}
	if s != around {
		a, b := n.Levels[level].CellDepth, n.Levels[from.level].CellDepth
		c.slices = max(a, b) / min(a, b)
	}
	return c
}

func (n *network) rectify(level, replaces int, sources ...*convolution) int {
	return n.add(layer{level: level, channels: n.Levels[level].Width, convolutions: sources, skip: none, rectified: true, replaces: replaces})
}

// add gives a layer its weights, and returns its number.
func (n *network) add(l layer) int {
	for _, c := range l.convolutions {
		c.out, c.first = l.channels, n.weights
		// The inputs' fine texture and the classes' scores need all their bits, and cost little. Pairs need an even width.
		if !n.layers[c.source].holdsInputs() && c.stencil != pointwise && c.in%2 == 0 && c.out%2 == 0 {
			c.precision = kernel.Half
		}
		n.weights += c.weightCount()
	}
	if l.skip == none && !l.holdsInputs() {
		l.bias = n.weights
		n.weights += l.channels
	}
	n.layers = append(n.layers, l)
	return len(n.layers) - 1
}

// pack lays out the weights for forward passes.
func (n *network) pack(weights []float32) {
	for _, l := range n.layers {
		for _, c := range l.convolutions {
			c.pack(weights)
		}
	}
}

// randomWeights starts each convolution within a level near the identity, as a residual
// connection would at a cost. The others keep the size of the signal (He et al., 2015).
func (n *network) randomWeights(random *rand.Rand) []float32 {
	const besideIdentity, forScores = 0.25, 0.1 // shares of the usual variance
	weights := make([]float32, n.weights)
	for i, l := range n.layers {
		for _, c := range l.convolutions {
			variance := 1 / float64(len(l.convolutions)*c.fanIn())
			isResidual := c.stencil == around && !n.layers[c.source].holdsInputs()
			switch {
			case isResidual || c.stencil == up:
				variance *= besideIdentity
			case i == len(n.layers)-1:
				variance *= forScores
			default:
				variance *= 2
			}
			for j := range c.weightCount() {
				weights[c.first+j] = float32(math.Sqrt(variance) * random.NormFloat64())
			}
			if isResidual {
				taps, _, _ := c.shape()
				middle := c.taps(weights, taps/2, 1)
				for j := range c.out {
					middle.Row(c.in + j)[j]++
				}
			}
		}
	}
	return weights
}

// multiplyAdds is the work of a forward pass, for each cell of the output.
func (n *network) multiplyAdds() (work float64) {
	for _, l := range n.layers {
		across, deep := n.shrinkage(l.level)
		for _, c := range l.convolutions {
			work += float64(c.fanIn()*c.out) / float64(across*across*deep)
		}
	}
	return work
}
