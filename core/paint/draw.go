package paint

import (
	"image"
	"math"
	"slices"
)

// A point is x and y, in pixels from the top left corner. A shape covers the pixels whose centres it holds.
type point [2]float64

func (p point) pixel() image.Point { return image.Pt(int(math.Floor(p[0])), int(math.Floor(p[1]))) }

// firstAfter is the first pixel whose centre is at or past a coordinate.
func firstAfter(at float64) int { return int(math.Ceil(at - 0.5)) }

// brush draws a line with round ends. Each point's own pixel is covered, however thin the line.
func (s *sheet) brush(path []point, radius float64) {
	for i, to := range path {
		s.disc(to, radius)
		s.fill(to.pixel().Y, to.pixel().X, to.pixel().X+1)
		from := path[max(i-1, 0)]
		length := math.Hypot(to[0]-from[0], to[1]-from[1])
		if length == 0 {
			continue
		}
		dx, dy := (from[1]-to[1])*radius/length, (to[0]-from[0])*radius/length
		s.polygon([]point{{from[0] + dx, from[1] + dy}, {to[0] + dx, to[1] + dy}, {to[0] - dx, to[1] - dy}, {from[0] - dx, from[1] - dy}})
	}
}

func (s *sheet) disc(centre point, radius float64) {
	for y := firstAfter(centre[1] - radius); y < firstAfter(centre[1]+radius); y++ {
		dy := float64(y) + 0.5 - centre[1]
		half := math.Sqrt(max(radius*radius-dy*dy, 0))
		s.fill(y, firstAfter(centre[0]-half), firstAfter(centre[0]+half))
	}
}

// polygon fills by the even-odd rule.
func (s *sheet) polygon(corners []point) {
	top, bottom := rowsUnder(corners)
	var crossings []float64
	for y := max(top, 0); y < min(bottom, s.height); y++ {
		crossings = crossings[:0]
		level, from := float64(y)+0.5, corners[len(corners)-1]
		for _, to := range corners {
			if (from[1] <= level) != (to[1] <= level) {
				crossings = append(crossings, from[0]+(level-from[1])/(to[1]-from[1])*(to[0]-from[0]))
			}
			from = to
		}
		slices.Sort(crossings)
		for pair := range slices.Chunk(crossings, 2) {
			s.fill(y, firstAfter(pair[0]), firstAfter(pair[1]))
		}
	}
}

func rowsUnder(points []point) (top, bottom int) {
	top, bottom = math.MaxInt32, math.MinInt32
	for _, p := range points {
		top, bottom = min(top, firstAfter(p[1])), max(bottom, firstAfter(p[1]))
	}
	return top, bottom
}

// flood visits, as spans of rows, the pixels that are joined to a seed and have its value.
// values covers an area, and what is visited is set to gone, which must differ from the seed's value.
func flood(values []uint8, area image.Rectangle, seed image.Point, gone uint8, visit func(y, left, right int)) {
	width := area.Dx()
	row := func(y int) []uint8 { return values[y*width:][:width] }
	seed = seed.Sub(area.Min)
	wanted := row(seed.Y)[seed.X]
	for stack := []image.Point{seed}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		line, left, right := row(at.Y), at.X, at.X
		if line[at.X] != wanted {
			continue
		}
		for left > 0 && line[left-1] == wanted {
			left--
		}
		for right < width && line[right] == wanted {
			right++
		}
		for x := left; x < right; x++ {
			line[x] = gone
			for _, y := range [2]int{at.Y - 1, at.Y + 1} {
				if y >= 0 && y < area.Dy() && row(y)[x] == wanted && (x == left || row(y)[x-1] != wanted) {
					stack = append(stack, image.Pt(x, y))
				}
			}
		}
		visit(area.Min.Y+at.Y, area.Min.X+left, area.Min.X+right)
	}
}

// region fills the pixels that are joined to a seed and have its value. It spoils the values.
func (s *sheet) region(values []uint8, area image.Rectangle, seed image.Point) {
	flood(values, area, seed, valueAt(values, area, seed)+1, s.fill)
}

func valueAt(values []uint8, area image.Rectangle, at image.Point) uint8 {
	return values[(at.Y-area.Min.Y)*area.Dx()+at.X-area.Min.X]
}
