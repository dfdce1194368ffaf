// Package objects finds, splits, measures and matches the connected regions of each class in a label image.
//
// It keeps an image as runs of pixels, so its memory follows the length of the regions' outlines, and not their area.
package objects

import (
	"iter"
	"slices"
	"sync"

	"github.com/potts/potts/core/outline"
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

// A picture is the runs of a frame: a line of them for each row, slice after slice.
type picture struct {
	frame raster.Frame
	lines outline.Rows
}

func (p picture) line(y, z int) int { return (z-p.frame.Z)*p.frame.Height + y - p.frame.Y }

func (p picture) place(line int) (y, z int) {
	return p.frame.Y + line%p.frame.Height, p.frame.Z + line/p.frame.Height
}

// A Finder gathers the labels of a frame, as the IDs of runs. It is safe for concurrent use.
type Finder struct {
	mu sync.Mutex
	picture
}

// NewFinder returns a finder whose pixels are all unlabelled so far.
func NewFinder(frame raster.Frame) *Finder {
	return &Finder{picture: picture{frame, make(outline.Rows, frame.Height*frame.Slices())}}
}

// Find returns the objects of a mask.
func Find(mask raster.Mask, rule Rule) *Set {
	f := NewFinder(mask.Frame)
	f.Add(mask)
	return f.Find(rule)
}

// Add takes the labels of a box within the frame, and returns about how many bytes they will take.
// Boxes may come in any order, but no two may label the same pixel.
func (f *Finder) Add(part raster.Mask) (bytes int) {
	var runs []outline.Run
	for i := range part.Height * part.Slices() {
		runs = outline.AppendRuns(runs[:0], part.Labels[i*part.Width:][:part.Width], part.X, raster.Ignored)
		bytes += len(runs) * outline.BytesPerRun
		line := f.line(part.Y+i%part.Height, part.Z+i/part.Height)
		f.mu.Lock()
		f.lines[line] = append(f.lines[line], runs...)
		f.mu.Unlock()
	}
	return bytes
}

// A Set is the objects of a frame, in the order of their first pixels.
type Set struct {
	Objects []Object
	picture // whose IDs are places among the objects
}

// Find returns the objects of all that has been added. The finder cannot be used afterwards.
func (f *Finder) Find(rule Rule) *Set {
	const corners = 1 // the slack with which runs meet at them
	s := &Set{picture: f.picture}
	f.lines = nil
	s.drop(func(label int32) bool { return rule.IsBackground(uint8(label)) })
	s.lines.Join()
	labels := s.lines.Connect(corners, s.linesBefore)
	s.Objects = make([]Object, len(labels))
	for _, line := range s.lines {
		for _, r := range line {
			s.Objects[r.ID] = Object{uint8(labels[r.ID]), s.Objects[r.ID].Pixels + int64(r.Right-r.Left)}
		}
	}
	if rule.Split {
		s.split()
	}
	s.drop(func(object int32) bool { return !rule.keeps(s.Objects[object]) })
	s.renumber()
	return s
}

// drop removes the runs of some IDs.
func (p picture) drop(unwanted func(id int32) bool) {
	for i, line := range p.lines {
		p.lines[i] = slices.DeleteFunc(line, func(r outline.Run) bool { return unwanted(r.ID) })
	}
}

// linesBefore appends the earlier lines that touch one.
func (p picture) linesBefore(found []int, line int) []int {
	height, row := p.frame.Height, line%p.frame.Height
	if row > 0 {
		found = append(found, line-1)
	}
	for y := max(row-1, 0); line >= height && y < min(row+2, height); y++ {
		found = append(found, line-height-row+y)
	}
	return found
}

// renumber keeps the objects that have runs, and puts them in order.
func (s *Set) renumber() {
	numbers, kept := make([]int32, len(s.Objects)), []Object(nil) // numbers count from 1
	for _, line := range s.lines {
		for at, r := range line {
			if numbers[r.ID] == 0 {
				kept = append(kept, s.Objects[r.ID])
				numbers[r.ID] = int32(len(kept))
			}
			line[at].ID = numbers[r.ID] - 1
		}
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
			line, offset := s.line(box.Min.Y+i%box.Height(), box.Min.Z+i/box.Height()), i*box.Width()-box.Min.X
			for _, r := range s.lines.From(box.Min.X, line) {
				if int(r.Left) >= box.Max.X {
					break
				}
				if !yield(Stretch{int(r.ID), offset + max(int(r.Left), box.Min.X), offset + min(int(r.Right), box.Max.X)}) {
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
