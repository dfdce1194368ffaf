package dataset

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
)

// A file is what a dataset file says, checked for form but not against the data.
type file struct {
	path   string // for messages
	folder string // that its paths are relative to

	images entry
	bands  []entry // patterns for the files of further bands
	axes   entry

	dimensions, unit entry
	spacing          []entry
	reading          imageio.Reading // what those four and `validity` say

	masks      []maskEntry
	maskNames  entry   // the name of a list that lies beside each mask
	foreground []entry // the values with which a mask for one class marks it
	attribute  entry   // the property that holds a feature's label
	layer      entry   // of a GeoPackage
	maskTurn   entry   // viewed or stored
	blankMasks entry   // background or unlabelled

	classes []classEntry
	ignore  []entry

	// Patterns on the images' paths.
	allBackground, leaveOut []entry

	splits map[string]splitEntry
	group  entry
}

// What a blank mask can mean.
const (
	asBackground = "background"
	asUnlabelled = "unlabelled"
)

// A maskEntry is a pattern for labels. With a label, its masks mark that one.
type maskEntry struct {
	entry
	label string
}

// An entry is a single value of the file. Its text is empty if it is absent.
type entry struct {
	yamlfile.Place
	text string
}

type classEntry struct {
	name   entry
	values []entry // none if the classes are a list of names
}

// A splitEntry has a file of names or patterns on the images' paths.
type splitEntry struct {
	list     entry
	patterns []entry
}

func readFile(path string) (*file, error) {
	root, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parseFile(path, filepath.Dir(path), root)
}

// Parse opens the data set of a dataset file's text, as if that lay in a folder.
func Parse(text []byte, folder string, seed uint64) (*Dataset, error) {
	root, err := yamlfile.Parse(folder, text)
	if err != nil {
		return nil, err
	}
	dropLines(root)
	f, err := parseFile(folder, folder, root)
	if err != nil {
		return nil, err
	}
	return assemble(f, seed)
}

// dropLines keeps messages from pointing into a file that does not exist.
func dropLines(node *yamlfile.Node) {
	node.Place = yamlfile.Place{File: node.File}
	for _, item := range node.Items {
		dropLines(item)
	}
	for _, pair := range node.Pairs {
		dropLines(pair.Key)
		dropLines(pair.Value)
	}
}

func parseFile(path, folder string, root *yamlfile.Node) (*file, error) {
	f := &file{path: path, folder: folder}
	singles := map[string]*entry{
		"axes": &f.axes, "dimensions": &f.dimensions, "unit": &f.unit, "mask_names": &f.maskNames, "attribute": &f.attribute,
		"layer": &f.layer, "mask_orientation": &f.maskTurn, "blank_masks": &f.blankMasks, "group": &f.group,
	}
	lists := map[string]*[]entry{
		"images": &f.bands, "spacing": &f.spacing, "foreground": &f.foreground, "ignore": &f.ignore, "all_background": &f.allBackground, "leave_out": &f.leaveOut,
	}
	if root.Kind == yamlfile.Map {
		known := slices.Concat([]string{"masks", "classes", "splits", "validity"}, slices.Sorted(maps.Keys(lists)), slices.Sorted(maps.Keys(singles)))
		if err := root.CheckKeys(known...); err != nil {
			return nil, err
		}
	}
	errs := []error{f.parseMasks(root.Get("masks")), f.parseClasses(root.Get("classes")), f.parseSplits(root.Get("splits"))}
	for _, pair := range root.Pairs {
		var err error
		if key := pair.Key.Text; singles[key] != nil {
			*singles[key], err = scalar(pair.Value, key)
		} else if lists[key] != nil {
			*lists[key], err = scalars(pair.Value, key)
		}
		errs = append(errs, err)
	}
	errs = append(errs, f.maskTurn.checkChoice("mask_orientation", maskTurns...), f.blankMasks.checkChoice("blank_masks", asBackground, asUnlabelled))
	validity, badValidity := ParseValidity(root.Get("validity"))
	errs = append(errs, f.parseReading(), badValidity)
	f.reading.Validity = validity
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(f.bands) == 0 || len(f.masks) == 0 {
		return nil, f.errorf("a dataset file needs both images and masks, such as `images: images/*.jpg` and `masks: masks/*.png`")
	}
	f.images, f.bands = f.bands[0], f.bands[1:]
	return f, nil
}

