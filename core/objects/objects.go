// Package objects finds, splits, measures and matches the connected regions of each class in a label image.
//
// It keeps an image as runs of pixels, so its memory follows the length of the regions' outlines, and not their area.
package objects

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/raster"
)

// An Object is pixels of one label that are joined by their sides or corners, also from slice to slice.
type Object struct {
	Label  uint8
	Pixels int64
}

// A Rule says which regions count as objects. With the zero Rule, all do.
type Rule struct {
	// Background, if set, is the label that lies around the objects, and has none itself.
	Background *uint8 `json:"background,omitempty"`
	// MinPixels, if set, has for each label the size of its smallest object.
	MinPixels []int64 `json:"min_pixels,omitempty"`
	// Split cuts a region in two where it has a neck.
	Split bool `json:"split,omitempty"`
}

// IsBackground reports whether a label has no objects.
func (r Rule) IsBackground(label uint8) bool { return r.Background != nil && label == *r.Background }

func (r Rule) keeps(o Object) bool {
	return int(o.Label) >= len(r.MinPixels) || o.Pixels >= r.MinPixels[o.Label]
}

// A run is neighbours in a row that have one label.
type run struct {
	left, right int32 // the image's columns [left, right)
	object      int32
	label       uint8
}

func byColumn(a, b run) int { return cmp.Compare(a.left, b.left) }

// A picture is the runs of a frame: a line of them for each row, slice after slice.
type picture struct {
	frame raster.Frame
	lines [][]run
}

func (p picture) line(y, z int) int { return (z-p.frame.Z)*p.frame.Height + y - p.frame.Y }

func (p picture) place(line int) (y, z int) {
	return p.frame.Y + line%p.frame.Height, p.frame.Z + line/p.frame.Height
}

// A Finder gathers the labels of a frame. It is safe for concurrent use.
type Finder struct {
	mu sync.Mutex
	picture
}

// NewFinder returns a finder whose pixels are all unlabelled so far.
func NewFinder(frame raster.Frame) *Finder {
	return &Finder{picture: picture{frame, make([][]run, frame.Height*frame.Slices())}}
}

// Find returns the objects of a mask.
func Find(mask raster.Mask, rule Rule) *Set {
	f := NewFinder(mask.Frame)
	f.Add(mask)
	return f.Find(rule)
}

// Add takes the labels of a box within the frame. Boxes may come in any order, but no two may label the same pixel.
func (f *Finder) Add(part raster.Mask) {
	var runs []run
	for i := range part.Height * part.Slices() {
		row := part.Labels[i*part.Width:][:part.Width]
		runs = runs[:0]
		for left, right := 0, 0; left < len(row); left = right {
			right = runEnd(row, left)
			if row[left] != raster.Ignored {
				runs = append(runs, run{left: int32(part.X + left), right: int32(part.X + right), label: row[left]})
			}
		}
		line := f.line(part.Y+i%part.Height, part.Z+i/part.Height)
		f.mu.Lock()
		f.lines[line] = append(f.lines[line], runs...)
		f.mu.Unlock()
	}
}

// runEnd finds the first pixel after start that differs from it. It strides over long runs.
func runEnd(row []uint8, start int) int {
	const stride = 16
	end := start + 1
	for end+stride <= len(row) && bytes.Equal(row[end-1:end+stride-1], row[end:end+stride]) {
		end += stride
	}
	for end < len(row) && row[end] == row[start] {
		end++
	}
	return end
}

// A Set is the objects of a frame, in the order of their first pixels.
type Set struct {
	Objects []Object
	picture
}

// Find returns the objects of all that has been added. The finder cannot be used afterwards.
func (f *Finder) Find(rule Rule) *Set {
	s := &Set{picture: f.picture}
	f.lines = nil
	for i, line := range s.lines {
		s.lines[i] = joinSeams(slices.DeleteFunc(line, func(r run) bool { return rule.IsBackground(r.label) }))
	}
	s.connect()
	if rule.Split {
		s.split()
	}
	s.renumber(rule.keeps)
	return s
}

