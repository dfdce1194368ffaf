package labelset

import (
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// unseen is how often a pair counts as seen although no mask has it. It keeps its cost finite.
const unseen = 0.1

// Fit starts each pair's cost from the share of the rarer class's images, or squares, that have the other too.
func (s *labelSet) Fit(c *sdk.Call, data *sdk.Data) error {
	present, err := s.classesPresent(c.Classes, data.Train)
	if err != nil {
		return err
	}
	together := make([]float64, c.Classes*c.Classes) // the diagonal counts each class alone
	for _, has := range present {
		for a := range has {
			for b := a; has[a] && b < len(has); b++ {
				if has[b] {
					together[a*c.Classes+b]++
				}
			}
		}
	}
	s.Pairs = make([]float64, c.Classes*(c.Classes-1)/2)
	eachPair(c.Classes, func(pair, a, b int) {
		rarer := min(together[a*c.Classes+a], together[b*c.Classes+b])
		s.Pairs[pair] = s.Cooccurrence * math.Log((rarer+unseen)/(together[a*c.Classes+b]+unseen))
	})
	return nil
}

// A place is a whole image or volume, or a square of one slice, which may come in several tiles.
type place struct {
	image  string
	z      int
	square int32
}

// classesPresent says which classes each place has.
func (s *labelSet) classesPresent(classes int, split sdk.Split) (map[place][]bool, error) {
	present := map[place][]bool{}
	return present, split.Examples(sdk.Pass{MasksOnly: true}, func(batch []sdk.Example) error {
		for _, e := range batch {
			mask := e.Mask
			_, squareOf := s.squares(raster.WholeFrame(mask.ImageWidth, mask.ImageHeight))
			last, has := place{square: -1}, []bool(nil)
			for line := range mask.Height * mask.Slices() {
				z := 0
				if s.Region > 0 {
					z = mask.Z + line/mask.Height
				}
				for x, label := range mask.Labels[line*mask.Width:][:mask.Width] {
					if label == raster.Ignored {
						continue
					}
					if square := squareOf(mask.X+x, mask.Y+line%mask.Height); z != last.z || square != last.square {
						last = place{e.Name, z, square}
						if present[last] == nil {
							present[last] = make([]bool, classes)
						}
						has = present[last]
					}
					has[label] = true
				}
			}
		}
		return nil
	})
}
