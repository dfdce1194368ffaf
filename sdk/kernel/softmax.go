package kernel

import (
	"math"
	"sync"
)

// Rows of scores are often shorter than a vector. So they are turned into
// columns, a block at a time, and each lane then works on one of them.

// columns is a matrix whose rows have room for whole vectors.
type columns struct {
	values             []float32
	rows, cols, stride int
}

func (c *columns) matrix() Matrix { return Matrix{c.rows, c.cols, c.stride, c.values} }

var columnRooms = sync.Pool{New: func() any { return new(columns) }}

// inColumns visits each block of src's rows, turned, with the number of its first row.
func inColumns(src Matrix, visit func(c *columns, first int)) {
	const blockValues, widestVector = 4096, 16
	c := columnRooms.Get().(*columns)
	defer columnRooms.Put(c)
	vectors := min(max(blockValues/widestVector/src.Cols, 1), (src.Rows+widestVector-1)/widestVector)
	c.rows, c.stride = src.Cols, vectors*widestVector
	c.values = resized(c.values, c.rows*c.stride)
	for first := 0; first < src.Rows; first += c.stride {
		c.cols = min(c.stride, src.Rows-first)
		Transpose(c.matrix(), src.RowSpan(first, first+c.cols))
		visit(c, first)
	}
}

func eachRow(dst, src []float32, cols int, change func(*columns)) {
	out := View(dst, len(dst)/cols, cols)
	inColumns(View(src, out.Rows, cols), func(c *columns, first int) {
		change(c)
		Transpose(out.RowSpan(first, first+c.cols), c.matrix())
	})
}

// Softmax turns each row of cols scores into probabilities. dst may be src.
func Softmax(dst, src []float32, cols int) { eachRow(dst, src, cols, softmaxColumns) }

// LogSoftmax turns each row of cols scores into log-probabilities. dst may be src.
func LogSoftmax(dst, src []float32, cols int) { eachRow(dst, src, cols, logSoftmaxColumns) }

// ArgMaxRows is [ArgMax] for each row of a matrix that holds no NaN.
func ArgMaxRows(places []int32, m Matrix) {
	inColumns(m, func(c *columns, first int) {
		argMaxColumns(c)
		for i, place := range c.values[:c.cols] {
			places[first+i] = int32(place)
		}
	})
}

// highest returns the first highest value of a column, and its row.
func (c *columns) highest(col int) (value float32, row int) {
	value = c.values[col]
	for i := range c.rows {
		if v := c.values[i*c.stride+col]; v > value {
			value, row = v, i
		}
	}
	return value, row
}

func floorExp(x, least float32) float32 { return float32(math.Exp(float64(max(x, least)))) }

func softmaxColumnsPortable(c *columns) {
	for col := range c.cols {
		highest, _ := c.highest(col)
		var total float32
		for i := col; i < len(c.values); i += c.stride {
			c.values[i] = floorExp(c.values[i]-highest, -expLimit)
			total += c.values[i]
		}
		for i := col; i < len(c.values); i += c.stride {
			c.values[i] /= total
		}
	}
}

func logSoftmaxColumnsPortable(c *columns) {
	for col := range c.cols {
		highest, _ := c.highest(col)
		var total float32
		for i := col; i < len(c.values); i += c.stride {
			c.values[i] -= highest
			total += floorExp(c.values[i], -expLimit)
		}
		total = float32(math.Log(float64(total)))
		for i := col; i < len(c.values); i += c.stride {
			c.values[i] -= total
		}
	}
}

// argMaxColumnsPortable leaves its answers in the first row.
func argMaxColumnsPortable(c *columns) {
	for col := range c.cols {
		_, row := c.highest(col)
		c.values[col] = float32(row)
	}
}
