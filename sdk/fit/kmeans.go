package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// KMeans returns k centres, one a row, after at most rounds of Lloyd's algorithm
// from a k-means++ start. A round costs rows·cols·k. With fewer than k distinct
// samples some centres repeat, and [Quantiser.Nearest] never names the repeats.
func KMeans(samples kernel.Matrix, k, rounds int, random *rand.Rand, threads int) kernel.Matrix {
	centres := kernel.NewMatrix(k, samples.Cols)
	if samples.Rows == 0 {
		return centres
	}
	spreadOut(centres, samples, random)
	words, before := make([]int32, samples.Rows), make([]int32, samples.Rows)
	sums, counts := kernel.NewMatrix(k, samples.Cols), make([]int, k)
	for round := range rounds {
		q := NewQuantiser(centres)
		parallel.Spans(threads, samples.Rows, 2048, func(_, from, to int) {
			q.Nearest(words[from:to], samples.RowSpan(from, to))
		})
		if round > 0 && slices.Equal(words, before) {
			break
		}
		sums.Clear()
		clear(counts)
		for i, word := range words {
			kernel.Axpy(sums.Row(int(word)), 1, samples.Row(i))
			counts[word]++
		}
		for word, count := range counts {
			if count > 0 {
				kernel.Scale(centres.Row(word), 1/float32(count), sums.Row(word))
			}
		}
		words, before = before, words
	}
	return centres
}

// spreadOut draws each centre with a chance in proportion to its squared
// distance from those before it, from a few candidate samples for each centre.
func spreadOut(centres, samples kernel.Matrix, random *rand.Rand) {
	candidates := random.Perm(samples.Rows)[:min(samples.Rows, 32*centres.Rows)]
	// With a row for each column of the samples, every pass runs over all the candidates.
	columns := kernel.NewMatrix(samples.Cols, len(candidates))
	for i, sample := range candidates {
		for column, value := range samples.Row(sample) {
			columns.Data[column*len(candidates)+i] = value
		}
	}
	distances := slices.Repeat([]float32{math.MaxFloat32}, len(candidates))
	toCentre, difference := make([]float32, len(candidates)), make([]float32, len(candidates))
	next := 0
	for word := range centres.Rows {
		copy(centres.Row(word), samples.Row(candidates[next]))
		clear(toCentre)
		for column, value := range centres.Row(word) {
			kernel.Mix(difference, 1, columns.Row(column), 0, columns.Row(column), -value)
			kernel.Times(difference, difference, difference)
			kernel.Axpy(toCentre, 1, difference)
		}
		for i, d := range toCentre {
			if d < distances[i] {
				distances[i] = d
			}
		}
		left := random.Float32() * kernel.Sum(distances)
		for next = 0; next < len(candidates)-1 && left >= distances[next]; next++ {
			left -= distances[next]
		}
	}
}

// A Quantiser finds nearest centres. It is safe for concurrent use.
type Quantiser struct {
	centres *kernel.Packed
	offsets []float32
	rounded *kernel.Centres // used instead, unless it is nil
}

// NewQuantiser prepares centres, one a row. The nearest to x is the one with the
// highest x·c − |c|²/2, which is a matrix product.
func NewQuantiser(centres kernel.Matrix) Quantiser {
	if rounded := kernel.RoundCentres(centres); rounded != nil {
		return Quantiser{rounded: rounded}
	}
	offsets := make([]float32, centres.Rows)
	for word := range offsets {
		offsets[word] = -kernel.Dot(centres.Row(word), centres.Row(word)) / 2
	}
	return Quantiser{centres: kernel.PackT(centres), offsets: offsets}
}

// Nearest writes the number of the centre nearest to each row.
func (q Quantiser) Nearest(words []int32, samples kernel.Matrix) {
	if q.rounded != nil {
		q.rounded.Nearest(words, samples)
		return
	}
	const blockRows = 48
	room := kernel.NewMatrix(blockRows, len(q.offsets))
	for from := 0; from < samples.Rows; from += blockRows {
		scores := room.RowSpan(0, min(blockRows, samples.Rows-from))
		q.centres.Affine(scores, samples.RowSpan(from, from+scores.Rows), q.offsets)
		kernel.ArgMaxRows(words[from:], scores)
	}
}
