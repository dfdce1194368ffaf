package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// simulated is a run whose images have two classes, of which it finds the given shares, in log-odds.
func simulated(areas []int64, skill []float64) *result.Result {
	r := &result.Result{Classes: []dataset.Class{{Name: "a"}, {Name: "b"}}}
	for i, area := range areas {
		found, stray := int64(float64(area)/(1+math.Exp(-skill[i]))), int64(5000/(1+math.Exp(skill[i])))
		r.Images = append(r.Images, score.Image{Name: fmt.Sprint(i), Pixels: []score.Entry{
			{Count: 100_000 - area - stray}, {Predicted: 1, Count: stray}, {Truth: 1, Count: area - found}, {Truth: 1, Predicted: 1, Count: found},
		}})
	}
	return r
}

func normals(random *rand.Rand, n int, deviation float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = deviation * random.NormFloat64()
	}
	return values
}

// coverage is the percentage of simulated experiments whose interval for the mean IoU holds zero.
func coverage(t *testing.T, testToTraining float64, experiment func(*rand.Rand) [][]Pair) float64 {
	const experiments = 1500 // the result is then within about 1.1 of the true coverage
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range experiments {
		found, err := Paired(experiment(random), testToTraining)
		if err != nil {
			t.Fatal(err)
		}
		if d := found.Of["mean_iou"]; math.Abs(d.Mean) <= *d.Margin {
			covered++
		}
	}
	t.Logf("the interval covers zero %.1f%% of the time", 100*float64(covered)/experiments)
	return 100 * float64(covered) / experiments
}

// noise says how far a row's skill varies with the seed, with the image, and with both together.
type noise struct{ seed, image, both float64 }

// pairs simulates two equally good rows on one split. Each row's skill is moved by its luck.
func (n noise) pairs(random *rand.Rand, seeds, images int, luck [2]float64) []Pair {
	areas, difficulty := make([]int64, images), normals(random, images, 0.5)
	for i := range areas {
		areas[i] = 5000 + random.Int64N(25_000)
	}
	row := func(luck float64) (runs []*result.Result) {
		own := normals(random, images, n.image)
		for _, ofSeed := range normals(random, seeds, n.seed) {
			skill := normals(random, images, n.both)
			for i := range skill {
				skill[i] += 1.5 + difficulty[i] + own[i] + ofSeed + luck
			}
			runs = append(runs, simulated(areas, skill))
		}
		return runs
	}
	var pairs []Pair
	baseline, other := row(luck[0]), row(luck[1])
	for seed := range seeds {
		pairs = append(pairs, Pair{baseline[seed], other[seed]})
	}
	return pairs
}

func TestIntervalsOverSeedsAndImagesCoverZero(t *testing.T) {
	for _, c := range []struct {
		name          string
		seeds, images int
		noise
	}{
		{"one run", 1, 12, noise{image: 0.3}},
		{"seeds dominate", 3, 8, noise{seed: 0.2, both: 0.05}},
		{"seeds hardly matter", 3, 8, noise{seed: 0.01, image: 0.3, both: 0.02}},
		{"one method under two names", 3, 12, noise{both: 0.3}},
		{"everything varies", 5, 8, noise{seed: 0.1, image: 0.15, both: 0.2}},
		{"too few images", 5, 3, noise{seed: 0.1, both: 0.2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := coverage(t, 0, func(random *rand.Rand) [][]Pair { return [][]Pair{c.pairs(random, c.seeds, c.images, [2]float64{})} })
			if got < 93 || got > 97 {
				t.Error("that is not from 93 to 97%")
			}
		})
	}
}

// A row's luck in one fold comes from how that fold's images suit those of each fold that it trains on,
// which is mutual. So the folds' differences are correlated, as they are for a learner that follows its data closely.
func TestIntervalsOverFoldsAllowForSharedTrainingImages(t *testing.T) {
	const folds = 5
	experiment := func(random *rand.Rand) (splits [][]Pair) {
		var luck [folds][2]float64
		for tested := range folds {
			for trained := range tested {
				for row, suits := range normals(random, 2, 0.1) {
					luck[tested][row] += suits
					luck[trained][row] += suits
				}
			}
		}
		for fold := range folds {
			splits = append(splits, noise{image: 0.15}.pairs(random, 1, 4, luck[fold]))
		}
		return splits
	}
	if got := coverage(t, 1.0/(folds-1), experiment); got < 93 || got > 97 {
		t.Error("that is not from 93 to 97%")
	}
	if got := coverage(t, 0, experiment); got > 90 {
		t.Error("the plain t interval should fail on these folds")
	}
}

func TestARealGainIsFound(t *testing.T) {
	found, err := Paired([][]Pair{noise{0.05, 0.1, 0.1}.pairs(rand.New(rand.NewPCG(1, 1)), 3, 20, [2]float64{0, 0.5})}, 0)
	if d := found.Of["mean_iou"]; err != nil || d.Mean-*d.Margin <= 0 || found.Scope != SeedsAndImages {
		t.Errorf("%v, allowing for %s: %v", d, found.Scope, err)
	}
}
