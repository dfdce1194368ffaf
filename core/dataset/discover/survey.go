package discover

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/internal/phrase"
)

// A survey is what all the masks of a folder hold.
type survey struct {
	masks   []tally
	values  []maskvalue.Value // that stand for a class or void, in label order
	pixels  map[maskvalue.Value]int64
	total   int64
	indexOf map[maskvalue.Value]maskvalue.Value // the palette index of each colour, if all masks agree on it
	aliases map[maskvalue.Value]maskvalue.Value // the number that grey masks have for a colour, as a palette shows
}

// survey reads every mask. A huge one counts as a mask for each of its blocks, and a volume for each of its slices.
func (d *Draft) survey() (*survey, error) {
	masks := slices.Concat(d.labelFiles...)
	tallies := make([][]tally, len(masks))
	err := phrase.FirstFew(every.InParallel(len(masks), func(i int) error {
		path := d.folder.path(masks[i].Written)
		file, err := imageio.OpenAs(path, imageio.Reading{Axes: d.axes}.ForMask())
		if err != nil {
			return err
		}
		for page, header := range file.Headers() {
			for _, box := range header.Blocks(imageio.BlockPixels) {
				stored, err := file.StoredBox(page, box)
				if err != nil {
					return err
				}
				for slice := range stored.Slices() {
					t, err := tallyMask(slice)
					if err != nil {
						return fmt.Errorf("%s: %w", path, err)
					}
					t.file, t.page = masks[i], page
					tallies[i] = append(tallies[i], t)
				}
			}
		}
		return nil
	}))
	if err != nil {
		return nil, err
	}
	s := &survey{masks: slices.Concat(tallies...)}
	d.dropPhotographs(s)
	s.readPalettes()
	s.unifyGreys()
	d.dropPlaceholders(s)
	s.findValues()
	return s, nil
}

// dropPhotographs leaves out the images whose masks are photographs, if those are the exception.
func (d *Draft) dropPhotographs(s *survey) {
	const exception = 25 // percent
	if s.masksWhere(func(t tally) bool { return t.photograph }) > exception {
		return
	}
	var names []string
	keys := map[string]bool{}
	for _, t := range s.masks {
		if t.photograph && !keys[keyOf(t.file)] {
			keys[keyOf(t.file)], names = true, append(names, t.file.Written)
		}
	}
	if names == nil {
		return
	}
	for _, m := range d.imageFiles[0] {
		if keys[keyOf(m)] {
			d.leaveOut = append(d.leaveOut, escape(m.Written))
		}
	}
	d.choose("leave_out names the images of masks that look like photographs (%s)", phrase.Some(names))
	s.masks = slices.DeleteFunc(s.masks, func(t tally) bool { return keys[keyOf(t.file)] })
}

// commonest sorts values by their number of pixels.
func commonest(pixels map[maskvalue.Value]int64) []maskvalue.Value {
	return slices.SortedFunc(maps.Keys(pixels), func(a, b maskvalue.Value) int { return cmp.Or(cmp.Compare(pixels[b], pixels[a]), cmp.Compare(a, b)) })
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
	commonest := commonest(all)
	s.values = slices.DeleteFunc(slices.Clone(commonest), func(v maskvalue.Value) bool { return !crisp[v] })
	for _, v := range commonest {
		if _, far := s.nearest(v); soft[v] && far > 2*maskvalue.JPEGNoise && len(s.values) <= dataset.MaxClasses {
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
		if !crisp[v] && len(s.values) <= dataset.MaxClasses {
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
