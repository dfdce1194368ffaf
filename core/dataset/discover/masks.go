package discover

import (
	"math"
	"slices"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// The two classes of a soft mask.
const (
	darkHalf   = "0..127"
	brightHalf = "128..255"
)

// greys counts the pixels of all masks by their brightness.
func (s *survey) greys() (counts [math.MaxUint8 + 1]int64, ok bool) {
	for _, t := range s.masks {
		pixels := t.greys
		if pixels == nil {
			pixels = t.pixels
		}
		for v, n := range pixels {
			if v < 0 || v > math.MaxUint8 {
				return counts, false
			}
			counts[v] += n
		}
	}
	return counts, true
}

// isSoftBinary recognises grey masks of one class with blurred or antialiased edges. The greys
// of edges are spread all the way from black to white, and a third class would be a peak among them.
func (s *survey) isSoftBinary() bool {
	const (
		band                   = 32          // greys
		near, far              = 2, 12       // greys to each side of a peak: its own, and those around it
		peak                   = 4           // times as high as the histogram around it
		leastWhite, leastClass = 0.05, 0.005 // of the marked pixels
	)
	counts, ok := s.greys()
	sum := func(from, to maskvalue.Value) (total float64) {
		for _, n := range counts[from : to+1] {
			total += float64(n)
		}
		return total
	}
	marked, emptyBands := sum(band, math.MaxUint8), 0
	for from := maskvalue.Value(band); from < math.MaxUint8-band; from += band {
		emptyBands += oneIf(sum(from, from+band-1) == 0)
	}
	if !ok || emptyBands > 1 || sum(math.MaxUint8-band, math.MaxUint8) < leastWhite*marked || slices.ContainsFunc(s.values, maskvalue.Value.IsColour) {
		return false
	}
	return !slices.ContainsFunc(s.values, func(v maskvalue.Value) bool {
		if v < band || v > math.MaxUint8-band { // among soft masks there may be some of 0 and 1
			return v > 0 && v < band && s.masksWhere(func(t tally) bool { return len(t.pixels) == 2 && t.solid[v] }) > 0
		}
		own := sum(v-near, v+near)
		height, around := own/(2*near+1), (sum(v-far, v+far)-own)/(2*(far-near))
		fillsPatch := s.masksWhere(func(t tally) bool { return t.solid[v] || t.solid[v.Twin()] }) > 0
		return fillsPatch && own > leastClass*marked && height > peak*around
	})
}

// makeBinary counts each grey as black or white.
func (s *survey) makeBinary() {
	counts, _ := s.greys()
	s.values, s.pixels = []maskvalue.Value{0, math.MaxUint8}, map[maskvalue.Value]int64{}
	for grey, n := range counts {
		s.pixels[s.values[grey/128]] += n
	}
}

// isDrawnOnWhite recognises masks that mark with black: white is what a blank one has, or else it covers nearly all.
func (s *survey) isDrawnOnWhite() bool {
	const half, nearlyAll = 50, 80 // percent
	blanks := func(v maskvalue.Value) float64 {
		return s.masksWhere(func(t tally) bool { return len(t.pixels) == 1 && t.pixels[v] > 0 })
	}
	white := s.share(math.MaxUint8)
	return blanks(0) == 0 && (white > nearlyAll || white > half && blanks(math.MaxUint8) > 0)
}

// foreground is the values with which masks of one class mark it, unless that is all but black.
func (s *survey) foreground() string {
	switch {
	case s.isDrawnOnWhite():
		return darkHalf
	case s.isSoftBinary() || len(s.values) == 2 && s.values[1] >= 128 && s.masksWhere(func(t tally) bool { return t.soft }) > 0:
		return brightHalf
	}
	return ""
}

// isStrokes reports whether all that the masks mark is thin and long, as scribbles are and spots are not.
func (s *survey) isStrokes() bool {
	const elongated = 8 // a stroke's length over its width; a square gives 4, and a disc 5
	var area, outline, pieces float64
	for _, t := range s.masks {
		if t.broad {
			return false
		}
		area, outline, pieces = area+float64(t.area), outline+float64(t.outline), pieces+float64(t.pieces)
	}
	return outline*outline > elongated*4*area*pieces
}
