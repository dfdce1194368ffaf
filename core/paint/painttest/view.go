package painttest

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/raster"
)

// Answer returns the shown model's values for a whole picture.
func (c Client) Answer(picture, width, height int) (raster.Mask, error) {
	return c.View(picture, image.Rect(0, 0, width, height))
}

// View returns the shown model's values for an area, whose corner becomes the mask's origin.
// It asks as the page does: for the part of each tile that is in view, two at a time.
func (c Client) View(picture int, view image.Rectangle) (raster.Mask, error) {
	const side, atOnce = 512, 2
	var blocks []image.Rectangle
	for top := view.Min.Y / side * side; top < view.Max.Y; top += side {
		for left := view.Min.X / side * side; left < view.Max.X; left += side {
			blocks = append(blocks, image.Rect(left, top, left+side, top+side).Intersect(view))
		}
	}
	away := func(block image.Rectangle) int {
		offset := block.Min.Add(block.Max).Sub(view.Min).Sub(view.Max)
		return offset.X*offset.X + offset.Y*offset.Y
	}
	slices.SortStableFunc(blocks, func(a, b image.Rectangle) int { return away(a) - away(b) })

	mask := raster.Mask{Frame: raster.WholeFrame(view.Dx(), view.Dy()), Labels: make([]uint8, view.Dx()*view.Dy())}
	failures, turns := make([]error, len(blocks)), make(chan struct{}, atOnce)
	var requests sync.WaitGroup
	for i, block := range blocks {
		turns <- struct{}{}
		requests.Go(func() {
			defer func() { <-turns }()
			var values []byte
			values, failures[i] = c.Call("answer", Fields{"picture": picture, "show": -1, "area": [4]int{block.Min.X, block.Min.Y, block.Max.X, block.Max.Y}})
			corner := block.Min.Sub(view.Min)
			for y := 0; failures[i] == nil && y < len(values)/block.Dx(); y++ {
				copy(mask.Labels[(corner.Y+y)*mask.Width+corner.X:][:block.Dx()], values[y*block.Dx():])
			}
		})
	}
	requests.Wait()
	return mask, cmp.Or(failures...)
}
