package score

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/table"
)

// ClassObjects are the objects of one class in one image.
type ClassObjects struct {
	Class int `json:"class"`
	objects.Counts
}

// CountObjects lists the classes that have objects in a match. The list is not nil, even if it is empty.
func CountObjects(m objects.Match, classes int) []ClassObjects {
	counted := []ClassObjects{}
	for class := range classes {
		if counts := m.Count(uint8(class), 0); counts != (objects.Counts{}) {
			counted = append(counted, ClassObjects{class, counts})
		}
	}
	return counted
}

// A Verdict says whether anything was found in an image, and whether rightly.
type Verdict string

// The verdicts.
const (
	Hit        Verdict = "found"       // a true object was found
	Misplaced  Verdict = "misplaced"   // it has objects, and all that were predicted are false
	Miss       Verdict = "missed"      // it has objects, and none was predicted
	FalseAlarm Verdict = "false alarm" // it has none, and some were predicted
	Clean      Verdict = "clean"       // it has none, and none was predicted
)

// AllObjects adds up the image's objects over the classes.
func (m Image) AllObjects() (all objects.Counts) {
	for _, class := range m.Objects {
		all = all.Plus(class.Counts)
	}
	return all
}

// Verdict is empty unless the image has labels, and its objects were counted.
func (m Image) Verdict() Verdict {
	switch all := m.AllObjects(); {
	case m.Objects == nil || len(m.Pixels) == 0:
		return ""
	case all.Found > 0:
		return Hit
	case all.True > 0 && all.Predicted > 0:
		return Misplaced
	case all.True > 0:
		return Miss
	case all.Predicted > 0:
		return FalseAlarm
	}
	return Clean
}

// Verdicts has a row for each image that has one.
func Verdicts(images []Image) table.Table {
	t := table.Table{Header: slices.Concat([]string{"image", "verdict"}, countColumns), Labels: 2}
	for _, m := range images {
		if verdict := m.Verdict(); verdict != "" {
			t.Add(slices.Concat([]string{m.Name, string(verdict)}, countCells(m.AllObjects()))...)
		}
	}
	return t
}

var countColumns = []string{"true objects", "predicted", "found", "missed", "false"}

func countCells(c objects.Counts) (cells []string) {
	for _, count := range []int{c.True, c.Predicted, c.Found, c.Missed, c.False} {
		cells = append(cells, strconv.Itoa(count))
	}
	return cells
}

// Objects are the figures of a truth that consists of objects on a background.
type Objects struct {
	objects.Counts                 // of all classes
	Classes        []NamedObjects  `json:"classes"`
	Images         map[Verdict]int `json:"images"`
}

// NamedObjects are the objects of one class in all images.
type NamedObjects struct {
	Name string `json:"name"`
	objects.Counts
}

// summariseObjects returns nil if none were counted.
func summariseObjects(images []Image, classNames []string) *Objects {
	if !slices.ContainsFunc(images, func(m Image) bool { return m.Verdict() != "" }) {
		return nil
	}
	o := &Objects{Classes: []NamedObjects{}, Images: map[Verdict]int{Hit: 0, Misplaced: 0, Miss: 0, FalseAlarm: 0, Clean: 0}}
	classes := make([]objects.Counts, len(classNames))
	for _, m := range images {
		if verdict := m.Verdict(); verdict != "" {
			o.Images[verdict]++
		}
		for _, class := range m.Objects {
			classes[class.Class], o.Counts = classes[class.Class].Plus(class.Counts), o.Plus(class.Counts)
		}
	}
	for class, counts := range classes {
		if counts != (objects.Counts{}) {
			o.Classes = append(o.Classes, NamedObjects{classNames[class], counts})
		}
	}
	return o
}

// rateObjects turns the counts of all classes' objects into percentages.
func (s *Summary) rateObjects(round func(float64) float64) {
	var recall, precision float64
	if o := s.Objects; o.Predicted > 0 {
		precision = percent(int64(o.Predicted-o.False), int64(o.Predicted))
		s.ObjectPrecision = new(round(precision))
	}
	if o := s.Objects; o.True > 0 {
		recall = percent(int64(o.Found), int64(o.True))
		s.ObjectRecall, s.ObjectF1 = new(round(recall)), new(0.0)
	}
	if recall > 0 {
		s.ObjectF1 = new(round(2 * recall * precision / (recall + precision)))
	}
}

// Table has a row for each class that has objects.
func (o *Objects) Table() table.Table {
	t := table.Table{Header: slices.Concat([]string{"class"}, countColumns), Labels: 1}
	for _, class := range o.Classes {
		t.Add(slices.Concat([]string{class.Name}, countCells(class.Counts))...)
	}
	return t
}

// Sentences sum up the verdicts.
func (o *Objects) Sentences() (sentences []string) {
	add := func(format string, part, whole int) {
		if whole > 0 {
			sentences = append(sentences, fmt.Sprintf(format, part, phrase.Count(whole, "image"), percent(int64(part), int64(whole))))
		}
	}
	add("A true object was found in %d of the %s with objects (%.0f%%).", o.Images[Hit], o.Images[Hit]+o.Images[Misplaced]+o.Images[Miss])
	add("A false alarm was raised in %d of the %s without (%.0f%%).", o.Images[FalseAlarm], o.Images[FalseAlarm]+o.Images[Clean])
	return sentences
}

// Text is empty if there are no figures.
func (o *Objects) Text() string {
	if o == nil {
		return ""
	}
	t := o.Table()
	return "\n" + t.Text() + "\n" + strings.Join(o.Sentences(), "\n") + "\n"
}
