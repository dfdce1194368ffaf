package yamlfile

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/internal/suggest"
)

// A Place is where something was written.
type Place struct {
	File         string // or the flag
	Line, Column int    // from 1; 0 if unknown
	Folder       string // what paths written here are relative to
}

// at is another place in the same file. A flag has no lines.
func (p Place) at(line, column int) Place {
	if p.Line > 0 {
		p.Line, p.Column = line, column
	}
	return p
}

// Position is file:line:column, as far as they are known.
func (p Place) Position() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Errorf returns an error that starts with the place, if there is one.
func (p Place) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Position(), err)
}

// A Kind is the shape of a node.
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one value. Nodes may be shared, so never change one: see [Node.With].
type Node struct {
	Place
	Kind    Kind
	Text    string // a scalar, as written
	Quoted  bool
	Items   []*Node // of a list
	Pairs   []Pair  // of a map, in the order written
	Comment string  // for a Null: the comment in its place, such as an unquoted #rrggbb
}

// A Pair is one entry of a map. Its key is a scalar.
type Pair struct{ Key, Value *Node }

// Get returns the value of a key, or nil if n is nil or has no such key.
func (n *Node) Get(key string) *Node {
	if i := n.index(key); i >= 0 {
		return n.Pairs[i].Value
	}
	return nil
}

func (n *Node) index(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key.Text == key })
}

// Absent reports whether n is nil or Null.
func (n *Node) Absent() bool { return n == nil || n.Kind == Null }

// Keys returns a map's keys, in order.
func (n *Node) Keys() []string {
	if n == nil {
		return nil
	}
	keys := make([]string, len(n.Pairs))
	for i, pair := range n.Pairs {
		keys[i] = pair.Key.Text
	}
	return keys
}

// With returns a copy of a map in which the key has this value, or is gone if value is nil.
func (n *Node) With(key, value *Node) *Node {
	changed := &Node{Place: n.Place, Kind: Map, Pairs: slices.Clone(n.Pairs)}
	switch i := n.index(key.Text); {
	case i >= 0 && value == nil:
		changed.Pairs = slices.Delete(changed.Pairs, i, i+1)
	case i >= 0:
		changed.Pairs[i].Value = value
	case value != nil:
		changed.Pairs = append(changed.Pairs, Pair{key, value})
	}
	return changed
}

// List returns a list's items. Any other value is a list of one, and an absent one of none.
func (n *Node) List() []*Node {
	switch {
	case n.Absent():
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Map returns a map's pairs. An absent value has none.
func (n *Node) Map() ([]Pair, error) {
	switch {
	case n.Absent():
		return nil, nil
	case n.Kind != Map:
		return nil, n.Expected("keys with values")
	}
	return n.Pairs, nil
}

// CheckKeys reports every key that is not a known one, or that n is not a map.
func (n *Node) CheckKeys(known ...string) error {
	pairs, err := n.Map()
	problems := []error{err}
	for _, pair := range pairs {
		switch key := pair.Key; {
		case slices.Contains(known, key.Text):
		case strings.Contains(key.Text, ":"):
			problems = append(problems, key.Errorf("unknown key %q; YAML needs a space after the colon", key.Text))
		default:
			problems = append(problems, key.Errorf("unknown key %q; %s", key.Text, suggest.Hint(key.Text, known)))
		}
	}
	return errors.Join(problems...)
}

// Expected returns an error saying that n is not what is wanted, such as "a number".
func (n *Node) Expected(wanted string) error {
	found := [...]string{Null: "nothing", Scalar: strconv.Quote(n.Text), List: "a list", Map: "keys with values"}[n.Kind]
	switch {
	case n.Comment != "":
		found += fmt.Sprintf(": YAML took %q for a comment; put it in quotes if it is the value", n.Comment)
	case n.Quoted:
		found += " in quotes"
	}
	return n.Errorf("expected %s, found %s", wanted, found)
}

// Scalar returns a single value as it was written.
func (n *Node) Scalar() (string, error) {
	if n.Kind != Scalar {
		return "", n.Expected("a single value")
	}
	return n.Text, nil
}

// Path returns a path, joined to the folder of the file in which it was written.
func (n *Node) Path() (string, error) {
	if n.Kind != Scalar || n.Text == "" {
		return "", n.Expected("a path")
	}
	if filepath.IsAbs(n.Text) {
		return n.Text, nil
	}
	return filepath.Join(n.Folder, n.Text), nil
}

// Bool reads true or false, or YAML 1.1's yes, no, on and off.
func (n *Node) Bool() (bool, error) {
	if n.Kind == Scalar && !n.Quoted {
		switch strings.ToLower(n.Text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
	}
	return false, n.Expected("true or false")
}

var decimal = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// Float reads a finite decimal number.
func (n *Node) Float() (float64, error) {
	if n.Kind == Scalar && !n.Quoted && decimal.MatchString(n.Text) {
		if number, err := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64); err == nil {
			return number, nil
		}
	}
	return 0, n.Expected("a number")
}

// Int reads a whole decimal number: 010 is ten, and 1e5 and 100_000 are allowed.
func (n *Node) Int() (int, error) {
	number, err := n.Float()
	if err != nil || number != math.Trunc(number) {
		return 0, n.Expected("a whole number")
	}
	if math.Abs(number) >= 1<<53 {
		return 0, n.Errorf("%s is too large; the limit is 2^53", n.Text)
	}
	return int(number), nil
}

// Flow returns the value as one line of YAML, for showing to a user.
func (n *Node) Flow() string {
	var parts []string
	switch {
	case n.Absent():
		return "null"
	case n.Kind == Scalar && (n.Quoted || strings.ContainsAny(n.Text, ",[]{}")):
		return strconv.Quote(n.Text)
	case n.Kind == Scalar:
		return n.Text
	case n.Kind == List:
		for _, item := range n.Items {
			parts = append(parts, item.Flow())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	for _, pair := range n.Pairs {
		parts = append(parts, pair.Key.Flow()+": "+pair.Value.Flow())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
