package objects

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A Shape is where an object lies, and how far it reaches.
type Shape struct {
	Box raster.Box
	// X, Y and Z are the mean of its pixels' columns, rows and slices.
	X, Y, Z float64
	// Length is the greatest distance across it (its Feret diameter), between the middles of two pixels' outer sides.
	Length float64
}

// A span is a run with its place.
type span struct{ left, right, y, z int32 }

// spans yields each object's place in the set, and its runs in order. They are valid until the next object's.
func (s *Set) spans() iter.Seq2[int, []span] {
	return func(yield func(int, []span) bool) {
		var placed []span
		for i, spans := range s.lines.ByID(len(s.Objects)) {
			placed = placed[:0]
			for _, r := range spans {
				y, z := s.place(int(r.Y))
				placed = append(placed, span{r.Left, r.Right, int32(y), int32(z)})
			}
			if !yield(i, placed) {
				return
			}
		}
	}
}

// A vector is a step along x, y and z.
type vector [3]float64

// pixelSize is the frame's spacing, with 1 for what is not known. A flat image has no extent in z.
func pixelSize(frame raster.Frame) vector {
	size := vector{cmp.Or(frame.Spacing.X, 1), cmp.Or(frame.Spacing.Y, 1), cmp.Or(frame.Spacing.Z, 1)}
	if frame.ImageBox().Depth() == 1 {
		size[2] = 0
	}
	return size
}

// Shapes has one for each object. spacing gives the size of the pixels at an object's
// centre, and so the unit of its length. If it is nil, the frame's is used.
func (s *Set) Shapes(spacing func(x, y float64) raster.Spacing) []Shape {
	shapes, frame := make([]Shape, len(s.Objects)), s.frame
	for i, spans := range s.spans() {
		shape, pixels := Shape{Box: boxOf(spans)}, float64(s.Objects[i].Pixels)
		for _, r := range spans {
			length := float64(r.right - r.left)
			shape.X += length * float64(r.left+r.right-1) / 2
			shape.Y += length * float64(r.y)
			shape.Z += length * float64(r.z)
		}
		shape.X, shape.Y, shape.Z = shape.X/pixels, shape.Y/pixels, shape.Z/pixels
		if spacing != nil {
			frame.Spacing = spacing(shape.X, shape.Y)
		}
		shape.Length = diameter(corners(spans), pixelSize(frame))
		shapes[i] = shape
	}
	return shapes
}

func boxOf(spans []span) raster.Box {
	first, last := spans[0], spans[len(spans)-1]
	left, right, top, bottom := first.left, first.right, first.y, first.y
	for _, r := range spans {
		left, right, top, bottom = min(left, r.left), max(right, r.right), min(top, r.y), max(bottom, r.y)
	}
	return raster.Box{
		Min: raster.Point{X: int(left), Y: int(top), Z: int(first.z)},
		Max: raster.Point{X: int(right), Y: int(bottom) + 1, Z: int(last.z) + 1},
	}
}

// corners are those of the convex hull of each slice's pixels, by Andrew's monotone chain.
func corners(spans []span) (all []raster.Point) {
	var left, right []raster.Point
	for i, r := range spans {
		y, z := int(r.y), int(r.z)
		endsSlice := i == len(spans)-1 || spans[i+1].z != r.z
		if len(left) == 0 || spans[i-1].y != r.y {
			left = extend(left, raster.Point{X: int(r.left), Y: y, Z: z}, -1)
		}
		if endsSlice || spans[i+1].y != r.y {
			right = extend(right, raster.Point{X: int(r.right) - 1, Y: y, Z: z}, 1)
		}
		if endsSlice {
			all, left, right = append(append(all, left...), right...), left[:0], right[:0]
		}
	}
	return all
}

// extend adds a lower point to a chain that bulges to one side, 1 for the right and -1 for the left.
func extend(chain []raster.Point, p raster.Point, side int) []raster.Point {
	for len(chain) > 1 {
		a, b := chain[len(chain)-2], chain[len(chain)-1]
		if side*((b.X-a.X)*(p.Y-a.Y)-(b.Y-a.Y)*(p.X-a.X)) > 0 {
			break
		}
		chain = chain[:len(chain)-1]
	}
	return append(chain, p)
}

// diameter is the greatest distance between the sides of any two of some pixels.
func diameter(pixels []raster.Point, size vector) float64 {
	type corner struct {
		at     vector
		radius float64 // from the middle of them all
	}
	points, middle := make([]corner, len(pixels)), vector{}
	for i, p := range pixels {
		points[i].at = vector{float64(p.X) * size[0], float64(p.Y) * size[1], float64(p.Z) * size[2]}
		for axis, value := range points[i].at {
			middle[axis] += value / float64(len(pixels))
		}
	}
	for i, p := range points {
		points[i].radius = math.Sqrt(squaredAcross(p.at, middle, vector{}))
	}
	// With the outermost first, the triangle inequality soon rules out the rest.
	slices.SortFunc(points, func(a, b corner) int { return cmp.Compare(b.radius, a.radius) })
	squared, widest := 0.0, slices.Max(size[:])
	for i, a := range points {
		for _, b := range points[i:] {
			if bound := a.radius + b.radius + widest; bound*bound < squared {
				break
			}
			squared = max(squared, squaredAcross(a.at, b.at, size))
		}
	}
	return math.Sqrt(squared)
}

// squaredAcross is the squared distance between the farthest sides of two pixels of some size.
func squaredAcross(a, b, size vector) float64 {
	centres, sides := 0.0, 0.0
	for axis, step := range size {
		gap := math.Abs(a[axis] - b[axis])
		centres, sides = centres+gap*gap, max(sides, step*(2*gap+step))
	}
	return centres + sides
}
