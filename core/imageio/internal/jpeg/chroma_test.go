package jpeg

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVectorColoursEqualPortableOnes(t *testing.T) {
	if !useAVX2 {
		t.Skip("no AVX2")
	}
	defer func() { useAVX2 = true }()
	random := rand.NewChaCha8([32]byte{})
	for width := 1; width < 110; width++ {
		m := image.NewYCbCr(image.Rect(0, 0, width, 5), image.YCbCrSubsampleRatio(width%7%6))
		for _, plane := range [][]uint8{m.Y, m.Cb, m.Cr} {
			_, _ = random.Read(plane)
		}
		for _, conversion := range []*Conversion{FullRange, VideoRange} {
			useAVX2 = true
			got := conversion.ToRGB(m)
			useAVX2 = false
			if !slices.Equal(got, conversion.ToRGB(m)) {
				t.Fatalf("they differ at a width of %d and %v", width, m.SubsampleRatio)
			}
		}
	}
}
