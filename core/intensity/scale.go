package intensity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// A Scale maps the samples of one image to levels. It is safe for concurrent use.
type Scale struct {
	// Unlike has a short phrase for each way in which the image lies far outside the training data.
	Unlike []string

	ranges []Range // for each band, or one for all
	// medians has a level for each range, which stands in for missing data that is
	// far from any pixel. It is nil for a model that was trained without stand-ins.
	medians []float32
}

// For returns the scale of one image, given its pixels. Those may be nil for a
// large image that is read by boxes: the result is the same either way. A window
// has the scale of its whole image.
func (l Levels) For(e *dataset.Example, whole *imageio.Image) (Scale, error) {
	if e.Whole() != e {
		e, whole = e.Whole(), nil
	}
	h, err := histogramOf(e, whole)
	if err != nil {
		return Scale{}, err
	}
	if h.isEmpty() {
		return Scale{Unlike: []string{"hardly any of its pixels have data"}, ranges: l.anyRanges(), medians: make([]float32, len(l.anyRanges()))}, nil
	}
	ranges, err := l.rangesOf(h)
	if l.Profile == nil || len(l.Profile.Bands) == 0 {
		return Scale{ranges: ranges}, err
	}
	s, err := l.compare(h, ranges, err)
	s.Unlike = append(s.Unlike, l.Profile.PixelSizes.unlike(e)...)
	for band := range s.ranges {
		values := h.band(band)
		s.medians = append(s.medians, s.ranges[band].level(values[len(values)/2]))
	}
	return s, err
}

// rangesFor returns those that were measured for a sample type, or nil.
func (l Levels) rangesFor(of sampleType, bands int) []Range {
	switch {
	case l.Gain != sameGain:
		return l.Relative
	case of == uint16Samples:
		return l.Uint16
	case of == floatSamples:
		return l.Float
	case l.NoUint8:
		return nil
	}
	return slices.Repeat([]Range{wholeUint8}, bands)
}

// anyRanges returns the ranges of some type that training had.
func (l Levels) anyRanges() []Range {
	for _, ranges := range [][]Range{l.Relative, l.Uint16, l.Float} {
		if len(ranges) > 0 {
			return ranges
		}
	}
	return []Range{wholeUint8}
}

// rangesOf chooses the ranges for an image, also if training had none of its sample type.
func (l Levels) rangesOf(h histogram) ([]Range, error) {
	if measured := l.rangesFor(h.sampleType, 1); len(measured) > 0 {
		return measured, nil
	}
	if h.sampleType == uint8Samples {
		return nil, errors.New("it has 8-bit samples, but the model was trained on 16-bit or float images " +
			"with a scale of their own; give it the image at its original depth")
	}
	used, whole := noValues, wholeUint16
	for _, values := range h.bands {
		used = used.union(usedRange(values))
	}
	if h.sampleType == floatSamples {
		whole = wholeFloat
	}
	// Converting between integers and floats usually keeps either the numbers or the whole range.
	if other := l.anyRanges(); l.NoUint8 && slices.ContainsFunc(other, used.resembles) {
		return other, nil
	}
	if !l.NoUint8 && used.fills(whole, 0) && used.Max > nearlyBlack*whole.High {
		return []Range{whole}, nil
	}
	return nil, fmt.Errorf("its samples run from %g to %g, on another scale than the model's training images; "+
		"save it at their depth, or train on images like this one", used.Min, used.Max)
}

// resembles reports whether the interval overlaps a range and is of its order of size.
func (i interval) resembles(r Range) bool {
	const order = 16
	return i.Min < r.High && r.Low < i.Max && i.width() < order*r.width() && r.width() < order*i.width()
}

// compare sets an image beside the profile. If it is on another scale, even one
// that has no ranges and so is refused, and its gain can be derived, it is scaled to match.
func (l Levels) compare(h histogram, ranges []Range, refusal error) (s Scale, err error) {
	p := l.Profile
	if refusal != nil {
		ranges = l.anyRanges()
	}
	s.ranges = make([]Range, len(p.Bands))
	inProfile := make([]tones, len(p.Bands))
	offScale, clipped := refusal != nil, float32(0)
	for band, b := range p.Bands {
		r, t := ranges[band%len(ranges)], h.tones(band)
		units := inUnits(r, l.Gain, t)
		s.ranges[band], inProfile[band] = l.Gain.of(t).applied(r), t.without(units)
		offScale = offScale || b.isOffScale(inProfile[band])
		if share := b.clippedShare(h.band(band), units); b.isClipped(share) {
			clipped = max(clipped, share)
		}
	}
	ratio := p.ratio(inProfile)
	switch {
	case p.Colour && h.grey && refusal == nil:
		s.Unlike = []string{"grey, but the training images were in colour"}
	case (offScale || clipped > 0) && l.Gain == sameGain && !withinNoise.holds(ratio) && p.fitsAfter(inProfile, ratio):
		for band, r := range s.ranges {
			s.ranges[band] = gain{factor: ratio}.applied(r)
		}
		s.Unlike = []string{describeRatio(ratio) + ", so it was scaled to match them"}
	case refusal != nil:
		return Scale{}, refusal
	case offScale && !withinNoise.holds(ratio):
		s.Unlike = []string{describeRatio(ratio)}
	case clipped > 0:
		s.Unlike = []string{fmt.Sprintf("%.0f%% of its pixels are clipped or outside the training images' range", 100*clipped)}
	case offScale:
		s.Unlike = []string{"one of its bands is far brighter or darker than in the training images"}
	}
	return s, nil
}

// withinNoise is the ratios of brightness that are no sign of another gain.
var withinNoise = interval{0.8, 1.25}
