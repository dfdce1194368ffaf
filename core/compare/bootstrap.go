package compare

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/parallel"
)

const resamples = 2000

// fewestImages is where resampling begins to say something: below it, intervals are far too narrow.
const fewestImages = 5

// A pairing is two runs' counts for the same images, in the same order.
type pairing struct {
	classes      []string
	first, other []score.Image
}

func pairUp(first, other *result.Result) (pairing, error) {
	p := pairing{classes: dataset.ClassNames(first.Classes)}
	if !slices.Equal(p.classes, dataset.ClassNames(other.Classes)) {
		return p, errors.New("its classes are not the first run's")
	}
	var same bool
	p.first, p.other, same = score.Pair(first.Images, other.Images)
	if !same {
		return p, errors.New("it was not scored on the same images and labels as the first run")
	}
	if len(p.first) < fewestImages {
		return p, fmt.Errorf("they need at least %d images", fewestImages)
	}
	return p, nil
}

// An interval holds 95% of a difference's resamples.
type interval struct{ low, high float64 }

func (i *interval) String() string {
	text := fmt.Sprintf("[%+.2f, %+.2f]", i.low, i.high)
	if i.low > 0 || i.high < 0 {
		text += " *"
	}
	return text
}

// bootstrap returns, for each of [score.Measures], the percentile interval of other less first, or nil.
// It draws whole images, because the pixels of one are far from independent.
func (p pairing) bootstrap(threads int) []*interval {
	summaries := make([][2]score.Summary, resamples)
	parallel.For(threads, resamples, func(_, r int) {
		random := rand.New(rand.NewPCG(uint64(r), 0))
		first, other := make([]score.Image, len(p.first)), make([]score.Image, len(p.first))
		for i := range first {
			drawn := random.IntN(len(first))
			first[i], other[i] = p.first[drawn], p.other[drawn]
		}
		summaries[r] = [2]score.Summary{score.Summarise(first, p.classes), score.Summarise(other, p.classes)}
	})
	intervals := make([]*interval, len(score.Measures))
	for m, measure := range score.Measures {
		var differences []float64
		for _, pair := range summaries {
			if a, b := measure.Of(pair[0]), measure.Of(pair[1]); a != nil && b != nil {
				differences = append(differences, *b-*a)
			}
		}
		slices.Sort(differences)
		if len(differences) > 0 {
			intervals[m] = &interval{stat.Quantile(0.025, stat.Empirical, differences, nil), stat.Quantile(0.975, stat.Empirical, differences, nil)}
		}
	}
	return intervals
}
