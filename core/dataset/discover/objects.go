package discover

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/imageio"
)

// numbersObjects recognises masks that give each object a value of its own. Either each mask counts up to
// a number of its own, where among many classes it would skip some; or there are many values that seldom recur,
// each in one compact piece. If the masks' path says so, it takes less. Where values recur, the images may settle it.
func (d *Draft) numbersObjects(s *survey) bool {
	const fewMasks, manyValues, veryMany, most = 3, 8, 32, 0.8
	var (
		masks   int // that mark anything
		held    int // the values in each, summed
		spanned int // the highest value in each, summed
		compact int // the values that are one compact piece
	)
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
	case len(distinct) >= manyValues && len(distinct) == held && masks >= fewMasks && held >= 2*masks: // no value is in two masks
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
