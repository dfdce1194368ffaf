package dataset

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/potts/potts/sdk/raster"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// strays counts the pixels of a mask that had no declared value.
type strays struct{ snapped, ignored int }

// mendStrays deals with pixels of undeclared value, which labels has as ignored.
// Those that compression or soft edges explain go to the nearest class or stay
// ignored. Any other is an error, since it is probably a class that was left out.
func (l *legend) mendStrays(p maskvalue.Pixels, labels []uint8, unknown []maskvalue.Run, known func(maskvalue.Value) bool) (strays, error) {
	var found strays
	var opaque []maskvalue.Run
	for _, r := range unknown {
		if r.Value != maskvalue.Transparent {
			opaque = append(opaque, r)
			continue
		}
		if label, ok := l.lookUp(p.Beneath(r.From)); ok && p.Alpha && label != raster.Ignored {
			return found, fmt.Errorf("its transparent pixels, as at x=%d y=%d, could be unlabelled or have the colour of %s; "+
				"list the value `transparent` under ignore or under that class in %s", r.From%p.Width, r.From/p.Width, l.nameOf(label), l.file)
		}
		found.ignored += r.To - r.From
	}
	soft := p.IsSoft(opaque, known)
	matches, distant := map[maskvalue.Value]nearest{}, 0
	for _, r := range opaque {
		near, ok := matches[r.Value]
		if !ok {
			near = l.nearest(p, r.Value)
			matches[r.Value] = near
		}
		for at := r.From; at < r.To; at++ {
			if near.distance == math.MaxInt || soft && l.isRegion(p, at, near.distance) || !soft && !p.IsBlend(at, known) {
				return found, l.undeclared(p, at)
			}
		}
		if near.distance > maskvalue.SnapReach {
			distant += r.To - r.From
			if 2*distant > len(labels) {
				return found, errors.New("most of its pixels are far from every declared value, so it is no mask of these classes")
			}
		}
		// Between just two values there is no third that a blend could be taken for.
		if soft && near.label != raster.Ignored && (len(l.shades) == 2 || near.distance <= min(maskvalue.SnapReach, l.gap/3)) {
			setAll(labels[r.From:r.To], near.label)
			found.snapped += r.To - r.From
		} else {
			found.ignored += r.To - r.From
		}
	}
	return found, nil
}

func (l *legend) undeclared(p maskvalue.Pixels, at int) error {
	v := p.At(at)
	what := v.String()
	switch {
	case p.Palette != nil:
		what = fmt.Sprintf("%s (palette index %s)", maskvalue.InPalette(p.Palette, v), v)
	case v.IsColour() && v.IsGrey():
		what = fmt.Sprintf("%s (grey %s)", v, v.Twin())
	}
	return fmt.Errorf("the value %s, at x=%d y=%d, is in neither classes nor ignore; add it to one of them in %s",
		what, at%p.Width, at/p.Width, l.file)
}

// A shade is a declared value as a colour.
type shade struct {
	colour color.RGBA
	label  uint8
}

// measureShades finds how close the declared values of different labels come.
func (l *legend) measureShades() {
	l.gap = math.MaxUint8
	for _, v := range slices.Sorted(maps.Keys(l.declared)) {
		if c, ok := v.RGBA(); ok {
			for _, other := range l.shades {
				if other.label != l.declared[v] {
					l.gap = min(l.gap, maskvalue.Distance(c, other.colour))
				}
			}
			l.shades = append(l.shades, shade{c, l.declared[v]})
		}
	}
}

type nearest struct {
	label    uint8
	distance int
}

func (l *legend) nearest(p maskvalue.Pixels, v maskvalue.Value) nearest {
	best := nearest{raster.Ignored, math.MaxInt}
	if c, ok := p.ColourOf(v); ok {
		for _, s := range l.shades {
			if d := maskvalue.Distance(c, s.colour); d < best.distance {
				best = nearest{s.label, d}
			}
		}
	}
	return best
}

// isRegion reports whether a pixel that far from any declared colour is in a patch of its own colour.
func (l *legend) isRegion(p maskvalue.Pixels, at, far int) bool {
	if p.Lossy {
		return far > maskvalue.JPEGNoise && p.IsFlat(at, 6, far/3)
	}
	return far > min(3, l.gap/8) && p.IsFlat(at, maskvalue.SolidSide, 0)
}
