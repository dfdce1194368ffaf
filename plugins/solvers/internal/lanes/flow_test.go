package lanes

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func integers[F Flow](r *rand.Rand, n int, low, high int64) []F {
	values := make([]F, n)
	for i := range values {
		if r.IntN(5) > 0 {
			values[i] = F(low + r.Int64N(high-low))
		}
	}
	return values
}

// exactTwins holds the two paths of compute to the same integers, for offsets from 1 to 40.
func exactTwins[F Flow](t *testing.T, compute func(r *rand.Rand, offset int) []F) {
	t.Helper()
	if !vectors {
		t.Skip("only the portable path runs here")
	}
	defer func() { vectors = true }()
	for offset := 1; offset <= 40; offset++ {
		var results [2][]F
		for i := range results {
			vectors = i == 0
			results[i] = compute(rand.New(rand.NewPCG(1, uint64(offset))), offset)
		}
		if !slices.Equal(results[0], results[1]) {
			t.Fatalf("with an offset of %d the paths give\n%v\n%v", offset, results[0], results[1])
		}
	}
}

const testNodes = 12 * Chunk

var testChunks = []int32{3 * Chunk, 4 * Chunk, 6 * Chunk, 7 * Chunk}

func flowTwins[F Flow](t *testing.T, size int64) {
	exactTwins(t, func(r *rand.Rand, offset int) []F {
		a := Arcs[F]{integers[F](r, testNodes, -size, size), integers[F](r, testNodes, 0, size), integers[F](r, testNodes, 0, size), offset}
		for pass := range 4 {
			a.Level(testChunks, pass%2, uint(1+pass))
		}
		a.Share(5, 50+offset, integers[F](r, testNodes, 0, size), integers[F](r, testNodes, 0, size), uint(offset%2))
		blocks := integers[F](r, testNodes, -size, size)
		AddToBlocks(blocks, a.Excess[:3*offset], 2)
		for _, a.Offset = range []int{offset, -offset} {
			masks, signs := []uint16{0, 0, 1, 0}, NewSigns(testNodes)
			if signs != nil {
				NoteSigns(signs, a.Excess, testChunks)
			}
			a.Unsettled(masks, testChunks, signs)
			for _, mask := range masks {
				blocks = append(blocks, F(mask))
			}
		}
		return slices.Concat(a.Excess, a.Out, a.Back, blocks)
	})
}

func TestFlowTwins(t *testing.T) {
	flowTwins[int32](t, 3)
	flowTwins[int32](t, 1<<26)
	flowTwins[int64](t, 3)
	flowTwins[int64](t, 1<<58)
}

func TestMoveTwins(t *testing.T) {
	exactTwins(t, func(r *rand.Rand, offset int) []int32 {
		random := func(high int64) []int32 { return integers[int32](r, testNodes, 0, high) }
		m := Move{Label: 1, Labels: random(4), Movable: random(2), Gains: random(99), Offset: offset - 20, Weights: random(99), Capacities: random(99)}
		for i, label := range m.Labels {
			m.Weights[i], m.Movable[i] = 2*m.Weights[i], -m.Movable[i]
			if label == m.Label {
				m.Movable[i] = 0
			}
		}
		m.State(testChunks)
		AddSavings(m.Gains[:offset], random(99), random(99), -20)
		return slices.Concat(m.Gains, m.Capacities)
	})
}
