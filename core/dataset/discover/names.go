package discover

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

var namesFiles = regexp.MustCompile(`(?i)(class|label|categor|colou?r|legend|palette|names|objectinfo|^meta|^data).*\.(txt|csv|tsv|json|ya?ml)$|\.names$`)

// nameLists returns those of the files that may list the classes, those of one name together.
func (f *folder) nameLists(files []string) [][]string {
	const few = 20
	lists := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !f.mayListNames(name) })
	return spaced(inOrder(groupBy(lists, func(name string) string { return outline(path.Base(name)) })), few)
}

// mayListNames goes by a file's name, except that YOLO's YAML file may have any.
func (f *folder) mayListNames(file string) bool {
	if namesFiles.MatchString(path.Base(file)) {
		return true
	}
	if paths.Ext(file) != ".yaml" && paths.Ext(file) != ".yml" {
		return false
	}
	lines, _ := paths.ReadLines(f.path(file)) // an unreadable file is named as left out
	return slices.ContainsFunc(lines, func(l paths.Line) bool { return strings.HasPrefix(l.Text, "names:") })
}

// readNames gives none for a list of images, or for a file that cannot be read, which is then left out with the reason.
func (d *Draft) readNames(file string) []annotation.Name {
	if d.folder.whyForeign(file) != "" {
		return nil
	}
	names, _ := annotation.ReadNames(d.folder.path(file))
	isImage := func(name annotation.Name) bool {
		first, _, _ := strings.Cut(name.Text, " ")
		return isNumber(first) && strings.ContainsFunc(first, unicode.IsLetter) &&
			slices.ContainsFunc(d.imageFiles[0], func(m paths.Match) bool { return paths.Stem(path.Base(m.Written)) == paths.Stem(first) })
	}
	if slices.ContainsFunc(spaced(names, samples), isImage) {
		return nil
	}
	return names
}

// findMaskNames recognises masks that each have a list of names beside them, where the lists differ.
func (d *Draft) findMaskNames() bool {
	for _, lists := range d.folder.nameLists(d.unused(d.folder.files)) {
		name, listed := path.Base(lists[0]), setOf(lists)
		if all(d.labelFiles[0], func(m paths.Match) bool { return listed[path.Join(path.Dir(m.Written), name)] }) &&
			all(lists, func(list string) bool { return d.readNames(list) != nil }) &&
			len(groupBy(lists, func(list string) string { return fmt.Sprint(d.readNames(list)) })) > 1 {
			d.maskNames = name
			d.choose("each mask's values are named by the %s beside it, since those lists differ", name)
			return true
		}
	}
	return false
}

// nameValues takes names from the list that explains most of the masks' values. order has the values as it lists them.
func (d *Draft) nameValues(s *survey) (named map[maskvalue.Value]string, order []maskvalue.Value) {
	best := 0
	for _, lists := range d.folder.nameLists(d.unused(d.folder.files)) {
		names := d.readNames(lists[0])
		for way, values := range s.waysToMatch(names) {
			own, ownOrder := map[maskvalue.Value]string{}, []maskvalue.Value(nil)
			merit := 0
			for i, v := range values {
				if slices.Contains(s.values, v) && own[v] == "" {
					own[v], ownOrder = strings.Trim(names[i].Text, "_"), append(ownOrder, v)
					merit += evidence(v, way)
				}
			}
			if merit > best {
				best, named, order, d.namesFiles = merit, own, ownOrder, lists
			}
		}
	}
	if len(named) == 0 {
		return nil, nil
	}
	d.choose("class names come from %s", d.namesFiles[0])
	unused := every.Map(d.readNames(d.namesFiles[0]), func(name annotation.Name) string { return strings.Trim(name.Text, "_") })
	unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(inOrder(named), name) })
	if len(unused) > 0 {
		d.choose("no mask has the values that it gives for %s, so no class has those names", phrase.Some(unused))
	}
	return named, order
}

