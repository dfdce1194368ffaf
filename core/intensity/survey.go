package intensity

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// A survey is what is kept of one training image.
type survey struct {
	histogram

	// Of its labelled pixels, if the set has deep images:
	extremes []interval  // for each band, over all of them
	classes  []uint8     // of a few pixels of each class
	labelled [][]float32 // each band's values at those
}

// Bounds on the work, in samples that are decoded.
const (
	// An 8-bit set needs only a profile, and a deep one its ranges too.
	shallowBudget = 1 << 22
	deepBudget    = 1 << 28
	atOnceBudget  = 1 << 26
	// Histograms are kept for all images, so there is a bound on their bands too.
	leastImages, mostImages, mostHistogramBands = 8, 512, 4096
)

// surveyAll looks at the training images, or at as many as it can afford and at every class.
func surveyAll(training []*dataset.Example, bands, classes int) ([]survey, error) {
	deep := slices.ContainsFunc(training, func(e *dataset.Example) bool { return e.Deep })
	budget, total, largest := shallowBudget, 0, 1
	if deep {
		budget = deepBudget
	}
	for _, e := range training {
		samples := e.Box().Pixels() * e.Bands
		if e.Streams() {
			samples = dataset.MostWholePixels * e.Bands
		}
		total, largest = total+samples, max(largest, samples)
	}
	affordable := min(budget*len(training)/total, mostImages, mostHistogramBands/bands)
	chosen := chooseImages(training, max(leastImages, affordable), classes)
	surveys, errs := make([]survey, len(chosen)), make([]error, len(chosen))
	parallel.For(min(runtime.GOMAXPROCS(0), atOnceBudget/largest), len(surveys), func(_, i int) {
		surveys[i], errs[i] = surveyOf(chosen[i], deep, classes)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(surveys, survey.isEmpty), nil
}

// chooseImages takes n images that are spread evenly among all, and one more for each class that those lack.
// A rare class may be far brighter than the rest, and must not lie outside what the model knows.
func chooseImages(all []*dataset.Example, n, classes int) []*dataset.Example {
	if n >= len(all) {
		return all
	}
	spread := make([]*dataset.Example, n)
	for i := range spread {
		spread[i] = all[i*len(all)/n]
	}
	return dataset.WithEveryClass(spread, all, classes)
}

func surveyOf(e *dataset.Example, withLabels bool, classes int) (s survey, err error) {
	var whole *imageio.Image
	if !e.Streams() {
		whole, err = e.Image()
		if err != nil {
			return s, err
		}
	}
	s.histogram, err = histogramOf(e, whole)
	if err != nil || !withLabels {
		return s, err
	}
	s.extremes, s.labelled = slices.Repeat([]interval{noValues}, len(s.bands)), make([][]float32, len(s.bands))
	if whole == nil {
		return s, s.addLabelledBlocks(e, classes)
	}
	mask, err := e.Mask()
	if err == nil {
		s.addLabelled(whole, mask.Labels)
	}
	return s, err
}

// addLabelledBlocks takes a few blocks of a large image that have labels, and every class among them.
func (s *survey) addLabelledBlocks(e *dataset.Example, classes int) error {
	const blockPixels = dataset.MostWholePixels / windows
	var all, labelled []*dataset.Example
	for _, block := range shuffled(e.Blocks(blockPixels)) {
		all = append(all, e.Window(block))
	}
	for len(all) > 0 && len(labelled) < windows {
		if dataset.AnyLabelled(all[:1]) {
			labelled = append(labelled, all[0])
		}
		all = all[1:]
	}
	for _, block := range dataset.WithEveryClass(labelled, all, classes) {
		mask, err := block.Mask()
		if err != nil {
			return err
		}
		pixels, err := block.Image()
		if err != nil {
			return err
		}
		s.addLabelled(pixels, mask.Labels)
	}
	return nil
}

// addLabelled takes equally many pixels of each class, so that a rare class counts like a common one.
func (s *survey) addLabelled(m *imageio.Image, labels []uint8) {
	const perClass = 128
	widen(s.extremes, m.Uint8, labels)
	widen(s.extremes, m.Uint16, labels)
	widen(s.extremes, m.Float, labels)
	var counts, progress [256]int
	for _, label := range labels {
		counts[label]++
	}
	for pixel, label := range labels {
		progress[label] += perClass
		if label == raster.Ignored || progress[label] < counts[label] {
			continue
		}
		progress[label] %= counts[label]
		s.classes = append(s.classes, label)
		for band := range s.labelled {
			s.labelled[band] = append(s.labelled[band], m.Sample(pixel, band))
		}
	}
}

// widen makes each band's interval hold all its labelled samples.
func widen[T sample](extremes []interval, samples []T, labels []uint8) {
	bands := len(extremes)
	for pixel := range len(samples) / bands {
		if labels[pixel] == raster.Ignored {
			continue
		}
		for band, v := range samples[pixel*bands:][:bands] {
			if !extremes[band].holds(float32(v)) {
				extremes[band] = extremes[band].with(float32(v))
			}
		}
	}
}
