package kernel

import "slices"

// Sparse is a matrix that lists its non-zero entries row by row. A product with
// it blends rows of the other factor, which is all that convolution, resampling
// and pooling do. The zero value has no rows; build it with Add and EndRow.
type Sparse struct {
	entries []entry
	ends    []int32 // for each row, the place in entries after its last
	cols    int     // the highest column in use, plus one
}

type entry struct {
	col    uint32
	weight float32
}

// Grow makes room for that many more rows and entries.
func (s *Sparse) Grow(rows, entries int) {
	s.ends, s.entries = slices.Grow(s.ends, rows), slices.Grow(s.entries, entries)
}

// Add puts an entry in the row that is being built. Entries of one column add up.
func (s *Sparse) Add(col int, weight float32) {
	s.entries = append(s.entries, entry{uint32(col), weight})
	s.cols = max(s.cols, int(uint32(col))+1)
}

// EndRow ends the row that is being built.
func (s *Sparse) EndRow() { s.ends = append(s.ends, int32(len(s.entries))) }

// Reset removes all rows and keeps the memory.
func (s *Sparse) Reset() { *s = Sparse{entries: s.entries[:0], ends: s.ends[:0]} }

// Pick sets s to the listed rows of another matrix, and returns it.
func (s *Sparse) Pick(from *Sparse, rows []int32) *Sparse {
	entries, ends := s.entries[:0], s.ends[:0]
	for _, row := range rows {
		for _, e := range from.entries[from.start(int(row)):from.ends[row]] { //nolint:staticcheck // a row has a few entries, too few for a call of memmove
			entries = append(entries, e)
		}
		ends = append(ends, int32(len(entries)))
	}
	s.entries, s.ends, s.cols = entries, ends, from.cols
	return s
}

// Rows is the number of rows.
func (s *Sparse) Rows() int { return len(s.ends) }

// Entries yields the columns and weights of a row through visit.
func (s *Sparse) Entries(row int, visit func(col int, weight float32)) {
	for _, e := range s.entries[s.start(row):s.ends[row]] {
		visit(int(e.col), e.weight)
	}
}

func (s *Sparse) start(row int) int {
	if row == 0 {
		return 0
	}
	return int(s.ends[row-1])
}

// Transposed returns sᵀ, given the number of columns that s is taken to have.
func (s *Sparse) Transposed(cols int) *Sparse {
	t := &Sparse{entries: make([]entry, len(s.entries)), ends: make([]int32, cols), cols: s.Rows()}
	for _, e := range s.entries {
		t.ends[e.col]++
	}
	before := int32(0)
	for col, count := range t.ends {
		t.ends[col] = before
		before += count
	}
	for row := range s.ends {
		s.Entries(row, func(col int, weight float32) {
			t.entries[t.ends[col]] = entry{uint32(row), weight}
			t.ends[col]++
		})
	}
	return t
}

// Mul sets c = s·b. The rows of b may overlap each other, but not c.
func (s *Sparse) Mul(c, b Matrix) {
	c.mustBe(s.Rows(), b.Cols)
	s.product(c, 0, b, 0)
}

// MulAdd adds s·b to c.
func (s *Sparse) MulAdd(c, b Matrix) {
	c.mustBe(s.Rows(), b.Cols)
	if c.Stride != c.Cols || c.Cols >= panelCols || c.Cols == 0 {
		s.product(c, 0, b, 1)
		return
	}
	// Loading a short row just after storing the one before stalls the processor, so the sum is taken apart.
	var room [512]float32
	for top, rows := 0, len(room)/c.Cols; top < c.Rows; top += rows {
		part := View(room[:], min(rows, c.Rows-top), c.Cols)
		s.product(part, top, b, 0)
		sums := c.Data[top*c.Cols:][:len(part.Data)]
		Mix(sums, 1, sums, 1, part.Data, 0)
	}
}

// MulRow sets dst to one row of s·b.
func (s *Sparse) MulRow(dst []float32, row int, b Matrix) {
	s.product(View(dst, 1, b.Cols), row, b, 0)
}

// A sparseBlock is a product with some rows of a sparse matrix. Steps are in values.
type sparseBlock struct {
	entries            []entry
	ends               []int32 // of the rows
	b, c               []float32
	first              int // the first row's first entry
	cols, bDown, cDown int
	add                int // 1 to add to c
}

// product computes as many rows of s·b as c has, from the row first on.
func (s *Sparse) product(c Matrix, first int, b Matrix, add int) {
	b.mustBe(max(b.Rows, s.cols), c.Cols)
	ends := s.ends[first : first+c.Rows : len(s.ends)]
	if c.Rows > 0 && c.Cols > 0 {
		sparse(&sparseBlock{s.entries, ends, b.Data, c.Data, s.start(first), c.Cols, b.Stride, c.Stride, add})
	}
}

func sparsePortable(p *sparseBlock) {
	start := p.first
	for i, end := range p.ends {
		out := p.c[i*p.cDown:][:p.cols]
		if p.add == 0 {
			clear(out)
		}
		for _, e := range p.entries[start:end] {
			Axpy(out, e.weight, p.b[int(e.col)*p.bDown:])
		}
		start = int(end)
	}
}
