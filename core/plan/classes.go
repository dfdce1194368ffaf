package plan

import (
	"bytes"
	"cmp"
	"image"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// Classes is a set of classes.
type Classes [raster.Ignored + 1]bool

// ClassesIn finds which of the first count classes a mask holds.
func ClassesIn(mask raster.Mask, count int) (held Classes) {
	for class := range count {
		held[class] = bytes.IndexByte(mask.Labels, uint8(class)) >= 0
	}
	return held
}

// Add adds the classes of another set.
func (c *Classes) Add(other Classes) {
	for class, held := range other {
		c[class] = c[class] || held
	}
}

// Len is the number of classes in the set.
func (c *Classes) Len() (count int) {
	for _, held := range c {
		if held {
			count++
		}
	}
	return count
}

// stranded finds the classes that lie wholly in one fold, given those of each fold, and all that there are.
func stranded(byFold []Classes) (alone, all Classes) {
	for _, classes := range byFold {
		for class, held := range classes {
			if held {
				alone[class], all[class] = !all[class], true
			}
		}
	}
	return alone, all
}

// findStranded completes folds that are parts of the images with these masks.
func (f *Folds) findStranded(masks []raster.Mask) {
	byFold := make([]Classes, f.Count)
	for i, mask := range masks {
		folds := f.OfPixels(i, image.Rect(0, 0, mask.Width, mask.Height))
		for slice := range slices.Chunk(mask.Labels, len(folds)) {
			for pixel, label := range slice {
				if label != raster.Ignored {
					byFold[folds[pixel]][label] = true
				}
			}
		}
	}
	f.Stranded, _ = stranded(byFold)
	f.Undivided = len(slices.DeleteFunc(byFold, func(held Classes) bool { return held.Len() == 0 })) < 2
}

// byRarestClass orders groups of images so that those which hold the same rare class come together.
func byRarestClass(groups []Classes) []int {
	var holders [len(Classes{})]int
	for _, classes := range groups {
		for class, held := range classes {
			if held {
				holders[class]++
			}
		}
	}
	order, rarest := make([]int, len(groups)), make([]int, len(groups))
	for i, classes := range groups {
		order[i], rarest[i] = i, -1
		for class, held := range classes {
			if held && holders[class] > 1 && (rarest[i] < 0 || holders[class] < holders[rarest[i]]) {
				rarest[i] = class
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rarest[a], rarest[b]) })
	return order
}
