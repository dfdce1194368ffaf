// Package overlay draws labels over images, for the report, for predict and for init.
package overlay

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
)

// Tints returns the colour in which each class is drawn over an image. The
// background's is transparent. A class keeps its own colour if that can be seen,
// and otherwise gets the hue that is farthest from those of the other classes.
func Tints(classes []dataset.Class) []color.RGBA {
	tints, untinted := make([]color.RGBA, len(classes)), background(classes)
	var taken []color.RGBA
	for label, class := range classes {
		if c := class.Colour; label != untinted && vivid(c) {
			tints[label] = color.RGBA{c.R, c.G, c.B, math.MaxUint8}
			taken = append(taken, c)
		}
	}
	for label := range classes {
		if label != untinted && tints[label].A == 0 {
			tints[label] = farthestFrom(taken)
			taken = append(taken, tints[label])
		}
	}
	return tints
}

// background returns the label of the class that is so named, or else that is 0 or
// black in the masks, or else the first of two. It is -1 if there is no such class.
func background(classes []dataset.Class) int {
	named := func(c dataset.Class) bool { return strings.EqualFold(strings.Trim(c.Name, "_"), "background") }
	if label := slices.IndexFunc(classes, named); label >= 0 {
		return label
	}
	blank := func(c dataset.Class) bool { return c.Value == "0" || c.Value == "#000000" }
	if label := slices.IndexFunc(classes, blank); label >= 0 {
		return label
	}
	if len(classes) == 2 {
		return 0
	}
	return -1
}

// vivid reports whether a colour shows over black, grey and white alike.
func vivid(c color.RGBA) bool {
	const leastChroma = 96
	return max(c.R, c.G, c.B)-min(c.R, c.G, c.B) >= leastChroma
}

// farthestFrom returns the vivid colour whose nearest among the taken is farthest. With none taken, it is orange.
func farthestFrom(taken []color.RGBA) (best color.RGBA) {
	const hues, orange = 36, 3
	farthest := -1
	for _, brightness := range []float64{255, 170} {
		for step := range hues {
			candidate, nearest := hue(float64(orange+step)/hues, brightness), math.MaxInt
			for _, other := range taken {
				nearest = min(nearest, squaredDistance(candidate, other))
			}
			if nearest > farthest {
				best, farthest = candidate, nearest
			}
		}
	}
	return best
}

// hue returns a colour that lies some turns round the colour wheel from red. It
// has a little white in it, without which blue would not show over black.
func hue(turns, brightness float64) color.RGBA {
	const saturation = 0.8
	channel := func(shift float64) uint8 {
		sixth := math.Mod(shift+6*turns, 6)
		return uint8(brightness * (1 - saturation*max(0, min(sixth, 4-sixth, 1))))
	}
	return color.RGBA{channel(5), channel(3), channel(1), math.MaxUint8}
}

func squaredDistance(a, b color.RGBA) int {
	red, green, blue := int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B)
	return red*red + green*green + blue*blue
}
