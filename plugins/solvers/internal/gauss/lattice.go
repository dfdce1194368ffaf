package gauss

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// lattice is the filter of Adams, Baek and Davis (2010). It splats values onto
// the vertices around each point, blurs along each direction of the lattice, and
// slices the result at the points. Only vertices next to a point are kept.
//
// Each band splats onto its own copy of the vertices that it touches. So bands
// need no locks, their sums have a fixed order, and their vertices fit the cache.
type lattice struct {
	*Layout
	width   int
	corners lanes.Stencil // of each node, among its band's vertices; divided by √degree
	own     []float32     // the weight of each node on itself
	bands   []band
	blurs   []lanes.Stencil // for each direction: a vertex and its two neighbours
	tables  [2][]float32    // a row for each vertex, before and after a blur
}

type band struct {
	shared            lanes.Stencil // where each of its vertices is among all
	splatted, blurred []float32
}

// vertexSpan is how many vertices are worth handing to a thread.
const vertexSpan = 4096

func newLattice(l *Layout, points kernel.Matrix, width int) *lattice {
	g, corners := newGeometry(points.Cols), points.Cols+1
	f := &lattice{
		Layout: l, width: width, own: pages.Take[float32](l.Arena, l.Nodes), bands: make([]band, ceilDiv(l.Nodes, l.bandNodes)),
		corners: lanes.NewStencil(l.Arena, l.Nodes, corners),
	}
	keys := make([][]key, len(f.bands))
	parallel.Spans(l.Threads, l.Nodes, l.bandNodes, func(_, from, to int) {
		vertices := &vertexSet{arena: l.Arena}
		g.embed(points.RowSpan(from, to), f.corners.Span(from, to), f.own[from:to], vertices)
		keys[from/l.bandNodes] = vertices.keys
	})
	all, most := &vertexSet{arena: l.Arena}, 0
	for _, keys := range keys {
		most += len(keys)
	}
	all.reserve(most)
	for i, keys := range keys {
		f.bands[i] = newBand(keys, all, width)
	}
	f.blurs = make([]lanes.Stencil, corners)
	parallel.For(l.Threads, corners, func(_, direction int) { f.blurs[direction] = newBlur(all, g.directions[direction]) })
	for i := range f.tables {
		f.tables[i] = pages.Take[float32](l.Arena, len(all.keys)*width)
	}
	f.normalise()
	return f
}

func newBand(keys []key, all *vertexSet, width int) band {
	rows := func() []float32 { return pages.Take[float32](all.arena, len(keys)*width) }
	b := band{lanes.NewStencil(all.arena, len(keys), 1), rows(), rows()}
	all.number(b.shared.Rows, keys)
	for i := range b.shared.Weights {
		b.shared.Weights[i] = 1
	}
	return b
}

func newBlur(all *vertexSet, step key) lanes.Stencil {
	const before, self, after = 0, 1, 2
	blur := lanes.NewStencil(all.arena, len(all.keys), 3)
	for i, k := range all.keys {
		blur.Rows[3*i+self], blur.Weights[3*i+self] = int32(i), 1
		if next := int(all.find(k + step)); next >= 0 {
			blur.Rows[3*i+after], blur.Weights[3*i+after] = int32(next), 0.5
			blur.Rows[3*next+before], blur.Weights[3*next+before] = int32(i), 0.5
		}
	}
	return blur
}

// normalise finds the degrees by filtering ones, and folds them into the weights.
func (f *lattice) normalise() {
	ones, degrees := slices.Repeat([]float32{1}, BlockNodes*lanes.Size), f.Scratch(lanes.Size)
	f.Each(func(b Block) { f.corners.Span(b.From, b.To).Scatter(ones, f.band(b).splatted, lanes.Size) })
	f.spread(lanes.Size)
	f.Each(func(b Block) {
		corners, sums := f.corners.Span(b.From, b.To), degrees[b.Worker].Data
		corners.Gather(sums, f.band(b).blurred, lanes.Size)
		for i := range b.To - b.From {
			weights, degree := corners.Weights[i*corners.Corners:][:corners.Corners], sums[i*lanes.Size]
			scale := inverseRoot(degree)
			if own := &f.own[b.From+i]; *own < degree {
				*own /= degree
			} else {
				*own = 1
			}
			for corner := range weights {
				weights[corner] *= scale
			}
		}
	})
}

func (f *lattice) band(b Block) *band { return &f.bands[b.From/f.bandNodes] }

// blur carries what the bands have splatted through the lattice, and returns a row for each vertex.
func (f *lattice) blur(width int) []float32 {
	in, out, vertices := f.tables[0], f.tables[1], len(f.tables[0])/f.width
	clear(in[:vertices*width])
	for _, b := range f.bands {
		b.shared.Scatter(b.splatted, in, width)
	}
	for _, blur := range f.blurs {
		parallel.Spans(f.Threads, vertices, vertexSpan, func(_, from, to int) {
			blur.Span(from, to).Gather(out[from*width:], in, width)
		})
		in, out = out, in
	}
	return in
}

// spread gives the bands the blur of what they have splatted, and readies them to splat again.
func (f *lattice) spread(width int) {
	blurred := f.blur(width)
	parallel.For(f.Threads, len(f.bands), func(_, i int) {
		b := f.bands[i]
		b.shared.Gather(b.blurred, blurred, width)
		clear(b.splatted[:len(b.shared.Rows)*width])
	})
}

func (f *lattice) Absorb(b Block, values kernel.Matrix) {
	f.corners.Span(b.From, b.To).Scatter(values.Data, f.band(b).splatted, f.width)
}

func (f *lattice) Spread() { f.spread(f.width) }

func (f *lattice) AddSums(dst kernel.Matrix, scale float32, b Block, values kernel.Matrix) {
	f.corners.Span(b.From, b.To).AddOthers(dst.Data, f.band(b).blurred, values.Data, f.own[b.From:b.To], scale, f.width)
}

// Cut needs no slicing: what the nodes would read from a vertex is its blurred
// row times the row that they splatted on it.
func (f *lattice) Cut(labels []int32) (weight float64) {
	f.Each(func(b Block) {
		splatLabels(f.band(b).splatted, f.width, f.corners.Span(b.From, b.To), labels[b.From:b.To])
	})
	blurred := kernel.View(f.blur(f.width), len(f.tables[0])/f.width, f.width)
	for _, b := range f.bands {
		for i, vertex := range b.shared.Rows {
			sent, heard := b.splatted[i*f.width:][:f.width], blurred.Row(int(vertex))
			weight += float64(kernel.Sum(sent)*kernel.Sum(heard) - kernel.Dot(sent, heard))
		}
		clear(b.splatted)
	}
	return weight / 2 // each pair is met twice
}

// splatLabels is a scatter of rows that are one at a label, and otherwise zero.
func splatLabels(table []float32, width int, corners lanes.Stencil, labels []int32) {
	for i, label := range labels {
		rows, weights := corners.Rows[i*corners.Corners:][:corners.Corners], corners.Weights[i*corners.Corners:][:corners.Corners]
		for corner, row := range rows {
			table[int(row)*width+int(label)] += weights[corner]
		}
	}
}
