package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/potts/potts/core/imageio"
)

// Draw returns a label for each pixel in a window on an image of the given size. background is left
// where there is no shape. Within a layer, small shapes cover large ones, so that none is lost.
func (s Sheet) Draw(size image.Point, window image.Rectangle, background uint8, labelOf func(name string) uint8) ([]uint8, error) {
	type region struct {
		Shape
		spans []image.Rectangle
		area  int
	}
	c := &canvas{width: size.X, height: size.Y, window: window}
	regions := make([]region, len(s.Shapes))
	for i, shape := range s.Shapes {
		c.spans, c.area = nil, 0
		if err := shape.trace(c); err != nil {
			return nil, fmt.Errorf("a shape of %q: %w", shape.Label, err)
		}
		regions[i] = region{shape, c.spans, c.area}
	}
	slices.SortStableFunc(regions, func(a, b region) int { return cmp.Or(cmp.Compare(a.layer, b.layer), cmp.Compare(b.area, a.area)) })
	labels := slices.Repeat([]uint8{background}, window.Dx()*window.Dy())
	for _, r := range regions {
		label := labelOf(r.Label)
		for _, span := range r.spans {
			for y := span.Min.Y; y < span.Max.Y; y++ {
				for x := span.Min.X; x < span.Max.X; x++ {
					labels[y*window.Dx()+x] = label
				}
			}
		}
	}
	return labels, nil
}

// A canvas collects the pixels of one shape at a time, as pieces of rows or columns.
type canvas struct {
	width, height int
	window        image.Rectangle

	spans []image.Rectangle // those in the window, from its corner
	area  int               // on the whole image, so that every window has the shapes in the same order

	segments map[uint32][]image.Rectangle // by their id in a panoptic image, once it is read
}

func (c *canvas) add(span image.Rectangle) {
	span = span.Intersect(image.Rect(0, 0, c.width, c.height))
	c.area += span.Dx() * span.Dy()
	if seen := span.Intersect(c.window); !seen.Empty() {
		c.spans = append(c.spans, seen.Sub(c.window.Min))
	}
}

// row adds the pixels from left to right, both included.
func (c *canvas) row(y, left, right int) {
	c.add(image.Rectangle{image.Pt(left, y), image.Pt(right+1, y+1)})
}

// column adds the pixels from top to just above bottom.
func (c *canvas) column(x, top, bottom int) {
	c.add(image.Rectangle{image.Pt(x, top), image.Pt(x+1, bottom)})
}

// rings adds the pixels whose centres lie inside an odd number of the rings, so that a ring within another is a hole.
func (c *canvas) rings(rings ...[]point) {
	firstAfter := func(coordinate float64) int { return int(math.Ceil(coordinate - 0.5)) }
	crossings := map[int][]float64{}
	for _, ring := range rings {
		for i, from := range ring {
			to := ring[(i+1)%len(ring)]
			for y := max(firstAfter(min(from.y, to.y)), 0); y < min(firstAfter(max(from.y, to.y)), c.height); y++ {
				crossings[y] = append(crossings[y], from.x+(float64(y)+0.5-from.y)*(to.x-from.x)/(to.y-from.y))
			}
		}
	}
	for y, xs := range crossings {
		slices.Sort(xs)
		for ; len(xs) >= 2; xs = xs[2:] {
			c.row(y, firstAfter(xs[0]), firstAfter(xs[1])-1)
		}
	}
}

type point struct{ x, y float64 }

// isFar reports whether no image could hold a point.
func (p point) isFar() bool {
	reach := max(math.Abs(p.x), math.Abs(p.y))
	return math.IsNaN(reach) || reach > 2*imageio.MaxSide
}

// points pairs coordinates up, and refuses those that no image could hold.
func points(coordinates []float64) ([]point, error) {
	if len(coordinates)%2 != 0 {
		return nil, errors.New("it has an odd number of coordinates")
	}
	all := make([]point, len(coordinates)/2)
	for i := range all {
		all[i] = point{coordinates[2*i], coordinates[2*i+1]}
		if all[i].isFar() {
			return nil, fmt.Errorf("the point (%g, %g) lies far outside any image", all[i].x, all[i].y)
		}
	}
	return all, nil
}
