package dataset

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/potts/potts/core/picture"
	"github.com/potts/potts/sdk/raster"
)

// A legend maps the values of mask images to labels.
type legend struct {
	classes  []Class
	declared map[value]uint8
	digest   string
	file     string // that declares it, for messages
}

func newLegend(f *file) (*legend, error) {
	l := &legend{declared: map[value]uint8{}, file: f.path}
	declare := func(e entry, label uint8) error {
		v, ok := parseValue(e.text)
		if !ok {
			return f.errorf(e.node, "%q is no mask value; write a colour as \"#rrggbb\", or a grey value or palette index as a whole number", e.text)
		}
		if earlier, taken := l.declared[v]; taken {
			return f.errorf(e.node, "%s is listed already, under %s; a list holds several values, and a colour is written \"#rrggbb\"", v, l.nameOf(earlier))
		}
		l.declared[v] = label
		return nil
	}
	for label, class := range f.classes {
		first, _ := parseValue(class.values[0].text)
		l.classes = append(l.classes, Class{Name: class.name.text, Value: first.String()})
		for _, e := range class.values {
			if err := declare(e, uint8(label)); err != nil {
				return nil, err
			}
		}
	}
	for _, e := range f.ignore {
		if err := declare(e, raster.Ignored); err != nil {
			return nil, err
		}
	}
	l.digest = digestOf(l.declared)
	return l, nil
}

func (l *legend) nameOf(label uint8) string {
	if label == raster.Ignored {
		return "ignore"
	}
	return l.classes[label].Name
}

// lookUp takes a grey under either of its spellings.
func (l *legend) lookUp(v value) (label uint8, ok bool) {
	if label, ok = l.declared[v]; !ok {
		label, ok = l.declared[v.twin()]
	}
	return label, ok
}

func (l *legend) undeclared(what string, at, width int) error {
	return fmt.Errorf("the value %s, at x=%d y=%d, is in neither classes nor ignore; add it to one of them in %s",
		what, at%width, at/width, l.file)
}

// labels turns a mask's pixels into labels.
func (l *legend) labels(mask *picture.Stored) ([]uint8, strays, error) {
	pixels, err := newPixels(mask)
	if err != nil {
		return nil, strays{}, err
	}
	lookUp := l.lookUp
	if mask.Palette != nil {
		if lookUp, err = l.readPalette(mask); err != nil {
			return nil, strays{}, err
		}
	}
	labels := make([]uint8, mask.Width*mask.Height)
	var unknown []run
	for r := range pixels.runs() {
		label, ok := lookUp(r.value)
		if !ok {
			label, unknown = raster.Ignored, append(unknown, r)
		}
		setAll(labels[r.from:r.to], label)
	}
	if unknown == nil {
		return labels, strays{}, nil
	}
	found, err := l.mendStrays(pixels, labels, unknown)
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
func (l *legend) readPalette(mask *picture.Stored) (func(value) (uint8, bool), error) {
	shade := func(index value) value { return paletteValue(mask.Palette, index) }
	byColour := func(index value) (uint8, bool) { return l.lookUp(shade(index)) }
	byIndex := func(index value) (label uint8, ok bool) {
		if label, ok = l.declared[shade(index)]; !ok {
			label, ok = l.declared[index]
		}
		return label, ok
	}
	explains := func(reading func(value) (uint8, bool), indices []value) bool {
		return !slices.ContainsFunc(indices, func(index value) bool { _, ok := reading(index); return !ok })
	}
	var all, used []value
	var seen [256]bool
	for r := range (pixels{Stored: mask, colours: 1}).runs() {
		seen[r.value] = true
	}
	for index := range value(len(seen)) {
		if int(index) < len(mask.Palette) {
			all = append(all, index)
		}
		if seen[index] {
			used = append(used, index)
		}
	}
	switch {
	case !explains(byIndex, used):
		if slices.ContainsFunc(used, func(index value) bool { _, ok := byColour(index); return !ok && !isGrey(shade(index)) }) {
			return byIndex, nil
		}
		return byColour, nil
	case !explains(byColour, all):
		return byIndex, nil
	}
	for _, index := range used {
		asGrey, _ := byColour(index)
		if asIndex, _ := byIndex(index); asGrey == raster.Ignored && asIndex != raster.Ignored {
			return nil, fmt.Errorf("its palette entry %s could be the index of %s or the ignored grey %s; "+
				"save it as 8-bit grey, or take %[3]s out of ignore", index, l.nameOf(asIndex), shade(index).twin())
		}
	}
	return byColour, nil
}

func isGrey(v value) bool { return v.twin() != v }

func paletteValue(palette []color.RGBA, index value) value {
	var c color.RGBA
	if int(index) < len(palette) {
		c = palette[index]
	}
	return colourValue(c.R, c.G, c.B)
}
