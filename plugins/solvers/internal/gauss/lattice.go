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
	lines   [][]lanes.Stencil // for each direction, from [newLines]
	table   kernel.Matrix     // a row for each vertex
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
		Layout: l, width: width, own: pages.Take[float32](l.Arena, l.Nodes), bands: make([]band, l.Bands()),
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
	f.lines = make([][]lanes.Stencil, corners)
	following := make([][]int32, min(l.Threads, corners))
	for i := range following {
		following[i] = pages.Take[int32](l.Arena, len(all.keys))
	}
	parallel.For(l.Threads, corners, func(worker, direction int) {
		f.lines[direction] = newLines(all, g.directions[direction], following[worker])
	})
	f.table = kernel.View(pages.Take[float32](l.Arena, len(all.keys)*width), len(all.keys), width)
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

// newLines strings all vertices into the unbroken lines that run in one
// direction, and groups whole lines into paths that are worth a thread. following is scratch.
func newLines(all *vertexSet, step key, following []int32) (paths []lanes.Stencil) {
	continues := make([]bool, len(all.keys)+1) // by number plus one
	all.findNeighbours(following, step)
	for _, next := range following {
		continues[next+1] = true
	}
	lines, from, to := lanes.NewStencil(all.arena, len(all.keys), 1), 0, 0
	for first := range int32(len(all.keys)) {
		if continues[first+1] {
			continue
		}
		for vertex, link := first, float32(0); vertex >= 0; vertex, link = following[vertex], 0.5 {
			lines.Rows[to], lines.Weights[to] = vertex, link
			to++
		}
		if to-from >= vertexSpan {
			paths, from = append(paths, lines.Span(from, to)), to
		}
	}
	return append(paths, lines.Span(from, to))
}

// normalise finds the degrees by filtering ones, and folds them into the weights.
func (f *lattice) normalise() {
	ones, degrees := slices.Repeat([]float32{1}, BlockNodes*lanes.Size), f.Scratch(lanes.Size)
	f.Each(func(b Block) { f.corners.Span(b.From, b.To).Scatter(ones, f.band(b).splatted, lanes.Size) })
	f.blurBands(lanes.Size, f.lines)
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

func (f *lattice) band(b Block) *band { return &f.bands[f.Band(b)] }

// blurTable gathers what the bands have splatted in the table, and blurs it there along each direction in turn.
func (f *lattice) blurTable(width int, directions [][]lanes.Stencil) {
	clear(f.table.Data[:f.table.Rows*width])
	for _, b := range f.bands {
		b.shared.Scatter(b.splatted, f.table.Data, width)
	}
	for _, paths := range directions {
		parallel.For(f.Threads, len(paths), func(_, i int) { paths[i].Smooth(f.table.Data, width) })
	}
}

// blurBands gives the bands the blur of what they have splatted, and readies them to splat again.
func (f *lattice) blurBands(width int, directions [][]lanes.Stencil) {
	f.blurTable(width, directions)
	parallel.For(f.Threads, len(f.bands), func(_, i int) {
		b := f.bands[i]
		b.shared.Gather(b.blurred, f.table.Data, width)
		clear(b.splatted[:len(b.shared.Rows)*width])
	})
}

func (f *lattice) Splat(b Block, values kernel.Matrix) {
	f.corners.Span(b.From, b.To).Scatter(values.Data, f.band(b).splatted, f.width)
}

func (f *lattice) Blur() { f.blurBands(f.width, f.lines) }

func (f *lattice) AddSums(dst kernel.Matrix, scale float32, b Block, values kernel.Matrix) {
	f.corners.Span(b.From, b.To).AddOthers(dst.Data, f.band(b).blurred, values.Data, f.own[b.From:b.To], scale, f.width)
}

func (f *lattice) blurTransposed() {
	reversed := slices.Clone(f.lines)
	slices.Reverse(reversed)
	f.blurBands(f.width, reversed)
}

func (f *lattice) slice(dst kernel.Matrix, b Block) {
	f.corners.Span(b.From, b.To).Gather(dst.Data, f.band(b).blurred, f.width)
}

// node finds the scale in the corners' weights, which added up to 1 before it was folded in.
func (f *lattice) node(i int) (own, scale float32) {
	return f.own[i], kernel.Sum(f.corners.Span(i, i+1).Weights)
}

// Cut needs no slicing: what the nodes would read from a vertex is its blurred
// row times the row that they splatted on it.
func (f *lattice) Cut(labels []int32) (weight float64) {
	f.Each(func(b Block) {
		splatLabels(f.band(b).splatted, f.width, f.corners.Span(b.From, b.To), labels[b.From:b.To])
	})
	f.blurTable(f.width, f.lines)
	for _, b := range f.bands {
		for i, vertex := range b.shared.Rows {
			sent, heard := b.splatted[i*f.width:][:f.width], f.table.Row(int(vertex))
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
