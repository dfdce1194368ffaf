package scenes

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
)

func TestEveryClassOccursAndNoOther(t *testing.T) {
	for count := 2; count <= len(classes); count++ {
		set := Set{Width: 160, Height: 120, Classes: count, Seed: 3}
		var seen []uint8
		for i := range 8 {
			seen = append(seen, slices.Compact(set.Mask(i).Labels)...)
		}
		slices.Sort(seen)
		seen = slices.Compact(seen)
		if len(seen) != count || int(seen[count-1]) != count-1 {
			t.Errorf("%d classes give the labels %v", count, seen)
		}
	}
}

func TestScenesDependOnSeedAndNumberAlone(t *testing.T) {
	set := Set{Width: 50, Height: 700, Classes: 5, Seed: 1}
	first := set.Image(0).Uint8
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	reseeded := set
	reseeded.Seed++
	if !bytes.Equal(first, set.Image(0).Uint8) || bytes.Equal(first, set.Image(1).Uint8) || bytes.Equal(first, reseeded.Image(0).Uint8) {
		t.Error("a scene must repeat at any thread count, and differ with its number and seed")
	}
}

func TestAnySizeIsDrawn(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 500}, {500, 1}, {7, 5}} {
		set := Set{Width: size[0], Height: size[1], Classes: len(classes)}
		if set.Image(0).Bytes() != 3*size[0]*size[1] || len(set.Mask(0).Labels) != size[0]*size[1] {
			t.Errorf("wrong size for %v", size)
		}
	}
}

func BenchmarkImage(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		Default.Image(i)
	}
}
