package train

import (
	"slices"
	"testing"

	"github.com/potts/potts/core/score"
)

func TestATermThatErasesSmallDefectsDoesNotPay(t *testing.T) {
	images := func(sound, small score.Confusion) []score.Confusion {
		large := score.Confusion{5000, 0, 0, 5000}
		return slices.Concat(slices.Repeat([]score.Confusion{sound}, 40), slices.Repeat([]score.Confusion{small, large}, 5))
	}
	falseBlob, clean := score.Confusion{9900, 100, 0, 0}, score.Confusion{10000, 0, 0, 0}
	found, erased := score.Confusion{9950, 0, 0, 50}, score.Confusion{9950, 0, 50, 0}
	if !pays(images(clean, found), images(falseBlob, found)) {
		t.Error("removing the false blobs alone should pay")
	}
	if pays(images(clean, erased), images(falseBlob, found)) {
		t.Error("removing half of the defects with them should not")
	}
}
