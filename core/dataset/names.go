package dataset

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// readNames takes names from CVAT's labelmap.txt, whose lines are name:r,g,b::,
// or from a list of one name for each number. order has the values that it lists.
func (d *Draft) readNames(s *survey, files []string) (named map[maskvalue.Value]string, order []maskvalue.Value, err error) {
	for _, known := range []string{"labelmap.txt", "class_names.txt", "classes.txt", "labels.txt"} {
		at := slices.IndexFunc(files, func(name string) bool { return strings.EqualFold(path.Base(name), known) })
		if at < 0 {
			continue
		}
		lines, err := paths.ReadLines(filepath.Join(d.folder, files[at]))
		if err != nil {
			return nil, nil, err
		}
		lines = slices.DeleteFunc(lines, func(l paths.Line) bool { return strings.HasPrefix(l.Text, "#") || l.Text == voidLabel })
		named = map[maskvalue.Value]string{}
		numbered := !slices.ContainsFunc(s.values, func(v maskvalue.Value) bool {
			return s.index(v) < 0 || int(s.index(v)) >= len(lines) && s.index(v) != 255
		})
		for number, l := range lines {
			name, v, ok := l.Text, maskvalue.Value(number), false
			if known == "labelmap.txt" {
				if name, v, ok = parseLabelMapLine(l.Text); !ok {
					return nil, nil, fmt.Errorf("%s: expected name:r,g,b:: and found %q", l.Place, l.Text)
				}
			}
			if v, ok = s.valueFor(v, maskvalue.Value(number), numbered); ok && named[v] == "" {
				named[v], order = strings.Trim(strings.ToValidUTF8(name, "\uFFFD"), "_"), append(order, v)
			}
		}
		if len(order) > 0 {
			d.choose("class names come from %s; those that no mask has are left out", files[at])
			return named, order, nil
		}
	}
	named, order = d.readColourNames(s, files)
	return named, order, nil
}

// readColourNames takes names from the list of titles and colours that Supervisely exports.
func (d *Draft) readColourNames(s *survey, files []string) (named map[maskvalue.Value]string, order []maskvalue.Value) {
	at := slices.IndexFunc(files, func(name string) bool { return name == "classes.json" || name == "meta.json" })
	if at < 0 {
		return nil, nil
	}
	var list struct {
		Classes []struct{ Title, Color string }
	}
	// Other programs use these file names for other things.
	if text, err := os.ReadFile(filepath.Join(d.folder, files[at])); err != nil || json.Unmarshal(text, &list) != nil {
		return nil, nil
	}
	named = map[maskvalue.Value]string{}
	for _, class := range list.Classes {
		if v, ok := maskvalue.Parse(class.Color); ok && slices.Contains(s.values, v) && named[v] == "" && class.Title != "" {
			named[v], order = class.Title, append(order, v)
		}
	}
	if len(order) == 0 {
		return nil, nil
	}
	d.choose("%s names %d of the %d colours in the masks; those that no mask has are left out", files[at], len(order), len(s.values))
	return named, order
}

func parseLabelMapLine(text string) (name string, v maskvalue.Value, ok bool) {
	fields := strings.Split(text, ":")
	for i := 1; i < len(fields); i++ { // a name may have colons of its own
		var r, g, b uint8
		if _, err := fmt.Sscanf(strings.ReplaceAll(fields[i], " ", ""), "%d,%d,%d", &r, &g, &b); err == nil {
			return strings.TrimSpace(strings.Join(fields[:i], ":")), maskvalue.Colour(r, g, b), true
		}
	}
	return "", 0, false
}

// valueFor finds the value in the masks that a listed colour or, failing that, a line's number stands for.
func (s *survey) valueFor(listed, number maskvalue.Value, numbered bool) (maskvalue.Value, bool) {
	byNumber := numbered && (!listed.IsColour() || !s.values[0].IsColour())
	at := slices.IndexFunc(s.values, func(v maskvalue.Value) bool {
		if byNumber {
			return s.index(v) == number
		}
		return listed.IsColour() && (v == listed || v == listed.Twin())
	})
	if at < 0 {
		return 0, false
	}
	return s.values[at], true
}
