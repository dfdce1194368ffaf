package paint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
)

// A class is one thing to paint.
type class struct {
	// Value stands for it in the masks. It never changes, so no change of the classes rewrites a mask.
	Value  int    `json:"value"`
	Name   string `json:"name"`
	Colour string `json:"colour"`
	// Given says that it belongs to the folder's own labels, which know it by its name.
	Given bool `json:"given"`
	// origin is its value in the folder's own masks, by which it is known again if the user renames it there.
	origin string
}

// classes are in the order of a model's labels. They are copied to be changed.
type classes struct {
	list    []class
	retired []int // the values of removed classes, which masks may still hold
}

// firstColours are easy to tell apart, and show on both dark and light images.
var firstColours = []string{"#3b9eff", "#ff8a3d", "#35c98b", "#e85fb8", "#f2cf3a", "#9b7bff", "#2fd0dd", "#f0544f", "#a4d63c", "#c79a6b"}

var colourForm = regexp.MustCompile(`^#[0-9a-f]{6}$`)

const longestName = 100

func (c classes) find(value int) int {
	return slices.IndexFunc(c.list, func(one class) bool { return one.Value == value })
}

func (c classes) named(name string) int {
	return slices.IndexFunc(c.list, func(one class) bool { return one.Name == name })
}

func (c classes) coloured(colour string) int {
	return slices.IndexFunc(c.list, func(one class) bool { return one.Colour == colour })
}

func (c classes) names() []string {
	names := make([]string, len(c.list))
	for label, one := range c.list {
		names[label] = one.Name
	}
	return names
}

// labelsOf turns a mask's values into labels, in place.
func (c classes) labelsOf(values []uint8) []uint8 {
	labels := slices.Repeat([]uint8{potts.Unlabelled}, potts.Unlabelled+1)
	for label, one := range c.list {
		labels[one.Value] = uint8(label)
	}
	for i, value := range values {
		values[i] = labels[value]
	}
	return values
}

// add appends a class. It makes up the name if there is none, and the colour if that is missing or taken.
func (c classes) add(name, colour string) (classes, error) {
	value := 0
	for c.find(value) >= 0 || slices.Contains(c.retired, value) {
		value++
	}
	if value >= dataset.MaxClasses {
		return c, refusal("there can be at most %d classes, counting those that were removed", dataset.MaxClasses)
	}
	for n := len(c.list) + 1; name == "" || c.named(name) >= 0; n++ {
		name = fmt.Sprint("class ", n)
	}
	for n := 0; colour == "" || c.coloured(colour) >= 0; n++ {
		colour = nthColour(n)
	}
	c.list = append(slices.Clone(c.list), class{Value: value, Name: name, Colour: colour})
	return c, nil
}

func nthColour(n int) string {
	if n < len(firstColours) {
		return firstColours[n]
	}
	c := dataset.DistinctColour(n)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

// change gives a class another name or colour.
func (c classes) change(value int, name, colour string) (classes, error) {
	at := c.find(value)
	name, colour = strings.TrimSpace(name), strings.ToLower(colour)
	isTaken := func(by int) bool { return by >= 0 && by != at }
	switch {
	case at < 0:
		return c, errNoClass
	case c.list[at].Given && name != c.list[at].Name:
		return c, refusal("%q is a class of the folder's own labels, so it keeps its name", c.list[at].Name)
	case name == "" || len([]rune(name)) > longestName || strings.ContainsFunc(name, unicode.IsControl):
		return c, refusal("a class needs a name of one line, with at most %d characters", longestName)
	case isTaken(c.named(name)):
		return c, refusal("there is already a class named %q", name)
	case !colourForm.MatchString(colour):
		return c, refusal("a colour is written #rrggbb")
	case isTaken(c.coloured(colour)):
		return c, refusal("another class has that colour")
	}
	c.list = slices.Clone(c.list)
	c.list[at].Name, c.list[at].Colour = name, colour
	return c, nil
}

// remove retires a class. Its strokes stay in the masks, and are ignored.
func (c classes) remove(value int) (classes, error) {
	at := c.find(value)
	switch {
	case at < 0:
		return c, errNoClass
	case c.list[at].Given:
		return c, refusal("%q is a class of the folder's own labels, so it cannot be removed", c.list[at].Name)
	case len(c.list) <= 2:
		return c, refusal("there must be at least two classes")
	}
	return classes{slices.Delete(slices.Clone(c.list), at, at+1), append(slices.Clone(c.retired), value)}, nil
}

var errNoClass = refusal("that class has been removed")

// including adds the classes of an existing data set that are missing, and marks them all as given.
func (c classes) including(given []dataset.Class) (_ classes, err error) {
	for _, one := range given {
		if at := slices.IndexFunc(c.list, func(own class) bool { return own.origin != "" && own.origin == one.Value }); at >= 0 {
			c.list[at].Name = one.Name
		}
	}
	for at, one := range c.list {
		if c.named(one.Name) != at {
			return c, fmt.Errorf("a class of the folder's own labels is now named %q, as a painted class is; rename one of them", one.Name)
		}
	}
	for _, one := range given {
		if c.named(one.Name) < 0 {
			colour := ""
			if rgb := one.Colour; strings.HasPrefix(one.Value, "#") && (rgb.R != rgb.G || rgb.G != rgb.B) { // greys would not show on the image
				colour = fmt.Sprintf("#%02x%02x%02x", rgb.R, rgb.G, rgb.B)
			}
			c, err = c.add(one.Name, colour)
			if err != nil {
				return c, err
			}
		}
		own := &c.list[c.named(one.Name)]
		own.Given, own.origin = true, one.Value
	}
	return c, nil
}
