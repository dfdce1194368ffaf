package intensity

import (
	"fmt"
	"slices"
)

// A Profile is a short account of the training images, by which one that lies far outside them is known.
type Profile struct {
	// Colour says that they had three bands, and nearly all were in colour.
	Colour bool          `json:"colour,omitempty"`
	Bands  []bandProfile `json:"bands"`

	PixelSizes pixelSizes `json:"pixel_sizes,omitzero"`
}

// A bandProfile has values in units of their range's width, in which all sample
// types compare and a ratio is still a gain.
type bandProfile struct {
	// The least and the greatest, over the images, of their tones.
	Dark   interval `json:"dark"`
	Median interval `json:"median"`
	Bright interval `json:"bright"`

	Values interval `json:"values"` // of all pixels
	// Clipped is the greatest share of an image's pixels that sat at the top of Values.
	Clipped float32 `json:"clipped,omitempty"`
}

// inUnits is the gain that takes an image's samples to a profile's units, given
// a band's range and the rule that goes with it.
func inUnits(r Range, rule GainRule, t tones) gain {
	g := rule.of(t)
	g.factor *= r.width()
	return g
}

func (t tones) without(g gain) tones {
	return tones{g.remove(t.dark), g.remove(t.median), g.remove(t.bright)}
}

func newProfile(surveys []survey, bands int, levels Levels) *Profile {
	if len(surveys) == 0 {
		return &Profile{}
	}
	greys := 0
	for _, s := range surveys {
		if s.grey {
			greys++
		}
	}
	p := &Profile{Colour: bands == 3 && greys*10 < len(surveys), Bands: make([]bandProfile, bands)}
	for band := range p.Bands {
		b := bandProfile{Dark: noValues, Median: noValues, Bright: noValues, Values: noValues}
		units := make([]gain, len(surveys))
		for i, s := range surveys {
			units[i] = inUnits(levels.rangesFor(s.sampleType, bands)[band], levels.Gain, s.tones(band))
			t, values := s.tones(band).without(units[i]), s.band(band)
			if s.tones(band) != (tones{}) { // a black image says nothing of the scale
				b.Dark, b.Median, b.Bright = b.Dark.with(t.dark), b.Median.with(t.median), b.Bright.with(t.bright)
			}
			b.Values = b.Values.with(units[i].remove(values[0])).with(units[i].remove(values[len(values)-1]))
		}
		for i, s := range surveys {
			b.Clipped = max(b.Clipped, b.clippedShare(s.band(band), units[i]))
		}
		p.Bands[band] = b
	}
	return p
}

// clippedShare is the share of sorted values that lie well outside those of
// training, or that share one greatest value which is as high as any there.
func (b bandProfile) clippedShare(sorted []float32, units gain) float32 {
	const slack = 0.1
	near := b.Values.grown(slack * b.Values.width())
	rank := func(v float32) int {
		at, _ := slices.BinarySearchFunc(sorted, v, func(own, v float32) int {
			if units.remove(own) < v {
				return -1
			}
			return 1
		})
		return at
	}
	top := units.remove(sorted[len(sorted)-1])
	below, above := rank(near.Min), 0
	if top >= b.Values.Max {
		above = len(sorted) - rank(min(top, near.Max))
	}
	return min(1, float32(below+above)/float32(len(sorted)))
}

// isClipped reports whether far more of an image is clipped than of any training image.
func (b bandProfile) isClipped(share float32) bool { return share > 2*b.Clipped+0.1 }

// isOffScale reports whether an image's darks, middle and brights are all far
// brighter, or all far darker, than in every training image. An image that shows
// just one class, be it the brightest, is not.
func (b bandProfile) isOffScale(t tones) bool {
	const far = 1.5
	if b.Dark.isEmpty() || b.Dark.Min <= 0 || t.dark <= 0 {
		return false // ratios mean nothing
	}
	return t.dark > far*b.Dark.Max && t.median > far*b.Median.Max && t.bright > far*b.Bright.Max ||
		far*t.dark < b.Dark.Min && far*t.median < b.Median.Min && far*t.bright < b.Bright.Min
}

// ratio is how many times as bright as the training images an image is, by the medians of its bands.
func (p *Profile) ratio(bands []tones) float32 {
	var own, usual float32
	for band, b := range p.Bands {
		own, usual = own+bands[band].median, usual+(b.Median.Min+b.Median.Max)/2
	}
	return own / usual
}

// fitsAfter reports whether the training images all have about the same tones,
// and an image has them too once a gain is divided out. Only then is the gain known.
func (p *Profile) fitsAfter(bands []tones, ratio float32) bool {
	const tolerance = 0.15 // of the distance from dark to bright
	for band, b := range p.Bands {
		t, slack := bands[band].without(gain{factor: ratio}), tolerance*(b.Bright.Min-b.Dark.Max)
		if !(ratio > 0 && !b.Median.isEmpty() && b.Median.width() <= slack &&
			b.Dark.grown(slack).holds(t.dark) && b.Median.grown(slack).holds(t.median) && b.Bright.grown(slack).holds(t.bright)) {
			return false
		}
	}
	return true
}

// describeRatio puts a gain into words.
func describeRatio(ratio float32) string {
	word := "brighter"
	if ratio < 1 {
		word, ratio = "darker", 1/ratio
	}
	return fmt.Sprintf("about %s times %s than the training images", describeTimes(ratio), word)
}

func describeTimes(ratio float32) string {
	if ratio < 10 {
		return fmt.Sprintf("%.1f", ratio)
	}
	return fmt.Sprintf("%.0f", ratio)
}
