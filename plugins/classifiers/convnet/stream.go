package convnet

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Prediction computes each row of each layer just before it is needed, and keeps it only
// until it has been used. So it works in the cache, and in little memory. A cell's value
// is the same to the bit in whichever window it is computed.

// A window is a part of a frame that one thread computes as if it were the whole. All are in the output's cells.
type window struct {
	corner, size raster.Point // whole cells of every level
	from, to     raster.Point // the core that counts, from the corner
}

// halo is the reach, in whole cells of every level.
func (l *Layout) halo() raster.Point {
	pixels, slices := l.reach()
	finest := l.Levels[0]
	return l.padded(raster.Point{X: pixels / finest.Cell, Y: pixels / finest.Cell, Z: (slices + finest.CellDepth - 1) / finest.CellDepth})
}

// coreSizes bounds the cores of a large frame. Memory grows with their extent across the
// streamed axis, and the smaller that they are, the more of the work goes into their halos.
func (l *Layout) coreSizes() (least, most raster.Point) {
	if l.halo().Z > 0 {
		return raster.Point{X: 128, Y: 128, Z: 64}, raster.Point{X: 128, Y: 128, Z: 1024}
	}
	return raster.Point{X: 1024, Y: 256, Z: 1}, raster.Point{X: 1024, Y: 4096, Z: 1}
}

// windows cuts an output of some size, so that each thread has work if that is worth the halos.
func (l *Layout) windows(size raster.Point, threads int) (all []window) {
	least, most := l.coreSizes()
	threads = max(threads, 1)
	parts := raster.Point{X: kernel.DivideUp(size.X, most.X), Y: kernel.DivideUp(size.Y, most.Y), Z: kernel.DivideUp(size.Z, most.Z)}
	parts.Z = max(parts.Z, min(kernel.RoundUp(parts.Z, kernel.DivideUp(threads, parts.X*parts.Y)), size.Z/least.Z))
	parts.Y = max(parts.Y, min(kernel.RoundUp(parts.Y, kernel.DivideUp(threads, parts.X*parts.Z)), size.Y/least.Y))
	core := l.padded(raster.Point{X: kernel.DivideUp(size.X, parts.X), Y: kernel.DivideUp(size.Y, parts.Y), Z: kernel.DivideUp(size.Z, parts.Z)})
	halo, padded := l.halo(), l.padded(size)
	axis := func(start, core, halo, size, padded int) (corner, length, from, to int) {
		corner = max(start-halo, 0)
		return corner, min(start+core+halo, padded) - corner, start - corner, min(start+core, size) - corner
	}
	for z := 0; z < size.Z; z += core.Z {
		for y := 0; y < size.Y; y += core.Y {
			for x := 0; x < size.X; x += core.X {
				var w window
				w.corner.X, w.size.X, w.from.X, w.to.X = axis(x, core.X, halo.X, size.X, padded.X)
				w.corner.Y, w.size.Y, w.from.Y, w.to.Y = axis(y, core.Y, halo.Y, size.Y, padded.Y)
				w.corner.Z, w.size.Z, w.from.Z, w.to.Z = axis(z, core.Z, halo.Z, size.Z, padded.Z)
				all = append(all, w)
			}
		}
	}
	return all
}

// An agenda lists the rows that a window's core needs, each after those that it reads.
type agenda struct {
	steps   []step
	tensors []tensor // without data; their rings are just large enough
	layers  []layer
	done    [][]bool // for each layer and row
	newest  []int    // for each layer, its last row that is done
}

// A step computes one row of a layer.
type step struct{ layer, z, y int32 }

func (n *network) agenda(w window) *agenda {
	a := &agenda{tensors: n.tensors(w.size), layers: n.layers, newest: make([]int, len(n.layers))}
	for i, t := range a.tensors {
		a.tensors[i].ring, a.done = 1, append(a.done, make([]bool, t.size.Z*t.size.Y))
	}
	for z := w.from.Z; z < w.to.Z; z++ {
		for y := w.from.Y; y < w.to.Y; y++ {
			a.need(len(n.layers)-1, z, y)
		}
	}
	return a
}

// eachSource visits the rows that a row reads, other than those of zeros.
func (a *agenda) eachSource(layer, z, y int, visit func(layer, z, y int)) {
	l := &a.layers[layer]
	for _, c := range l.convolutions {
		c.sourceRows(z, y, func(z, y int) {
			if a.tensors[c.source].has(z, y) {
				visit(c.source, z, y)
			}
		})
	}
	if l.skip != none {
		visit(l.skip, z, y)
	}
}

func (a *agenda) need(layer, z, y int) {
	done := &a.done[layer][z*a.tensors[layer].size.Y+y]
	if *done {
		return
	}
	a.eachSource(layer, z, y, a.need)
	a.eachSource(layer, z, y, a.hold)
	a.hold(layer, z, y)
	*done, a.steps = true, append(a.steps, step{int32(layer), int32(z), int32(y)})
}

// hold widens a layer's ring to span from a row to its newest.
func (a *agenda) hold(layer, z, y int) {
	t := &a.tensors[layer]
	row := z*t.size.Y + y
	a.newest[layer] = max(a.newest[layer], row)
	t.ring = max(t.ring, a.newest[layer]-row+1)
}
