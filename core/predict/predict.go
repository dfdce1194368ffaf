// Package predict labels a batch of image files with a saved model.
//
// Each label image is stamped with the model and the input that it came from.
// That alone tells a finished output from a stale one, from another image's or from
// a user's own file, so a batch can be resumed or shared among machines with no other
// record. Extras are removed before their label image changes and written after it,
// so those that are there agree with it, even after a kill.
package predict

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/parse"
	"github.com/potts/potts/sdk/parallel"
)

// A Job says where a model's predictions go, and what beside the label images.
type Job struct {
	Model *model.Model
	Out   string
	Extras
	Shard Shard
}

// Extras are the outputs that are written on request.
type Extras struct {
	Probabilities bool // NAME.npy
	Overlays      bool // NAME.overlay.jpg
	Masks         bool // NAME.mask.png, in the data set's own values
	Areas         bool // areas.csv
	Parse         bool // NAME.parse.png and NAME.parse.json, of a hierarchical model
}

// A Summary tells what became of a batch.
type Summary struct {
	Labelled int
	Skipped  int     // the same model had already labelled them
	Areas    []Area  // if the job asks for them
	Failures []error // one for each file that failed, in the inputs' order
}

// Inputs lists the images in files and folders, less those that earlier batches wrote there.
func Inputs(m *model.Model, paths []string) ([]*dataset.Example, []error) {
	return dataset.Unlabelled(paths, isOutput, m.Reading())
}

// A batch is a job in progress.
type batch struct {
	Job
	predictor *infer.Predictor

	mu       sync.Mutex
	failures map[*dataset.Example]error
	areas    map[*dataset.Example][]int64
	drafts   map[*dataset.Example]*probabilityFile
	parses   map[*dataset.Example]*parse.Tree
}

func (j Job) newBatch() *batch {
	return &batch{
		Job: j, failures: map[*dataset.Example]error{},
		areas: map[*dataset.Example][]int64{}, drafts: map[*dataset.Example]*probabilityFile{},
		parses: map[*dataset.Example]*parse.Tree{},
	}
}

// Share returns the inputs of the job's shard, once it is sure that the outputs of all have a place.
func (j Job) Share(inputs []*dataset.Example) ([]*dataset.Example, error) {
	return j.Shard.of(inputs), j.newBatch().checkOutputs(inputs)
}

// Run labels the job's share of the inputs, going on past those that fail.
func Run(ctx context.Context, engine *exec.Engine, j Job, inputs []*dataset.Example) (Summary, error) {
	share, err := j.Share(inputs)
	if err != nil {
		return Summary{}, err
	}
	summary, err := RunShare(ctx, engine, j, share)
	if err == nil && j.Areas {
		err = j.AddAreas(summary.Areas)
	}
	return summary, err
}

// RunShare is [Run] for some or all of what [Job.Share] gave. It leaves [Job.AddAreas] to the caller.
func RunShare(ctx context.Context, engine *exec.Engine, j Job, share []*dataset.Example) (Summary, error) {
	b := j.newBatch()
	defer b.discardDrafts()
	var err error
	if b.predictor, err = infer.NewPredictor(ctx, engine, j.Model); err != nil {
		return Summary{}, err
	}
	defer b.predictor.Close()
	j.removeLeftovers(share)
	pending, stale := b.pending(share)
	summary := Summary{Skipped: len(share) - len(pending) - len(b.failures)}
	if err := b.label(ctx, pending, stale); err != nil {
		return Summary{}, err
	}
	for _, e := range share {
		if err := b.failures[e]; err != nil {
			summary.Failures = append(summary.Failures, err)
		}
		if pixels := b.areas[e]; pixels != nil {
			summary.Areas = append(summary.Areas, Area{Image: e.Name, Width: e.Width, Height: e.Height, Pixels: pixels})
		}
	}
	summary.Labelled = len(share) - summary.Skipped - len(summary.Failures)
	return summary, nil
}

