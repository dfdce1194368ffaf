package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/potts/potts/core/imageio"
)

// A tally is what one mask holds.
type tally struct {
	pixels map[value]int64
	// firm are the values that someone meant: those that fill a patch, and those
	// that neither compression nor a soft edge explains.
	firm    map[value]bool
	indices map[value]value // each palette index's colour, if there is a palette
	soft    bool
	lossy   bool
	broad   bool // something other than black is wider than a brush stroke
}

var black = colourValue(0, 0, 0)

func tallyMask(mask *imageio.Stored) (tally, error) {
	p, err := newPixels(mask)
	if err != nil {
		return tally{}, err
	}
	const strokeWidth = 16
	t := tally{pixels: map[value]int64{}, firm: map[value]bool{}, lossy: p.Lossy}
	side, spread := solidSide, 0
	if p.Lossy {
		side, spread = 6, jpegNoise/2
	}
	for r := range p.runs() {
		t.pixels[r.value] += int64(r.to - r.from)
		for at := r.from; at < r.to && !t.firm[r.value]; at++ {
			t.firm[r.value] = p.isFlat(at, side, spread)
		}
		if c, _ := p.colourOf(r.value); r.value != transparent && c.R|c.G|c.B != 0 {
			for at := r.from; at+strokeWidth <= r.to && !t.broad; at += solidSide {
				t.broad = p.isFlat(at, strokeWidth, 0)
			}
		}
	}
	solid := maps.Clone(t.firm)
	var thin []run
	for r := range p.runs() {
		if !solid[r.value] {
			thin = append(thin, r)
		}
	}
	known := func(v value) bool { return solid[v] }
	t.soft = p.isSoft(thin, known) && (p.Uint8 != nil || p.colours == 3)
	for _, r := range thin {
		for at := r.from; at < r.to && !t.soft && !t.firm[r.value]; at++ {
			t.firm[r.value] = !p.isBlend(at, known)
		}
	}
	if t.soft && p.Palette == nil {
		t.foldShades()
	}
	if p.Palette != nil {
		t.indices = map[value]value{}
		for index := range t.pixels {
			t.indices[index] = paletteValue(p.Palette, index)
		}
	}
	return t, nil
}

// foldShades keeps a soft mask's tally small: of its thousands of odd shades,
// the commonest stands for all that are alike.
func (t *tally) foldShades() {
	const coarse = 0xe0e0e0 // the top three bits of each channel
	bucket := func(v value) value {
		if !v.isColour() {
			v = v.twin()
		}
		return v & coarse
	}
	commonest := map[value]value{}
	for _, v := range slices.Sorted(maps.Keys(t.pixels)) {
		if best, ok := commonest[bucket(v)]; v != transparent && (!ok || t.pixels[v] > t.pixels[best]) {
			commonest[bucket(v)] = v
		}
	}
	t.rename(func(v value) value {
		if t.firm[v] || v == transparent {
			return v
		}
		return commonest[bucket(v)]
	})
}

// rename counts each value under another.
func (t *tally) rename(to func(value) value) {
	pixels, firm := map[value]int64{}, map[value]bool{}
	for v, n := range t.pixels {
		pixels[to(v)] += n
		firm[to(v)] = firm[to(v)] || t.firm[v]
	}
	t.pixels, t.firm = pixels, firm
}

// A survey is what all the masks of a folder hold.
type survey struct {
	masks   []tally
	values  []value // that stand for a class or void, in label order
	pixels  map[value]int64
	total   int64
	indexOf map[value]value // the palette index of each colour, if all masks agree on it
	aliases map[value]value // the number that grey masks have for a colour, as a palette shows
}

