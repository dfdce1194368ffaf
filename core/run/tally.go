package run

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

// A tally compares tiles with their truth, as they come. It is safe for concurrent use.
type tally struct {
	options score.Options
	classes int
	relabel *labelMap // from the data set's labels to the model's; nil if they are the same
	// detects says that tiles have beliefs in two classes, which go into detection.
	detects   bool
	detection score.Detection
	objects   *objectTally // nil if none are counted

	mu     sync.Mutex
	images map[string]score.Image // by name
}

type labelMap [raster.Ignored + 1]uint8

func newTally(options score.Options, classes int) *tally {
	return &tally{options: options, classes: classes, detects: classes == 2, images: map[string]score.Image{}}
}

// matchClasses maps a data set's labels to a model's by name, or is nil if they are the same.
func matchClasses(data *dataset.Dataset, classes []dataset.Class) (*labelMap, error) {
	known, given := dataset.ClassNames(classes), dataset.ClassNames(data.Classes)
	if slices.Equal(known, given) {
		return nil, nil
	}
	relabel := &labelMap{raster.Ignored: raster.Ignored}
	for label, name := range given {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("%s has the class %q, and the model only %s; rename the class in the dataset file, or ignore it",
				data.Name, name, strings.Join(known, ", "))
		}
		relabel[label] = uint8(i)
	}
	return relabel, nil
}

// detect adds a tile to the detection alone, and returns its truth in the model's labels.
func (t *tally) detect(tile infer.Tile) (raster.Mask, error) {
	truth, err := tile.Truth()
	if err != nil {
		return truth, err
	}
	if t.relabel != nil {
		truth.Labels = slices.Clone(truth.Labels)
		for i, label := range truth.Labels {
			truth.Labels[i] = t.relabel[label]
		}
	}
	if t.detects {
		t.detection.Add(truth, tile.LogOdds(), t.options.Cell)
	}
	return truth, nil
}

// add counts a tile, given its [infer.Tile.Labels].
func (t *tally) add(tile infer.Tile, labels raster.Mask) error {
	truth, err := t.detect(tile)
	if err != nil {
		return err
	}
	name := tile.Example.Name
	truth = tile.CoreOf(truth)
	counts := score.Compare(name, truth, labels, t.classes, t.options)
	outlines := t.objects.add(tile.Example.Whole(), tile.Example.InWhole(truth), tile.Example.InWhole(labels))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.images[name] = counts.Plus(t.images[name])
	return tile.Hold(outlines)
}

// countObjects is for an example whose tiles have all been added. Scribbles show no objects.
func (t *tally) countObjects(e *dataset.Example, rule objects.Rule) {
	counted := t.objects.count(e.Name, rule, t.classes)
	t.mu.Lock()
	defer t.mu.Unlock()
	image := t.images[e.Name]
	if _, labelled := image.Errors(); !plan.Scribbled(labelled, int64(e.Box().Pixels())) {
		image.Objects = counted
		t.images[e.Name] = image
	}
}

// fill gives a result the figures of some examples, in place of any that it has.
func (t *tally) fill(found *result.Result, examples []*dataset.Example) {
	found.Images = make([]score.Image, len(examples))
	for i, e := range examples {
		found.Images[i] = t.images[e.Name]
		found.Images[i].Name = e.Name
	}
	found.Detection = t.detection.Curve(len(examples))
	found.Summarise()
}
