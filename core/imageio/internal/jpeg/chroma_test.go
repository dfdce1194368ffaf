package jpeg

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVectorColoursEqualPortableOnes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(n int) []uint8 {
		samples := make([]uint8, n)
		_, _ = random.Read(samples)
		return samples
	}
	for width := 1; width < 200; width++ {
		luma, cb, cr := noise(width), noise(width), noise(width)
		got := noise(3*width + 32) // with room to see a store that runs on
		want := slices.Clone(got)
		widen(got[:2*width], cb, cr, 2)
		(&chromaRows{near: cb, far: cr}).double(want, 0, width)
		if !slices.Equal(got, want) {
			t.Fatalf("the chroma differs at a width of %d", width)
		}
		for _, conversion := range []*Conversion{FullRange, VideoRange} {
			conversion.convertRow(got, luma, cb, cr)
			convertColoursPortable(conversion.row(want, luma, cb, cr))
			if !slices.Equal(got, want) {
				t.Fatalf("the colours differ at a width of %d", width)
			}
		}
	}
}
