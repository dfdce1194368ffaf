package dataset

import (
	"bytes"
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
			areas[i], err = markedInSlices(e, e.truth, background)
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

// markedInSlices is [markedAreas] for the slices of a volume.
func markedInSlices(e *Example, truth source[[]uint8], background uint8) ([]int, error) {
	unmarked, ignored := make([]int, e.Depth), make([]int, e.Depth)
	err := eachSlice(e, truth, func(z int, labels []uint8) {
		unmarked[z] += bytes.Count(labels, []byte{background})
		ignored[z] += bytes.Count(labels, []byte{raster.Ignored})
	})
	if err != nil {
		return nil, err
	}
	marked := make([]int, e.Depth)
	for z := range marked {
		marked[z] = markedArea(e.Width*e.Height, unmarked[z], ignored[z])
		if unmarked[z] == 0 {
			marked[z] = e.Width * e.Height // a slice that is all void says so itself, and is not blank
		}
	}
	return marked, nil
}

// arePartlyLabelled looks at the runs of marked slices. Where labelling stopped, most are single slices, or start
// at one end of the volume and stop at over half of their largest area. A whole object may end as abruptly, but seldom lies so.
func arePartlyLabelled(volumes [][]int) bool {
	votes := 0
	for _, areas := range volumes {
		for first, end := 0, 0; first < len(areas); first = end + 1 {
			for end = first; end < len(areas) && areas[end] > 0; {
				end++
			}
			switch run := areas[first:end]; {
			case len(run) == 0:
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
	areas := sync.OnceValues(func() ([]int, error) { return markedInSlices(e, truth, background) })
	return source[[]uint8]{digest: derived(truth.digest, asUnlabelled), read: func(box raster.Box) ([]uint8, error) {
		marked, err := areas()
		if err != nil {
			return nil, err
		}
		labels, err := truth.read(box) // a file's labels are the caller's own
		for z, area := box.Min.Z, box.Width()*box.Height(); z < box.Max.Z && err == nil; z++ {
			if marked[z] == 0 {
				setAll(labels[(z-box.Min.Z)*area:][:area], raster.Ignored)
			}
		}
		return labels, err
	}}
}
