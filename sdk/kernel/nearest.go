package kernel

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

// The centre c that is nearest to x has the highest x·c − |c|²/2. That is the product of (x, h) and
// (c, −|c|²/2h), for any h above zero. The highest stays the same when a sample is scaled, and when all centres are scaled alike.
// So both can be rounded to 16-bit levels, and the search needs integers alone.

// The shape of the search's tile, as in the generator.
const searchSamples, searchCentres = 32, 12

// searchLength is the length of the vectors in levels. It leaves room for rounding, so that no product overflows.
const searchLength = 32000

// Centres are points that are laid out for finding the nearest. They are safe for concurrent use.
type Centres struct {
	cols   int
	origin []float32 // which is subtracted from a sample that is followed by zeros, to give (x, h)
	levels []int32   // for each group of searchCentres, each pair of columns, and each of the group
	groups int
}

// RoundCentres lays out the rows of m, or returns nil if a plain product would be faster, or much more exact.
// Squared distances are then off by about 1e-4 of the centres' variance.
func RoundCentres(m Matrix) *Centres {
	const mostCentres = 4096 // whose numbers take the place of the products' lowest bits
	const widestSpread = 64  // of the farthest centre's squared distance from the mean, over the median one's
	if !VNNI() || m.Rows == 0 || m.Rows > mostCentres {
		return nil
	}
	c := &Centres{cols: m.Cols, origin: make([]float32, m.Cols&^1+2), groups: (m.Rows + searchCentres - 1) / searchCentres}
	for i := range m.Rows {
		Axpy(c.origin[:m.Cols], 1/float32(m.Rows), m.Row(i))
	}
	lifted, squares := NewMatrix(m.Rows, len(c.origin)), make([]float32, m.Rows)
	for i := range squares {
		Mix(lifted.Row(i)[:m.Cols], 1, m.Row(i), -1, c.origin, 0)
		squares[i] = Dot(lifted.Row(i), lifted.Row(i))
	}
	farthest, median := slices.Max(squares), slices.Sorted(slices.Values(squares))[m.Rows/2]
	if !(farthest < widestSpread*median) {
		return nil
	}
	height := root(farthest / 2)
	c.origin[m.Cols] = -height
	for i, square := range squares {
		lifted.Row(i)[m.Cols] = -square / 2 / height
	}
	scale := searchLength / root(1.5*farthest)
	for group := range c.groups {
		for col := 0; col < lifted.Cols; col += 2 {
			for i := range searchCentres {
				row := lifted.Row(min(group*searchCentres+i, m.Rows-1)) // a repeat never beats the first
				c.levels = append(c.levels, pairLevels(row[col]*scale, row[col+1]*scale))
			}
		}
	}
	return c
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func pairLevels(low, high float32) int32 {
	return int32(math.RoundToEven(float64(low)))&(1<<halfBits-1) | int32(math.RoundToEven(float64(high)))<<halfBits
}

// A search finds the nearest centres for searchSamples samples.
type search struct {
	samples, origin []float32 // samples has a column for each, and as many rows as origin has values
	rounded, levels []int32   // the samples in pairs of levels, which is scratch space; and the centres
	pairs, groups   int
	numbers         int32 // the low bits of a product that give way to its centre's number
	places          [searchSamples]int32
}

var searches = sync.Pool{New: func() any { return new(search) }}

// Nearest writes the number of the centre that is nearest to each row of samples; of equal ones, the first.
func (c *Centres) Nearest(places []int32, samples Matrix) {
	s := searches.Get().(*search)
	defer searches.Put(s)
	s.origin, s.levels, s.pairs, s.groups = c.origin, c.levels, len(c.origin)/2, c.groups
	s.numbers = 1<<bits.Len(uint(c.groups*searchCentres-1)) - 1
	s.samples, s.rounded = resized(s.samples, len(c.origin)*searchSamples), resized(s.rounded, s.pairs*searchSamples)
	clear(s.samples)
	for first := 0; first < samples.Rows; first += searchSamples {
		some := samples.RowSpan(first, min(first+searchSamples, samples.Rows))
		Transpose(Matrix{c.cols, some.Rows, searchSamples, s.samples}, some)
		searchLevels(s)
		copy(places[first:samples.Rows], s.places[:])
	}
}

func searchLevelsPortable(s *search) {
	for sample := range s.places {
		value := func(row int) float32 { return s.samples[row*searchSamples+sample] - s.origin[row] }
		var square float32
		for row := range s.origin {
			square += float32(value(row) * value(row))
		}
		scale, best := searchLength/root(square), int32(math.MinInt32)
		for pair := range s.pairs {
			s.rounded[pair] = pairLevels(value(2*pair)*scale, value(2*pair+1)*scale)
		}
		for centre := range s.groups * searchCentres {
			var sum int32
			for pair, x := range s.rounded[:s.pairs] {
				sum += multiplyLevels(x, s.levels[(centre/searchCentres*s.pairs+pair)*searchCentres+centre%searchCentres])
			}
			best = max(best, (sum|s.numbers)-int32(centre))
		}
		s.places[sample] = s.numbers &^ best
	}
}
