package objects

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// Splitting is the watershed of the distance to the object's outline.

const (
	// neckShare is the most that a neck's width may be of the lesser part's. Two equal discs pass if their centres are a radius and a tenth apart.
	neckShare = 0.85
	// mostSplitPixels bounds the box of an object that is split, and so the memory, to about 200 MB.
	mostSplitPixels = 1 << 24
	// unseen is the part of a pixel that has none.
	unseen = -1
)

// split replaces each object that has necks by its parts. They are left out of order.
func (s *Set) split() {
	size, isSplit := pixelSize(s.frame), map[int32]bool{}
	for i, spans := range s.spans() {
		// An object goes on beyond the frame, so the frame's edge is no outline.
		box := boxOf(spans).Grow(raster.Point{X: 1, Y: 1, Z: 1}).Intersect(s.frame.Box())
		if box.Pixels() > mostSplitPixels {
			continue
		}
		t := newTerrain(spans, box, size)
		parts, count := t.watershed()
		if count > 1 {
			isSplit[int32(i)] = true
			s.addParts(s.Objects[i].Label, spans, t, parts, count)
		}
	}
	s.drop(func(object int32) bool { return isSplit[object] })
	s.lines.Join()
}

func (s *Set) addParts(label uint8, spans []span, t terrain, parts []int32, count int) {
	first := int32(len(s.Objects))
	s.Objects = append(s.Objects, slices.Repeat([]Object{{Label: label}}, count)...)
	for _, r := range spans {
		line := s.line(int(r.y), int(r.z))
		for _, part := range outline.AppendRuns(nil, parts[t.start(r):][:r.right-r.left], int(r.left), unseen) {
			part.ID += first
			s.lines[line] = append(s.lines[line], part)
			s.Objects[part.ID].Pixels += int64(part.Right - part.Left)
		}
	}
}

// A terrain has, for each pixel of a box, its distance to the nearest that is outside an object.
type terrain struct {
	box     raster.Box
	size    vector
	heights []float32
}

func (t terrain) start(r span) int {
	return ((int(r.z)-t.box.Min.Z)*t.box.Height()+int(r.y)-t.box.Min.Y)*t.box.Width() + int(r.left) - t.box.Min.X
}

func (t terrain) extents() [3]int { return [3]int{t.box.Width(), t.box.Height(), t.box.Depth()} }

func newTerrain(spans []span, box raster.Box, size vector) terrain {
	t := terrain{box, size, make([]float32, box.Pixels())}
	for _, r := range spans {
		row := t.heights[t.start(r):][:r.right-r.left]
		for x := range row {
			row[x] = math.MaxFloat32
		}
	}
	stride := 1
	for axis, length := range t.extents() {
		var e envelope
		for block := 0; length > 1 && block < len(t.heights); block += stride * length {
			for first := block; first < block+stride; first++ {
				e.spread(t.heights[first:], stride, length, size[axis])
			}
		}
		stride *= length
	}
	for i, squared := range t.heights {
		t.heights[i] = float32(math.Sqrt(float64(squared)))
	}
	return t
}

// An envelope is the lowest of some parabolas, as in Felzenszwalb and Huttenlocher's distance transform.
type envelope []struct{ apex, height, from float64 }

// spread lowers each of a line's squared distances to what its way through any other pixel of the line gives.
func (e *envelope) spread(squares []float32, stride, length int, step float64) {
	lowest := (*e)[:0]
	for i := range length {
		if squares[i*stride] == math.MaxFloat32 {
			continue
		}
		apex, height, from := float64(i)*step, float64(squares[i*stride]), math.Inf(-1)
		for len(lowest) > 0 {
			last := lowest[len(lowest)-1]
			from = (height + apex*apex - last.height - last.apex*last.apex) / (2 * (apex - last.apex))
			if from > last.from {
				break
			}
			lowest = lowest[:len(lowest)-1]
		}
		lowest = append(lowest, envelope{{apex, height, from}}...)
	}
	*e = lowest
	for i := 0; i < length && len(lowest) > 0; i++ {
		at := float64(i) * step
		for len(lowest) > 1 && lowest[1].from < at {
			lowest = lowest[1:]
		}
		squares[i*stride] = float32(lowest[0].height + (at-lowest[0].apex)*(at-lowest[0].apex))
	}
}

// watershed numbers the part of each of the object's pixels, from 0. It goes from the
// peaks downward. A pixel joins its steepest neighbour, and a hill another unless a neck lies between.
func (t terrain) watershed() (parts []int32, count int) {
	var order []int32
	for pixel, height := range t.heights {
		if height > 0 {
			order = append(order, int32(pixel))
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(t.heights[b], t.heights[a]), cmp.Compare(a, b)) })
	parts = slices.Repeat([]int32{unseen}, len(t.heights))
	var (
		hills  outline.Forest // an earlier one is no lower
		peaks  []float32
		around []neighbour
	)
	for _, pixel := range order {
		height, steepest := t.heights[pixel], float32(-1)
		around = slices.DeleteFunc(t.neighbours(around[:0], int(pixel)), func(n neighbour) bool { return parts[n.pixel] == unseen })
		for _, n := range around {
			if slope := (t.heights[n.pixel] - height) / n.distance; slope > steepest {
				steepest, parts[pixel] = slope, parts[n.pixel]
			}
		}
		if len(around) == 0 {
			parts[pixel], peaks = hills.Add(), append(peaks, height)
		}
		for _, n := range around {
			a, b := hills.Root(parts[pixel]), hills.Root(parts[n.pixel])
			if !t.isNeck(height, peaks[max(a, b)]) {
				hills.Join(a, b)
			}
		}
	}
	numbers, count := hills.Number()
	for _, pixel := range order {
		parts[pixel] = numbers[parts[pixel]]
	}
	return parts, count
}

// isNeck also asks for a dip of more than a pixel, which the steps of an outline cannot make.
func (t terrain) isNeck(height, peak float32) bool {
	return height < neckShare*peak && float64(peak-height) > max(t.size[0], t.size[1])
}

type neighbour struct {
	pixel    int
	distance float32
}

// neighbours appends those that share a side or a corner with a pixel.
func (t terrain) neighbours(found []neighbour, pixel int) []neighbour {
	width, height, depth := t.box.Width(), t.box.Height(), t.box.Depth()
	col, row, slice := pixel%width, pixel/width%height, pixel/width/height
	for z := max(slice-1, 0); z < min(slice+2, depth); z++ {
		for y := max(row-1, 0); y < min(row+2, height); y++ {
			for x := max(col-1, 0); x < min(col+2, width); x++ {
				dx, dy, dz := float64(x-col)*t.size[0], float64(y-row)*t.size[1], float64(z-slice)*t.size[2]
				if other := (z*height+y)*width + x; other != pixel {
					found = append(found, neighbour{other, float32(math.Sqrt(dx*dx + dy*dy + dz*dz))})
				}
			}
		}
	}
	return found
}
