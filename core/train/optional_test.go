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

func TestOneSpoiledImageDoesNotOutweighManyMendedOnes(t *testing.T) {
	stray, mended := score.Confusion{9990, 10, 0, 0}, score.Confusion{10000, 0, 0, 0}
	right, spoiled := score.Confusion{5000, 0, 0, 5000}, score.Confusion{5000, 0, 3000, 2000}
	images := func(sound score.Confusion, spoilt int) []score.Confusion {
		return slices.Concat(slices.Repeat([]score.Confusion{sound}, 30), slices.Repeat([]score.Confusion{spoiled}, spoilt), slices.Repeat([]score.Confusion{right}, 10-spoilt))
	}
	if !pays(images(mended, 1), images(stray, 0)) {
		t.Error("a loss in one image may be chance, so the term should pay")
	}
	if pays(images(mended, 6), images(stray, 0)) {
		t.Error("a loss in six is no chance, so it should not")
	}
}

func TestOneImageGivesNoStandardError(t *testing.T) {
	right, wrong := score.Confusion{50, 0, 0, 50}, score.Confusion{50, 0, 50, 0}
	for images, want := range map[int]string{1: "+75.00 (one image, so its error is unknown)", 2: "+75.00 ± 0.00"} {
		of := func(c score.Confusion) score.Estimate { return meanIoU(slices.Repeat([]score.Confusion{c}, images)) }
		if got := newChoice("branch", "local", of(right), of(wrong), true).GainText(); got != want {
			t.Errorf("with %d held out: got %q, want %q", images, got, want)
		}
	}
}
