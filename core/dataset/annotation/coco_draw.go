package annotation

import (
	"errors"
	"math"
	"slices"
	"sort"
)

// COCO traces outlines on a grid this much finer than the pixels.
const fine = 5

// cocoPolygon fills the same pixels as pycocotools: in each column, those
// between the places where the traced outline passes the column's middle.
func (c *canvas) cocoPolygon(corners []point) {
	crossings := map[int][]int{}
	for i, from := range corners {
		e := newFineEdge(from, corners[(i+1)%len(corners)])
		for x := max(0, min(e.x0, e.x1)/fine); x < c.width && fine*x+fine/2 < max(e.x0, e.x1); x++ {
			if middle := fine*x + fine/2; middle >= min(e.x0, e.x1) {
				y := math.Ceil((float64(e.heightAt(middle))+0.5)/fine - 0.5)
				crossings[x] = append(crossings[x], min(max(int(y), 0), c.height))
			}
		}
	}
	for x, ys := range crossings {
		slices.Sort(ys)
		for ; len(ys) >= 2; ys = ys[2:] {
			c.column(x, ys[0], ys[1])
		}
	}
}

// A fineEdge runs down if it is steep, and otherwise to the right.
type fineEdge struct {
	x0, y0, x1, y1 int
	steep          bool
}

func newFineEdge(from, to point) fineEdge {
	x0, y0, x1, y1 := along(0, fine, from.x), along(0, fine, from.y), along(0, fine, to.x), along(0, fine, to.y)
	steep := max(x1-x0, x0-x1) < max(y1-y0, y0-y1)
	if steep && y0 > y1 || !steep && x0 > x1 {
		x0, y0, x1, y1 = x1, y1, x0, y0
	}
	return fineEdge{x0, y0, x1, y1, steep}
}

// along is start + slope × steps, rounded. The conversion keeps the compiler
// from fusing the product into the sum, which would move some ties.
func along(start int, slope, steps float64) int {
	return int(float64(start) + float64(slope*steps) + 0.5)
}

// heightAt is the upper end of the trace's step between columns x and x+1.
func (e fineEdge) heightAt(x int) int {
	if !e.steep {
		slope := float64(e.y1-e.y0) / float64(e.x1-e.x0)
		return min(along(e.y0, slope, float64(x-e.x0)), along(e.y0, slope, float64(x+1-e.x0)))
	}
	slope := float64(e.x1-e.x0) / float64(e.y1-e.y0)
	return e.y0 + sort.Search(e.y1-e.y0, func(step int) bool {
		return (along(e.x0, slope, float64(step+1)) > x) == (slope > 0)
	})
}

var errRunLengths = errors.New("its run lengths are damaged: they do not add up to the image")

// runs adds every second run. They go down the columns.
func (c *canvas) runs(counts []int) error {
	at := 0
	for i, count := range counts {
		if count < 0 || count > c.width*c.height-at {
			return errRunLengths
		}
		end := at + count
		for x := at / c.height; i%2 == 1 && x*c.height < end; x++ {
			c.column(x, max(at-x*c.height, 0), min(end-x*c.height, c.height))
		}
		at = end
	}
	if at != c.width*c.height {
		return errRunLengths
	}
	return nil
}

// unpackCounts reads compressed run lengths. Each is signed and comes five bits
// to a character, lowest first; from the fourth on it is added to the last but one.
func unpackCounts(text string) (counts []int) {
	const more, sign = 0x20, 0x10
	count, shift := 0, 0
	for _, character := range []byte(text) {
		bits := int(character - '0')
		count, shift = count|(bits&0x1f)<<shift, shift+5
		if bits&more != 0 {
			continue
		}
		if bits&sign != 0 {
			count -= 1 << shift
		}
		if len(counts) > 2 {
			count += counts[len(counts)-2]
		}
		counts, count, shift = append(counts, count), 0, 0
	}
	return counts
}
