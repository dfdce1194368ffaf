package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// A Pair is two runs that had the same split and the same turn among the seeds.
type Pair struct{ Baseline, Other *result.Result }

// A Difference is the mean over some pairs of the other run's figure less the baseline's.
type Difference struct {
	Mean float64
	// Margin is half the width of its 95% interval, or nil if too little was repeated to tell.
	Margin *float64
}

// String has a star if the interval excludes zero.
func (d Difference) String() string {
	if d.Margin == nil {
		return fmt.Sprintf("%+.2f", d.Mean)
	}
	const roundingError = 1e-9 // figures that are equal must get no star
	star := " "
	if math.Abs(d.Mean) > *d.Margin+roundingError {
		star = "*"
	}
	return fmt.Sprintf("%+.2f [%+.2f, %+.2f] %s", d.Mean, d.Mean-*d.Margin, d.Mean+*d.Margin, star)
}

// A Scope says what an interval allows for.
type Scope string

// Each scope completes the sentence "The interval allows for ...".
const (
	NoInterval     Scope = ""
	Images         Scope = "other test images, but not for other seeds"
	Seeds          Scope = "other seeds, but not for other test images, of which there are too few"
	SeedsAndImages Scope = "other seeds and other test images"
	Splits         Scope = "other training and test images"
)

// Differences has one for each of [score.Measures] that all the runs have, by its key.
type Differences struct {
	Of    map[string]Difference
	Scope Scope
}

// FewestImages is where leaving images out begins to say something.
const FewestImages = 5

// Paired compares runs that are grouped by their split. With several splits, testToTraining
// is the ratio of the images that a run was scored on to those that it could learn from.
func Paired(splits [][]Pair, testToTraining float64) (Differences, error) {
	found := Differences{Of: map[string]Difference{}, Scope: Splits}
	estimates := map[string][][]score.Estimate{} // by measure, split and seed
	var parts int
	for _, pairs := range splits {
		ofSplit := map[string][]score.Estimate{}
		for _, pair := range pairs {
			parts = partsFor(len(splits), len(pair.Baseline.Images))
			differences, err := pair.differences(parts)
			if err != nil {
				return Differences{}, err
			}
			for key, d := range differences {
				ofSplit[key] = append(ofSplit[key], d)
			}
		}
		for key, seeds := range ofSplit {
			estimates[key] = append(estimates[key], seeds)
		}
	}
	if len(splits) == 1 {
		found.Scope = scopeOf(len(splits[0]) > 1, parts > 0)
	}
	for key, bySplit := range estimates {
		if len(splits) == 1 {
			found.Of[key] = overSeedsAndImages(bySplit[0])
		} else {
			found.Of[key] = overSplits(bySplit, testToTraining)
		}
	}
	return found, nil
}

// partsFor is how many parts of the images are left out in turn. Beyond a hundred, more would only cost time.
func partsFor(splits, images int) int {
	const mostParts = 100
	if splits > 1 || images < FewestImages {
		return 0
	}
	return min(images, mostParts)
}

func scopeOf(seeds, images bool) Scope {
	switch {
	case seeds && images:
		return SeedsAndImages
	case seeds:
		return Seeds
	case images:
		return Images
	}
	return NoInterval
}

// differences estimates each measure's difference, on all images and without each part of
// them. Where leaving a part out takes the figure away, that entry is NaN.
func (p Pair) differences(parts int) (map[string]score.Estimate, error) {
	classes := dataset.ClassNames(p.Baseline.Classes)
	if !slices.Equal(classes, dataset.ClassNames(p.Other.Classes)) {
		return nil, errors.New("its classes are not the baseline's")
	}
	baseline, other, same := score.Pair(p.Baseline.Images, p.Other.Images)
	if !same || len(baseline) == 0 {
		return nil, errors.New("it was not scored on the same images and labels as the baseline")
	}
	without := func(from, to int) map[string]float64 {
		a := score.Unrounded(slices.Concat(baseline[:from], baseline[to:]), classes)
		b := score.Unrounded(slices.Concat(other[:from], other[to:]), classes)
		differences := map[string]float64{}
		for _, m := range score.Measures {
			differences[m.Key] = math.NaN()
			if m.Of(a) != nil && m.Of(b) != nil && m.Title(a) == m.Title(b) {
				differences[m.Key] = *m.Of(b) - *m.Of(a)
			}
		}
		return differences
	}
	estimates := map[string]score.Estimate{}
	for key, difference := range without(0, 0) {
		if !math.IsNaN(difference) {
			estimates[key] = score.Estimate{Score: difference}
		}
	}
	for part := range parts {
		rest := without(part*len(baseline)/parts, (part+1)*len(baseline)/parts)
		for key, e := range estimates {
			e.LeftOut = append(e.LeftOut, rest[key])
			estimates[key] = e
		}
	}
	return estimates, nil
}

// overSeedsAndImages treats seeds and images as two crossed random effects. The variance
// between seeds and the jackknife's over images both hold their interaction, which is counted once.
func overSeedsAndImages(seeds []score.Estimate) Difference {
	mean, count := meanOf(seeds), float64(len(seeds))
	var ofSeeds, interaction float64
	if len(seeds) > 1 {
		for _, seed := range seeds {
			gain, standardError := seed.Gain(mean)
			ofSeeds += gain * gain / (count - 1) / count
			interaction += standardError * standardError / (count - 1) / count
		}
	}
	_, standardError := mean.Gain(score.Estimate{LeftOut: make([]float64, len(mean.LeftOut))})
	ofImages := max(standardError*standardError-interaction, 0)
	seedFreedom, imageFreedom := max(count-1, 1), float64(max(len(mean.LeftOut)-1, 1))

	d, variance := Difference{Mean: mean.Score}, ofSeeds+ofImages
	switch {
	case math.IsNaN(variance) || len(seeds) == 1 && len(mean.LeftOut) == 0:
	case variance == 0:
		d.Margin = new(0.0)
	default:
		// Satterthwaite's degrees of freedom are too many when few seeds agree by chance, so the seeds' own interval is a floor.
		freedom := variance * variance / (ofSeeds*ofSeeds/seedFreedom + ofImages*ofImages/imageFreedom)
		d.Margin = new(max(margin(variance, freedom), margin(ofSeeds, seedFreedom)))
	}
	return d
}

// overSplits is Nadeau and Bengio's corrected t interval. Splits share training images, so
// their differences agree more than independent ones would, and the plain interval is too narrow.
func overSplits(splits [][]score.Estimate, testToTraining float64) Difference {
	mean, variance := stat.MeanVariance(each(splits, func(seeds []score.Estimate) float64 { return meanOf(seeds).Score }), nil)
	count := float64(len(splits))
	if count < 2 {
		return Difference{Mean: mean}
	}
	return Difference{mean, new(margin(variance*(1/count+testToTraining), count-1))}
}

func meanOf(estimates []score.Estimate) score.Estimate {
	mean, count := score.Estimate{LeftOut: make([]float64, len(estimates[0].LeftOut))}, float64(len(estimates))
	for _, e := range estimates {
		mean.Score += e.Score / count
		for i, leftOut := range e.LeftOut {
			mean.LeftOut[i] += leftOut / count
		}
	}
	return mean
}

// margin is half the width of Student's 95% interval.
func margin(variance, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(variance)
}
