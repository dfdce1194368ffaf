package raster

import "image"

// A Point is a pixel's column, row and slice.
type Point struct{ X, Y, Z int }

// A Box is the pixels from Min up to, but not including, Max. A box of a
// photograph is one slice deep.
type Box struct{ Min, Max Point }

// Rect is a box in the first slice, with its corners given as to [image.Rect].
func Rect(left, top, right, bottom int) Box {
	return Box{Point{left, top, 0}, Point{right, bottom, 1}}
}

// Width is the number of columns.
func (b Box) Width() int { return b.Max.X - b.Min.X }

// Height is the number of rows.
func (b Box) Height() int { return b.Max.Y - b.Min.Y }

// Depth is the number of slices.
func (b Box) Depth() int { return b.Max.Z - b.Min.Z }

// Empty reports whether the box holds no pixel.
func (b Box) Empty() bool { return b.Width() <= 0 || b.Height() <= 0 || b.Depth() <= 0 }

// Pixels is the number of pixels in all slices.
func (b Box) Pixels() int {
	if b.Empty() {
		return 0
	}
	return b.Width() * b.Height() * b.Depth()
}

// Plane is the box as seen in any one of its slices.
func (b Box) Plane() image.Rectangle {
	return image.Rectangle{Min: image.Pt(b.Min.X, b.Min.Y), Max: image.Pt(b.Max.X, b.Max.Y)}
}

// Intersect is the part that two boxes share. It may be empty.
func (b Box) Intersect(other Box) Box {
	return Box{
		Point{max(b.Min.X, other.Min.X), max(b.Min.Y, other.Min.Y), max(b.Min.Z, other.Min.Z)},
		Point{min(b.Max.X, other.Max.X), min(b.Max.Y, other.Max.Y), min(b.Max.Z, other.Max.Z)},
	}
}

// In reports whether the box lies wholly inside another.
func (b Box) In(outer Box) bool { return b.Intersect(outer) == b }

// Grow is the box with a margin added on both sides of each axis.
func (b Box) Grow(margin Point) Box {
	return Box{
		Point{b.Min.X - margin.X, b.Min.Y - margin.Y, b.Min.Z - margin.Z},
		Point{b.Max.X + margin.X, b.Max.Y + margin.Y, b.Max.Z + margin.Z},
	}
}

// Spacing is the distance between neighbouring pixels along each axis. The zero
// value says that it is not known.
type Spacing struct {
	X, Y, Z float64
	Unit    string // such as "µm"
}

// Ratios are the distances between rows and between slices, over that between columns. One that is not known is 1.
func (s Spacing) Ratios() (down, deep float64) {
	ratio := func(distance float64) float64 {
		if distance > 0 && s.X > 0 {
			return distance / s.X
		}
		return 1
	}
	return ratio(s.Y), ratio(s.Z)
}