func (e entry) checkChoice(key string, choices ...string) error {
	if e.text == "" || slices.Contains(choices, e.text) {
		return nil
	}
	return e.Errorf("%s cannot be %q; %s", key, e.text, suggest.Hint(e.text, choices))
}

func (f *file) parseMasks(node *yamlfile.Node) error {
	switch {
	case node == nil:
		return nil
	case node.Kind == yamlfile.List:
		return node.Errorf("masks is one pattern or, for a mask for each class, lines of `class: pattern` with no dashes")
	case node.Kind != yamlfile.Map:
		pattern, err := scalar(node, "masks")
		f.masks = []maskEntry{{entry: pattern}}
		return err
	}
	var errs []error
	for _, pair := range node.Pairs {
		label, err := scalar(pair.Key, "a class")
		pattern, patternErr := scalar(pair.Value, "class "+label.text)
		f.masks, errs = append(f.masks, maskEntry{pattern, label.text}), append(errs, err, patternErr)
	}
	return phrase.FirstFew(errs)
}

func (f *file) errorf(format string, args ...any) error {
	return yamlfile.Place{File: f.path}.Errorf(format, args...)
}

func scalar(node *yamlfile.Node, what string) (entry, error) {
	if colour := commentedColour(node); colour != "" {
		return entry{}, node.Errorf("%s has no value, because YAML took the unquoted %s for a comment; write %[2]q", what, colour)
	}
	text := strings.TrimSpace(node.Text)
	switch {
	case node.Kind == yamlfile.List || node.Kind == yamlfile.Map:
		return entry{}, node.Errorf("%s needs a single value here, not %s", what, node.Flow())
	case node.Kind == yamlfile.Null || text == "":
		return entry{}, node.Errorf("%s has no value", what)
	}
	return entry{node.Place, text}, nil
}

// scalars reads one value, a list of them, or none.
func scalars(node *yamlfile.Node, what string) ([]entry, error) {
	items := node.List()
	if node != nil && commentedColour(node) != "" {
		items = []*yamlfile.Node{node}
	}
	entries := make([]entry, len(items))
	for i, item := range items {
		var err error
		entries[i], err = scalar(item, what)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func commentedColour(node *yamlfile.Node) string {
	word, _, _ := strings.Cut(strings.ReplaceAll(node.Comment, ",", " "), " ")
	if v, ok := maskvalue.Parse(word); ok && v.IsColour() && node.Kind == yamlfile.Null {
		return word
	}
	return ""
}

func (f *file) parseClasses(node *yamlfile.Node) error {
	if node.Absent() {
		return nil
	}
	if n := len(node.Pairs) + len(node.Items); n > MaxClasses {
		return node.Errorf("%d classes is past the limit of %d", n, MaxClasses)
	}
	if node.Kind == yamlfile.Scalar || slices.ContainsFunc(node.Items, func(item *yamlfile.Node) bool { return item.Kind == yamlfile.Map }) {
		return node.Errorf("classes must be lines of `name: value` with no dashes, such as `grass: \"#008000\"` or `cell: 255`")
	}
	var errs []error
	for _, item := range node.Items {
		name, err := scalar(item, "a class")
		f.classes, errs = append(f.classes, classEntry{name: name}), append(errs, err)
	}
	for _, pair := range node.Pairs {
		name, err := scalar(pair.Key, "a class")
		values, valuesErr := scalars(pair.Value, "class "+name.text)
		f.classes, errs = append(f.classes, classEntry{name, values}), append(errs, err, valuesErr)
	}
	return phrase.FirstFew(errs)
}

func (f *file) parseSplits(node *yamlfile.Node) error {
	if node.Absent() {
		return nil
	}
	if node.Get("val") != nil {
		return node.Get("val").Errorf(`unknown key "val"; did you mean "validation"?`)
	}
	err := node.CheckKeys(splitNames...)
	f.splits = map[string]splitEntry{}
	for i := 0; i < len(node.Pairs) && err == nil; i++ {
		name, value := node.Pairs[i].Key.Text, node.Pairs[i].Value
		var split splitEntry
		if value.Kind != yamlfile.Scalar || strings.ContainsAny(value.Text, "*?") || paths.IsImageName(value.Text) {
			split.patterns, err = scalars(value, name)
		} else {
			split.list, err = scalar(value, name)
		}
		f.splits[name] = split
	}
	return err
}
