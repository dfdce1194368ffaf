package annotation

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// A Name is an entry in a list of classes.
type Name struct {
	Text   string
	Values []maskvalue.Value // the number and the colour that the list gives it, if any
}

// ReadNames reads a list of classes: text or CSV with a line for each, or JSON or YAML.
// A file of some other kind gives no names.
func ReadNames(file string) ([]Name, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	return parseNames(file, strings.ToValidUTF8(string(text), "\uFFFD"))
}

func parseNames(file, text string) ([]Name, error) {
	if !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(file))) {
		if names, isTable := namesInTable(text); isTable {
			return names, nil
		}
		return namesInLines(text), nil
	}
	var document yaml.Node // JSON is YAML, and a node keeps the order of keys
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &document); err != nil {
		return nil, fmt.Errorf("%s is not well formed: %s", file, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	root := document.Content[0]
	return namesInNode(cmp.Or(child(root, "labels", "classes", "names", "categories", "id2label"), root)), nil
}

// Whole numbers and hexadecimal colours before or after a name, with what parts them.
const (
	separator = `[\s,;:=|()\[\]"]`
	number    = `(?:-?\d+|#[0-9a-fA-F]{6})`
)

var (
	numbers  = regexp.MustCompile(number)
	nameLine = regexp.MustCompile(`^((?:` + separator + `*` + number + separator + `)*)` + separator + `*(.*?)((?:` + separator + `+` + number + `)*)` + separator + `*$`)
	// CVAT's labelmap.txt has name:r,g,b:parts:actions.
	labelMapLine = regexp.MustCompile(`^(.*:\s*\d+\s*,\s*\d+\s*,\s*\d+)\s*:[^:]*:[^:]*$`)
)

func namesInLines(text string) []Name {
	var plain, valued []Name
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if strings.Trim(line, `-=,;"`) == "" || strings.HasPrefix(line, "```") || line == Void || line[0] == '#' && !numbers.MatchString(line[:min(len(line), len("#rrggbb"))]) {
			continue
		}
		plain = append(plain, Name{Text: strings.Trim(line, `",;`)})
		parts := nameLine.FindStringSubmatch(labelMapLine.ReplaceAllString(line, "$1"))
		if values := valuesOf(numbers.FindAllString(parts[1]+" "+parts[3], -1)); values != nil && parts[2] != "" {
			valued = append(valued, Name{parts[2], values})
		}
	}
	// A header has no values. Where most lines have none, a number is part of a name, as in "grade 2".
	if 2*len(valued) > len(plain) && !sameText(valued) {
		return valued
	}
	switch isRow := func(name Name) bool { return strings.ContainsAny(name.Text, ",;\t") }; {
	case len(plain) == 1 && isRow(plain[0]): // all on one line
		return namesInLines(strings.NewReplacer(",", "\n", ";", "\n", "\t", "\n").Replace(plain[0].Text))
	case 2*len(slices.DeleteFunc(slices.Clone(plain), isRow)) <= len(plain): // a table of something else
		return nil
	}
	if nameHeader.MatchString(plain[0].Text) {
		return plain[1:]
	}
	return plain
}

// sameText reports whether names would be alike without their numbers, like "grade 1" and "grade 2".
func sameText(names []Name) bool {
	return len(names) > 1 && names[len(names)-1].Text == names[len(names)-2].Text
}

// valuesOf reads a number, a colour, or a number and then a colour.
func valuesOf(fields []string) (values []maskvalue.Value) {
	for len(fields) > 0 && len(values) < 2 {
		v, _ := maskvalue.Parse(fields[0])
		used := 1
		if len(fields) == 3 || len(fields) > 3 && len(values) > 0 {
			var r, g, b uint8
			if _, err := fmt.Sscan(strings.Join(fields, " "), &r, &g, &b); err == nil {
				v, used = maskvalue.Colour(r, g, b), len(fields)
			}
		}
		values, fields = append(values, v), fields[used:]
	}
	return values
}

// child is the value of the first of the keys that a mapping has.
func child(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				return node.Content[i+1]
			}
		}
	}
	return nil
}

// namesInNode reads a list of names or of objects, a mapping from numbers to names, or one from names to values.
func namesInNode(node *yaml.Node) (names []Name) {
	for i, item := range node.Content {
		var name Name
		switch {
		case node.Kind == yaml.SequenceNode:
			name = Name{cmp.Or(child(item, "name", "title", "label"), item).Value, nil}
			if item.Kind == yaml.MappingNode {
				name.Values = valuesInNode(item)
			}
		case i%2 == 0:
			continue
		case isNumber(node.Content[i-1].Value):
			name = Name{cmp.Or(child(item, "name", "title", "label"), item).Value, valuesInNode(node.Content[i-1])}
		case valuesInNode(item) == nil:
			return nil
		default:
			name = Name{node.Content[i-1].Value, valuesInNode(item)}
		}
		name.Text = strings.TrimSpace(name.Text)
		if name.Text == "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func valuesInNode(node *yaml.Node) (values []maskvalue.Value) {
	switch {
	case node == nil:
	case node.Kind == yaml.MappingNode:
		return append(valuesInNode(child(node, "value", "pixel_value", "index", "id")), valuesInNode(child(node, "color", "colour", "rgb"))...)
	case node.Kind == yaml.ScalarNode:
		if v, ok := maskvalue.Parse(node.Value); ok {
			values = append(values, v)
		}
	case len(node.Content) == 3 && isNumber(node.Content[0].Value):
		return valuesOf([]string{node.Content[0].Value, node.Content[1].Value, node.Content[2].Value})
	}
	return values
}
