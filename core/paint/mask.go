package paint

import (
	"bytes"
	"image"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/potts/potts"
)

const stripRows = 32

// A mask has a class's value for each pixel of a picture, in compressed strips of rows. It never changes:
// an edit makes a mask that shares the untouched strips. So undoing and training need no copy and no lock.
type mask struct {
	width, height int
	strips        []*strip // nil where nothing is labelled
}

type strip struct {
	packed []byte // as in a TIFF file
	// cells has the values in each column of cells that has any.
	cells map[int]valueSet
}

// A valueSet has a bit for each value.
type valueSet [4]uint64

func (s *valueSet) add(value int)     { s[value/64] |= 1 << (value % 64) }
func (s valueSet) has(value int) bool { return s[value/64]&(1<<(value%64)) != 0 }

func (s valueSet) with(other valueSet) valueSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func blankMask(width, height int) *mask {
	return &mask{width, height, make([]*strip, (height+stripRows-1)/stripRows)}
}

func (m *mask) isBlank() bool {
	return !slices.ContainsFunc(m.strips, func(s *strip) bool { return s != nil })
}

func (m *mask) rowsOf(index int) int { return min(stripRows, m.height-index*stripRows) }

func unlabelled(pixels int) []uint8 { return bytes.Repeat([]uint8{potts.Unlabelled}, pixels) }

func (m *mask) unpack(index int) []uint8 {
	values := unlabelled(m.width * m.rowsOf(index))
	if s := m.strips[index]; s != nil {
		// These cannot fail on what compress wrote.
		r, _ := zlib.NewReader(bytes.NewReader(s.packed))
		_, _ = io.ReadFull(r, values)
	}
	return values
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

func compress(values []uint8) []byte {
	var packed bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(values) // a buffer takes all
	_ = w.Close()
	return packed.Bytes()
}

func (m *mask) pack(values []uint8) *strip {
	if bytes.Count(values, []byte{potts.Unlabelled}) == len(values) {
		return nil
	}
	cells := map[int]valueSet{}
	for row := range slices.Chunk(values, m.width) {
		for x, value := range row {
			if value != potts.Unlabelled && (x%cellSide == 0 || value != row[x-1]) {
				found := cells[x/cellSide]
				found.add(int(value))
				cells[x/cellSide] = found
			}
		}
	}
	return &strip{compress(values), cells}
}

// cells has the values in each square of cellSide pixels that has any, by its column and row.
func (m *mask) cells() map[image.Point]valueSet {
	cells := map[image.Point]valueSet{}
	for index, s := range m.strips {
		if s == nil {
			continue
		}
		for column, values := range s.cells {
			cell := image.Pt(column, index*stripRows/cellSide)
			cells[cell] = cells[cell].with(values)
		}
	}
	return cells
}

// shrunk is the size of an area when one pixel stands for step × step.
func shrunk(area image.Rectangle, step int) image.Point {
	return area.Size().Add(image.Pt(step-1, step-1)).Div(step)
}

// read returns the values of an area, one for each square of step pixels.
// A square has a label if any of its pixels has, so that thin strokes show from afar.
func (m *mask) read(area image.Rectangle, step int) []uint8 {
	size := shrunk(area, step)
	out := unlabelled(size.X * size.Y)
	for index := area.Min.Y / stripRows; index*stripRows < area.Max.Y; index++ {
		if m.strips[index] == nil {
			continue
		}
		values, top := m.unpack(index), index*stripRows
		for y := max(top, area.Min.Y); y < min(top+stripRows, area.Max.Y); y++ {
			line := out[(y-area.Min.Y)/step*size.X:]
			for x, value := range values[(y-top)*m.width:][area.Min.X:area.Max.X] {
				if value != potts.Unlabelled {
					line[x/step] = value
				}
			}
		}
	}
	return out
}

// A sheet is a mask that is being drawn on.
type sheet struct {
	*mask
	value    uint8
	unpacked map[int][]uint8
}

// drawn returns the mask with a value on the pixels that draw fills. If nothing changes, that is the mask itself.
func (m *mask) drawn(value uint8, draw func(*sheet)) *mask {
	s := &sheet{m, value, map[int][]uint8{}}
	draw(s)
	maps.DeleteFunc(s.unpacked, func(index int, values []uint8) bool { return bytes.Equal(values, m.unpack(index)) })
	if len(s.unpacked) == 0 {
		return m
	}
	next := &mask{m.width, m.height, slices.Clone(m.strips)}
	for index, values := range s.unpacked {
		next.strips[index] = m.pack(values)
	}
	return next
}

// fill sets the pixels of a row from left up to right, as far as they are in the mask.
func (s *sheet) fill(y, left, right int) {
	left, right = max(left, 0), min(right, s.width)
	if y < 0 || y >= s.height || left >= right {
		return
	}
	index := y / stripRows
	if s.unpacked[index] == nil {
		s.unpacked[index] = s.unpack(index)
	}
	span := s.unpacked[index][y%stripRows*s.width:][left:right]
	for x := range span {
		span[x] = s.value
	}
}
