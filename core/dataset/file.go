package dataset

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// A file is what a dataset file says, checked for form but not against the data.
type file struct {
	path   string // for messages
	folder string // that its paths are relative to

	images, masks entry
	classes       []classEntry
	ignore        []entry
	splits        map[string]splitEntry
	group         entry
	maskTurn      entry // viewed or stored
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

func parseFile(path, folder string, root *yamlfile.Node) (*file, error) {
	f := &file{path: path, folder: folder}
	if root.Kind == yamlfile.Map {
		if err := root.CheckKeys("images", "masks", "classes", "ignore", "splits", "group", "mask_orientation"); err != nil {
			return nil, err
		}
	}
	if root.Get("images") == nil || root.Get("masks") == nil {
		return nil, f.errorf("a dataset file needs both images and masks, such as `images: images/*.jpg` and `masks: masks/*.png`")
	}
	read := func(key string, into *entry) (err error) {
		if node := root.Get(key); node != nil {
			*into, err = scalar(node, key)
		}
		return err
	}
	errs := []error{
		read("images", &f.images), read("masks", &f.masks), read("group", &f.group), read("mask_orientation", &f.maskTurn),
		f.parseClasses(root.Get("classes")), f.parseSplits(root.Get("splits")),
	}
	if turn := f.maskTurn; turn.text != "" && !slices.Contains(maskTurns, turn.text) {
		errs = append(errs, turn.Errorf("mask_orientation cannot be %q; %s", turn.text, suggest.Hint(turn.text, maskTurns)))
	}
	var err error
	f.ignore, err = scalars(root.Get("ignore"), "ignore")
	return f, errors.Join(append(errs, err)...)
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
		if entries[i], err = scalar(item, what); err != nil {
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
