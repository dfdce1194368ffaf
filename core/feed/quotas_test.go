package feed

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQuotas(t *testing.T) {
	for _, test := range []struct {
		balance float64
		want    []int
	}{{0, []int{0, 2, 59, 238}}, {0.5, []int{0, 18, 93, 187}}, {1, []int{0, 40, 130, 130}}} {
		if got := quotas([]int{0, 40, 1000, 4000}, 300, test.balance); !slices.Equal(got, test.want) {
			t.Errorf("balance %v gives %v, want %v", test.balance, got, test.want)
		}
	}
}

func TestPiecesGiveTheirShareAndNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 50), 3, 3), 1, 20).Draw(t, "counts")
		count, given, total := rapid.IntRange(1, 800).Draw(t, "count"), 0, 0
		for _, has := range counts {
			total += sum(has)
		}
		givers, shares := allot(counts, counts, count, rapid.Float64Range(0, 1).Draw(t, "balance"), rand.New(rand.NewPCG(1, 1)))
		for i, share := range shares {
			given += sum(share.gives)
			for class, cells := range share.gives {
				if cells > givers[i][class] {
					t.Fatalf("a piece gives %v of %v", share.gives, givers[i])
				}
			}
		}
		if want := min(count, total); given > want || given < want-3 {
			t.Fatalf("%d were given, of %d asked for and %d in all", given, count, total)
		}
	})
}

func TestFewerDrawsThanClassesStillGiveSome(t *testing.T) {
	if got := quotas([]int{50, 0, 50, 50}, 2, 0.5); sum(got) != 2 || got[1] != 0 {
		t.Errorf("two draws were shared as %v", got)
	}
}
