package dataset

import (
	"image/color"
	"math"
	"strings"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// chooseColours gives each class the colour that its masks show. Numbers that
// lie too close to tell apart as greys, and label names, get colours of their own.
func chooseColours(classes []Class) {
	if classes[0].Colour.A != 0 {
		return // they are those of a map
	}
	const visible = 32
	shown := make([]bool, len(classes))
	greysShow := true
	for i := range classes {
		v, ok := maskvalue.Parse(classes[i].Value)
		classes[i].Colour, shown[i] = v.RGBA()
		shown[i] = shown[i] && ok
		for _, earlier := range classes[:i] {
			greysShow = greysShow && (v.IsColour() || shown[i] && maskvalue.Distance(earlier.Colour, classes[i].Colour) >= visible)
		}
	}
	for i := range classes {
		if !shown[i] || !greysShow && !strings.HasPrefix(classes[i].Value, "#") {
			classes[i].Colour = DistinctColour(i)
		}
	}
}

// DistinctColour steps round the hue circle by the golden angle, so that
// neighbouring labels differ most. Label 0, the usual background, is dark grey.
func DistinctColour(label int) color.RGBA {
	if label == 0 {
		return color.RGBA{48, 48, 56, 255}
	}
	hue := math.Mod(0.3+float64(label-1)*6/math.Phi, 6)
	bright := []float64{235, 190, 250}[(label-1)/5%3]
	channel := func(shift float64) uint8 {
		k := math.Mod(shift+hue, 6)
		return uint8(bright * (1 - 0.78*max(0, min(k, 4-k, 1))))
	}
	return color.RGBA{channel(5), channel(3), channel(1), 255}
}
