// Package yamlfile reads users' YAML into a tree whose every node knows its
// place, so that any later check can name the file, line and column.
//
// It never lets yaml.v3 convert a value, because that reads 2.7 into an integer
// as 2 and 010 as 8. Aliases and merge keys are expanded, within limits.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// The limits on one file.
const (
	MaxBytes = 16 << 20
	MaxNodes = 2_000_000 // with every alias expanded
	MaxDepth = 100
)

// Read reads a file that holds one document. An empty file gives a Null node.
func Read(path string) (*Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return parse(Place{File: path, Folder: filepath.Dir(path), Line: 1}, text)
}

// Parse reads a document that is not on disk. Errors call it name.
func Parse(name string, text []byte) (*Node, error) {
	return parse(Place{File: name, Line: 1}, text)
}

// ParseFlag reads the value of a command-line flag. Errors name the flag and no line.
func ParseFlag(flag, value string) (*Node, error) {
	return parse(Place{File: flag}, []byte(value))
}

func parse(origin Place, text []byte) (*Node, error) {
	if len(text) > MaxBytes {
		return nil, origin.at(0, 0).Errorf("it is larger than %d MiB, the limit for a YAML file", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, origin.at(0, 0).Errorf("%w", err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	b := &builder{origin: origin, lines: strings.Split(string(text), "\n"), built: map[*yaml.Node]sized{}}

	if err := checkPasted(origin, b.lines); err != nil {
		return nil, err
	}
	root := &Node{Place: origin}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, explain(err, origin, b.lines)
		}
		next, err := b.build(document.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case root.Kind == Null:
			root = next.node
		case next.node.Kind != Null:
			return nil, next.node.Errorf("a second document starts here; remove the --- above it, or use two files")
		}
	}
}

// A builder turns yaml.v3's tree into ours. Aliases share their anchor's node.
type builder struct {
	origin Place
	lines  []string
	built  map[*yaml.Node]sized // anchored nodes; without a node while still being built
}

// sized is a node and what a walk over it would meet.
type sized struct {
	node          *Node
	count, height int
}

func (b *builder) build(raw *yaml.Node, depth int) (sized, error) {
	place := b.origin.at(raw.Line, raw.Column)
	if raw.Kind == yaml.AliasNode {
		target := b.built[raw.Alias]
		if target.node == nil {
			return target, place.Errorf("the alias *%s is inside the value that it stands for", raw.Value)
		}
		return target, nil
	}
	result := sized{&Node{Place: place}, 1, 1}
	children := make([]*Node, len(raw.Content))
	for i, item := range raw.Content {
		child, err := b.build(item, depth+1)
		if err != nil {
			return child, err
		}
		children[i], result.height = child.node, max(result.height, child.height+1)
		result.count += child.count
		if result.count > MaxNodes {
			return child, place.Errorf("with its aliases expanded this has more than %d values, the limit", MaxNodes)
		}
	}
	if depth+result.height > MaxDepth {
		return result, place.Errorf("this is nested more than %d deep, the limit", MaxDepth)
	}
	if raw.Anchor != "" {
		b.built[raw] = result
	}
	return result, b.fill(result.node, raw, children)
}

func (b *builder) fill(n *Node, raw *yaml.Node, children []*Node) (err error) {
	switch {
	case raw.Kind == yaml.SequenceNode:
		n.Kind, n.Items = List, children
	case raw.Kind == yaml.MappingNode:
		n.Kind = Map
		n.Pairs, err = pairUp(children)
	case raw.Tag == "!!null":
		n.Text = raw.Value
		n.Comment = commentAt(b.lines, raw.Line, raw.Column)
	case raw.Tag == "!!binary": // as a resolved pipeline has a path that is not UTF-8
		n.Kind, n.Quoted = Scalar, true
		if raw.Decode(&n.Text) != nil {
			err = n.Errorf("this !!binary value is not base64")
		}
	default:
		n.Kind, n.Text, n.Quoted = Scalar, raw.Value, raw.Style != 0 && raw.Tag == "!!str"
	}
	return err
}

// pairUp makes pairs of alternating keys and values. Those that a merge key brings come
// first, so that the ones written out, which win over them, also apply after them.
func pairUp(children []*Node) ([]Pair, error) {
	var pairs, merged []Pair
	seen := map[string]*Node{}
	for i := 0; i < len(children); i += 2 {
		key, value := children[i], children[i+1]
		switch first := seen[key.Text]; {
		case key.Kind == List || key.Kind == Map || key.Text == "":
			return nil, key.Errorf("a key must be a name")
		case key.Text == "<<" && !key.Quoted:
			for _, source := range value.List() {
				if source.Kind != Map {
					return nil, key.Errorf("<< merges a mapping, or a list of them")
				}
				merged = append(merged, source.Pairs...)
			}
		case first != nil && first.Line > 0:
			return nil, key.Errorf("the key %q is here twice (first on line %d); remove or rename one", key.Text, first.Line)
		case first != nil:
			return nil, key.Errorf("the key %q is here twice; remove or rename one", key.Text)
		default:
			// A key such as null is a name like any other.
			seen[key.Text] = &Node{Place: key.Place, Kind: Scalar, Text: key.Text, Quoted: key.Quoted}
			pairs = append(pairs, Pair{seen[key.Text], value})
		}
	}
	var inherited []Pair
	for _, pair := range merged {
		if seen[pair.Key.Text] == nil {
			seen[pair.Key.Text] = pair.Key
			inherited = append(inherited, pair)
		}
	}
	return append(inherited, pairs...), nil
}

// commentAt returns the comment that stands at a place, where a value could have been.
func commentAt(lines []string, line, column int) string {
	if line < 1 || line > len(lines) || len(lines[line-1]) > longLine {
		return ""
	}
	letters := []rune(lines[line-1])
	rest := strings.TrimSpace(string(letters[min(max(column-1, 0), len(letters)):]))
	if !strings.HasPrefix(rest, "#") {
		return ""
	}
	return rest
}

// longLine keeps a line of very many nulls from costing quadratic time.
const longLine = 1000
