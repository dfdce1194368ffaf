package discover

import (
	"image"
	"maps"
	"slices"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// A tally is what one mask holds.
type tally struct {
	file paths.Match
	page int

	pixels map[maskvalue.Value]int64
	// firm are the values that someone meant: those that fill a patch, and those
	// that neither compression nor a soft edge explains.
	firm       map[maskvalue.Value]bool
	solid      map[maskvalue.Value]bool            // those that fill a patch, as stored
	indices    map[maskvalue.Value]maskvalue.Value // each palette index's colour, if there is a palette
	soft       bool
	lossy      bool
	photograph bool // nearly every pixel differs from the one before

	greys   map[maskvalue.Value]int64 // by brightness, before shades are folded; only for a soft mask
	numbers []maskvalue.Value         // that it stores, sorted, before shades are folded
	compact int                       // how many of its values fill a good part of their bounding box, as one object does
	broad   bool                      // something other than black is wider than a brush stroke
	// Unless it is broad, the area and outline of all that is not black, and how many pieces that has.
	area, outline, pieces int
}

var black = maskvalue.Colour(0, 0, 0)

func tallyMask(mask *imageio.Stored) (tally, error) {
	p, err := maskvalue.NewPixels(mask)
	if err != nil {
		return tally{}, err
	}
	t := tally{pixels: map[maskvalue.Value]int64{}, firm: map[maskvalue.Value]bool{}, lossy: p.Lossy}
	side, spread := maskvalue.SolidSide, 0
	if p.Lossy {
		side, spread = 6, maskvalue.JPEGNoise/2
	}
	boxes := map[maskvalue.Value]image.Rectangle{}
	runs := 0
	for r := range p.Runs() {
		runs++
		t.pixels[r.Value] += int64(r.To - r.From)
		for at := r.From; at < r.To && !t.firm[r.Value]; at++ {
			t.firm[r.Value] = p.IsFlat(at, side, spread)
		}
		if c, ok := p.ColourOf(r.Value); r.Value != maskvalue.Transparent && (c.R|c.G|c.B != 0 || !ok && r.Value != 0) {
			boxes[r.Value] = boxes[r.Value].Union(image.Rect(r.From%p.Width, r.From/p.Width, (r.To-1)%p.Width+1, (r.To-1)/p.Width+1))
			t.measureStroke(p, r)
		}
	}
	for v, box := range boxes {
		t.compact += oneIf(4*t.pixels[v] >= int64(box.Dx()*box.Dy()))
	}
	t.numbers = slices.Sorted(maps.Keys(t.pixels))
	t.solid = maps.Clone(t.firm)
	var thin []maskvalue.Run
	for r := range p.Runs() {
		if !t.solid[r.Value] {
			thin = append(thin, r)
		}
	}
	known := func(v maskvalue.Value) bool { return t.solid[v] }
	t.soft = p.IsSoft(thin, known) && (p.Uint8 != nil || p.Colours == 3)
	for _, r := range thin {
		for at := r.From; at < r.To && !t.soft && !t.firm[r.Value]; at++ {
			t.firm[r.Value] = !p.IsBlend(at, known)
		}
	}
	if t.soft {
		const nearlyAll = 0.8
		t.photograph = float64(runs) > nearlyAll*float64(p.Width*p.Height)
		t.greys = map[maskvalue.Value]int64{}
		for v, n := range t.pixels {
			c, _ := p.ColourOf(v)
			t.greys[maskvalue.Value(max(c.R, c.G, c.B))] += n
		}
	}
	if t.soft && p.Palette == nil {
		t.foldShades()
	}
	if p.Palette != nil {
		t.indices = map[maskvalue.Value]maskvalue.Value{}
		for index := range t.pixels {
			t.indices[index] = maskvalue.InPalette(p.Palette, index)
		}
	}
	return t, nil
}

// measureStroke adds a run that is not black.
func (t *tally) measureStroke(p maskvalue.Pixels, r maskvalue.Run) {
	const strokeWidth = 16
	for at := r.From; at+strokeWidth <= r.To && !t.broad; at += maskvalue.SolidSide {
		t.broad = p.IsFlat(at, strokeWidth, 0)
	}
	if t.broad {
		return
	}
	touching, covered := false, 0
	for at := max(r.From-1, p.Width); at <= min(r.To, p.Width*p.Height-1); at++ {
		above := p.At(at-p.Width) == r.Value
		touching, covered = touching || above, covered+oneIf(above && at >= r.From && at < r.To)
	}
	t.area, t.outline, t.pieces = t.area+r.To-r.From, t.outline+2+2*(r.To-r.From-covered), t.pieces+oneIf(!touching)
}

// foldShades keeps a soft mask's tally small: of its thousands of odd shades,
// the commonest stands for all that are alike.
func (t *tally) foldShades() {
	const coarse = 0xe0e0e0 // the top three bits of each channel
	bucket := func(v maskvalue.Value) maskvalue.Value {
		if !v.IsColour() {
			v = v.Twin()
		}
		return v & coarse
	}
	commonest := map[maskvalue.Value]maskvalue.Value{}
	for _, v := range slices.Sorted(maps.Keys(t.pixels)) {
		if best, ok := commonest[bucket(v)]; v != maskvalue.Transparent && (!ok || t.pixels[v] > t.pixels[best]) {
			commonest[bucket(v)] = v
		}
	}
	t.rename(func(v maskvalue.Value) maskvalue.Value {
		if t.firm[v] || v == maskvalue.Transparent {
			return v
		}
		return commonest[bucket(v)]
	})
}

// rename counts each value under another.
func (t *tally) rename(to func(maskvalue.Value) maskvalue.Value) {
	pixels, firm := map[maskvalue.Value]int64{}, map[maskvalue.Value]bool{}
	for v, n := range t.pixels {
		pixels[to(v)] += n
		firm[to(v)] = firm[to(v)] || t.firm[v]
	}
	t.pixels, t.firm = pixels, firm
}
