package discover

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// guessClasses decides what each value in the masks stands for.
func (d *Draft) guessClasses(s *survey) error {
	soft := s.isSoftBinary()
	if soft {
		s.makeBinary()
	}
	named, order := d.nameValues(s)
	switch {
	case len(named) <= 2 && !soft && d.numbersObjects(s):
		d.choose("all values but 0 are one class, since the masks seem to give each object a value of its own; list them apart if they are classes")
		d.Classes = []Class{{"background", []string{"0"}, s.share(s.values[0])}, {"object", []string{"1.."}, 100 - s.share(s.values[0])}}
		return nil
	case len(s.values) > dataset.MaxClasses:
		return fmt.Errorf("the masks such as %s hold more than the limit of %d values, so they may be photographs; "+
			"a mask needs one value for each class", d.folder.path(d.labelFiles[0][0].Written), dataset.MaxClasses)
	}
	d.listClasses(s, named, order)
	if soft {
		d.choose("the masks have soft edges, so greys from 128 up are one class and darker ones the other")
		for i, class := range d.Classes {
			d.Classes[i].Values = []string{map[string]string{"0": darkHalf, "255": brightHalf}[class.Values[0]]}
		}
	}
	switch first := d.folder.path(d.labelFiles[0][0].Written); {
	case len(d.Classes) >= 2:
		return nil
	case s.masksWhere(func(t tally) bool { return t.lossy }) > 0:
		return fmt.Errorf("the masks such as %s show only one class; JPEG does not keep apart values as close as 0, 1 and 2, "+
			"so export such masks again as PNG", first)
	default:
		return fmt.Errorf("the masks such as %s hold only one class, and it takes two to learn from", first)
	}
}

func (d *Draft) listClasses(s *survey, named map[maskvalue.Value]string, order []maskvalue.Value) {
	values := slices.Clone(s.values)
	if len(values) == 3 && values[0] == 0 && values[1] == 1 && isLargest(values[2]) && s.masksWhere(func(t tally) bool {
		return t.firm[1] && t.firm[values[2]]
	}) == 0 && len(s.masks) > 1 && named == nil {
		d.choose("1 and %s are one class, since no mask has both", values[2])
		d.Classes = []Class{
			{"background", []string{"0"}, s.share(0)},
			{"foreground", []string{values[2].String(), "1"}, s.share(1) + s.share(values[2])},
		}
		return
	}
	void := d.guessVoid(s, named)
	for _, v := range values {
		if !slices.Contains(order, v) {
			order = append(order, v)
		}
	}
	for _, v := range order {
		class := Class{named[v], []string{v.String()}, s.share(v)}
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
	// Pixels that nothing marks get the first class.
	if at := slices.IndexFunc(d.Classes, func(c Class) bool { return isBackgroundName(c.Name) || c.Name == "" && c.Values[0] == "0" }); at > 0 {
		d.Classes = slices.Concat(d.Classes[at:at+1], d.Classes[:at], d.Classes[at+1:])
	}
	d.nameClasses(s)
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
	return slices.Contains([]string{"void", "ignore", "ignored", "unlabeled", "unlabelled"}, strings.Trim(strings.ToLower(name), "_*"))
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
			d.choose("pixels that are transparent or marked as no-data are void; make `transparent` a class if they are the background")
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
	case s.share(v) > 95 && s.isStrokes():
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
