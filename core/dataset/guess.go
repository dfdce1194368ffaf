package dataset

import (
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	void := d.guessVoid(s, named)
	for _, v := range values {
		if !slices.Contains(order, v) {
			order = append(order, v)
		}
	}
	for _, v := range order {
		class := DraftClass{named[v], []string{v.String()}, s.share(v)}
		if slices.Contains(void, v) || isVoidName(class.Name) {
			d.Ignored = append(d.Ignored, class)
		} else {
			d.Classes = append(d.Classes, class)
		}
	}
	d.nameClasses(s)
	return nil
}

func isLargest(v value) bool { return v == math.MaxUint8 || v == math.MaxUint16 }

func isVoidName(name string) bool {
	return slices.Contains([]string{"void", "ignore", "ignored", "unlabeled", "unlabelled"}, strings.Trim(strings.ToLower(name), "_"))
}

// guessVoid picks the values that mean "not labelled".
func (d *Draft) guessVoid(s *survey, named map[value]string) (void []value) {
	const smallIndex = 100
	others := slices.DeleteFunc(slices.Clone(s.values), func(v value) bool {
		return v == transparent || isLargest(s.index(v)) || !v.isColour() && v < 0
	})
	indexed := len(others) >= 2 && !slices.ContainsFunc(others, func(v value) bool { return s.index(v) < 0 || s.index(v) > smallIndex }) &&
		s.index(others[1])-s.index(others[0]) < 32
	for _, v := range s.values {
		switch {
		case slices.Contains(others, v) || named[v] != "":
		case v == transparent && len(s.values) == 2:
			d.choose("transparent pixels are a class, since there is only one other value")
		case v == transparent:
			d.choose("transparent pixels are void, as in a layer that was painted on; make them a class if they are the background")
			void = append(void, v)
		case indexed:
			d.choose("%s is void, since it stands apart from the small numbers of the classes, as in Pascal VOC", s.index(v))
			void = append(void, v)
		}
	}
	dark := slices.IndexFunc(s.values, func(v value) bool { return v == 0 || v == black })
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

func (s *survey) blackIsVoid(v value, voids int) (isVoid bool, why string) {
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
	if len(d.Classes) == 2 && d.Classes[1].Values[0] == transparent.String() {
		slices.Reverse(d.Classes)
	}
	taken := map[string]bool{}
	for i, class := range d.Classes {
		v, _ := parseValue(class.Values[0])
		switch {
		case class.Name != "":
		case v == 0 || v == black || v == transparent:
			class.Name = "background"
		case len(d.Classes) == 2 && d.Classes[0].Name == "background":
			class.Name = "foreground"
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

// readNames takes names from CVAT's labelmap.txt, whose lines are name:r,g,b::,
// or from a list of one name for each number. order has the values that it lists.
func (d *Draft) readNames(s *survey, files []string) (named map[value]string, order []value, err error) {
	for _, known := range []string{"labelmap.txt", "class_names.txt", "classes.txt", "labels.txt"} {
		at := slices.IndexFunc(files, func(name string) bool { return strings.EqualFold(path.Base(name), known) })
		if at < 0 {
			continue
		}
		lines, err := readLines(filepath.Join(d.folder, files[at]))
		if err != nil {
			return nil, nil, err
		}
		lines = slices.DeleteFunc(lines, func(l line) bool { return strings.HasPrefix(l.text, "#") || l.text == voidLabel })
		named = map[value]string{}
		numbered := !slices.ContainsFunc(s.values, func(v value) bool { return s.index(v) < 0 || int(s.index(v)) >= len(lines) && s.index(v) != 255 })
		for number, l := range lines {
			name, v, ok := l.text, value(number), false
			if known == "labelmap.txt" {
				if name, v, ok = parseLabelMapLine(l.text); !ok {
					return nil, nil, fmt.Errorf("%s: expected name:r,g,b:: and found %q", l.place, l.text)
				}
			}
			if v, ok = s.valueFor(v, value(number), numbered); ok && named[v] == "" {
				named[v], order = strings.Trim(name, "_"), append(order, v)
			}
		}
		if len(order) > 0 {
			d.choose("class names come from %s; those that no mask has are left out", files[at])
			return named, order, nil
		}
	}
	return nil, nil, nil
}

func parseLabelMapLine(text string) (name string, v value, ok bool) {
	fields := strings.Split(text, ":")
	for i := 1; i < len(fields); i++ { // a name may have colons of its own
		var r, g, b uint8
		if _, err := fmt.Sscanf(strings.ReplaceAll(fields[i], " ", ""), "%d,%d,%d", &r, &g, &b); err == nil {
			return strings.TrimSpace(strings.Join(fields[:i], ":")), colourValue(r, g, b), true
		}
	}
	return "", 0, false
}

// valueFor finds the value in the masks that a listed colour or, failing that, a line's number stands for.
func (s *survey) valueFor(listed, number value, numbered bool) (value, bool) {
	byNumber := numbered && (!listed.isColour() || !s.values[0].isColour())
	at := slices.IndexFunc(s.values, func(v value) bool {
		if byNumber {
			return s.index(v) == number
		}
		return listed.isColour() && (v == listed || v == listed.twin())
	})
	if at < 0 {
		return 0, false
	}
	return s.values[at], true
}

// The names that people give to the lists or folders of each split.
var splitSynonyms = [][]string{{"train", "training"}, {"val", "valid", "validation", "validate"}, {"test", "testing"}}

// guessSplits lists the ways of splitting that the folder suggests, the likeliest first.
func guessSplits(files []string, labelled []*item) (ways [][3]string) {
	byFolder := map[string][3]string{}
	for _, name := range files {
		for split, synonyms := range splitSynonyms {
			if lists := byFolder[path.Dir(name)]; slices.Contains(synonyms, strings.TrimSuffix(strings.ToLower(path.Base(name)), ".txt")) {
				lists[split] = name
				byFolder[path.Dir(name)] = lists
			}
		}
	}
	// Pascal VOC has lists for other tasks beside those for segmentation.
	folders := slices.Sorted(maps.Keys(byFolder))
	slices.SortStableFunc(folders, func(a, b string) int { return labelScore(b) - labelScore(a) })
	for _, folder := range folders {
		ways = append(ways, byFolder[folder])
	}
	var patterns [3]string
	for _, it := range labelled {
		split, pattern := splitFolder(it.match.written)
		if split < 0 || patterns[split] != "" && patterns[split] != pattern {
			return ways
		}
		patterns[split] = pattern
	}
	return append(ways, patterns)
}

// splitFolder finds a folder in a path that is named after a split, and returns a pattern for all below it.
func splitFolder(name string) (split int, pattern string) {
	folders := strings.Split(path.Dir(name), "/")
	for depth, folder := range folders {
		for split, synonyms := range splitSynonyms {
			if slices.ContainsFunc(words.FindAllString(strings.ToLower(folder), -1), func(word string) bool { return slices.Contains(synonyms, word) }) {
				return split, strings.Repeat("*/", depth) + folder + "/**"
			}
		}
	}
	return -1, ""
}
