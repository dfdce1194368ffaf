package pipeline

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/potts/potts/internal/filekind"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// MaxFileBytes is the largest file that an option may name. It goes into the model.
const MaxFileBytes = 256 << 20

func (r *resolver) options(s *Step, n *yamlfile.Node) {
	object := map[string]json.RawMessage{}
	for _, option := range s.Info.Options {
		switch given := n.Get(option.Name); {
		case given.Absent() && option.Required:
			r.fail(s.Place, "%s needs the option %s (%s); write it here, or add --set %s.%[2]s=...", s.Use, option.Name, option.Doc, s.Path())
		case option.DefaultJson != "" && (given.Absent() || given.Text == "auto" && option.Type != protocol.Option_TYPE_STRING):
			object[option.Name] = json.RawMessage(option.DefaultJson)
		case given.Absent(), option.Auto && given.Text == "auto":
		case option.List:
			items := []json.RawMessage{}
			for _, item := range given.List() {
				items = append(items, r.optionValue(s, option, item))
			}
			object[option.Name] = r.marshal(s, items)
		default:
			object[option.Name] = r.optionValue(s, option, given)
		}
	}
	s.Options = string(r.marshal(s, object))
}

func (r *resolver) marshal(s *Step, value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		r.fail(s.Place, "%s describes its options wrongly: %w", s.Use, err)
	}
	return text
}

func (r *resolver) optionValue(s *Step, option *protocol.Option, n *yamlfile.Node) json.RawMessage {
	var value any
	var err error
	switch option.Type {
	case protocol.Option_TYPE_BOOL:
		value, err = n.Bool()
	case protocol.Option_TYPE_INT:
		_, err = n.Int()
		if err == nil {
			_, err = bounded(n, option.Name, option.Min, option.Max)
		}
		value, _ = n.Int()
	case protocol.Option_TYPE_FLOAT:
		value, err = bounded(n, option.Name, option.Min, option.Max)
	case protocol.Option_TYPE_FILE:
		value, err = s.readFile(option.Name, n)
	case protocol.Option_TYPE_FOLDER:
		value, err = folderOf(n)
	default:
		value, err = n.Scalar()
		if err == nil && len(option.Choices) > 0 && !slices.Contains(option.Choices, n.Text) {
			err = n.Errorf("%s cannot be %q; %s", option.Name, n.Text, suggest.Hint(n.Text, option.Choices))
		}
	}
	text := r.marshal(s, value)
	numeric := option.Type == protocol.Option_TYPE_INT || option.Type == protocol.Option_TYPE_FLOAT
	if r.ok(err) && numeric && len(option.Choices) > 0 && !slices.Contains(option.Choices, string(text)) {
		r.fail(n.Place, "%s cannot be %s; %s", option.Name, n.Text, suggest.Hint("", option.Choices))
	}
	return text
}

// bounded reads a number that must lie within the bounds that are set.
func bounded(n *yamlfile.Node, name string, low, high *float64) (float64, error) {
	number, err := n.Float()
	switch {
	case err != nil:
		return 0, err
	case low != nil && number < *low:
		return 0, n.Errorf("%s must be at least %g, not %s", name, *low, n.Text)
	case high != nil && number > *high:
		return 0, n.Errorf("%s must be at most %g, not %s", name, *high, n.Text)
	}
	return number, nil
}

func (s *Step) readFile(option string, n *yamlfile.Node) ([]byte, error) {
	path, err := absolute(n)
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(path); {
	case err != nil || !filekind.IsFile(info.Mode()):
		return nil, n.Errorf("there is no file %s", path)
	case info.Size() > MaxFileBytes:
		return nil, n.Errorf("%s is larger than %d MiB, the limit for a file that an option names", path, MaxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, n.Errorf("%w", err)
	}
	if s.files == nil {
		s.files = map[string][]string{}
	}
	s.files[option] = append(s.files[option], path)
	return content, nil
}