// pending returns the examples whose outputs are missing or stale, and the names of those whose labels will change.
func (b *batch) pending(examples []*dataset.Example) (pending []*dataset.Example, stale []string) {
	found := make([]earlier, len(examples))
	parallel.For(b.predictor.Threads, len(examples), func(_, i int) {
		var err error
		found[i], err = b.findEarlier(examples[i])
		if err == nil && b.Areas && found[i].covers(b.suffixes()) {
			err = b.recount(examples[i])
		}
		if err != nil {
			b.fail(examples[i], err)
		}
	})
	for i, e := range examples {
		if b.failures[e] != nil || found[i].covers(b.suffixes()) {
			continue
		}
		pending = append(pending, e)
		if !found[i].current {
			stale = append(stale, e.Name)
		}
	}
	return pending, stale
}

func (b *batch) count(e *dataset.Example, labels []uint8) {
	var pixels [256]int64
	for _, label := range labels {
		pixels[label]++
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.areas[e] = slices.Clone(pixels[:len(b.Model.Classes)])
}

// recount takes the areas of an image that an earlier batch labelled.
func (b *batch) recount(e *dataset.Example) error {
	file, err := imageio.Open(b.path(e, labelSuffix))
	if err != nil {
		return err
	}
	stored, err := file.Stored(0)
	if err == nil {
		b.count(e, stored.Uint8)
	}
	return err
}

func (b *batch) label(ctx context.Context, examples []*dataset.Example, stale []string) error {
	if len(examples) == 0 {
		return nil
	}
	if err := b.checkFolders(); err != nil {
		return err
	}
	if b.Parse && !b.predictor.Parses() {
		return errors.New("--parse needs a model whose graph is a hierarchy, such as that of the him pipeline")
	}
	if err := b.dropAreas(stale); err != nil {
		return err
	}
	return b.predictor.Predict(ctx, examples, infer.Request{Tile: b.addTile, Beliefs: b.Probabilities, Done: b.write, Assemble: true, Failed: b.fail})
}

func (b *batch) addTile(t infer.Tile) error {
	var probabilities, tree error
	if b.Probabilities {
		probabilities = b.addProbabilities(t)
	}
	if b.Parse {
		tree = b.keepParse(t)
	}
	return cmp.Or(probabilities, tree)
}

// checkFolders keeps a new image from being matched with a file that was made
// for a training image of the same name, and keeps a stage's files from being replaced.
func (b *batch) checkFolders() error {
	folders, err := b.Model.Folders(catalog.Installed{Host: b.predictor.Host})
	for _, folder := range folders {
		if name := folder.Step.Name; b.predictor.ReadsByName(name) && !slices.Contains(b.Model.Moved, name) {
			return fmt.Errorf("stage %s reads a file for each image; say where those of these images are, with --set %s=FOLDER", name, folder.Path)
		}
		var options map[string]any
		_ = json.Unmarshal([]byte(folder.Step.Options), &options) // the stage has accepted them
		if path, _ := options[folder.Name].(string); path != "" && resolved(path) == resolved(b.Out) {
			return fmt.Errorf("stage %s reads the files in %s; choose another --out", folder.Step.Name, b.Out)
		}
	}
	return err
}

func (b *batch) fail(e *dataset.Example, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures[e] = naming(e, err)
	if file := b.drafts[e]; file != nil {
		file.Discard() // on a full disk, the next image may fit in its place
	}
}

// naming makes sure that an error says which image it is about.
func naming(e *dataset.Example, err error) error {
	if strings.Contains(err.Error(), e.Path) {
		return err
	}
	return fmt.Errorf("%s: %w", e.Path, err)
}

// write saves an image's outputs.
func (b *batch) write(labelled infer.Labelled) error {
	e := labelled.Example
	if err := b.makeWay(e); err != nil {
		return err
	}
	if err := WriteLabels(b.Out, b.Model, labelled); err != nil {
		return err
	}
	var probabilities, overlay, mask, tree error
	if b.Probabilities {
		probabilities = b.commitProbabilities(e)
	}
	if b.Overlays {
		overlay = writeOverlay(b.path(e, overlaySuffix), labelled, b.Model.Classes)
	}
	if b.Masks {
		mask = writeMask(b.path(e, maskSuffix), labelled.Mask, b.Model.Classes)
	}
	if b.Areas {
		b.count(e, labelled.Mask.Labels)
	}
	if b.Parse {
		tree = b.writeParse(e)
	}
	return cmp.Or(probabilities, overlay, mask, tree)
}
