// Package slopes takes the central differences of a plane.
package slopes

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Row writes those across and down one row of a field that has one channel. Its border is repeated.
func Row(dx, dy []float32, plane raster.Field, y int) {
	here := plane.Row(y)
	last := len(here) - 1
	if last > 1 {
		kernel.Mix(dx[1:last], 1, here[2:], -1, here, 0)
	}
	dx[0], dx[last] = here[min(1, last)]-here[0], here[last]-here[max(last-1, 0)]
	kernel.Mix(dy, 1, plane.Row(min(y+1, plane.Rows()-1)), -1, plane.Row(max(y-1, 0)), 0)
}
