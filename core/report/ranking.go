package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/core/result"
)

// A ranked is an image, with the class that has the lowest IoU in it.
type ranked struct {
	image int // its place among the result's images
	class int
	iou   float64
	wrong int64 // the class's missed and false pixels
}

// worse puts the lower IoU first and, among equals, the larger error.
func worse(a, b ranked) int { return cmp.Or(cmp.Compare(a.iou, b.iou), cmp.Compare(b.wrong, a.wrong)) }

// ranking orders the images that have labels by their worst class, the worst first. The share of
// right pixels would hide a small defect that was missed.
//
// A class that an image lacks counts only if it was predicted there over as much as its
// smallest true area in any image. Otherwise one stray pixel would make an image the worst.
func ranking(r *result.Result) []ranked {
	smallest := slices.Repeat([]int64{math.MaxInt64}, len(r.Classes))
	for _, m := range r.Images {
		for _, o := range m.Overlaps() {
			if o.Actual > 0 {
				smallest[o.Class] = min(smallest[o.Class], o.Actual)
			}
		}
	}
	var order []ranked
	for i, m := range r.Images {
		var classes []ranked
		for _, o := range m.Overlaps() {
			if o.Actual > 0 || o.Predicted >= smallest[o.Class] {
				classes = append(classes, ranked{image: i, class: o.Class, iou: o.IoU(), wrong: o.Actual + o.Predicted - 2*o.Right})
			}
		}
		if len(classes) > 0 {
			order = append(order, slices.MinFunc(classes, worse))
		}
	}
	slices.SortStableFunc(order, worse)
	return order
}
