package run

import (
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

// An objectTally keeps each image's true and predicted labels until its objects
// are counted. It is safe for concurrent use. A nil one counts nothing.
type objectTally struct {
	mu     sync.Mutex
	images map[string]finders // by name
}

type finders struct{ truth, predicted *objects.Finder }

func newObjectTally() *objectTally { return &objectTally{images: map[string]finders{}} }

// add takes a tile's core, and returns about how many bytes that takes.
func (t *objectTally) add(e *dataset.Example, truth, predicted raster.Mask) (bytes int) {
	if t == nil {
		return 0
	}
	t.mu.Lock()
	image, seen := t.images[e.Name]
	if !seen {
		image = finders{objects.NewFinder(reader.Whole(e).Frame), objects.NewFinder(reader.Whole(e).Frame)}
		t.images[e.Name] = image
	}
	t.mu.Unlock()
	return image.truth.Add(truth) + image.predicted.Add(objects.WhereLabelled(predicted, truth))
}

// count matches an image's objects and forgets it. It is nil unless the rule has a background, as other
// truths, such as those of scenes, do not consist of objects. Every true object counts, however small.
func (t *objectTally) count(name string, rule objects.Rule, classes int) []score.ClassObjects {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	image, seen := t.images[name]
	delete(t.images, name)
	t.mu.Unlock()
	if !seen || rule.Background == nil {
		return nil
	}
	truth := image.truth.Find(objects.Rule{Background: rule.Background})
	return score.CountObjects(objects.Compare(truth, image.predicted.Find(rule)), classes)
}
