package dataset

import (
	"slices"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// findBlanks returns the examples to leave out because nobody labelled them. If the file does not say
// what blank masks mean, those of single images are background, and those of slices are judged by their neighbours.
func (d *Dataset) findBlanks(f *file, items []*item, background uint8) map[*Example]bool {
	meaning := f.blankMasks.text
	var stacks [][]*Example
	for _, it := range items {
		if it.labelFiles != nil && (meaning == asUnlabelled || meaning == "" && len(it.pages) > 1) {
			stacks = append(stacks, it.pages)
		}
	}
	examples := slices.Concat(stacks...)
	areas := markedAreas(examples, background)
	blanks := slices.DeleteFunc(examples, func(e *Example) bool { return areas[e] > 0 })
	if areas == nil || len(blanks) == 0 {
		return nil
	}
	names := every.Map(blanks, func(e *Example) string { return e.Name })
	switch {
	case meaning == asUnlabelled:
		d.notef("left out %s as unlabelled, since their masks are blank (%s)", phrase.Count(len(names), "image"), phrase.Some(names))
	case endAbruptly(stacks, areas):
		d.GuessedBlanks = asUnlabelled
		d.notef("left out %s with a blank mask (%s), since the labels beside them end abruptly; "+
			"if they are truly empty, write `blank_masks: background` in the dataset file", phrase.Count(len(names), "slice"), phrase.Some(names))
	default:
		d.GuessedBlanks = asBackground
		d.notef("kept %s with a blank mask (%s), since no labels end abruptly beside them; "+
			"if nobody labelled them, write `blank_masks: unlabelled` in the dataset file", phrase.Count(len(names), "slice"), phrase.Some(names))
		return nil
	}
	left := map[*Example]bool{}
	for _, e := range blanks {
		left[e] = true
	}
	return left
}

// markedAreas counts the pixels that someone marked in each mask. Where most of the rest is void, as around scribbles,
// the background was marked too. It returns nil if a mask cannot be read, which fails again where it is used.
func markedAreas(examples []*Example, background uint8) map[*Example]int {
	marked := make([]int, len(examples))
	err := phrase.FirstFew(every.InParallel(len(examples), func(i int) error {
		e := examples[i]
		defer e.strays.Store(e.strays.Load()) // a note on the few masks read here would mislead
		counts, err := e.CountLabels()
		marked[i] = markedArea(e.Box().Pixels(), counts[background], counts[raster.Ignored])
		return err
	}))
	if err != nil {
		return nil
	}
	areas := map[*Example]int{}
	for i, e := range examples {
		areas[e] = marked[i]
	}
	return areas
}

func markedArea(pixels, background, ignored int) int {
	if background > ignored {
		return pixels - ignored - background
	}
	return pixels - ignored
}

// endAbruptly reports whether the labels beside blank slices mostly have over half of their stack's largest area.
// An object that ends grows small first. Where labels stop at their full size, it was the labelling that stopped.
func endAbruptly(stacks [][]*Example, areas map[*Example]int) bool {
	var abrupt, gradual int
	for _, stack := range stacks {
		own := every.Map(stack, func(e *Example) int { return areas[e] })
		largest := slices.Max(own)
		for page := 1; page < len(own); page++ {
			switch before, after := own[page-1], own[page]; {
			case (before == 0) == (after == 0):
			case 2*max(before, after) > largest:
				abrupt++
			default:
				gradual++
			}
		}
	}
	return abrupt > gradual
}
