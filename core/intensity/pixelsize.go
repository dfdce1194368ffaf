package intensity

import (
	"cmp"
	"fmt"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// pixelSizes are the least and the greatest sides of the training images' pixels along x, y and z, in metres. They are zero where unknown.
type pixelSizes [3]interval

// pixelSides are 0 where the image does not say.
func pixelSides(e *dataset.Example) (metres [3]float64) {
	s := e.Spacing
	switch {
	case e.Place.HasAreas():
		metres[0], metres[1] = e.Place.PixelSides(float64(e.Width)/2, float64(e.Height)/2)
		return metres
	case s.Unit == "" && e.Header().Form.Kind == imageio.NIfTI: // its readers all assume millimetres
		s.X, s.Y, s.Z, s.Unit = cmp.Or(s.X, 1), cmp.Or(s.Y, 1), cmp.Or(s.Z, 1), "mm"
	}
	if e.Depth <= 1 {
		s.Z = 0
	}
	unit := imageio.Metres(s.Unit)
	return [3]float64{s.X * unit, s.Y * unit, s.Z * unit}
}

func pixelSizesOf(images []*dataset.Example) (sizes pixelSizes) {
	for _, e := range images {
		for axis, side := range pixelSides(e) {
			switch side := float32(side); {
			case !(side > 0 && side < noValues.Min):
			case sizes[axis] == interval{}:
				sizes[axis] = interval{side, side}
			default:
				sizes[axis] = sizes[axis].with(side)
			}
		}
	}
	return sizes
}

// unlike has a phrase if the image's pixels are far larger or smaller than those of every training image, and one if its slices are.
func (p pixelSizes) unlike(e *dataset.Example) (phrases []string) {
	const far = 1.5 // a little more than the zoom that networks are trained with
	sides := pixelSides(e)
	compare := func(axis int) (times float32, larger bool) {
		side, known := float32(sides[axis]), p[axis]
		if side == 0 || known == (interval{}) {
			return 1, false
		}
		return max(side/known.Max, known.Min/side), side > known.Max
	}
	word := map[bool]string{true: "larger", false: "smaller"}
	for axis := range 2 {
		if times, larger := compare(axis); times > far {
			phrases = []string{fmt.Sprintf("its pixels are about %s times %s than in the training images", describeTimes(times), word[larger])}
		}
	}
	word = map[bool]string{true: "further apart", false: "closer together"}
	if times, larger := compare(2); times > far {
		phrases = append(phrases, fmt.Sprintf("its slices are about %s times %s than in the training images", describeTimes(times), word[larger]))
	}
	return phrases
}
