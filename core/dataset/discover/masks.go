package discover

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/imageio"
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
		band      = 32 // greys
		near, far = 2, 12
		peak      = 4 // times as high as the histogram around it
	)
	counts, ok := s.greys()
	sum := func(from, to maskvalue.Value) (total int64) {
		for _, n := range counts[from : to+1] {
			total += n
		}
		return total
	}
	marked, emptyBands := sum(band, math.MaxUint8), 0
	for from := maskvalue.Value(band); from < math.MaxUint8-band; from += band {
		emptyBands += oneIf(sum(from, from+band-1) == 0)
	}
	if !ok || emptyBands > 1 || 20*sum(math.MaxUint8-band, math.MaxUint8) < marked || slices.ContainsFunc(s.values, maskvalue.Value.IsColour) {
		return false
	}
	return !slices.ContainsFunc(s.values, func(v maskvalue.Value) bool {
		if v < band || v > math.MaxUint8-band { // among soft masks there may be some of 0 and 1
			return v > 0 && v < band && s.masksWhere(func(t tally) bool { return len(t.pixels) == 2 && t.solid[v] }) > 0
		}
		own := sum(v-near, v+near)
		return s.masksWhere(func(t tally) bool { return t.solid[v] || t.solid[v.Twin()] }) > 0 && 200*own > marked &&
			own*2*(far-near) > peak*(sum(v-far, v+far)-own)*(2*near+1)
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

// numbersObjects recognises masks that give each object a value of its own. Either each mask counts up to
// a number of its own, where among many classes it would skip some; or there are many values that seldom recur,
// each in one compact piece. If the masks' path says so, it takes less. Where values recur, the images may settle it.
func (d *Draft) numbersObjects(s *survey) bool {
	const manyValues, veryMany, most = 8, 32, 0.8
	var held, spanned, compact, masks int
	tops, distinct := map[maskvalue.Value]bool{}, map[maskvalue.Value]bool{}
	for _, t := range s.masks {
		if t.lossy || t.numbers[0] != 0 && t.numbers[0] != black {
			return false
		}
		if top := t.numbers[len(t.numbers)-1]; len(t.numbers) > 1 {
			held, spanned, compact, masks, tops[top] = held+len(t.numbers)-1, spanned+int(top), compact+t.compact, masks+1, true
		}
		for _, v := range t.numbers[1:] {
			distinct[v] = true
		}
	}
	counting := float64(held) >= most*float64(spanned) && len(tops) >= 3
	switch {
	case len(distinct) < 2 || s.values[0] != 0 && s.values[0] != black:
		return false
	case float64(compact) < most*float64(held):
		return held == spanned && counting && len(distinct) >= manyValues
	case objectWords.in(d.masks[0]) || counting && (len(distinct) >= manyValues || held == spanned && len(tops) > 3):
		return true
	}
	numerous := held >= 3*masks && (len(distinct) > math.MaxUint8 || held > veryMany*masks || len(distinct) > veryMany && held < 2*len(distinct))
	if numerous && len(distinct) <= math.MaxUint8 || held >= manyValues*masks && 2*held >= spanned {
		if differ, known := d.valuesLookDifferent(); known {
			return !differ
		}
	}
	return numerous
}

// valuesLookDifferent reports whether a value's regions look more alike from image to image than the regions
// of different values do, as classes would. It is an analysis of variance of the regions' mean colours.
func (d *Draft) valuesLookDifferent() (differ, known bool) {
	const pairs, enough, clearly = 12, 8, 1.5
	type cell struct {
		value maskvalue.Value
		band  int
	}
	means := map[cell][]float64{}
	for _, m := range spaced(d.labelFiles[0], pairs) {
		image, mask, err := d.folder.open(d.reading, m)
		if err != nil {
			continue // opening the data set says why
		}
		box := mask.Headers()[0].Blocks(imageio.BlockPixels)[0]
		colours, imageErr := image.Source(0).Read(box)
		stored, maskErr := mask.StoredBox(0, box)
		if imageErr != nil || maskErr != nil {
			continue
		}
		p, _ := maskvalue.NewPixels(stored) // the survey has read it
		sums, counts := map[cell]float64{}, map[cell]float64{}
		for at := range colours.Scattered(1 << 16) {
			for band := 0; band < min(colours.Bands, 3) && p.At(at) != 0 && p.At(at) != black; band++ {
				sums[cell{p.At(at), band}] += float64(colours.Sample(at, band))
				counts[cell{p.At(at), band}]++
			}
		}
		for c, sum := range sums {
			means[c] = append(means[c], sum/counts[c])
		}
	}
	var within []float64
	between := map[int][]float64{}
	for c, own := range means {
		if len(own) > 1 {
			within, between[c.band] = append(within, stat.Variance(own, nil)), append(between[c.band], own...)
		}
	}
	overall := every.Map(inOrder(between), func(all []float64) float64 { return stat.Variance(all, nil) })
	return stat.Mean(overall, nil) > clearly*stat.Mean(within, nil), len(within) >= enough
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
