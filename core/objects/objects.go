// Package objects finds the connected regions of each class in a label image.
package objects

import "github.com/potts/potts/sdk/raster"

// An Object is pixels of one label that are joined by their sides or corners.
type Object struct {
	Label  uint8
	Pixels int64
}

// A Finder takes an image row by row. It keeps only two rows, so its memory does not grow with the height.
type Finder struct {
	found func(Object)
	runs  []run // of the last row; while a row is added, its own follow them
}

// A run is neighbours in a row that have one label. The runs of an object form a tree, whose root is the last of them.
type run struct {
	left, right int
	parent      int
	Object      // so far; only a root's is up to date
}

// NewFinder returns a finder that reports each object once, as soon as it has ended.
func NewFinder(found func(Object)) *Finder { return &Finder{found: found} }

// Add takes the next row. Unlabelled pixels belong to no object.
func (f *Finder) Add(row []uint8) {
	above := len(f.runs)
	for left, right := 0, 0; left < len(row); left = right {
		for right < len(row) && row[right] == row[left] {
			right++
		}
		if row[left] != raster.Ignored {
			f.runs = append(f.runs, run{left, right, len(f.runs), Object{row[left], int64(right - left)}})
		}
	}
	first := 0 // of the runs above that reach this far right
	for own := above; own < len(f.runs); own++ {
		for first < above && f.runs[first].right < f.runs[own].left {
			first++
		}
		for other := first; other < above && f.runs[other].left <= f.runs[own].right; other++ {
			if f.runs[other].Label == f.runs[own].Label {
				f.join(other, own)
			}
		}
	}
	for i, r := range f.runs[:above] {
		if r.parent == i {
			f.found(r.Object)
		}
	}
	f.runs = append(f.runs[:0], f.runs[above:]...)
	for i := range f.runs {
		f.runs[i].parent -= above
	}
}

// End reports the objects that reach the last row. The finder is then ready for another image.
func (f *Finder) End() { f.Add(nil) }

// join hangs a run's tree under the newest run.
func (f *Finder) join(other, newest int) {
	for other != newest {
		r := &f.runs[other]
		if r.parent == other {
			f.runs[newest].Pixels += r.Pixels
			r.parent = newest
		}
		other, r.parent = r.parent, newest
	}
}