// joinSeams sorts a line, and joins the runs that the boxes' borders have cut.
func joinSeams(line []run) []run {
	slices.SortFunc(line, byColumn)
	joined := line[:0]
	for _, r := range line {
		if last := len(joined) - 1; last >= 0 && joined[last].right == r.left && joined[last].label == r.label {
			joined[last].right = r.right
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// A forest holds disjoint sets. Each entry is that of a parent, or a root's own.
type forest []int32

func (f *forest) add() int32 {
	*f = append(*f, int32(len(*f)))
	return int32(len(*f) - 1)
}

func (f forest) root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// connect gives the runs of each region one object.
func (s *Set) connect() {
	const none = -1
	var regions forest
	for i, line := range s.lines {
		for at := range line {
			line[at].object = none
		}
		for earlier := range s.linesBefore(i) {
			for own, other := range meeting(line, earlier, 1) {
				if own.object == none {
					own.object = other.object
				}
				a, b := regions.root(own.object), regions.root(other.object)
				regions[max(a, b)] = min(a, b)
			}
		}
		for at := range line {
			if line[at].object == none {
				line[at].object = regions.add()
			}
		}
	}
	s.Objects = make([]Object, len(regions))
	for _, line := range s.lines {
		for at, r := range line {
			root := regions.root(r.object)
			line[at].object, s.Objects[root] = root, Object{r.label, s.Objects[root].Pixels + int64(r.right-r.left)}
		}
	}
	s.renumber(Rule{}.keeps)
}

// linesBefore yields the earlier lines that touch one.
func (p picture) linesBefore(line int) iter.Seq[[]run] {
	return func(yield func([]run) bool) {
		height, row := p.frame.Height, line%p.frame.Height
		if row > 0 && !yield(p.lines[line-1]) {
			return
		}
		for y := max(row-1, 0); line >= height && y < min(row+2, height); y++ {
			if !yield(p.lines[line-height-row+y]) {
				return
			}
		}
	}
}

// meeting yields the pairs of runs, one from each line, that have the same label
// and share a column once one of them is widened by slack on both sides.
func meeting(a, b []run, slack int32) iter.Seq2[*run, *run] {
	return func(yield func(*run, *run) bool) {
		first := 0 // of b's runs that reach this far right
		for i := range a {
			for first < len(b) && b[first].right+slack <= a[i].left {
				first++
			}
			for j := first; j < len(b) && b[j].left < a[i].right+slack; j++ {
				if a[i].label == b[j].label && !yield(&a[i], &b[j]) {
					return
				}
			}
		}
	}
}

// renumber keeps some of the objects that have runs, and puts them in order.
func (s *Set) renumber(keep func(Object) bool) {
	numbers, kept := make([]int32, len(s.Objects)), []Object(nil) // numbers count from 1
	for i, line := range s.lines {
		line = slices.DeleteFunc(line, func(r run) bool { return !keep(s.Objects[r.object]) })
		for at, r := range line {
			if numbers[r.object] == 0 {
				kept = append(kept, s.Objects[r.object])
				numbers[r.object] = int32(len(kept))
			}
			line[at].object = numbers[r.object] - 1
		}
		s.lines[i] = line
	}
	s.Objects = kept
}

// A Stretch is the part of a run that lies in a box.
type Stretch struct {
	Object   int // its place in the set
	From, To int // its pixels, as the box's are numbered
}

// Within yields the objects' pixels in a box of the frame.
func (s *Set) Within(box raster.Box) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		for i := range box.Height() * box.Depth() {
			line, offset := s.lines[s.line(box.Min.Y+i%box.Height(), box.Min.Z+i/box.Height())], i*box.Width()-box.Min.X
			first, _ := slices.BinarySearchFunc(line, box.Min.X, func(r run, left int) int { return cmp.Compare(int(r.right)-1, left) })
			for _, r := range line[first:] {
				if int(r.left) >= box.Max.X {
					break
				}
				if !yield(Stretch{int(r.object), offset + max(int(r.left), box.Min.X), offset + min(int(r.right), box.Max.X)}) {
					return
				}
			}
		}
	}
}

// Numbers has, for each pixel of a box, its object's place counted from 1, or 0 if it is in none.
func (s *Set) Numbers(box raster.Box) []uint32 {
	numbers := make([]uint32, box.Pixels())
	for stretch := range s.Within(box) {
		for pixel := stretch.From; pixel < stretch.To; pixel++ {
			numbers[pixel] = uint32(stretch.Object + 1)
		}
	}
	return numbers
}
