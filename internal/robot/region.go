package robot

import (
	"iter"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A region is connected pixels of one class.
type region struct {
	image   int
	class   uint8
	frame   raster.Frame
	depth   []int32 // for each pixel of the image, its distance from the edge of its region
	owner   []*region
	free    []int // its pixels that are not yet near a stroke
	area    int
	strokes int
}

func (r *region) need() float64 { return float64(r.area) / float64(r.strokes+1) }

func (r *region) covered() bool { return len(r.free) == 0 }

// regionsOf splits the labelled pixels of a mask into regions.
func regionsOf(image int, mask raster.Mask) (regions []*region) {
	depth, owner := depths(mask), make([]*region, len(mask.Labels))
	for first, class := range mask.Labels {
		if class == raster.Ignored || owner[first] != nil {
			continue
		}
		r := &region{image: image, class: class, frame: mask.Frame, depth: depth, owner: owner, free: []int{first}}
		owner[first] = r
		for ; r.area < len(r.free); r.area++ {
			for pixel := range around(mask.Frame, r.free[r.area], 1) {
				if owner[pixel] == nil && mask.Labels[pixel] == class {
					owner[pixel], r.free = r, append(r.free, pixel)
				}
			}
		}
		regions = append(regions, r)
	}
	return regions
}

// depths is 1 for a pixel at the image's border or beside another label, 2 for the next pixel in, and so on.
func depths(mask raster.Mask) []int32 {
	const wholeSquare = 9
	depth := make([]int32, len(mask.Labels))
	var queue []int
	for centre, label := range mask.Labels {
		alike := 0
		for pixel := range around(mask.Frame, centre, 1) {
			if mask.Labels[pixel] == label {
				alike++
			}
		}
		if alike < wholeSquare {
			depth[centre], queue = 1, append(queue, centre)
		}
	}
	for i := 0; i < len(queue); i++ {
		for pixel := range around(mask.Frame, queue[i], 1) {
			if depth[pixel] == 0 {
				depth[pixel], queue = depth[queue[i]]+1, append(queue, pixel)
			}
		}
	}
	return depth
}

// nextPath starts at the deepest free pixel, and follows the region's ridge both ways.
func (r *region) nextPath(length int) []int {
	start := slices.MaxFunc(r.free, func(a, b int) int { return int(r.depth[a] - r.depth[b]) })
	path := r.extend([]int{start}, length/2)
	slices.Reverse(path)
	path = r.extend(path, length)
	r.strokes++
	r.free = slices.DeleteFunc(r.free, func(pixel int) bool { return r.distance(pixel, start) <= length*length })
	return path
}

// extend steps to the deepest neighbour that leads away from the path's recent pixels, while there is one.
func (r *region) extend(path []int, length int) []int {
	const memory = 5 // pixels back along the path that set its direction
	for len(path) < length {
		end, behind := path[len(path)-1], path[max(0, len(path)-memory)]
		best := -1
		for pixel := range around(r.frame, end, 1) {
			onward := r.owner[pixel] == r && r.distance(pixel, behind) > r.distance(end, behind) && !slices.Contains(path, pixel)
			if onward && (best < 0 || r.depth[pixel] > r.depth[best]) {
				best = pixel
			}
		}
		if best < 0 {
			break
		}
		path = append(path, best)
	}
	return path
}

// distance is the square of the distance between two pixels.
func (r *region) distance(a, b int) int {
	dx, dy := a%r.frame.Width-b%r.frame.Width, a/r.frame.Width-b/r.frame.Width
	return dx*dx + dy*dy
}

// around yields the pixels of the square about a centre that lie in the frame.
func around(frame raster.Frame, centre, radius int) iter.Seq[int] {
	return func(yield func(int) bool) {
		col, row := centre%frame.Width, centre/frame.Width
		for y := max(row-radius, 0); y < min(row+radius+1, frame.Height); y++ {
			for x := max(col-radius, 0); x < min(col+radius+1, frame.Width); x++ {
				if !yield(y*frame.Width + x) {
					return
				}
			}
		}
	}
}
