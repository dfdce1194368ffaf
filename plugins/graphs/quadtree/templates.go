package quadtree

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/sdk/energy"
)

//go:embed templates.txt
var shippedTemplates string

const (
	mostTemplates = 256 // a state numbers its template with a byte
	longestSide   = 64
)

// parseTemplates reads the format that templates.txt describes, and returns Parts with no nodes.
func parseTemplates(text string) (energy.Parts, error) {
	var p energy.Parts
	var marks []rune // of the template in hand, by part
	rows := 0
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text+"\n", "\n") {
		fail := func(format string, args ...any) (energy.Parts, error) {
			return p, fmt.Errorf("line %d of the templates: %s", i+1, fmt.Sprintf(format, args...))
		}
		cells := []rune(strings.Join(strings.Fields(line), ""))
		if len(cells) == 0 || cells[0] == '#' {
			if rows != 0 && rows != p.Side {
				return fail("the template above has %d rows of %d characters; make it square (a line that starts with # is a comment)", rows, p.Side)
			}
			rows, marks = 0, nil
			continue
		}
		if p.Side == 0 {
			p.Side = len(cells)
		}
		rows++
		switch {
		case len(cells) > longestSide:
			return fail("it has %d characters; the most is %d", len(cells), longestSide)
		case len(cells) != p.Side:
			return fail("it has %d characters and the first row has %d; give all rows the same length", len(cells), p.Side)
		case rows > p.Side:
			return fail("this template has more than %d rows; put a blank line between templates", p.Side)
		case p.Count() == mostTemplates:
			return fail("there are more than %d templates", mostTemplates)
		}
		for _, mark := range cells {
			if !slices.Contains(marks, mark) {
				if len(marks) == energy.MaxParts {
					return fail("%q is a fourth kind of character in one template; the most is %d parts", mark, energy.MaxParts)
				}
				marks = append(marks, mark)
			}
			p.Templates = append(p.Templates, uint8(slices.Index(marks, mark)))
		}
	}
	for cells := range slices.Chunk(p.Templates, max(1, p.Side*p.Side)) {
		if slices.Max(cells) == 0 {
			return p, nil
		}
	}
	return p, errors.New("no template has a single part, so no node could be of one class; add a square of one character")
}

// A pattern is a template whose parts are merged into groups. It makes a state
// from a different class for each group.
type pattern struct {
	template uint8
	group    [energy.MaxParts]uint8 // of each part
	groups   int
}

func (p *pattern) state(classes [energy.MaxParts]uint8) energy.State {
	return energy.State{Template: p.template, Classes: [...]uint8{classes[p.group[0]], classes[p.group[1]], classes[p.group[2]]}}
}

// groupings are the ways to merge parts, those with the fewest groups and parts first.
var groupings = []struct {
	parts int
	pattern
}{
	{1, pattern{group: [...]uint8{0, 0, 0}, groups: 1}},
	{2, pattern{group: [...]uint8{0, 1, 0}, groups: 2}},
	{3, pattern{group: [...]uint8{0, 1, 0}, groups: 2}},
	{3, pattern{group: [...]uint8{0, 1, 1}, groups: 2}},
	{3, pattern{group: [...]uint8{0, 0, 1}, groups: 2}},
	{3, pattern{group: [...]uint8{0, 1, 2}, groups: 3}},
}

// patternsOf lists the different ways in which the templates cut a box of the
// given size, the whole box first. So no two states paint the same pixels alike,
// even in a box too small to tell some templates apart.
func patternsOf(p *energy.Parts, width, height int32) []pattern {
	var patterns []pattern
	seen := map[string]bool{}
	for _, grouping := range groupings {
		for template := range p.Count() {
			candidate := grouping.pattern
			candidate.template = uint8(template)
			if int(slices.Max(p.Template(candidate.template)))+1 != grouping.parts {
				continue
			}
			if cut, groups := candidate.cut(p, width, height); groups == candidate.groups && !seen[cut] {
				seen[cut], patterns = true, append(patterns, candidate)
			}
		}
	}
	return patterns
}

// cut paints a box with the groups, numbered as they first appear, and counts them.
func (p *pattern) cut(templates *energy.Parts, width, height int32) (pixels string, groups int) {
	painted := make([]uint8, width*height)
	box := energy.Parts{Side: templates.Side, Templates: templates.Templates, Boxes: []energy.Box{{Right: width, Bottom: height}}}
	box.PaintBox(painted, int(width), 0, energy.State{Template: p.template, Classes: p.group})
	var order []uint8
	for i, group := range painted {
		if !slices.Contains(order, group) {
			order = append(order, group)
		}
		painted[i] = uint8(slices.Index(order, group))
	}
	return string(painted), len(order)
}
