package raster

// The resampling rule works on each axis alone. A cell of a coarser lattice is
// the mean of the cells that it covers, weighted by area. A cell of a finer one
// is interpolated linearly between the centres of the two nearest cells.

// taps are the weights that one target cell gives to consecutive source cells.
type taps struct {
	first   int
	weights []float32
}

// axisTaps lists the taps of each target cell along an axis of length pixels.
func axisTaps(length, from, to int) []taps {
	sources, targets := (length+from-1)/from, (length+to-1)/to
	all := make([]taps, targets)
	weights := make([]float32, 0, sources+2*targets)
	centre := func(i, cell int) float32 { return float32(i*cell+min((i+1)*cell, length)) / 2 }
	source := 0
	for i := range all {
		start := len(weights)
		if to >= from {
			low, high := i*to, min((i+1)*to, length)
			source = low / from
			for s := source; s*from < high; s++ {
				weights = append(weights, float32(min((s+1)*from, high)-max(s*from, low))/float32(high-low))
			}
		} else {
			at := centre(i, to)
			for source+1 < sources && centre(source+1, from) <= at {
				source++
			}
			if before := centre(source, from); source+1 < sources && at > before {
				share := (at - before) / (centre(source+1, from) - before)
				weights = append(weights, 1-share, share)
			} else {
				weights = append(weights, 1)
			}
		}
		all[i] = taps{source, weights[start:]}
	}
	return all
}

// Resample returns the field on cells of another size: averaged if they are
// larger, interpolated if they are smaller, and the field itself if the same.
func (f Field) Resample(cell int) Field {
	if cell == f.Cell {
		return f
	}
	out := NewField(f.WithCell(cell), f.Channels)
	out.AddResampled(f, 0)
	return out
}

// AddResampled adds src, resampled to f's lattice, to f's channels from first on.
func (f Field) AddResampled(src Field, first int) {
	across, down := axisTaps(f.Width, src.Cell, f.Cell), axisTaps(f.Height, src.Cell, f.Cell)
	n := src.Channels
	blended := make([]float32, src.Cols()*n)
	for y, rows := range down {
		line := src.Row(rows.first)
		if len(rows.weights) > 1 {
			line = blended
			clear(line)
			for i, weight := range rows.weights {
				addScaled(line, weight, src.Row(rows.first+i))
			}
		}
		out := f.Row(y)
		for x, cols := range across {
			for i, weight := range cols.weights {
				addScaled(out[x*f.Channels+first:][:n], weight, line[(cols.first+i)*n:][:n])
			}
		}
	}
}

// AddGradient is the backward pass of [Field.AddResampled]. f is the gradient
// for that call's src, and gains its share of grad's channels from first on.
func (f Field) AddGradient(grad Field, first int) {
	across, down := axisTaps(f.Width, f.Cell, grad.Cell), axisTaps(f.Height, f.Cell, grad.Cell)
	n := f.Channels
	line := make([]float32, f.Cols()*n)
	for y, rows := range down {
		clear(line)
		in := grad.Row(y)
		for x, cols := range across {
			for i, weight := range cols.weights {
				addScaled(line[(cols.first+i)*n:][:n], weight, in[x*grad.Channels+first:][:n])
			}
		}
		for i, weight := range rows.weights {
			addScaled(f.Row(rows.first+i), weight, line)
		}
	}
}

// Gather writes the vectors that f would have at the listed cells, were it
// resampled to that cell size. The i-th goes to dst[i*stride:].
func (f Field) Gather(dst []float32, stride, cell int, cells []int32) {
	across, down := axisTaps(f.Width, f.Cell, cell), axisTaps(f.Height, f.Cell, cell)
	width := f.Cols()
	for i, at := range cells {
		rows, cols := down[int(at)/len(across)], across[int(at)%len(across)]
		out := dst[i*stride:][:f.Channels]
		clear(out)
		for y, tall := range rows.weights {
			for x, wide := range cols.weights {
				addScaled(out, tall*wide, f.Vector((rows.first+y)*width+cols.first+x))
			}
		}
	}
}

// Finest returns the finest of the fields' lattices and their channels in all.
func Finest(fields []Field) (on Lattice, channels int) {
	on = fields[0].Lattice
	for _, f := range fields {
		on.Cell = min(on.Cell, f.Cell)
		channels += f.Channels
	}
	return on, channels
}

// Join puts the fields' channels side by side on the finest of their lattices.
// A single field is returned as it is.
func Join(fields []Field) Field {
	if len(fields) == 1 {
		return fields[0]
	}
	out, first := NewField(Finest(fields)), 0
	for _, f := range fields {
		out.AddResampled(f, first)
		first += f.Channels
	}
	return out
}

// Split is the backward pass of [Join]: it adds the gradient for the joined
// field to the gradients for its parts. A part with no Data is passed over.
func Split(parts []Field, grad Field) {
	first := 0
	for _, part := range parts {
		if part.Data != nil {
			part.AddGradient(grad, first)
		}
		first += part.Channels
	}
}

func addScaled(dst []float32, scale float32, src []float32) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] += scale * src[i]
	}
}