// absent stands for a name that no value in the masks has.
const absent = maskvalue.Transparent + 1

// The ways to give a name a value.
const (
	byColour = iota
	byNumber
	byPlace
)

// evidence is how much it speaks for a list that it names a value in a certain way.
func evidence(v maskvalue.Value, way int) int {
	switch {
	case v == 0 || v == black: // any list fits black
		return 1
	case way == byPlace:
		return 4
	}
	return 7
}

// waysToMatch gives each name a value: by the colour that the list gives it, by its number, and only where neither fits by its place.
func (s *survey) waysToMatch(names []annotation.Name) (ways [3][]maskvalue.Value) {
	match := func(fits func(listed, v maskvalue.Value) bool) []maskvalue.Value {
		return every.Map(names, func(name annotation.Name) maskvalue.Value {
			for _, v := range s.values {
				if slices.ContainsFunc(name.Values, func(listed maskvalue.Value) bool { return fits(listed, v) }) {
					return v
				}
			}
			return absent
		})
	}
	ways[byColour] = match(func(listed, v maskvalue.Value) bool { return listed.IsColour() && (v == listed || v == listed.Twin()) })
	ways[byNumber] = match(func(listed, v maskvalue.Value) bool { return !listed.IsColour() && s.index(v) == listed })
	hasNumbers := slices.ContainsFunc(names, func(name annotation.Name) bool { return len(name.Values) > 0 && !name.Values[0].IsColour() })
	coloursFit := slices.ContainsFunc(ways[byColour], func(v maskvalue.Value) bool { return v != absent && v != 0 && v != black })
	if !hasNumbers && !coloursFit && len(names) > 0 {
		ways[byPlace] = s.placeNames(names)
	}
	return ways
}

// placeNames numbers names in their order. The background is 0 wherever it is listed, and a list may leave it out.
func (s *survey) placeNames(names []annotation.Name) []maskvalue.Value {
	background := slices.IndexFunc(names, func(name annotation.Name) bool { return isBackgroundName(name.Text) })
	numbered := slices.DeleteFunc(slices.Clone(s.values), func(v maskvalue.Value) bool { return len(s.values) > 2 && isLargest(s.index(v)) })
	top := int(s.index(numbered[len(numbered)-1]))
	if len(numbered) == 2 && len(names) <= 2 {
		top = 1 // a binary mask may mark with any value
	}
	skipped := oneIf(background < 0 && top == len(names))
	if top >= len(names)+skipped || s.index(numbered[0]) < 0 && len(numbered) > 2 {
		return nil
	}
	values := make([]maskvalue.Value, len(names))
	for i := range names {
		place := i + skipped
		if i == background {
			place = 0
		} else if i < background {
			place++
		}
		at := slices.IndexFunc(numbered, func(v maskvalue.Value) bool { return int(s.index(v)) == place })
		if top == 1 && len(numbered) == 2 && place < 2 {
			at = place
		}
		values[i] = absent
		if at >= 0 {
			values[i] = numbered[at]
		}
	}
	return values
}

func isBackgroundName(name string) bool {
	return slices.Contains([]string{"background", "bg"}, strings.Trim(strings.ToLower(name), "_"))
}

// namesOfNumbers names labels that are numbers, as YOLO's are, from a list that has them all.
func (d *Draft) namesOfNumbers(labels []string) map[string]string {
	for _, lists := range d.folder.nameLists(d.unused(d.folder.files)) {
		names := map[string]string{}
		for place, name := range d.readNames(lists[0]) {
			number := strconv.Itoa(place)
			if len(name.Values) > 0 && !name.Values[0].IsColour() {
				number = name.Values[0].String()
			}
			names[number] = name.Text
		}
		if own := setOf(every.Map(labels, func(label string) string { return names[label] })); !own[""] && len(own) == len(labels) {
			d.namesFiles = lists
			d.choose("class names come from %s", lists[0])
			return names
		}
	}
	return nil
}
