package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/potts/potts/internal/suggest"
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

// An entry is a scalar of the file, with its place.
type entry struct {
	text string
	node *yaml.Node
}

type classEntry struct {
	name   entry
	values []entry
}

// A splitEntry has a file of names or patterns on the images' paths.
type splitEntry struct {
	list     entry
	patterns []entry
}

func (f *file) errorf(at *yaml.Node, format string, args ...any) error {
	if at == nil {
		return fmt.Errorf("%s: %s", f.path, fmt.Sprintf(format, args...))
	}
	return fmt.Errorf("%s:%d: %s", f.path, at.Line, fmt.Sprintf(format, args...))
}

func readFile(path string) (*file, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseFile(path, filepath.Dir(path), text)
}

var fileKeys = []string{"images", "masks", "classes", "ignore", "splits", "group", "mask_orientation"}

func parseFile(path, folder string, text []byte) (*file, error) {
	f := &file{path: path, folder: folder}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return nil, f.errorf(nil, "not a dataset file: %v", err)
	}
	err := f.eachKey(document.Content[0], "a dataset file", func(key entry, node *yaml.Node) (err error) {
		switch key.text {
		case "images":
			f.images, err = f.scalar(node, key.text)
		case "masks":
			f.masks, err = f.scalar(node, key.text)
		case "group":
			f.group, err = f.scalar(node, key.text)
		case "mask_orientation":
			if f.maskTurn, err = f.scalar(node, key.text); err == nil && !slices.Contains(maskTurns, f.maskTurn.text) {
				err = f.errorf(node, "mask_orientation cannot be %q; %s", f.maskTurn.text, suggest.Hint(f.maskTurn.text, maskTurns))
			}
		case "classes":
			err = f.parseClasses(node)
		case "ignore":
			if !isBlank(node) || commentedColour(key.node, node) != "" {
				f.ignore, err = f.values(key, node)
			}
		case "splits":
			err = f.parseSplits(node)
		default:
			err = f.errorf(key.node, "unknown key %q; %s", key.text, suggest.Hint(key.text, fileKeys))
		}
		return err
	})
	if err == nil && (f.images.node == nil || f.masks.node == nil) {
		err = f.errorf(nil, "a dataset file needs both images and masks, such as `images: images/*.jpg` and `masks: masks/*.png`")
	}
	return f, err
}

func isBlank(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Value == "" }

func (f *file) eachKey(node *yaml.Node, what string, use func(key entry, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return f.errorf(node, "%s must be lines of `key: value`", what)
	}
	for i := 0; i < len(node.Content); i += 2 {
		key, err := f.scalar(node.Content[i], "a key of "+what)
		if err == nil {
			err = use(key, node.Content[i+1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) scalar(node *yaml.Node, what string) (entry, error) {
	if node.Kind != yaml.ScalarNode {
		return entry{}, f.errorf(node, "%s must be a single value", what)
	}
	text := strings.TrimSpace(node.Value)
	if text == "" {
		return entry{}, f.errorf(node, "%s is empty", what)
	}
	return entry{text, node}, nil
}

// values reads one scalar or a list of them.
func (f *file) values(key entry, node *yaml.Node) ([]entry, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	entries := make([]entry, len(items))
	for i, item := range items {
		if isBlank(item) {
			colour := commentedColour(key.node, node, item)
			if colour == "" {
				colour = "#rrggbb"
			}
			return nil, f.errorf(item, "%s has no value; YAML takes an unquoted %s for a comment, so write %q", key.text, colour, colour)
		}
		var err error
		if entries[i], err = f.scalar(item, "each value of "+key.text); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// commentedColour finds a colour that YAML took for a comment.
func commentedColour(nodes ...*yaml.Node) string {
	for _, node := range nodes {
		word, _, _ := strings.Cut(strings.ReplaceAll(node.LineComment, ",", " "), " ")
		if v, ok := parseValue(word); ok && v.isColour() {
			return word
		}
	}
	return ""
}

func (f *file) parseClasses(node *yaml.Node) error {
	if isBlank(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return f.errorf(node, "classes must be lines of `name: value`, such as `grass: \"#008000\"` or `cell: 255`")
	}
	if len(node.Content)/2 > MaxClasses {
		return f.errorf(node, "%d classes is past the limit of %d", len(node.Content)/2, MaxClasses)
	}
	return f.eachKey(node, "classes", func(name entry, node *yaml.Node) error {
		values, err := f.values(name, node)
		if err == nil && len(values) == 0 {
			err = f.errorf(node, "class %s has no value", name.text)
		}
		f.classes = append(f.classes, classEntry{name, values})
		return err
	})
}

func (f *file) parseSplits(node *yaml.Node) error {
	if isBlank(node) {
		return nil
	}
	f.splits = map[string]splitEntry{}
	return f.eachKey(node, "splits", func(name entry, node *yaml.Node) (err error) {
		var split splitEntry
		switch {
		case !slices.Contains(splitNames, name.text):
			return f.errorf(name.node, "unknown split %q; %s", name.text, suggest.Hint(name.text, splitNames))
		case isBlank(node):
		case node.Kind == yaml.SequenceNode || strings.ContainsAny(node.Value, "*?") || isImageName(node.Value):
			split.patterns, err = f.values(name, node)
		default:
			split.list, err = f.scalar(node, name.text)
		}
		f.splits[name.text] = split
		return err
	})
}
