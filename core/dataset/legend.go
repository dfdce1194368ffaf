package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// A legend maps the values of mask images to labels.
type legend struct {
	classes  []Class
	declared map[maskvalue.Value]uint8
	ranges   []labelledRange // for values that are not declared singly
	binary   bool            // it tells marked from unmarked, so ranges take colours too, by their brightness
	digest   string
	file     string // that declares it, for messages

	forLossy *legend // takes its place for JPEG files, if set

	shades []shade
	gap    int // the least distance between shades of different labels
}

type labelledRange struct {
	maskvalue.Range
	label uint8
}

func newLegend(f *file) (*legend, error) {
	l := &legend{declared: map[maskvalue.Value]uint8{}, file: f.path, binary: len(f.classes) == 2}
	for label, class := range f.classes {
		if len(class.values) == 0 {
			return nil, class.name.Errorf("class %s has no value; write its colour or number after its name, such as `%[1]s: 1`", class.name.text)
		}
		first, _ := maskvalue.Parse(class.values[0].text)
		if r, ok := maskvalue.ParseRange(class.values[0].text); ok {
			first = r.Typical()
		}
		l.classes = append(l.classes, Class{Name: class.name.text, Value: first.String()})
		for _, other := range slices.Backward(class.values) {
			if v, ok := maskvalue.Parse(other.text); ok && first.IsColour() && !v.IsColour() && v != maskvalue.Transparent {
				l.classes[label].Number = v.String()
			}
		}
		if err := l.declare(class.values, uint8(label)); err != nil {
			return nil, err
		}
	}
	if err := l.declare(f.ignore, raster.Ignored); err != nil {
		return nil, err
	}
	return l.finish(), nil
}

// listedLegend is for masks whose values a list names. A name without a value stands for its place in the list.
func listedLegend(names *labelNames, file string, list []annotation.Name) (*legend, error) {
	l := &legend{classes: names.classes, declared: map[maskvalue.Value]uint8{}, file: file}
	for place, name := range list {
		label, err := names.lookUp(name.Text, file)
		if err != nil {
			return nil, err
		}
		if name.Values == nil {
			name.Values = []maskvalue.Value{maskvalue.Value(place)}
		}
		for _, v := range name.Values {
			l.declared[v] = label
		}
	}
	return l.finish(), nil
}

// markingLegend is for a mask that marks one label: with the foreground values, or else with any but black.
func markingLegend(names *labelNames, foreground []entry, label uint8) (*legend, error) {
	l := &legend{classes: names.classes, declared: map[maskvalue.Value]uint8{}, file: names.file, binary: true}
	if len(foreground) == 0 {
		l.ranges = []labelledRange{{maskvalue.FromOne, label}}
		l.forLossy, _ = markingLegend(names, []entry{{text: "128..255"}}, label) // that range is sound
	}
	if err := l.declare(foreground, label); err != nil {
		return nil, err
	}
	l.ranges = append(l.ranges, labelledRange{maskvalue.Range{Low: math.MinInt32, High: maskvalue.Transparent}, names.background()})
	return l.finish(), nil
}

func (l *legend) declare(values []entry, label uint8) error {
	for _, e := range values {
		if r, ok := maskvalue.ParseRange(e.text); ok {
			for _, other := range l.ranges {
				if r.Has(other.Low) || other.Has(r.Low) {
					return e.Errorf("%s overlaps a range under %s", e.text, l.nameOf(other.label))
				}
			}
			l.ranges = append(l.ranges, labelledRange{r, label})
			continue
		}
		v, ok := maskvalue.Parse(e.text)
		if !ok {
			return e.Errorf("%q is no mask value; write a colour as \"#rrggbb\", a grey value or palette index as a whole number, "+
				"or a range as 128..255", e.text)
		}
		if earlier, taken := l.declared[v]; taken {
			return e.Errorf("%s is listed already, under %s; a list holds several values, and a colour is written \"#rrggbb\"", v, l.nameOf(earlier))
		}
		l.declared[v] = label
	}
	return nil
}

func (l *legend) finish() *legend {
	l.measureShades()
	l.digest = digestOf(l.declared, l.ranges, l.binary)
	return l
}

// background is the label of unmarked pixels: void if the masks are drawn on ignored black or transparency, and otherwise the first class.
func (l *legend) background() uint8 {
	label, ok := l.lookUp(0)
	if !ok {
		label = l.declared[maskvalue.Transparent]
	}
	if label == raster.Ignored {
		return label
	}
	return 0
}

func (l *legend) inRanges(v maskvalue.Value) (label uint8, ok bool) {
	if c, _ := v.RGBA(); v.IsColour() && (l.binary || v.IsGrey()) {
		v = maskvalue.Value(max(c.R, c.G, c.B))
	}
	for _, r := range l.ranges {
		if r.Has(v) {
			return r.label, true
		}
	}
	return 0, false
}

func (l *legend) nameOf(label uint8) string {
	if label == raster.Ignored {
		return "ignore"
	}
	return l.classes[label].Name
}

