package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
)

// An Override replaces the value at a dotted path. A null value removes it.
type Override struct{ Path, Value *yamlfile.Node }

// Overrides reads a map of paths to values, leaving out some keys. Below score and the keys
// that hold several stages, each entry is an override of its own, so that the others stay.
func Overrides(n *yamlfile.Node, except ...string) []Override {
	var overrides []Override
	for _, pair := range n.Pairs {
		switch key := pair.Key.Text; {
		case slices.Contains(except, key):
		case pair.Value.Kind == yamlfile.Map && (key == "score" || isStage([]string{key, ""})):
			for _, entry := range pair.Value.Pairs {
				path := &yamlfile.Node{Place: entry.Key.Place, Kind: yamlfile.Scalar, Text: key + "." + entry.Key.Text}
				overrides = append(overrides, Override{path, entry.Value})
			}
		default:
			overrides = append(overrides, Override{pair.Key, pair.Value})
		}
	}
	return overrides
}

func parseSet(set string) (Override, error) {
	path, text, _ := strings.Cut(set, "=")
	path = strings.TrimSpace(path)
	if path == "" || strings.TrimSpace(text) == "" {
		return Override{}, fmt.Errorf("--set %s: write PATH=VALUE, as in solver.use=icm; the value null removes a key", set)
	}
	value, err := yamlfile.ParseFlag("--set "+path, text)
	if err != nil {
		return Override{}, err
	}
	return Override{&yamlfile.Node{Place: value.Place, Kind: yamlfile.Scalar, Text: path}, value}, nil
}

// With returns a copy of the source with the overrides applied, in order.
func (s *Source) With(overrides ...Override) (*Source, error) {
	changed := *s
	changed.added, changed.overridden = slices.Clone(s.added), slices.Clone(s.overridden)
	var problems []error
	for _, o := range overrides {
		root, err := changed.replace(changed.Root, o, strings.Split(o.Path.Text, "."), 0)
		problems = append(problems, err)
		if err == nil {
			changed.Root, changed.overridden = root, append(changed.overridden, o.Path.Text)
		}
		if o.Path.Text == "branches" { // they were written for what has been set so far
			changed.overridden = nil
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return &changed, nil
}

// replace returns parent, which is at path[:depth], with the override applied below it.
func (s *Source) replace(parent *yamlfile.Node, o Override, path []string, depth int) (*yamlfile.Node, error) {
	scalar := func(text string) *yamlfile.Node {
		return &yamlfile.Node{Place: o.Path.Place, Kind: yamlfile.Scalar, Text: text}
	}
	switch {
	case parent.Absent():
		parent = &yamlfile.Node{Place: o.Path.Place, Kind: yamlfile.Map}
	case isStage(path[:depth]):
		parent = spelledOut(parent)
	}
	if parent.Kind != yamlfile.Map {
		return nil, o.Path.Errorf("%s is %s, which has no keys; replace it as a whole", strings.Join(path[:depth], "."), parent.Flow())
	}
	// The keys of a row, of the matrix and of the search are paths themselves.
	if s.IsExperiment() && (path[0] == "rows" && depth == 2 || (path[0] == "matrix" || path[0] == "search") && depth == 1) {
		path = append(slices.Clone(path[:depth]), strings.Join(path[depth:], "."))
		if parent.Get(path[depth]) == nil && path[0] == "rows" {
			return parent.With(scalar(path[depth]), o.Value), nil
		}
	}
	key, last := scalar(path[depth]), depth == len(path)-1
	if parent.Get(key.Text) == nil {
		if err := s.admit(parent, key, o, path, depth); err != nil {
			return nil, err
		}
	}
	switch {
	case last && o.Value.Absent() && o.Value.Text == "":
		return nil, o.Path.Errorf("%s has no value; write null to remove it, and put a value that starts with # in quotes", o.Path.Text)
	case last && o.Value.Absent():
		return parent.With(key, nil), nil
	case last:
		return parent.With(key, o.Value), nil
	}
	child, err := s.replace(parent.Get(key.Text), o, path, depth+1)
	if err != nil {
		return nil, err
	}
	return parent.With(key, child), nil
}

// admit decides whether an override may name a key that is not there. Resolve
// catches mistyped options, but would take a mistyped stage for a new one.
func (s *Source) admit(parent, key *yamlfile.Node, o Override, path []string, depth int) error {
	where, last := strings.Join(path[:depth], "."), depth == len(path)-1
	hint := suggest.Hint(key.Text, parent.Keys())
	switch {
	case depth == 0:
		if !slices.Contains(topKeys, key.Text) && !s.IsExperiment() {
			return key.Errorf("unknown key %q; %s", key.Text, suggest.Hint(key.Text, slices.Concat(topKeys, s.alsoMeant)))
		}
	case s.IsExperiment() && path[0] == "rows" && depth == 1 && !last:
		return key.Errorf("there is no row %q; %s", key.Text, hint)
	case last && o.Value.Absent():
		return key.Errorf("%s has no %q to remove; %s", where, key.Text, hint)
	case depth == 1 && isStage(path[:2]):
		if !last {
			return key.Errorf("%s has no %q; %s", where, key.Text, hint)
		}
		if near, ok := suggest.Nearest(key.Text, parent.Keys()); ok && !sameButForDigits(near, key.Text) {
			return key.Errorf("%s has no %q; %s (to add a stage, give it a name less like that one)", where, key.Text, hint)
		}
		s.added = append(s.added, key)
	}
	return nil
}

func sameButForDigits(a, b string) bool {
	const suffix = "0123456789_-"
	return strings.TrimRight(a, suffix) == strings.TrimRight(b, suffix)
}

// isStage reports whether a stage stands at the path.
func isStage(path []string) bool {
	return slices.ContainsFunc(Sections, func(s Section) bool {
		return len(path) > 0 && path[0] == s.Key && (s.Named && len(path) == 2 || !s.Named && len(path) == 1)
	})
}

// spelledOut turns a stage written as a bare name, icm, into {use: icm}.
func spelledOut(stage *yamlfile.Node) *yamlfile.Node {
	if stage.Kind != yamlfile.Scalar {
		return stage
	}
	use := &yamlfile.Node{Place: stage.Place, Kind: yamlfile.Scalar, Text: "use"}
	return &yamlfile.Node{Place: stage.Place, Kind: yamlfile.Map, Pairs: []yamlfile.Pair{{Key: use, Value: stage}}}
}
