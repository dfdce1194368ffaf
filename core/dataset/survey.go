package dataset

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"sync"

	"github.com/potts/potts/core/imageio"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// A tally is what one mask holds.
type tally struct {
	pixels map[maskvalue.Value]int64
	// firm are the values that someone meant: those that fill a patch, and those
	// that neither compression nor a soft edge explains.
	firm    map[maskvalue.Value]bool
	indices map[maskvalue.Value]maskvalue.Value // each palette index's colour, if there is a palette
	soft    bool
	lossy   bool
	broad   bool // something other than black is wider than a brush stroke
}

var black = maskvalue.Colour(0, 0, 0)

func tallyMask(mask *imageio.Stored) (tally, error) {
	p, err := maskvalue.NewPixels(mask)
	if err != nil {
		return tally{}, err
	}
	const strokeWidth = 16
	t := tally{pixels: map[maskvalue.Value]int64{}, firm: map[maskvalue.Value]bool{}, lossy: p.Lossy}
	side, spread := maskvalue.SolidSide, 0
	if p.Lossy {
		side, spread = 6, maskvalue.JPEGNoise/2
	}
	for r := range p.Runs() {
		t.pixels[r.Value] += int64(r.To - r.From)
		for at := r.From; at < r.To && !t.firm[r.Value]; at++ {
			t.firm[r.Value] = p.IsFlat(at, side, spread)
		}
		if c, _ := p.ColourOf(r.Value); r.Value != maskvalue.Transparent && c.R|c.G|c.B != 0 {
			for at := r.From; at+strokeWidth <= r.To && !t.broad; at += maskvalue.SolidSide {
				t.broad = p.IsFlat(at, strokeWidth, 0)
			}
		}
	}
	solid := maps.Clone(t.firm)
	var thin []maskvalue.Run
	for r := range p.Runs() {
		if !solid[r.Value] {
			thin = append(thin, r)
		}
	}
	known := func(v maskvalue.Value) bool { return solid[v] }
	t.soft = p.IsSoft(thin, known) && (p.Uint8 != nil || p.Colours == 3)
	for _, r := range thin {
		for at := r.From; at < r.To && !t.soft && !t.firm[r.Value]; at++ {
			t.firm[r.Value] = !p.IsBlend(at, known)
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

// A survey is what all the masks of a folder hold.
type survey struct {
	masks   []tally
	values  []maskvalue.Value // that stand for a class or void, in label order
	pixels  map[maskvalue.Value]int64
	total   int64
	indexOf map[maskvalue.Value]maskvalue.Value // the palette index of each colour, if all masks agree on it
	aliases map[maskvalue.Value]maskvalue.Value // the number that grey masks have for a colour, as a palette shows
}

func surveyMasks(paths []string) (*survey, error) {
	s := &survey{}
	var lock sync.Mutex
	err := phrase.FirstFew(every.InParallel(len(paths), func(i int) error {
		file, err := imageio.Open(paths[i])
		if err != nil {
			return err
		}
		for page := range file.Headers() {
			stored, err := file.Stored(page)
			if err != nil {
				return err
			}
			t, err := tallyMask(stored)
			if err != nil {
				return fmt.Errorf("%s: %w", paths[i], err)
			}
			lock.Lock()
			s.masks = append(s.masks, t) // nothing depends on their order
			lock.Unlock()
		}
		return nil
	}))
	if err != nil {
		return nil, err
	}
	s.readPalettes()
	s.unifyGreys()
	s.findValues()
	return s, nil
}

// readPalettes takes palette masks by colour, unless their indices fit the
// other masks better or their colours do not tell the indices apart.
func (s *survey) readPalettes() {
	plain, colourOf := map[maskvalue.Value]bool{}, map[maskvalue.Value]maskvalue.Value{}
	for _, t := range s.masks {
		for v := range t.pixels {
			if t.indices == nil && t.firm[v] {
				plain[v], plain[v.Twin()] = true, true
			}
		}
	}
	s.indexOf = map[maskvalue.Value]maskvalue.Value{}
	coloursFit, indicesFit := 0, 0
	consistent, distinct := true, true
	for _, t := range s.masks {
		own := map[maskvalue.Value]bool{}
		for index, colour := range t.indices {
			coloursFit, indicesFit = coloursFit+oneIf(plain[colour]), indicesFit+oneIf(plain[index])
			distinct, own[colour] = distinct && !own[colour], true
			before, seen := colourOf[index]
			earlier, taken := s.indexOf[colour]
			consistent = consistent && (!seen || before == colour) && (!taken || earlier == index)
			colourOf[index], s.indexOf[colour] = colour, index
		}
	}
	if consistent {
		s.joinThroughPalette(plain)
	}
	byIndex := len(s.aliases) == 0 && (indicesFit > coloursFit || !distinct && len(plain) == 0)
	for i, t := range s.masks {
		if t.indices != nil && !byIndex {
			s.masks[i].rename(func(index maskvalue.Value) maskvalue.Value { return t.indices[index] })
		}
	}
	if byIndex || !consistent || len(plain) > 0 {
		s.indexOf = nil
	}
}

// joinThroughPalette counts numbers as their palette colours, if some masks have the one and some the other.
func (s *survey) joinThroughPalette(plain map[maskvalue.Value]bool) {
	aliases, colourOf, both := map[maskvalue.Value]maskvalue.Value{}, map[maskvalue.Value]maskvalue.Value{}, false
	for colour, index := range s.indexOf {
		if slices.ContainsFunc(s.masks, func(t tally) bool { return t.indices == nil && !t.soft && t.firm[index] }) && colour.Twin() != index {
			aliases[colour], colourOf[index] = index, colour
			both = both || plain[colour] && !colour.IsGrey()
		}
	}
	if !both {
		return
	}
	s.aliases = aliases
	for i, t := range s.masks {
		if t.indices == nil && !t.soft {
			s.masks[i].rename(func(v maskvalue.Value) maskvalue.Value { return cmp.Or(colourOf[v], v) })
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// unifyGreys spells greys as colours among colours and otherwise as numbers, of 8 bits if some masks are.
func (s *survey) unifyGreys() {
	coloured, seen := false, map[maskvalue.Value]bool{}
	for _, t := range s.masks {
		for v := range t.pixels {
			c, _ := v.RGBA()
			coloured = coloured || t.firm[v] && v.IsColour() && !v.IsGrey() && (!t.soft || maskvalue.Distance(c, color.RGBA{c.G, c.B, c.R, 255}) > maskvalue.JPEGNoise)
			seen[v], seen[v.Twin()] = true, true
		}
	}
	spell := func(v maskvalue.Value) maskvalue.Value {
		if seen[v.Narrowed()] {
			v = v.Narrowed()
		}
		if v.IsColour() != coloured {
			return v.Twin()
		}
		return v
	}
	for i := range s.masks {
		s.masks[i].rename(spell)
	}
}

// findValues takes the firm values of crisp masks as they are. Those of soft
// masks come in clusters, of which the commonest value stands for each.
func (s *survey) findValues() {
	all, crisp, soft := map[maskvalue.Value]int64{}, map[maskvalue.Value]bool{}, map[maskvalue.Value]bool{}
	anySoft := false
	for _, t := range s.masks {
		anySoft = anySoft || t.soft
		for v, n := range t.pixels {
			all[v], s.total = all[v]+n, s.total+n
			crisp[v] = crisp[v] || t.firm[v] && !t.soft || v == maskvalue.Transparent
			soft[v] = soft[v] || t.firm[v] && t.soft
		}
	}
	commonest := slices.SortedFunc(maps.Keys(all), func(a, b maskvalue.Value) int { return cmp.Or(cmp.Compare(all[b], all[a]), cmp.Compare(a, b)) })
	s.values = slices.DeleteFunc(slices.Clone(commonest), func(v maskvalue.Value) bool { return !crisp[v] })
	for _, v := range commonest {
		if _, far := s.nearest(v); soft[v] && far > 2*maskvalue.JPEGNoise && len(s.values) <= MaxClasses {
			s.values = append(s.values, v)
		}
	}
	for _, v := range commonest { // smoothed lines may be too thin to fill any patch
		if _, far := s.nearest(v); anySoft && len(s.values) < 2 && far > 3*maskvalue.SnapReach {
			s.values = append(s.values, v)
		}
	}
	slices.SortFunc(s.values, func(a, b maskvalue.Value) int { return cmp.Or(cmp.Compare(s.index(a), s.index(b)), cmp.Compare(a, b)) })
	s.pixels = map[maskvalue.Value]int64{}
	for v, n := range all {
		if !crisp[v] && len(s.values) <= MaxClasses {
			v, _ = s.nearest(v)
		}
		s.pixels[v] += n
	}
}

// index is the number that a value has in its files, or -1 for a plain colour.
func (s *survey) index(v maskvalue.Value) maskvalue.Value {
	if !v.IsColour() {
		return v
	}
	if index, ok := s.indexOf[v]; ok {
		return index
	}
	return -1
}

func (s *survey) nearest(v maskvalue.Value) (best maskvalue.Value, far int) {
	own, _ := v.RGBA()
	best, far = v, 256
	for _, other := range s.values {
		if c, ok := other.RGBA(); ok && maskvalue.Distance(own, c) < far {
			best, far = other, maskvalue.Distance(own, c)
		}
	}
	return best, far
}

// share is a value's part of all pixels, in percent.
func (s *survey) share(v maskvalue.Value) float64 {
	return 100 * float64(s.pixels[v]) / float64(s.total)
}

// masksWhere is the part of the masks, in percent, that pass a test.
func (s *survey) masksWhere(test func(tally) bool) float64 {
	n := 0
	for _, t := range s.masks {
		n += oneIf(test(t))
	}
	return 100 * float64(n) / float64(len(s.masks))
}
