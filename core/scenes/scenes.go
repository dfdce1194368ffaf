// Package scenes draws synthetic landscapes with a true label for every pixel:
// buildings among foliage, and with more classes sky, roads, water and so on.
//
// Buildings have straight edges and rows of windows, while foliage has no
// favoured direction. Colours overlap between classes, some walls are bare and
// trees have straight trunks, so no single cue labels a scene perfectly.
package scenes

import (
	"fmt"
	"image/color"
	"math/rand/v2"
	"runtime"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// The labels. What a set has no class for is counted as foliage.
const (
	foliage = iota
	building
	sky
	road
	water
	grass
	car
	mountain
)

// A Class is one kind of thing in the scenes.
type Class struct {
	Name   string
	Colour color.RGBA
}

var classes = []Class{
	foliage:  {"foliage", color.RGBA{46, 125, 50, 255}},
	building: {"building", color.RGBA{211, 84, 60, 255}},
	sky:      {"sky", color.RGBA{144, 202, 249, 255}},
	road:     {"road", color.RGBA{110, 110, 120, 255}},
	water:    {"water", color.RGBA{30, 90, 190, 255}},
	grass:    {"grass", color.RGBA{174, 213, 90, 255}},
	car:      {"car", color.RGBA{255, 200, 40, 255}},
	mountain: {"mountain", color.RGBA{141, 110, 160, 255}},
}

// A Set names a series of scenes. Scene i is the same whatever the count.
type Set struct {
	Count, Width, Height, Classes int
	Seed                          uint64
}

// Version changes whenever the drawing does, so that caches notice.
const Version = 1

// Default is the set that is used when no data is named.
var Default = Set{Count: 60, Width: 320, Height: 240, Classes: 5, Seed: 1}

// Check reports a set that cannot be drawn.
func (s Set) Check() error {
	const maxCount = 1_000_000
	switch {
	case s.Count < 1 || s.Count > maxCount:
		return fmt.Errorf("count must be from 1 to %d", maxCount)
	case s.Classes < 2 || s.Classes > len(classes):
		return fmt.Errorf("classes must be from 2 to %d", len(classes))
	case min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > imageio.MaxSide || s.Width*s.Height > imageio.MaxPixels:
		return fmt.Errorf("width and height must be from 1 to %d, with at most %d pixels", imageio.MaxSide, imageio.MaxPixels)
	}
	return nil
}

// Legend lists the set's classes in label order.
func (s Set) Legend() []Class { return classes[:s.Classes:s.Classes] }

// A large scene is a stack of landscapes about this tall, so that things keep
// their size in pixels and a model trained on small scenes suits it.
const landscapeHeight = 240

// Image draws scene i.
func (s Set) Image(i int) *imageio.Image {
	m := &imageio.Image{Width: s.Width, Height: s.Height, Depth: 1, Bands: 3, Uint8: make([]uint8, 3*s.Width*s.Height)}
	s.landscapes(i, func(l *landscape, top int) { l.paint(m.Uint8[3*top*s.Width:]) })
	return m
}

// Mask returns the true labels of scene i.
func (s Set) Mask(i int) raster.Mask {
	mask := raster.Mask{Frame: raster.WholeFrame(s.Width, s.Height), Labels: make([]uint8, s.Width*s.Height)}
	s.landscapes(i, func(l *landscape, top int) {
		labels := mask.Labels[top*s.Width:]
		for at, owner := range l.owners {
			if label := l.things[owner].label; int(label) < s.Classes {
				labels[at] = label
			}
		}
	})
	return mask
}

func (s Set) landscapes(scene int, use func(l *landscape, top int)) {
	prepareNoise()
	count := max(1, (s.Height+landscapeHeight/2)/landscapeHeight)
	parallel.For(runtime.GOMAXPROCS(0), count, func(_, i int) {
		top, bottom := i*s.Height/count, (i+1)*s.Height/count
		random := rand.New(rand.NewPCG(s.Seed, uint64(scene)<<20|uint64(i)))
		use(compose(random, s.Width, bottom-top, s.Classes), top)
	})
}