func surveyMasks(paths []string) (*survey, error) {
	s := &survey{}
	var lock sync.Mutex
	err := firstFew(each(len(paths), func(i int) error {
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
	plain, colourOf := map[value]bool{}, map[value]value{}
	for _, t := range s.masks {
		for v := range t.pixels {
			if t.indices == nil && t.firm[v] {
				plain[v], plain[v.twin()] = true, true
			}
		}
	}
	s.indexOf = map[value]value{}
	coloursFit, indicesFit := 0, 0
	consistent, distinct := true, true
	for _, t := range s.masks {
		own := map[value]bool{}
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
			s.masks[i].rename(func(index value) value { return t.indices[index] })
		}
	}
	if byIndex || !consistent || len(plain) > 0 {
		s.indexOf = nil
	}
}

// joinThroughPalette counts numbers as their palette colours, if some masks have the one and some the other.
func (s *survey) joinThroughPalette(plain map[value]bool) {
	aliases, colourOf, both := map[value]value{}, map[value]value{}, false
	for colour, index := range s.indexOf {
		if slices.ContainsFunc(s.masks, func(t tally) bool { return t.indices == nil && !t.soft && t.firm[index] }) && colour.twin() != index {
			aliases[colour], colourOf[index] = index, colour
			both = both || plain[colour] && !isGrey(colour)
		}
	}
	if !both {
		return
	}
	s.aliases = aliases
	for i, t := range s.masks {
		if t.indices == nil && !t.soft {
			s.masks[i].rename(func(v value) value { return cmp.Or(colourOf[v], v) })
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
	coloured, seen := false, map[value]bool{}
	for _, t := range s.masks {
		for v := range t.pixels {
			c, _ := v.colour()
			coloured = coloured || t.firm[v] && v.isColour() && !isGrey(v) && (!t.soft || distance(c, rgb([]uint8{c.G, c.B, c.R})) > jpegNoise)
			seen[v], seen[v.twin()] = true, true
		}
	}
	spell := func(v value) value {
		if seen[v.narrowed()] {
			v = v.narrowed()
		}
		if v.isColour() != coloured {
			return v.twin()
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
	all, crisp, soft := map[value]int64{}, map[value]bool{}, map[value]bool{}
	anySoft := false
	for _, t := range s.masks {
		anySoft = anySoft || t.soft
		for v, n := range t.pixels {
			all[v], s.total = all[v]+n, s.total+n
			crisp[v] = crisp[v] || t.firm[v] && !t.soft || v == transparent
			soft[v] = soft[v] || t.firm[v] && t.soft
		}
	}
	commonest := slices.SortedFunc(maps.Keys(all), func(a, b value) int { return cmp.Or(cmp.Compare(all[b], all[a]), cmp.Compare(a, b)) })
	s.values = slices.DeleteFunc(slices.Clone(commonest), func(v value) bool { return !crisp[v] })
	for _, v := range commonest {
		if _, far := s.nearest(v); soft[v] && far > 2*jpegNoise && len(s.values) <= MaxClasses {
			s.values = append(s.values, v)
		}
	}
	for _, v := range commonest { // smoothed lines may be too thin to fill any patch
		if _, far := s.nearest(v); anySoft && len(s.values) < 2 && far > 3*snapReach {
			s.values = append(s.values, v)
		}
	}
	slices.SortFunc(s.values, func(a, b value) int { return cmp.Or(cmp.Compare(s.index(a), s.index(b)), cmp.Compare(a, b)) })
	s.pixels = map[value]int64{}
	for v, n := range all {
		if !crisp[v] && len(s.values) <= MaxClasses {
			v, _ = s.nearest(v)
		}
		s.pixels[v] += n
	}
}

// index is the number that a value has in its files, or -1 for a plain colour.
func (s *survey) index(v value) value {
	if !v.isColour() {
		return v
	}
	if index, ok := s.indexOf[v]; ok {
		return index
	}
	return -1
}

func (s *survey) nearest(v value) (best value, far int) {
	own, _ := v.colour()
	best, far = v, 256
	for _, other := range s.values {
		if c, ok := other.colour(); ok && distance(own, c) < far {
			best, far = other, distance(own, c)
		}
	}
	return best, far
}

// share is a value's part of all pixels, in percent.
func (s *survey) share(v value) float64 { return 100 * float64(s.pixels[v]) / float64(s.total) }

// masksWhere is the part of the masks, in percent, that pass a test.
func (s *survey) masksWhere(test func(tally) bool) float64 {
	n := 0
	for _, t := range s.masks {
		n += oneIf(test(t))
	}
	return 100 * float64(n) / float64(len(s.masks))
}