// lookUp takes a grey under either of its spellings.
func (l *legend) lookUp(v maskvalue.Value) (label uint8, ok bool) {
	label, ok = l.declared[v]
	if !ok {
		label, ok = l.declared[v.Twin()]
	}
	if !ok {
		label, ok = l.inRanges(v)
	}
	return label, ok
}

// lookUpDeep also takes an 8-bit value that was scaled up to 16 bits.
func (l *legend) lookUpDeep(v maskvalue.Value) (label uint8, ok bool) {
	label, ok = l.lookUp(v)
	if !ok && v.Narrowed() != v {
		label, ok = l.lookUp(v.Narrowed())
	}
	return label, ok
}

// labels turns a mask's pixels into labels.
func (l *legend) labels(mask *imageio.Stored) ([]uint8, strays, error) {
	mask = l.tinted(mask)
	if mask.Lossy && l.forLossy != nil {
		return l.forLossy.labels(mask)
	}
	pixels, err := maskvalue.NewPixels(mask)
	if err != nil {
		return nil, strays{}, err
	}
	lookUp := l.lookUp
	switch {
	case mask.Lossy && l.gap < maskvalue.LeastForJPEG:
		err = fmt.Errorf("JPEG does not keep apart class values that differ by only %d; export the masks again as PNG", l.gap)
	case mask.Palette != nil:
		lookUp, err = l.readPalette(mask)
	case mask.Uint16 != nil:
		lookUp = l.lookUpDeep
	}
	if err != nil {
		return nil, strays{}, err
	}
	labels := make([]uint8, mask.Width*mask.Height)
	var unknown []maskvalue.Run
	for r := range pixels.Runs() {
		label, ok := lookUp(r.Value)
		if mask.Valid != nil && !mask.Valid[r.From] {
			label, ok = l.labelOfMissing(lookUp, pixels.Beneath(r.From)), true
		}
		if !ok {
			label, unknown = raster.Ignored, append(unknown, r)
		}
		setAll(labels[r.From:r.To], label)
	}
	if unknown == nil {
		return labels, strays{}, nil
	}
	found, err := l.mendStrays(pixels, labels, unknown, func(v maskvalue.Value) bool { _, ok := lookUp(v); return ok })
	return labels, found, err
}

func setAll(labels []uint8, label uint8) {
	labels[0] = label
	for done := 1; done < len(labels); done *= 2 {
		copy(labels[done:], labels[:done])
	}
}

// readPalette decides what a palette mask's entries mean. A declared colour
// always counts. A declared number may be an index or, since programs that
// shrink a grey file give it a palette, a grey value; the reading that explains
// the whole palette wins, and failing that the one that explains the pixels.
func (l *legend) readPalette(mask *imageio.Stored) (func(maskvalue.Value) (uint8, bool), error) {
	look := func(index maskvalue.Value) maskvalue.Value { return maskvalue.InPalette(mask.Palette, index) }
	byColour := func(index maskvalue.Value) (uint8, bool) { return l.lookUp(look(index)) }
	byIndex := func(index maskvalue.Value) (label uint8, ok bool) {
		label, ok = l.declared[look(index)]
		if !ok {
			label, ok = l.declared[index]
		}
		if !ok {
			label, ok = l.inRanges(index)
		}
		return label, ok
	}
	explains := func(reading func(maskvalue.Value) (uint8, bool), indices []maskvalue.Value) bool {
		return !slices.ContainsFunc(indices, func(index maskvalue.Value) bool { _, ok := reading(index); return !ok })
	}
	var all, used []maskvalue.Value
	var seen [256]bool
	for r := range (maskvalue.Pixels{Stored: mask, Colours: 1}).Runs() {
		if r.Value != maskvalue.Transparent {
			seen[r.Value] = true
		}
	}
	for index := range maskvalue.Value(len(seen)) {
		if int(index) < len(mask.Palette) {
			all = append(all, index)
		}
		if seen[index] {
			used = append(used, index)
		}
	}
	switch {
	case !explains(byIndex, used):
		if slices.ContainsFunc(used, func(index maskvalue.Value) bool { _, ok := byColour(index); return !ok && !look(index).IsGrey() }) {
			return byIndex, nil
		}
		return byColour, nil
	case !explains(byColour, all):
		return byIndex, nil
	case l.ranges != nil && !slices.ContainsFunc(all, func(index maskvalue.Value) bool { return look(index).IsGrey() }):
		// A range explains any colour, but a palette with no grey, not even black, is only for display.
		return byIndex, nil
	}
	for _, index := range used {
		asGrey, _ := byColour(index)
		if asIndex, _ := byIndex(index); asGrey == raster.Ignored && asIndex != raster.Ignored {
			return nil, fmt.Errorf("its palette entry %s could be the index of %s or the ignored grey %s; "+
				"save it as 8-bit grey, or take %[3]s out of ignore", index, l.nameOf(asIndex), look(index).Twin())
		}
	}
	return byColour, nil
}
