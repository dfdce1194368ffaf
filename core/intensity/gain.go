package intensity

import (
	"maps"
	"slices"
)

// A GainRule says what is made equal in all images, band by band, when they differ in gain.
type GainRule string

// The rules, from the one that assumes least.
const (
	sameGain       GainRule = ""
	byMedian       GainRule = "median"   // suits images that are mostly of one thing
	byBrightest    GainRule = "bright"   // the 99th percentile; suits images with more or less empty space
	byDarkToBright GainRule = "contrast" // the 1st and 99th percentiles; also removes an offset
)

// A gain takes values on a common scale to those of one image.
type gain struct{ offset, factor float32 }

func (g gain) remove(v float32) float32 { return (v - g.offset) / g.factor }

// applied is the range that maps an image's own samples.
func (g gain) applied(r Range) Range {
	r.Low, r.High = g.offset+g.factor*r.Low, g.offset+g.factor*r.High
	return r
}

func (rule GainRule) of(t tones) gain {
	g := gain{factor: 1}
	switch rule {
	case byMedian:
		g.factor = t.median
	case byBrightest:
		g.factor = t.bright
	case byDarkToBright:
		g = gain{t.dark, t.bright - t.dark}
	}
	if g.factor <= 0 { // a blank image
		g.factor = 1
	}
	return g
}

// chooseGain gives each image a scale of its own if on one scale a class looks
// very different from image to image, a rule takes most of that away, and the
// classes are no less distinct for it. So brightness that tells classes apart is kept.
func chooseGain(surveys []survey, bands int, one Levels) (best GainRule, ranges []Range) {
	const (
		material  = 0.25 // the share of variance from which differences between images matter
		tolerance = 0.05 // in a share of variance, for chance
	)
	base := make([]varianceShares, bands)
	for band := range base {
		base[band] = sharesOf(surveys, band, func(s survey) Range { return one.rangesFor(s.sampleType, bands)[band] })
	}
	if meanShares(base).images < material {
		return sameGain, nil
	}
	needed := meanShares(base).images / 2
	for _, rule := range []GainRule{byMedian, byBrightest, byDarkToBright} {
		relative, shares, keepsClasses := make([]Range, bands), make([]varianceShares, bands), true
		for band := range relative {
			relative[band] = usageOf(surveys, band, rule).toRange()
			shares[band] = sharesOf(surveys, band, func(s survey) Range { return rule.of(s.tones(band)).applied(relative[band]) })
			keepsClasses = keepsClasses && shares[band].classes > base[band].classes-tolerance
		}
		if left := meanShares(shares).images; keepsClasses && left < needed {
			best, ranges, needed = rule, relative, left-tolerance
		}
	}
	return best, ranges
}

// varianceShares divide up the variance of one band's levels over labelled pixels.
type varianceShares struct {
	classes float64 // between the classes
	images  float64 // between the images, within a class
}

func meanShares(bands []varianceShares) (mean varianceShares) {
	for _, shares := range bands {
		mean.classes += shares.classes / float64(len(bands))
		mean.images += shares.images / float64(len(bands))
	}
	return mean
}

// sharesOf is a nested analysis of variance: pixels within images within classes.
func sharesOf(surveys []survey, band int, rangeOf func(survey) Range) varianceShares {
	var all moments
	byClass := map[uint8]moments{}
	var explainedByBoth float64
	for _, s := range surveys {
		r, inImage := rangeOf(s), map[uint8]moments{}
		for i, v := range s.labelled[band%len(s.bands)] {
			inImage[s.classes[i]] = inImage[s.classes[i]].plus(momentsOf(r.level(v)))
		}
		for _, class := range slices.Sorted(maps.Keys(inImage)) {
			explainedByBoth += inImage[class].explained()
			byClass[class], all = byClass[class].plus(inImage[class]), all.plus(inImage[class])
		}
	}
	var explainedByClass float64
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		explainedByClass += byClass[class].explained()
	}
	const rounding = 1e-12
	total := all.squares - all.explained()
	if total <= rounding*all.count {
		return varianceShares{}
	}
	return varianceShares{(explainedByClass - all.explained()) / total, (explainedByBoth - explainedByClass) / total}
}

type moments struct{ count, sum, squares float64 }

func momentsOf(v float32) moments { return moments{1, float64(v), float64(v) * float64(v)} }

func (m moments) plus(other moments) moments {
	return moments{m.count + other.count, m.sum + other.sum, m.squares + other.squares}
}

// explained is the part of the sum of squares that the mean accounts for.
func (m moments) explained() float64 { return m.sum * m.sum / max(1, m.count) }
