package objects

import (
	"bytes"
	"slices"

	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// WhereLabelled returns predicted labels without those that a truth of the same frame
// leaves unlabelled, where an object could be neither true nor false.
func WhereLabelled(predicted, truth raster.Mask) raster.Mask {
	if !bytes.Contains(truth.Labels, []byte{raster.Ignored}) {
		return predicted
	}
	predicted.Labels = slices.Clone(predicted.Labels)
	for pixel, label := range truth.Labels {
		if label == raster.Ignored {
			predicted.Labels[pixel] = raster.Ignored
		}
	}
	return predicted
}

// A Match says which true and predicted objects touch: they have one label, and share a pixel.
type Match struct {
	Truth     []TrueObject
	Predicted []PredictedObject
}

// A TrueObject is found if a predicted one touches it.
type TrueObject struct {
	Object
	FoundBy int64 // the pixels of the largest that does, or 0
}

// A PredictedObject is false unless it touches a true one.
type PredictedObject struct {
	Object
	Touches bool
}

// Compare matches the objects of two sets over one frame.
func Compare(truth, predicted *Set) (m Match) {
	for _, o := range truth.Objects {
		m.Truth = append(m.Truth, TrueObject{Object: o})
	}
	for _, o := range predicted.Objects {
		m.Predicted = append(m.Predicted, PredictedObject{Object: o})
	}
	for i, line := range truth.lines {
		for actual, given := range outline.Meeting(line, predicted.lines[i], 0) {
			t, p := &m.Truth[line[actual].ID], &m.Predicted[predicted.lines[i][given].ID]
			if t.Label == p.Label {
				t.FoundBy, p.Touches = max(t.FoundBy, p.Pixels), true
			}
		}
	}
	return m
}

// Counts are the objects of one class.
type Counts struct {
	True      int `json:"true"`
	Predicted int `json:"predicted"`
	Found     int `json:"found"`  // of the true
	Missed    int `json:"missed"` // the rest of them
	False     int `json:"false"`  // of the predicted
}

// Plus adds other counts.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.True + d.True, c.Predicted + d.Predicted, c.Found + d.Found, c.Missed + d.Missed, c.False + d.False}
}

// Count counts a label's objects, as if no predicted one were smaller than minPixels.
func (m Match) Count(label uint8, minPixels int64) (c Counts) {
	for _, t := range m.Truth {
		switch {
		case t.Label != label:
		case t.FoundBy >= max(minPixels, 1):
			c.Found++
		default:
			c.Missed++
		}
	}
	for _, p := range m.Predicted {
		if p.Label == label && p.Pixels >= minPixels {
			c.Predicted++
			if !p.Touches {
				c.False++
			}
		}
	}
	c.True = c.Found + c.Missed
	return c
}

// BestMinPixels is the least size at which a label's objects are counted best, by the F1 score of true and
// predicted ones paired off. It drops only specks: three quarters of the true objects are at least twice as large.
func (m Match) BestMinPixels(label uint8) (best int64) {
	var sizes []int64
	for _, t := range m.Truth {
		if t.Label == label {
			sizes = append(sizes, t.Pixels)
		}
	}
	slices.Sort(sizes)
	best, highest := 1, 0.0
	// Each size is about half as large again as the one before.
	for size := int64(1); len(sizes) > 0 && 2*size <= sizes[len(sizes)/4]; size += (size + 1) / 2 {
		c := m.Count(label, size)
		if f1 := 2 * float64(min(c.Found, c.Predicted-c.False)) / float64(c.True+c.Predicted); f1 > highest {
			best, highest = size, f1
		}
	}
	return best
}
