package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// guessClasses decides what each value in the masks stands for.
func (d *Draft) guessClasses(s *survey, names []string) error {
	if len(s.values) > MaxClasses {
		return fmt.Errorf("the masks in %s hold more than the limit of %d values, so they may be photographs or number each object; "+
			"a mask needs one value for each class", d.masks, MaxClasses)
	}
	named, order, err := d.readNames(s, names)
	if err != nil {
		return err
	}
	values := slices.Clone(s.values)
	if len(values) == 3 && values[0] == 0 && values[1] == 1 && isLargest(values[2]) && s.masksWhere(func(t tally) bool {
		return t.firm[1] && t.firm[values[2]]
	}) == 0 && len(s.masks) > 1 && named == nil {
		d.choose("1 and %s are one class, since no mask has both", values[2])
		d.Classes = []DraftClass{
			{"background", []string{"0"}, s.share(0)},
			{"foreground", []string{values[2].String(), "1"}, s.share(1) + s.share(values[2])},
		}
		return nil
	}
	if named == nil && s.numbersObjects() {
		d.choose("all numbers from 1 up are one class, since each mask counts from 1 to a number of its own, as masks that number " +
			"each object do; list them apart if they are classes")
		d.Classes = []DraftClass{{"background", []string{"0"}, s.share(0)}, {"object", every.Map(values[1:], maskvalue.Value.String), 100 - s.share(0)}}
		return nil
	}
	void := d.guessVoid(s, named)
	for _, v := range values {
		if !slices.Contains(order, v) {
			order = append(order, v)
		}
	}
	for _, v := range order {
		class := DraftClass{named[v], []string{v.String()}, s.share(v)}
		if index, ok := s.aliases[v]; ok {
			class.Values = append(class.Values, index.String())
		}
		if isVoidName(class.Name) {
			d.choose("%s is void, since it is named %s; move it to classes if it is one", v, class.Name)
		}
		if slices.Contains(void, v) || isVoidName(class.Name) {
			d.Ignored = append(d.Ignored, class)
		} else {
			d.Classes = append(d.Classes, class)
		}
	}
	d.nameClasses(s)
	return nil
}

// numbersObjects recognises instance masks. Among many classes some mask would skip one.
func (s *survey) numbersObjects() bool {
	const manyValues, manyCounts = 8, 3
	counts := map[int]bool{}
	for _, t := range s.masks {
		for v := range t.pixels {
			if v < 0 || int(v) >= len(t.pixels) {
				return false
			}
		}
		if len(t.pixels) > 1 {
			counts[len(t.pixels)] = true
		}
	}
	return len(s.values) > manyValues && len(counts) >= manyCounts && s.values[0] == 0
}

// vocVoid is the colour of index 255 in Pascal VOC's palette.
var vocVoid = maskvalue.Colour(224, 224, 192)

// hasVOCColours reports whether all classes have colours from the start of Pascal VOC's palette.
func (s *survey) hasVOCColours() bool {
	const belowTopTwoBits = 0x3f3f3f
	return len(s.values) > 2 && !slices.ContainsFunc(s.values, func(v maskvalue.Value) bool { return v != vocVoid && v&belowTopTwoBits != 0 })
}

func isLargest(v maskvalue.Value) bool { return v == math.MaxUint8 || v == math.MaxUint16 }

func isVoidName(name string) bool {
	return slices.Contains([]string{"void", "ignore", "ignored", "unlabeled", "unlabelled"}, strings.Trim(strings.ToLower(name), "_"))
}

