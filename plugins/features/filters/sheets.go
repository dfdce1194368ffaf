package filters

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/kernel"
)

// spare is the sheet after all that a filter's responses can take.
const spare = orientedResponses + depthResponses

// sheets hold a few rows of each response. A gap follows each row, as wide as the filters' borders.
// So one pass along a sheet filters all its rows, and fills the gaps with numbers that are never read.
type sheets struct {
	rows, width, pitch int
	all, padded        kernel.Matrix // padded has been filtered down its columns

	filter     *filter // that is at work
	first, top int     // its first sheet, and the first row in its plane

	down, means                  kernel.Sparse
	memory, line, reduced, cells pages.Room
}

// arrange makes room for some sheets, and after them for all that a filter works in.
func (s *sheets) arrange(count, rows, width, radius int) {
	const cacheLine = 16 // values
	s.first, s.rows, s.width, s.pitch = 0, rows, width, kernel.RoundUp(width+2*radius, cacheLine)
	s.all, s.padded = s.memory.Matrix(count+spare+1, rows*s.pitch), s.line.Matrix(rows, s.pitch)
}

// sheet is one of the filter's, without the last gap.
func (s *sheets) sheet(i int) []float32 { return s.all.Row(s.first + i)[:(s.rows-1)*s.pitch+s.width] }

// rowOfEach is one row of each of the first n sheets.
func (s *sheets) rowOfEach(row, n int) kernel.Matrix {
	return s.all.RowSpan(0, n).ColSpan(row*s.pitch, row*s.pitch+s.width)
}

// allRows is the rows of one sheet after another.
func (s *sheets) allRows() kernel.Matrix {
	return kernel.View(s.all.Data, s.all.Rows*s.rows, s.pitch).ColSpan(0, s.width)
}

// filterDown takes a derivative down the columns of a plane, whose lines are given from the first on. Borders are mirrored.
func (s *sheets) filterDown(lines kernel.Matrix, first, order int) {
	radius, width, height := s.filter.radius(), lines.Cols, s.filter.plane.Rows()
	filtered, reach := s.padded.ColSpan(radius, radius+width), len(s.filter.down[order])/2
	for y := range s.rows {
		top, rule := s.top+y-reach, &s.filter.downColumns[order]
		if top >= 0 && top+2*reach < height {
			rule.MulRow(filtered.Row(y), 0, lines.RowSpan(top-first, lines.Rows))
			continue
		}
		s.down.Reset()
		rule.Entries(0, func(t int, weight float32) { s.down.Add(kernel.Mirror(top+t, height)-first, weight) })
		s.down.EndRow()
		s.down.MulRow(filtered.Row(y), 0, lines)
	}
	for y := range s.rows {
		row := s.padded.Row(y)
		for i := range radius {
			row[radius-1-i], row[radius+width+i] = row[radius+kernel.Mirror(i, width)], row[radius+kernel.Mirror(width-1-i, width)]
		}
	}
}

// filterAcross takes a derivative along the rows of what filterDown gave.
func (s *sheets) filterAcross(sheet, order int) {
	dst := s.sheet(sheet)
	s.filter.alongRows[order].MulRow(dst, 0, kernel.Matrix{Rows: len(s.filter.across[order]), Cols: len(dst), Stride: 1, Data: s.padded.Data})
}
