package stack

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConformsWithAPeak(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"peak": 1}`})
}

// twoBlobs returns a classifier that sees a blob in each half of an image, with log-odds of the given heights. The
// truth has the left blob, if that is above 0, and the right one if it is said to be true.
func twoBlobs(name int, left, right float64, rightIsTrue bool) sdk.Example {
	const radius, rim = 6, 0.4 // the classifier misses the rim, so the bias will favour the blobs
	inside := func(x, y int) float64 { return 1 - math.Hypot(float64(x%32-16), float64(y-16))/radius }
	odds := stagetest.Paint(64, 32, 1, 2, func(x, y, class int) float64 {
		height := []float64{left, right}[x/32]
		if height == 0 || inside(x, y) < 0 {
			return float64(class) * -5
		}
		return float64(class) * (0.1 + height*inside(x, y))
	})
	e := stagetest.Example(func(x, y int) int {
		return int(one(inside(x, y) >= -rim && (x < 32 && left > 0 || x >= 32 && rightIsTrue)))
	}, odds)
	e.Name = strconv.Itoa(name)
	return e
}

// halves counts the cells of the second class in each half of a field.
func halves(out raster.Field) (counts [2]int) {
	for cell := range out.Cells() {
		counts[cell%out.Cols()*2/out.Cols()] += int(one(out.Vector(cell)[1] > out.Vector(cell)[0]))
	}
	return counts
}

func TestWeakObjectsAreDroppedOnlyWhereTheyAreFalse(t *testing.T) {
	for _, weakIsTrue := range []bool{false, true} {
		var examples []sdk.Example
		for i := range 12 {
			examples = append(examples, twoBlobs(i, float64(i%3)*4, float64(i%2), weakIsTrue && i%2 == 1))
		}
		h := stagetest.Fit(t, Stage, `{"weights": [1]}`, examples...)
		unseen := twoBlobs(0, 4, 1, false).Inputs
		got := halves(stagetest.Run(t, h, unseen...))
		kept := halves(stagetest.Run(t, stagetest.Fit(t, Stage, `{"weights": [1], "peak": 0}`, examples...), unseen...))
		if want := [2]int{kept[0], kept[1] * int(one(weakIsTrue))}; got != want || min(kept[0], kept[1]) == 0 {
			t.Errorf("%s gives blobs of %v cells, and no peak %v; want %v", h.Options(), got, kept, want)
		}
		if strings.Contains(h.Options(), `"peak":0,`) != weakIsTrue {
			t.Errorf("the options are %s", h.Options())
		}
	}
}

func TestAPeakKeepsOnlyWhatIsJoinedToItWithinReach(t *testing.T) {
	const cell, length = 4, 40
	scores := stagetest.Paint(length*cell, 3*cell, cell, 3, func(x, y, class int) float64 {
		switch {
		case class == 2: // the background
			return 1
		case y == 1 || class == 0:
			return 0
		case x == 0 && y == 0:
			return 4
		}
		return 2
	})
	dropWeak(scores, 2, 3)
	for i := range scores.Cells() {
		if kept := scores.Vector(i)[1] > scores.Vector(i)[2]; kept != (i <= peakReach/cell) {
			t.Errorf("cell %d has the scores %v", i, scores.Vector(i))
		}
	}
}
