// Package vit is the forward pass of DINOv2's vision transformer (Oquab and others 2023),
// as the library transformers defines it.
package vit

import (
	"math"
	"sync"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// span is how many tokens one thread takes at a time. Their activations stay in its cache.
const span = 96

// A Network is weights laid out for products. It is safe for concurrent use.
type Network struct {
	*Weights
	rounded   bool // whether products are in 16-bit integers
	patches   product
	positions kernel.Grid
	blocks    []block
	workers   sync.Pool
}

type block struct {
	*Block
	query, key, value, mix, expand, contract product
}

// A product maps each row of src to a row of dst.
type product func(dst, src kernel.Matrix, w *worker)

// A worker is one thread's scratch space.
type worker struct {
	normed, attended, update, expanded kernel.Matrix // a row for each token of a span
	spare                              []float32
	rounding                           kernel.Rounding
}

// rounds reports whether products are in 16-bit integers: unless exact, on a processor where those are faster.
func rounds(exact bool) bool { return !exact && kernel.VNNI() }

// New lays the weights out. It empties their tables as it goes, so that the two are never both held.
func New(w *Weights, exact bool, threads int) *Network {
	c := w.Config
	n := &Network{Weights: w, rounded: rounds(exact), blocks: make([]block, len(w.Blocks))}
	linear := func(l *Linear) product { return n.product(l.Weights.take(), l.Bias) }
	parallel.For(threads, len(w.Blocks), func(_, i int) {
		b := &w.Blocks[i]
		n.blocks[i] = block{b, linear(&b.Query), linear(&b.Key), linear(&b.Value), linear(&b.Mix), linear(&b.Expand), linear(&b.Contract)}
	})
	n.patches = linear(&w.Patches)
	positions := kernel.NewMatrix(c.grid()*c.grid(), c.Width)
	positions.CopyFrom(w.Positions.take())
	n.positions = kernel.Grid{Width: c.grid(), Height: c.grid(), Channels: c.Width, Data: positions.Data}
	n.workers.New = func() any {
		return &worker{
			normed: kernel.NewMatrix(span, c.Width), attended: kernel.NewMatrix(span, c.Width),
			update: kernel.NewMatrix(span, c.Width), expanded: kernel.NewMatrix(span, c.expanded()),
		}
	}
	return n
}

// NetworkBytes is about the memory of a [Network] of the first blocks, with its threads' scratch for images of so many patches.
func (c Config) NetworkBytes(blocks int, exact bool, threads, patches int) float64 {
	const float32Size, int16Size = 4, 2
	weights := float32Size * c.values(blocks)
	if rounds(exact) {
		weights = int16Size * c.values(blocks)
	}
	scratch := span * (3*c.Width + c.expanded() + max(patches, Bands*c.Patch*c.Patch))
	return weights + float32Size*float64(c.grid()*c.grid()*c.Width+threads*scratch)
}

// product returns the map from x to weights·x + bias.
func (n *Network) product(weights kernel.Matrix, bias []float32) product {
	if n.rounded {
		fixed := kernel.FixT(weights)
		return func(dst, src kernel.Matrix, w *worker) { fixed.Affine(dst, src, bias, &w.rounding) }
	}
	packed := kernel.PackT(weights)
	return func(dst, src kernel.Matrix, _ *worker) { packed.Affine(dst, src, bias) }
}

// matrix returns scratch space, which lasts until the next call.
func (w *worker) matrix(rows, cols int) kernel.Matrix {
	if len(w.spare) < rows*cols {
		w.spare = make([]float32, rows*cols)
	}
	return kernel.View(w.spare, rows, cols)
}

// A pass is one image on its way through the network. Its matrices have a row for each token.
type pass struct {
	*Network
	threads                       int
	tokens, queries, keys, values kernel.Matrix
}

// A Place says which patches of a window an image has along one side: those from First, of Whole in all.
type Place struct{ First, Whole int }

// positions is where some patches from First lie among the embeddings.
func (at Place) positions(patches, grid int) Axis {
	step := float64(grid) / float64(at.Whole)
	return Axis{Count: patches, Start: float64(at.First) * step, Step: step}
}

// Forward runs the network on a standardised image of three bands, whose sides are whole numbers of patches.
// After each block it calls visit with the number of blocks so far, and the tokens: the class token, and then the
// patches row by row. visit may call [Network.Normalise] for their features. An error from it ends the pass.
func (n *Network) Forward(image kernel.Grid, across, down Place, threads int, visit func(blocks int, tokens kernel.Matrix) error) error {
	cols, rows := image.Width/n.Config.Patch, image.Height/n.Config.Patch
	matrix := func() kernel.Matrix { return kernel.NewMatrix(1+cols*rows, n.Config.Width) }
	p := pass{n, threads, matrix(), matrix(), matrix(), matrix()}
	p.embed(image, Resize(n.positions, across.positions(cols, n.Config.grid()), down.positions(rows, n.Config.grid())))
	for i := range n.blocks {
		p.run(&n.blocks[i])
		if err := visit(i+1, p.tokens); err != nil {
			return err
		}
	}
	return nil
}

// Normalise sets dst to the features of a token.
func (n *Network) Normalise(dst, token []float32) { n.normalise(dst, token, n.Norm) }

func (n *Network) normalise(dst, token []float32, by Norm) {
	kernel.Standardise(dst, token, n.Config.Epsilon)
	kernel.Times(dst, dst, by.Gain)
	kernel.Axpy(dst, 1, by.Bias)
}

// each shares out [0, count) among the threads, size at a time.
func (p *pass) each(count, size int, do func(w *worker, from, to int)) {
	parallel.Spans(p.threads, count, size, func(_, from, to int) {
		w := p.workers.Get().(*worker)
		do(w, from, to)
		p.workers.Put(w)
	})
}

// embed sets the tokens from the patches and their positions.
func (p *pass) embed(image, positions kernel.Grid) {
	side, cols := p.Config.Patch, positions.Width
	copy(p.tokens.Row(0), p.Class)
	patches := p.tokens.RowSpan(1, p.tokens.Rows)
	p.each(patches.Rows, span, func(w *worker, from, to int) {
		pixels := w.matrix(to-from, Bands*side*side)
		for patch := from; patch < to; patch++ {
			dst := pixels.Row(patch - from)
			for y := range side {
				line := image.Lines().Row(patch/cols*side + y)[patch%cols*side*Bands:]
				for x := range side {
					for band := range Bands {
						dst[(band*side+y)*side+x] = line[x*Bands+band]
					}
				}
			}
		}
		p.patches(patches.RowSpan(from, to), pixels, w)
	})
	kernel.Axpy(patches.Data, 1, positions.Data)
}

// run takes the tokens through one block.
func (p *pass) run(b *block) {
	p.each(p.tokens.Rows, span, func(w *worker, from, to int) {
		normed := p.normed(p.tokens.RowSpan(from, to), b.AttentionNorm, w)
		b.query(p.queries.RowSpan(from, to), normed, w)
		b.key(p.keys.RowSpan(from, to), normed, w)
		b.value(p.values.RowSpan(from, to), normed, w)
	})
	heads := p.heads()
	p.each(p.tokens.Rows, span, func(w *worker, from, to int) {
		tokens, attended, update := p.tokens.RowSpan(from, to), w.attended.RowSpan(0, to-from), w.update.RowSpan(0, to-from)
		p.attend(attended, p.queries.RowSpan(from, to), heads, w)
		b.mix(update, attended, w)
		addScaled(tokens, update, b.AttentionScale)

		expanded := w.expanded.RowSpan(0, to-from)
		b.expand(expanded, p.normed(tokens, b.PerceptronNorm, w), w)
		b.contract(update, p.activate(expanded), w)
		addScaled(tokens, update, b.PerceptronScale)
	})
}

func (p *pass) normed(tokens kernel.Matrix, by Norm, w *worker) kernel.Matrix {
	for i := range tokens.Rows {
		p.normalise(w.normed.Row(i), tokens.Row(i), by)
	}
	return w.normed.RowSpan(0, tokens.Rows)
}

// addScaled adds update, whose columns it first scales in place, to the tokens.
func addScaled(tokens, update kernel.Matrix, scale []float32) {
	for i := range tokens.Rows {
		kernel.Times(update.Row(i), update.Row(i), scale)
		kernel.Axpy(tokens.Row(i), 1, update.Row(i))
	}
}

// A head has one share of the keys and values, laid out for products.
type head struct{ compare, gather product }

func (p *pass) heads() []head {
	width, count := p.Config.Width/p.Config.Heads, p.tokens.Rows
	heads, noBias := make([]head, p.Config.Heads), make([]float32, max(width, count))
	p.each(len(heads), 1, func(w *worker, h, _ int) {
		heads[h].compare = p.product(p.keys.ColSpan(h*width, (h+1)*width), noBias[:count])
		turned := w.matrix(width, count)
		for token := range count {
			for i, value := range p.values.Row(token)[h*width:][:width] {
				turned.Data[i*count+token] = value
			}
		}
		heads[h].gather = p.product(turned, noBias[:width])
	})
	return heads
}

// attend sets each head's columns of dst to softmax(QKᵀ/√width)·V. It scales the queries in place.
func (p *pass) attend(dst, queries kernel.Matrix, heads []head, w *worker) {
	width, scores := dst.Cols/len(heads), w.matrix(dst.Rows, p.tokens.Rows)
	for i := range queries.Rows {
		kernel.Scale(queries.Row(i), float32(1/math.Sqrt(float64(width))), queries.Row(i))
	}
	for h, head := range heads {
		head.compare(scores, queries.ColSpan(h*width, (h+1)*width), w)
		for i := range scores.Rows {
			kernel.SoftmaxRow(scores.Row(i))
		}
		head.gather(dst.ColSpan(h*width, (h+1)*width), scores, w)
	}
}

// activate applies the perceptron's non-linearity in place, and returns the columns that hold its result.
func (p *pass) activate(expanded kernel.Matrix) kernel.Matrix {
	hidden := p.Config.hidden()
	for i := range expanded.Rows {
		row := expanded.Row(i)
		if !p.Config.SwiGLU {
			kernel.GELU(row)
			continue
		}
		// gate·sigmoid(gate) is half·(1 + tanh(half)), where half is gate/2.
		gate, value := row[:hidden], row[hidden:]
		kernel.Scale(gate, 0.5, gate)
		kernel.Times(value, value, gate)
		kernel.Tanh(gate, gate)
		kernel.Times(gate, gate, value)
		kernel.Axpy(gate, 1, value)
	}
	return expanded.ColSpan(0, hidden)
}
