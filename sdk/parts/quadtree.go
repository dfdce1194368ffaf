package parts

import (
	"math"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Levels is the depth, counting the root, that gives an image leaves of about 16
// pixels a side. It is at most 7: an image that would need more is cut into tiles.
func Levels(width, height int) int {
	const leafSide, deepest = 16, 7
	leaves := float64(width) * float64(height) / (leafSide * leafSide)
	return min(max(1+int(math.Round(math.Log2(leaves)/2)), 2), deepest)
}

// Quadtree lists the boxes level by level, with an edge from each parent to each
// child. A side of one pixel is not halved, so a small image has fewer children.
func Quadtree(frame raster.Frame, levels int) (boxes []energy.Box, edges []energy.Edge) {
	boxes = []energy.Box{{Right: int32(frame.Width), Bottom: int32(frame.Height)}}
	for parent := 0; int(boxes[parent].Level) < levels-1; parent++ {
		b := boxes[parent]
		xs, ys := [...]int32{b.Left, (b.Left + b.Right) / 2, b.Right}, [...]int32{b.Top, (b.Top + b.Bottom) / 2, b.Bottom}
		for quarter := range 4 {
			x, y := quarter%2, quarter/2
			if child := (energy.Box{Left: xs[x], Top: ys[y], Right: xs[x+1], Bottom: ys[y+1], Level: b.Level + 1}); child.Area() > 0 {
				edges = append(edges, energy.Edge{From: int32(parent), To: int32(len(boxes))})
				boxes = append(boxes, child)
			}
		}
	}
	return boxes, edges
}
