package score

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/potts/potts/sdk/raster"
)

// Options are a pipeline's score key.
type Options struct {
	// Cell is the side, in pixels, of the cells in which detections are counted. 0 means 1.
	Cell int `json:"cell"`
	// FalsePositives, if set, is how many false positives an image a plain
	// two-class classifier is thresholded to give.
	FalsePositives *float64 `json:"false_positives,omitempty"`
}

// An Image holds one image's counts. They are sparse, since an image shows few of the classes.
type Image struct {
	Name   string  `json:"name"`
	Pixels []Entry `json:"pixels"`
	// Cells is the confusion of cells, for two classes only.
	Cells Confusion `json:"cells,omitempty"`
	// Objects is nil unless the truth consists of objects.
	Objects []ClassObjects `json:"objects,omitzero"`
}

// An Entry is one entry of a [Confusion] that is not zero.
type Entry struct {
	Truth     int   `json:"truth"`
	Predicted int   `json:"predicted"`
	Count     int64 `json:"count"`
}

// Compare counts one image. The masks must have one size.
func Compare(name string, truth, predicted raster.Mask, classes int, o Options) Image {
	result := Image{Name: name}
	pixels := Count(truth, predicted, classes)
	for i, count := range pixels {
		if count > 0 {
			result.Pixels = append(result.Pixels, Entry{i / classes, i % classes, count})
		}
	}
	switch {
	case classes != 2:
	case o.Cell <= 1:
		result.Cells = pixels
	default:
		result.Cells = make(Confusion, 4)
		for box := range cells(truth.Frame, o.Cell) {
			if t, p := commonest(truth, box), commonest(predicted, box); t != raster.Ignored && p != raster.Ignored {
				result.Cells[2*t+p]++
			}
		}
	}
	return result
}

// Plus returns the counts of two parts of one image together.
func (m Image) Plus(other Image) Image {
	sum := Image{Name: m.Name, Pixels: slices.Clone(m.Pixels), Cells: slices.Clone(m.Cells)}
	for _, e := range other.Pixels {
		i, found := slices.BinarySearchFunc(sum.Pixels, e, func(a, b Entry) int { return cmp.Or(a.Truth-b.Truth, a.Predicted-b.Predicted) })
		if found {
			sum.Pixels[i].Count += e.Count
		} else {
			sum.Pixels = slices.Insert(sum.Pixels, i, e)
		}
	}
	for i, count := range other.Cells {
		sum.Cells[i] += count
	}
	return sum
}

// Errors returns how many of the image's labelled pixels are wrong, and how many there are.
func (m Image) Errors() (wrong, labelled int64) {
	for _, e := range m.Pixels {
		labelled += e.Count
		if e.Truth != e.Predicted {
			wrong += e.Count
		}
	}
	return wrong, labelled
}

// Overlaps returns those of the classes that are in the image's truth or prediction, in label order.
func (m Image) Overlaps() []Overlap {
	var overlaps []Overlap
	of := func(class int) *Overlap {
		i, found := slices.BinarySearchFunc(overlaps, class, func(o Overlap, class int) int { return o.Class - class })
		if !found {
			overlaps = slices.Insert(overlaps, i, Overlap{Class: class})
		}
		return &overlaps[i]
	}
	for _, e := range m.Pixels {
		of(e.Truth).Actual += e.Count
		of(e.Predicted).Predicted += e.Count
		if e.Truth == e.Predicted {
			of(e.Truth).Right += e.Count
		}
	}
	return overlaps
}

// Check reports counts, read from a file, that [Compare] cannot have made.
func Check(images []Image, classes int) error {
	if classes > raster.Ignored {
		return fmt.Errorf("it has %d classes", classes)
	}
	for _, m := range images {
		outside := func(e Entry) bool { return min(e.Truth, e.Predicted) < 0 || max(e.Truth, e.Predicted) >= classes }
		strange := func(o ClassObjects) bool { return o.Class < 0 || o.Class >= classes }
		if slices.ContainsFunc(m.Pixels, outside) || slices.ContainsFunc(m.Objects, strange) || len(m.Cells) != 0 && len(m.Cells) != 4 {
			return fmt.Errorf("the counts of %s do not fit the classes", m.Name)
		}
	}
	return nil
}

// Pair puts two runs' images in one order, and reports whether they are the same
// images with the same numbers of labelled pixels.
func Pair(a, b []Image) (sortedA, sortedB []Image, same bool) {
	byName := func(x, y Image) int { return strings.Compare(x.Name, y.Name) }
	a, b = slices.SortedFunc(slices.Values(a), byName), slices.SortedFunc(slices.Values(b), byName)
	return a, b, slices.EqualFunc(a, b, func(x, y Image) bool {
		_, inX := x.Errors()
		_, inY := y.Errors()
		return x.Name == y.Name && inX == inY
	})
}

func cells(f raster.Frame, side int) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := 0; y < f.Height; y += side {
			for x := 0; x < f.Width; x += side {
				if !yield(image.Rect(x, y, min(x+side, f.Width), min(y+side, f.Height))) {
					return
				}
			}
		}
	}
}

// commonest returns the commonest value in a box of a two-class mask. Ignored
// has a vote like the classes, and a tie goes to the lowest.
func commonest(m raster.Mask, box image.Rectangle) int {
	var zeros, ones int
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := m.Labels[y*m.Width:][box.Min.X:box.Max.X]
		zeros += bytes.Count(row, []byte{0})
		ones += bytes.Count(row, []byte{1})
	}
	switch ignored := box.Dx()*box.Dy() - zeros - ones; {
	case ignored > max(zeros, ones):
		return raster.Ignored
	case ones > zeros:
		return 1
	}
	return 0
}
