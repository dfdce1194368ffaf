package dataset

import (
	"iter"
	"slices"
	"sync"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/sdk/raster"
)

// ignoreBlankSlices takes the slices of volumes in which nothing is marked for unlabelled, if
// the file says so. If it says nothing, a few volumes tell whether they were labelled throughout.
func (d *Dataset) ignoreBlankSlices(f *file, items []*item, background uint8) {
	const mostLookedAt = 16
	var volumes []*Example
	for _, it := range items {
		// A slice that has a mask file of its own was looked at.
		if e := it.pages[0]; it.labelFiles != nil && e.Depth > 1 && (e.slices == nil || f.blankMasks.text != "") {
			volumes = append(volumes, it.pages...)
		}
	}
	if len(volumes) == 0 || f.blankMasks.text == asBackground || background == raster.Ignored {
		return
	}
	if f.blankMasks.text == "" {
		areas := make([][]int, min(len(volumes), mostLookedAt))
		every.InParallel(len(areas), func(i int) (err error) { // a mask that cannot be read fails where it is used
			e := volumes[i*len(volumes)/len(areas)]
			_, areas[i], err = markedInSlices(e, e.truth, background)
			return err
		})
		if !arePartlyLabelled(areas) {
			return
		}
		d.GuessedBlanks = asUnlabelled
		d.notef("took the slices with a blank mask for unlabelled, since the labelled ones stand alone or end abruptly; " +
			"if they are truly empty, write `blank_masks: background` in the dataset file")
	}
	for _, e := range volumes {
		e.truth = withoutBlankSlices(e, e.truth, background)
	}
}

// An axis of a volume. People label slices across any of them.
type axis int

const (
	xAxis axis = iota
	yAxis
	zAxis
)

// markedInSlices is [markedAreas] for the slices of a volume. Those lie across z,
// unless the marked ones stand alone across another axis, and only across that.
func markedInSlices(e *Example, truth source[[]uint8], background uint8) (across axis, marked []int, err error) {
	type tally struct{ unmarked, ignored int }
	tallies := [...][]tally{xAxis: make([]tally, e.Width), yAxis: make([]tally, e.Height), zAxis: make([]tally, e.Depth)}
	err = eachRow(e, truth, func(start raster.Point, labels []uint8) {
		columns, row, slice := tallies[xAxis][start.X:], &tallies[yAxis][start.Y], &tallies[zAxis][start.Z]
		for x, label := range labels {
			switch label {
			case background:
				columns[x].unmarked++
				row.unmarked++
				slice.unmarked++
			case raster.Ignored:
				columns[x].ignored++
				row.ignored++
				slice.ignored++
			}
		}
	})
	if err != nil {
		return zAxis, nil, err
	}
	var areas [len(tallies)][]int
	var alone []axis
	for a, own := range tallies {
		pixels := e.Box().Pixels() / len(own)
		areas[a] = every.Map(own, func(t tally) int {
			if t.unmarked == 0 {
				return pixels // a slice that is all void says so itself, and is not blank
			}
			return markedArea(pixels, t.unmarked, t.ignored)
		})
		if len(own) > 2 && standAlone(areas[a]) {
			alone = append(alone, axis(a))
		}
	}
	if len(alone) == 1 {
		return alone[0], areas[alone[0]], nil
	}
	return zAxis, areas[zAxis], nil
}

// markedRuns yields where each run of marked slices starts, and their areas.
func markedRuns(areas []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		for first, end := 0, 0; first < len(areas); first = end + 1 {
			for end = first; end < len(areas) && areas[end] > 0; {
				end++
			}
			if end > first && !yield(first, areas[first:end]) {
				return
			}
		}
	}
}

// standAlone reports whether most runs of marked slices are single ones.
func standAlone(areas []int) bool {
	runs, single := 0, 0
	for _, run := range markedRuns(areas) {
		runs++
		if len(run) == 1 {
			single++
		}
	}
	return 2*single > runs
}

// arePartlyLabelled looks at the runs of marked slices. Where labelling stopped, most are single slices, or start
// at one end of the volume and stop at over half of their largest area. A whole object may end as abruptly, but seldom lies so.
func arePartlyLabelled(volumes [][]int) bool {
	votes := 0
	for _, areas := range volumes {
		for first, run := range markedRuns(areas) {
			switch end := first + len(run); {
			case len(run) == 1,
				first == 0 && end < len(areas) && 2*run[len(run)-1] > slices.Max(run),
				first > 0 && end == len(areas) && 2*run[0] > slices.Max(run):
				votes++
			default:
				votes--
			}
		}
	}
	return votes > 0
}

func withoutBlankSlices(e *Example, truth source[[]uint8], background uint8) source[[]uint8] {
	var across axis
	areas := sync.OnceValues(func() (marked []int, err error) {
		across, marked, err = markedInSlices(e, truth, background)
		return marked, err
	})
	return source[[]uint8]{digest: derived(truth.digest, asUnlabelled), read: func(box raster.Box) ([]uint8, error) {
		marked, err := areas()
		if err != nil {
			return nil, err
		}
		labels, err := truth.read(box) // a file's labels are the caller's own
		if err != nil {
			return nil, err
		}
		for start, row := range rowsOf(box, labels) {
			if across == yAxis && marked[start.Y] == 0 || across == zAxis && marked[start.Z] == 0 {
				setAll(row, raster.Ignored)
			}
			for x := 0; across == xAxis && x < len(row); x++ {
				if marked[start.X+x] == 0 {
					row[x] = raster.Ignored
				}
			}
		}
		return labels, nil
	}}
}
