package dataset

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// strays counts the pixels of a mask that had no declared value.
type strays struct{ snapped, ignored int }

// Distances between colours, in levels of a byte.
const (
	jpegNoise    = 12 // how far JPEG moves a flat colour
	snapReach    = 48 // how far a pixel may lie from the class that it is given
	leastForJPEG = 16 // between classes that JPEG is to keep apart
)

// mendStrays deals with pixels of undeclared value, which labels has as ignored.
// Those that compression or soft edges explain go to the nearest class or stay
// ignored. Any other is an error, since it is probably a class that was left out.
func (l *legend) mendStrays(p pixels, labels []uint8, unknown []run, known func(value) bool) (strays, error) {
	var found strays
	var opaque []run
	for _, r := range unknown {
		if r.value != transparent {
			opaque = append(opaque, r)
			continue
		}
		if label, ok := l.lookUp(p.beneath(r.from)); ok && p.Alpha && label != raster.Ignored {
			return found, fmt.Errorf("its transparent pixels, as at x=%d y=%d, could be unlabelled or have the colour of %s; "+
				"list the value `transparent` under ignore or under that class in %s", r.from%p.Width, r.from/p.Width, l.nameOf(label), l.file)
		}
		found.ignored += r.to - r.from
	}
	soft := p.isSoft(opaque, known)
	matches, distant := map[value]nearest{}, 0
	for _, r := range opaque {
		near, ok := matches[r.value]
		if !ok {
			near = l.nearest(p, r.value)
			matches[r.value] = near
		}
		for at := r.from; at < r.to; at++ {
			if near.distance == math.MaxInt || soft && l.isRegion(p, at, near.distance) || !soft && !p.isBlend(at, known) {
				return found, l.undeclared(p, at)
			}
		}
		if near.distance > snapReach {
			if distant += r.to - r.from; 2*distant > len(labels) {
				return found, errors.New("most of its pixels are far from every declared value, so it is no mask of these classes")
			}
		}
		// Between just two values there is no third that a blend could be taken for.
		if soft && near.label != raster.Ignored && (len(l.shades) == 2 || near.distance <= min(snapReach, l.gap/3)) {
			setAll(labels[r.from:r.to], near.label)
			found.snapped += r.to - r.from
		} else {
			found.ignored += r.to - r.from
		}
	}
	return found, nil
}

func (l *legend) undeclared(p pixels, at int) error {
	v := p.at(at)
	what := v.String()
	switch {
	case p.Palette != nil:
		what = fmt.Sprintf("%s (palette index %s)", paletteValue(p.Palette, v), v)
	case v.isColour() && isGrey(v):
		what = fmt.Sprintf("%s (grey %s)", v, v.twin())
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
		if c, ok := v.colour(); ok {
			for _, other := range l.shades {
				if other.label != l.declared[v] {
					l.gap = min(l.gap, distance(c, other.colour))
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

func (l *legend) nearest(p pixels, v value) nearest {
	best := nearest{raster.Ignored, math.MaxInt}
	if c, ok := p.colourOf(v); ok {
		for _, s := range l.shades {
			if d := distance(c, s.colour); d < best.distance {
				best = nearest{s.label, d}
			}
		}
	}
	return best
}

// isRegion reports whether a pixel that far from any declared colour is in a patch of its own colour.
func (l *legend) isRegion(p pixels, at, far int) bool {
	if p.Lossy {
		return far > jpegNoise && p.isFlat(at, 6, far/3)
	}
	return far > min(3, l.gap/8) && p.isFlat(at, solidSide, 0)
}

// colourOf is how a value of this mask looks; a 16-bit number has no look.
func (p pixels) colourOf(v value) (color.RGBA, bool) {
	if p.Palette != nil {
		v = paletteValue(p.Palette, v)
	}
	c, ok := v.colour()
	return c, ok && (p.Uint8 != nil || v.isColour())
}

// No soft edge holds a square of one value with this side.
const solidSide = 4

// isFlat reports whether the square whose top left corner is a pixel stays within spread of its colour.
func (p pixels) isFlat(at, side, spread int) bool {
	if at%p.Width+side > p.Width || at/p.Width+side > p.Height {
		return false
	}
	own := p.at(at)
	colour, _ := p.colourOf(own)
	for y := side - 1; y >= 0; y-- {
		for x := range side {
			if v := p.at(at + y*p.Width + x); v != own {
				if c, ok := p.colourOf(v); !ok || spread == 0 || distance(c, colour) > spread {
					return false
				}
			}
		}
	}
	return true
}

// around lists the distinct values within reach of a pixel.
func (p pixels) around(at, reach int) (values []value) {
	x, y := at%p.Width, at/p.Width
	for row := max(0, y-reach); row <= min(p.Height-1, y+reach); row++ {
		for column := max(0, x-reach); column <= min(p.Width-1, x+reach); column++ {
			if v := p.at(row*p.Width + column); !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// isSoft reports whether a mask was compressed or smoothed, which leaves many
// different odd values next to each other.
func (p pixels) isSoft(odd []run, known func(value) bool) bool {
	const many, looks = 8, 500
	if p.Lossy {
		return true
	}
	distinct := map[value]bool{}
	touching, tried := 0, 0
	for i := 0; i < len(odd); i += 1 + len(odd)/looks {
		r := odd[i]
		distinct[r.value], tried = true, tried+1
		if slices.ContainsFunc(p.around(r.from, 1), func(v value) bool { return v != r.value && !known(v) }) {
			touching++
		}
	}
	return len(distinct) >= many && 3*touching > tried
}

// isBlend reports whether a pixel lies on a border between known values, and between them in colour.
func (p pixels) isBlend(at int, known func(value) bool) bool {
	own, _ := p.colourOf(p.at(at))
	low, high := color.RGBA{255, 255, 255, 255}, color.RGBA{A: 255}
	for _, v := range p.around(at, 2) {
		if c, ok := p.colourOf(v); ok && known(v) {
			low = color.RGBA{min(low.R, c.R), min(low.G, c.G), min(low.B, c.B), 255}
			high = color.RGBA{max(high.R, c.R), max(high.G, c.G), max(high.B, c.B), 255}
		}
	}
	// Numbers as close as class indices are not shades that anyone blends.
	return distance(low, high) >= 2*leastForJPEG && own.R >= low.R && own.G >= low.G && own.B >= low.B &&
		own.R <= high.R && own.G <= high.G && own.B <= high.B
}
