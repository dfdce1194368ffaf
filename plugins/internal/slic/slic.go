// Package slic cuts an image into superpixels: compact, connected regions of like colour.
//
// The regions come from k-means on colour and position, as in SLIC (Achanta and
// others, 2012). Here each pixel chooses among only the four seeds around it,
// and all rounds but the last look at a quarter of the pixels.
package slic

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Bytes is what [Settings.Cut] holds for each pixel: three floats of Lab colour, and at most one run of equal pixels.
const Bytes = 16

// Settings say what regions are wanted.
type Settings struct {
	Size        int     // their typical side, in pixels
	Compactness float64 // the difference in CIE Lab colour that counts as much as a distance of Size
	Rounds      int     // of k-means
}

// Cut writes each pixel's region, and returns their number. It reads the first three channels as colour.
func (s Settings) Cut(threads int, regions []int32, colour raster.Field) int {
	image := colour.Resample(1)
	lab := kernel.NewGrid(image.Width, image.Height, 3)
	parallel.For(threads, image.Height, func(_, y int) { kernel.Lab(lab.Lines().Row(y), image.Row(y), image.Channels) })
	clusters := newClusters(lab, s.Size, s.Compactness)
	for range s.Rounds {
		clusters.move(regions, threads)
	}
	clusters.assign(regions, threads)
	return connect(regions, lab, s.Size*s.Size/4)
}

// EachBorder visits the regions of neighbouring pixels wherever they differ.
func EachBorder(regions []int32, width int, visit func(a, b int32)) {
	for start := 0; start < len(regions); start += width {
		line, above := regions[start:][:width], regions[max(start-width, 0):][:width]
		for x, region := range line {
			left := max(x-1, 0)
			if line[left] != region {
				visit(line[left], region)
			}
			if above[x] != region && (x == 0 || line[left] != region || above[left] != above[x]) {
				visit(above[x], region)
			}
		}
	}
}
