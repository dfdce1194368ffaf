package precomputed

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// content is what a file's numbers mean.
type content string

const (
	probabilities content = "probabilities"
	logits        content = "logits"
)

// overshoot is how far outside [0, 1] bicubic resizing can carry a probability.
const overshoot = 0.25

// guess tells probabilities from logits by a sample of the whole file, so that
// all the tiles of an image agree.
func guess(a *array) (content, error) {
	const pieces, pieceLength = 64, 256
	values := make([]float32, min(pieceLength, a.Len()))
	raw := make([]byte, len(values)*a.Size)
	var least, most float32
	for piece := range pieces {
		if err := a.read(values, piece*(a.Len()-len(values))/(pieces-1), raw); err != nil {
			return "", err
		}
		least, most = min(least, slices.Min(values)), max(most, slices.Max(values))
	}
	switch {
	case least < -overshoot || math.IsNaN(float64(least)): // logits allow the rest, so the NaN is what gets reported
		return logits, nil
	case most > 1+overshoot && !a.wholeNumbers():
		return "", fmt.Errorf("its values reach %v and are not negative, so they could be logits or scaled probabilities; set values to one of the two", most)
	}
	return probabilities, nil
}

// A conversion turns a file's numbers into log-probabilities.
type conversion struct {
	holds    content
	single   bool // only the second of two channels was read
	anyScale bool // probabilities of several channels need not be below 1
	floor    float32
}

func (c conversion) apply(threads int, f raster.Field) error {
	failures := make([]error, f.Height)
	parallel.For(threads, f.Height, func(_, y int) {
		row := f.Row(y)
		if at := c.firstUnfit(row); at >= 0 {
			failures[y] = c.refusal(row[at], f.X+at/f.Channels, f.Y+y)
			return
		}
		if c.holds == logits { // a lone logit is against a zero, which the first channel holds
			kernel.Clamp(row, row, -math.MaxFloat32/2, math.MaxFloat32/2)
			kernel.Softmax(row, row, f.Channels)
		}
		for ; len(row) > 0; row = row[f.Channels:] {
			c.normalise(row[:f.Channels])
		}
		kernel.Log(f.Row(y), f.Row(y))
	})
	return cmp.Or(failures...)
}

// firstUnfit is the place of the first value that the file should not hold, or −1.
func (c conversion) firstUnfit(values []float32) int {
	var low, high float32 = -overshoot, 1 + overshoot
	switch {
	case c.holds == logits:
		low, high = float32(math.Inf(-1)), float32(math.Inf(1))
	case c.anyScale && !c.single:
		high = math.MaxFloat32 / float32(len(values))
	}
	return slices.IndexFunc(values, func(v float32) bool { return !(v >= low && v <= high) })
}

func (c conversion) refusal(value float32, x, y int) error {
	remedy := "that is no probability; if the file holds logits, set values to logits"
	if math.IsNaN(float64(value)) {
		remedy = "where the model has no answer, give every class the same value"
	}
	return fmt.Errorf("it has %v at row %d, column %d: %s", value, y, x, remedy)
}

// normalise makes a pixel's probabilities sum to 1, with none much below the floor.
func (c conversion) normalise(pixel []float32) {
	if c.single {
		pixel[0] = 1 - pixel[1]
	}
	var given, kept float32
	for _, p := range pixel {
		if p > 0 {
			given += p
		}
	}
	least := max(c.floor*given, 1e-35) // a pixel of zeros becomes uniform
	for i, p := range pixel {
		if p < least {
			pixel[i] = least
		}
		kept += pixel[i]
	}
	for i := range pixel {
		pixel[i] /= kept
	}
}
