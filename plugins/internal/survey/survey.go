// Package survey measures the masks of a training set, for the options that
// stages derive from the data: how fine the structures are, and whether the
// images have an up and a down.
package survey

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Images is how many of the split's images hold about that many megapixels, and
// at least four. It bounds the cost of a pass whatever the size of the data.
func Images(split sdk.Split, megapixels float64) int {
	return max(4, int(megapixels*1e6*float64(split.Images)/float64(max(split.Pixels, 1))))
}

// Dimensions is 3 for volumes, and otherwise 2.
func Dimensions(split sdk.Split) int {
	if split.Depth > 1 {
		return 3
	}
	return 2
}

// Labelled is the number of labelled pixels in the split.
func Labelled(split sdk.Split) (pixels int64) {
	for _, count := range split.Labelled {
		pixels += count
	}
	return pixels
}

// Scribbled reports whether so little is labelled that the masks show strokes
// and not the shapes of things. A few whole slices of a volume are no strokes.
func Scribbled(split sdk.Split) bool { return 4*Labelled(split) < split.Pixels-split.Skipped }

// ShowsLayout reports whether there are enough images to learn where things lie.
// Fewer teach only their own layout, which held-out blocks of them would bear out
// and no other image would.
func ShowsLayout(split sdk.Split) bool { return split.Images >= 6 }

// MasksShowLayout is [ShowsLayout] for what is learned from the masks alone. Scribbles show only where the user drew.
func MasksShowLayout(split sdk.Split) bool { return ShowsLayout(split) && !Scribbled(split) }

func eachMask(split sdk.Split, images int, visit func(raster.Mask)) error {
	return split.Examples(sdk.Pass{Images: images, MasksOnly: true}, func(batch []sdk.Example) error {
		for _, example := range batch {
			visit(example.Mask)
		}
		return nil
	})
}

// Places counts the squares of 32 pixels that hold each class, and returns the median count, or at
// least enough if that is plain from the areas. Neighbouring pixels repeat each other, so this says
// more of scribbles and small objects than their area does.
func Places(split sdk.Split, enough int) (int, error) {
	const side = 32
	if least := int(median(split.Labelled) / (side * side)); least >= enough {
		return least, nil
	}
	places := make([]int64, len(split.Labelled))
	err := eachMask(split, split.Images, func(mask raster.Mask) {
		cols := (mask.Width + side - 1) / side
		lastRow := make([]int, cols*len(places)) // of squares, from 1, in which each column held each class
		for pixel, label := range mask.Labels {
			if label == raster.Ignored {
				continue
			}
			row, at := 1+pixel/mask.Width/side, int(label)*cols+pixel%mask.Width/side
			if lastRow[at] != row {
				lastRow[at] = row
				places[label]++
			}
		}
	})
	return int(median(places)), err
}

// median is the lower median of the counts that are not 0.
func median(counts []int64) int64 {
	found := slices.DeleteFunc(slices.Sorted(slices.Values(counts)), func(count int64) bool { return count == 0 })
	if len(found) == 0 {
		return 0
	}
	return found[(len(found)-1)/2]
}

// Coarsest doubles the cell size from finest to at most limit, for as long as
// giving each cell one label would keep a mean IoU of at least fidelity. No class
// may lose more than twice what that allows, or a thin one would hide among wide ones.
func Coarsest(split sdk.Split, finest, limit int, fidelity float64) (int, error) {
	var losses []overlap
	for cell := 2 * finest; cell <= limit; cell *= 2 {
		losses = append(losses, overlap{cell: cell})
	}
	if len(losses) == 0 || Scribbled(split) {
		return finest, nil
	}
	const megapixels = 6
	err := eachMask(split, Images(split, megapixels), func(mask raster.Mask) {
		for i := range losses {
			for z := range mask.Slices() {
				losses[i].add(mask.Slice(z))
			}
		}
	})
	for _, loss := range losses {
		if mean, least := loss.iou(); mean < fidelity || 1-least > 2*(1-fidelity) {
			break
		}
		finest = loss.cell
	}
	return finest, err
}

// overlap compares masks with themselves drawn in cells.
type overlap struct {
	cell         int
	both, either [raster.Ignored]int64
}

func (o *overlap) add(mask raster.Mask) {
	cells, _ := mask.CellLabels(o.cell)
	cols := raster.Lattice{Frame: mask.Frame, Cell: o.cell}.Cols()
	for y := range mask.Height {
		line := mask.Labels[y*mask.Width:][:mask.Width]
		for col, drawn := range cells[y/o.cell*cols:][:cols] {
			for _, label := range line[col*o.cell : min((col+1)*o.cell, mask.Width)] {
				switch label {
				case raster.Ignored:
				case drawn:
					o.both[label]++
					o.either[label]++
				default:
					o.either[label]++
					o.either[drawn]++
				}
			}
		}
	}
}

// iou is the mean over the classes, and the least of those that are more than a few stray pixels.
func (o *overlap) iou() (mean, least float64) {
	const strayPixels = 100
	sum, classes, least := 0.0, 0.0, 1.0
	for class, either := range o.either {
		if either > 0 {
			share := float64(o.both[class]) / float64(either)
			sum, classes = sum+share, classes+1
			if either > strayPixels {
				least = min(least, share)
			}
		}
	}
	return sum / max(classes, 1), least
}

// Orientations is 2 if the images have an up and a down, so that only mirror
// images are like them, and otherwise 8.
func Orientations(split sdk.Split) (int, error) {
	const mostImages, megapixels = 200, 30
	var all []halves
	err := eachMask(split, min(mostImages, Images(split, megapixels)), func(mask raster.Mask) {
		all = append(all, halvesOf(mask, len(split.Labelled)))
	})
	if upright(all) {
		return 2, err
	}
	return 8, err
}

// halves are the shares of an image that each class takes, in its top half and
// in its bottom half.
type halves [][2]float64

func halvesOf(mask raster.Mask, classes int) halves {
	h := make(halves, classes)
	for y := range mask.Height * mask.Slices() {
		var counts [raster.Ignored + 1]int32
		for _, label := range mask.Labels[y*mask.Width:][:mask.Width] {
			counts[label]++
		}
		for class := range h {
			h[class][2*(y%mask.Height)/mask.Height] += float64(counts[class]) / float64(mask.Pixels())
		}
	}
	return h
}

// upright reports whether some class keeps to one half, by a wide margin and in
// too many images for it to be chance.
func upright(images []halves) bool {
	const leaning, standardErrors = 0.3, 3
	if len(images) == 0 {
		return false
	}
	for class := range images[0] {
		var excess, squares, total float64
		for _, h := range images {
			difference := h[class][0] - h[class][1]
			excess += difference
			squares += difference * difference
			total += h[class][0] + h[class][1]
		}
		if math.Abs(excess) > max(leaning*total, standardErrors*math.Sqrt(squares)) {
			return true
		}
	}
	return false
}
