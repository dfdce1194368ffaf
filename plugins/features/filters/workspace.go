package filters

import (
	"slices"
	"sync"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A workspace is a thread's scratch space.
type workspace struct {
	sheets  sheets
	sources []source // for each filter
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// filter fills rows [from, to) of a slice of the output, so few at a time that they stay in the cache from filter to filter.
func (w *workspace) filter(out raster.Field, bank []*filter, z, from, to int) {
	const cellsAtOnce = 1024
	out = out.Slice(z)
	w.sources = slices.Grow(w.sources[:0], len(bank))[:len(bank)]
	defer func() {
		for i := range w.sources {
			w.sources[i].planes = [3]raster.Field{} // or the pool would keep the image alive
		}
		w.sheets.filter = nil
	}()
	for i, p := range bank {
		s := &w.sources[i]
		p.readSlice(s, z)
		if top, bottom := p.span(out, from, to); p.oriented {
			s.products.compute(s.planes[0], top-len(p.down[0])/2, bottom+len(p.down[0])/2)
		}
	}
	rows := max(1, cellsAtOnce/out.Cols())
	for y := from; y < to; y += rows {
		w.onOutputCells(out, bank, y, min(y+rows, to))
		w.onFinerCells(out, bank, y, min(y+rows, to))
	}
}

// onOutputCells runs the filters that work on the output's lattice. It overwrites the others' channels.
func (w *workspace) onOutputCells(out raster.Field, bank []*filter, from, to int) {
	s, radius := &w.sheets, 0
	for _, p := range bank {
		if p.plane.Cell == out.Cell {
			radius = max(radius, p.radius())
		}
	}
	if radius == 0 {
		return
	}
	s.arrange(out.Channels, to-from, out.Cols(), radius)
	for i, p := range bank { // in order, since each works in the next ones' sheets
		if p.plane.Cell == out.Cell {
			s.first = p.first
			p.respond(out, from, to, &w.sources[i], s)
		}
	}
	for y := from; y < to; y++ {
		kernel.Transpose(out.Grid().Line(y), s.rowOfEach(y-from, out.Channels))
	}
}

func (w *workspace) onFinerCells(out raster.Field, bank []*filter, from, to int) {
	for i, p := range bank {
		if top, bottom := p.span(out, from, to); p.plane.Cell < out.Cell {
			w.sheets.arrange(0, bottom-top, p.plane.Cols(), p.radius())
			p.respond(out, from, to, &w.sources[i], &w.sheets)
			p.average(out, from, to, &w.sheets)
		}
	}
}
