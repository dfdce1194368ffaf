package intensity

import (
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
)

// Measure finds the levels of a training set with that many classes. It decodes few
// images however large the set is. One more stroke in a mask seldom changes the result,
// unless it lies outside the range that was labelled before.
func Measure(training []*dataset.Example, classes int) (Levels, error) {
	var images []*dataset.Example
	bands, seen := 0, map[*dataset.Example]bool{}
	for _, e := range training {
		if !seen[e.Whole()] {
			seen[e.Whole()] = true
			images, bands = append(images, e.Whole()), max(bands, e.Bands)
		}
	}
	if bands == 0 {
		return Levels{}, nil
	}
	surveys, err := surveyAll(images, bands, classes)
	if err != nil {
		return Levels{}, err
	}
	levels := oneScale(surveys, bands)
	if levels.Uint16 != nil || levels.Float != nil {
		if rule, ranges := chooseGain(surveys, bands, levels); rule != sameGain {
			levels = Levels{Gain: rule, Relative: ranges}
		}
	}
	levels.Profile = newProfile(surveys, bands, levels)
	levels.Profile.PixelSizes = pixelSizesOf(images)
	return levels, nil
}

// nearlyBlack is the part of 16 bits that a 12-bit camera uses.
const nearlyBlack = 1.0 / 16

// oneScale spreads the samples of each deep type over 0 to 1. Data that already
// uses most of its type's range is left alone.
func oneScale(surveys []survey, bands int) Levels {
	byType := map[sampleType][]survey{}
	for _, s := range surveys {
		byType[s.sampleType] = append(byType[s.sampleType], s)
	}
	hasBytes := byType[uint8Samples] != nil
	stretched := false
	rangesOf := func(of sampleType, whole Range) []Range {
		if byType[of] == nil {
			return nil
		}
		ranges, wide := make([]Range, bands), true
		for band := range ranges {
			used := usageOf(byType[of], band, sameGain)
			ranges[band] = used.toRange()
			if hasBytes { // deep images beside these are probably on the same scale, unless they are nearly black
				wide = wide && used.linearPart().fills(whole, nearlyBlack) && used.extremes.fills(whole, 0)
			} else {
				wide = wide && used.linearPart().fills(whole, 0.5) && used.extremes.Min >= 0 && used.extremes.Max <= whole.High
			}
		}
		if wide {
			return slices.Repeat([]Range{whole}, bands)
		}
		stretched = true
		return ranges
	}
	levels := Levels{Uint16: rangesOf(uint16Samples, wholeUint16), Float: rangesOf(floatSamples, wholeFloat)}
	levels.NoUint8 = stretched && !hasBytes
	return levels
}

// A usage is the values that one band takes in some images.
type usage struct {
	all      interval // of nearly all pixels with data
	classes  interval // of nearly all pixels of every class
	extremes interval // of all labelled pixels
}

func usageOf(surveys []survey, band int, rule GainRule) usage {
	var all []float32
	labelled, extremes := map[uint8][]float32{}, noValues
	for _, s := range surveys {
		own, g := band%len(s.bands), rule.of(s.tones(band))
		const pooled = 1 << 17 // values in all, which is plenty for a thousandth
		for i := 0; i < len(s.bands[own]); i += 1 + len(surveys)*len(s.bands[own])/pooled {
			all = append(all, g.remove(s.bands[own][i]))
		}
		for i, v := range s.labelled[own] {
			labelled[s.classes[i]] = append(labelled[s.classes[i]], g.remove(v))
		}
		if e := s.extremes[own]; !e.isEmpty() {
			extremes = extremes.with(g.remove(e.Min)).with(g.remove(e.Max))
		}
	}
	slices.Sort(all)
	if len(labelled) == 0 {
		return usage{usedRange(all), usedRange(all), usedRange(all)}
	}
	classes := noValues
	for _, values := range labelled {
		slices.Sort(values)
		classes = classes.union(usedRange(values))
	}
	return usage{usedRange(all), classes, extremes}
}

// linearPart is the range of all pixels, which no stroke changes, unless much of
// it holds no labels, as where a fill value is not declared. It is then cut to
// the labelled part, at round numbers.
func (u usage) linearPart() interval {
	labelled := u.classes
	if labelled.width() == 0 {
		return u.all.union(labelled)
	}
	if u.all.width() <= 2*labelled.width() && u.all.width() > 0 {
		return u.all
	}
	step := float64(powerOfTwoAbove(labelled.width() / 8))
	return interval{float32(math.Floor(float64(labelled.Min)/step) * step), float32(math.Ceil(float64(labelled.Max)/step) * step)}
}

func (u usage) toRange() Range {
	linear := u.linearPart()
	if linear.width() == 0 {
		linear = linear.grown(max(1, linear.Max, -linear.Min))
	}
	tail := func(excess float32) Tail {
		const (
			leastReach = 1.0 / 16 // for images a little darker or brighter than these
			mostRoom   = 4        // which leaves common classes enough contrast
		)
		reach := powerOfTwoAbove(min(max(leastReach, excess/linear.width()), 1e30))
		return Tail{Reach: reach, Room: min(reach, mostRoom) + spareRoom}
	}
	return Range{Low: linear.Min, High: linear.Max, Below: tail(linear.Min - u.classes.Min), Above: tail(u.classes.Max - linear.Max)}
}

func powerOfTwoAbove(v float32) float32 { return float32(math.Exp2(math.Ceil(math.Log2(float64(v))))) }
