package quadtree

import (
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

const (
	usualLeaf    = 16
	usualDeepest = 7 // an image that would need more for such leaves is cut into tiles
	deepest      = 10
	// fidelity is the mean IoU with which the leaves' true states must draw the masks.
	// At 0.97, the tree's labels of membranes are measurably worse than its evidence.
	fidelity = 0.98
	// strayPixels are too few of a class to ask for another level.
	strayPixels = 100
)

func nodesIn(levels int) int { return (1<<(2*levels) - 1) / 3 }

// side is that of a square as large as the median image.
func side(train sdk.Split) float64 { return math.Sqrt(float64(train.Width) * float64(train.Height)) }

func levelsWith(leaf int, train sdk.Split) int {
	return min(max(1+int(math.Round(math.Log2(side(train)/float64(leaf)))), 2), deepest)
}

func leafAt(levels int, train sdk.Split) int {
	return max(1, int(math.Round(math.Ldexp(side(train), 1-levels))))
}

// levelsForMasks starts from leaves of the usual size. It adds levels until they can
// draw the masks, or until one more would make the edges' tables too large.
func (q *quadtree) levelsForMasks(c *sdk.Call, train sdk.Split) (int, error) {
	levels := min(levelsWith(usualLeaf, train), usualDeepest)
	if survey.Scribbled(train) {
		return levels, nil
	}
	// Other terms need room too, so this stays well below the limit for one.
	const roomyTables, megapixels = largestTables / 16, 2
	states := c.Classes + max(q.Width, setsOf(min(q.Likely+1, c.Classes)))
	for ; levels < deepest && nodesIn(levels+1)*states*states <= roomyTables; levels++ {
		drawing := drawing{both: make([]int, c.Classes), either: make([]int, c.Classes)}
		err := train.Examples(sdk.Pass{Images: survey.Images(train, megapixels), MasksOnly: true}, func(batch []sdk.Example) error {
			for _, e := range batch {
				drawing.add(e.Mask, q.draw(e.Mask, c.Classes, levels))
			}
			return nil
		})
		if err != nil || drawing.faithful() {
			return levels, err
		}
	}
	return levels, nil
}

// draw paints the true states of a mask's leaves.
func (q *quadtree) draw(mask raster.Mask, classes, levels int) []uint8 {
	p := new(q.templates)
	p.Boxes, _ = split(mask.Frame, levels)
	shapes, counter, labels := newShapes(p), parts.NewCounter(p, mask, classes), make([]uint8, mask.Pixels())
	for node, box := range p.Boxes {
		if int(box.Level) == levels-1 {
			p.PaintBox(labels, mask.Width, node, trueState(shapes.of(box).patterns, counter.Sums(node)))
		}
	}
	return labels
}

// A drawing counts, for each class, the pixels that have it in both a mask and its copy, and in either.
type drawing struct{ both, either []int }

func (d *drawing) add(mask raster.Mask, drawn []uint8) {
	for pixel, label := range mask.Labels {
		switch label {
		case raster.Ignored:
		case drawn[pixel]:
			d.both[label]++
			d.either[label]++
		default:
			d.either[label]++
			d.either[drawn[pixel]]++
		}
	}
}

func (d *drawing) faithful() bool {
	var sum, classes float64
	for class, either := range d.either {
		if either > strayPixels {
			sum += float64(d.both[class]) / float64(either)
			classes++
		}
	}
	return sum >= fidelity*classes
}