// guessVoid picks the values that mean "not labelled".
func (d *Draft) guessVoid(s *survey, named map[maskvalue.Value]string) (void []maskvalue.Value) {
	const smallIndex = 100
	others := slices.DeleteFunc(slices.Clone(s.values), func(v maskvalue.Value) bool {
		return v == maskvalue.Transparent || isLargest(s.index(v)) || !v.IsColour() && v < 0
	})
	indexed := len(others) >= 2 && !slices.ContainsFunc(others, func(v maskvalue.Value) bool { return s.index(v) < 0 || s.index(v) > smallIndex }) &&
		s.index(others[1])-s.index(others[0]) < 32
	for _, v := range s.values {
		switch {
		case named[v] != "":
		case v == vocVoid && slices.Contains(others, v) && s.hasVOCColours():
			d.choose("%s is void, as in Pascal VOC, whose colours these are", v)
			void = append(void, v)
		case v.IsColour() && v.IsGrey() && v != black && len(s.values) > 2 && slices.Contains(others, v):
			d.choose("the grey %s (%.2g%% of the pixels) is a class, since nothing names it as void; "+
				"move it to ignore if it marks unlabelled pixels, as grey or white does in some tools", v, s.share(v))
		case slices.Contains(others, v):
		case v == maskvalue.Transparent && len(s.values) == 2:
			d.choose("transparent pixels are a class, since there is only one other value")
		case v == maskvalue.Transparent:
			d.choose("transparent pixels are void, as in a layer that was painted on; make them a class if they are the background")
			void = append(void, v)
		case indexed:
			d.choose("%s is void, since it stands apart from the small numbers of the classes, as in Pascal VOC", s.index(v))
			void = append(void, v)
		}
	}
	dark := slices.IndexFunc(s.values, func(v maskvalue.Value) bool { return v == 0 || v == black })
	if dark < 0 || named[s.values[dark]] != "" {
		return void
	}
	v, name := s.values[dark], "black"
	if v == 0 {
		name = "0"
	}
	if isVoid, why := s.blackIsVoid(v, len(void)); isVoid {
		d.choose("%s is void, since %s; move it to classes if it is one", name, why)
		void = append(void, v)
	} else {
		d.choose("%s is a class, since %s; move it to ignore if it marks unlabelled pixels", name, why)
	}
	return void
}

func (s *survey) blackIsVoid(v maskvalue.Value, voids int) (isVoid bool, why string) {
	leads := s.masksWhere(func(t tally) bool { return t.pixels[v] == slices.Max(slices.Collect(maps.Values(t.pixels))) })
	switch {
	case len(s.values)-voids <= 2:
		return false, "there is only one other class"
	case voids > 0:
		return false, "another value marks void"
	case s.share(v) > 95 && s.masksWhere(func(t tally) bool { return t.broad }) == 0:
		return true, fmt.Sprintf("it covers %.1f%% and the rest is thin strokes, like scribbles", s.share(v))
	case s.index(v) == 0 && s.index(s.values[1]) < 32:
		return false, "numbered classes usually start at 0"
	case leads > 50:
		return false, fmt.Sprintf("like a background it is the largest part of %.0f%% of the masks", leads)
	case v == 0:
		return false, "it is one of several grey levels"
	}
	return true, fmt.Sprintf("it covers %.2g%% of the pixels and, unlike a background, is seldom the largest part of a mask", s.share(v))
}

// nameClasses makes up the names that no file gave.
func (d *Draft) nameClasses(s *survey) {
	if len(d.Classes) == 2 && d.Classes[1].Values[0] == maskvalue.Transparent.String() {
		slices.Reverse(d.Classes)
	}
	taken := map[string]bool{}
	for i, class := range d.Classes {
		v, _ := maskvalue.Parse(class.Values[0])
		switch {
		case class.Name != "":
		case i == 1 && len(d.Classes) == 2 && d.Classes[0].Name == "background":
			class.Name = "foreground"
		case v == 0 || v == black || v == maskvalue.Transparent:
			class.Name = "background"
		case s.index(v) >= 0:
			class.Name = "class_" + s.index(v).String()
		default:
			class.Name = "class_" + strings.TrimPrefix(v.String(), "#")
		}
		if taken[class.Name] {
			class.Name += "_" + strings.TrimPrefix(v.String(), "#")
		}
		d.Classes[i].Name, taken[class.Name] = class.Name, true
	}
}
