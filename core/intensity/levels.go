// Package intensity turns stored samples into the floats from 0 to 1 that stages read.
//
// [Measure] looks at the training images once, and the model keeps the [Levels]
// that it finds. [Levels.For] then gives each image its [Scale], which fills
// fields and says how the image differs from the training data.
package intensity

import "math"

// Levels are what a model knows of its training images' intensities. The zero
// Levels are those of 8-bit images, of which nothing else is known.
type Levels struct {
	// One scale, by which a value means the same in every image. Each has a
	// range for each band, if training had such images.
	Uint16 []Range `json:"uint16,omitempty"`
	Float  []Range `json:"float,omitempty"`
	// NoUint8 says that deep samples were stretched and no 8-bit image was seen,
	// so nothing tells how 0 to 255 would compare with them.
	NoUint8 bool `json:"no_uint8,omitempty"`

	// Gain, if set, gives each image a scale of its own. Relative then has the
	// range of each band after the image's gain is divided out.
	Gain     GainRule `json:"gain,omitempty"`
	Relative []Range  `json:"relative,omitempty"`

	// Profile is nil in the first release's models.
	Profile *Profile `json:"profile,omitempty"`
}

// A Range maps the samples of one band to levels. It is linear from Low to High.
// Beyond them it follows its tails, or without tails it clips.
type Range struct {
	Low   float32 `json:"low"`
	High  float32 `json:"high"`
	Below Tail    `json:"below,omitzero"`
	Above Tail    `json:"above,omitzero"`
}

// A Tail maps the samples beyond one end of a range, so that rare far values
// neither flatten the rest nor become equal to each other. It is linear as far as
// any class lies, and then rises ever more slowly. Its sizes are in units of the
// range's width.
type Tail struct {
	Reach float32 `json:"reach"` // of its linear part
	Room  float32 `json:"room"`  // the levels that it takes, with spareRoom
}

// spareRoom is the part of a tail for all that lies beyond its reach, such as hot pixels.
const spareRoom = 1.0 / 32

// The ranges of samples that are left as they are.
var (
	wholeUint8  = Range{High: math.MaxUint8}
	wholeUint16 = Range{High: math.MaxUint16}
	wholeFloat  = Range{High: 1}
)

func (r Range) width() float32 { return r.High - r.Low }

// level is between 0 and 1 for any sample, and 0 for NaN.
func (r *Range) level(v float32) float32 {
	x := (v - r.Low) / r.width()
	switch {
	case v >= r.High:
		x = 1 + r.Above.rise(x-1)
	case v <= r.Low:
		x = -r.Below.rise(-x)
	case v != v:
		return 0
	}
	return min(1, (r.Below.Room+x)/(r.Below.Room+1+r.Above.Room))
}

func (t Tail) rise(excess float32) float32 {
	switch {
	case t.Room == 0 || !(excess > 0):
		return 0
	case excess <= t.Reach:
		return (t.Room - spareRoom) * excess / t.Reach
	}
	return t.Room - spareRoom/float32(1+math.Log(float64(excess/t.Reach)))
}

// An interval is the values from Min to Max.
type interval struct {
	Min float32 `json:"min"`
	Max float32 `json:"max"`
}

// noValues is the interval that adds nothing to a union.
var noValues = interval{math.MaxFloat32, -math.MaxFloat32}

func (i interval) isEmpty() bool  { return i.Min > i.Max }
func (i interval) width() float32 { return i.Max - i.Min }

func (i interval) with(v float32) interval { return i.union(interval{v, v}) }

func (i interval) union(other interval) interval {
	return interval{min(i.Min, other.Min), max(i.Max, other.Max)}
}

func (i interval) grown(margin float32) interval { return interval{i.Min - margin, i.Max + margin} }

func (i interval) holds(v float32) bool { return v >= i.Min && v <= i.Max }

// fills reports whether the interval lies about within a type's whole range, and covers that share of it.
func (i interval) fills(whole Range, share float32) bool {
	const overshoot = 0.02 // as resampling leaves
	return i.Min >= -overshoot*whole.High && i.Max <= (1+overshoot)*whole.High && i.width() >= share*whole.High
}
