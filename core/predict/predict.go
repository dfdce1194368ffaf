// Package predict labels image files with a saved model.
//
// Each label image is stamped with the model and the input that it came from.
// That alone tells a finished output from a stale one, from another image's or from
// a user's own file, so the work can be resumed or shared among machines with no other
// record. Extras are removed before their label image changes and written after it,
// so those that are there agree with it, even after a kill.
package predict

import (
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
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/parallel"
)

// Options say where a model's predictions go, and what beside the label images.
type Options struct {
	Model *model.Model
	Out   string
	Extras
	Shard Shard
}

// Extras are the outputs that are written on request.
type Extras struct {
	Probabilities bool // NAME.npy, and of a GeoTIFF also NAME.probabilities.tif
	Overlays      bool // NAME.overlay.jpg
	Masks         bool // NAME.mask.png or .tif, in the data set's own values
	Polygons      bool // NAME.geojson
	Areas         bool // areas.csv
	Parse         bool // NAME.parse.png and NAME.parse.json, of a hierarchical model
	Objects       bool // objects.csv, NAME.objects.csv and the numbered mask
	ObjectOptions
}

// A Summary tells what became of the inputs. Its lists are in their order.
type Summary struct {
	Labelled int
	Skipped  int     // the same model had already labelled them
	Areas    []Area  // one for each image that was labelled or skipped
	Failures []error // one for each that failed
	Objects  ObjectSummary
}

// Notes has a line for each image that is unlike the training images.
func (s Summary) Notes() (notes []string) {
	for _, area := range s.Areas {
		if area.Unlike != "" {
			notes = append(notes, UnlikeNote(area.Image, area.Unlike))
		}
	}
	return notes
}

// Inputs lists the images in files and folders, less those that potts itself wrote there.
func Inputs(m *model.Model, paths []string) ([]*dataset.Example, []error) {
	return dataset.Unlabelled(paths, IsOutput, m.Reading(), m.BandFiles)
}

// Share returns the inputs of the options' shard, once it is sure that the outputs of all have a place.
func (o Options) Share(inputs []*dataset.Example) ([]*dataset.Example, error) {
	if o.Shard != (Shard{}) && !o.Shard.isInRange() {
		return nil, fmt.Errorf("there is no shard %d of %d; they are numbered from 1", o.Shard.Index, o.Shard.Count)
	}
	return o.Shard.of(inputs), o.checkOutputs(inputs)
}

// Run labels the shard's share of the inputs, going on past those that fail.
func Run(ctx context.Context, engine *exec.Engine, o Options, inputs []*dataset.Example) (Summary, error) {
	share, err := o.Share(inputs)
	if err != nil {
		return Summary{}, err
	}
	summary, err := RunShare(ctx, engine, o, share)
	if err == nil {
		err = o.AddTables(&summary, share)
	}
	return summary, err
}

// AddTables adds those of some inputs that a summary lists as done to the folder's tables, if any is asked for.
func (o Options) AddTables(summary *Summary, inputs []*dataset.Example) (err error) {
	if o.Areas {
		err = o.AddAreas(summary.Areas)
	}
	if err == nil && o.Objects {
		summary.Objects, err = o.addObjects(summary.Areas, inputs)
	}
	return err
}

// A labeller is a call of [RunShare] in progress.
type labeller struct {
	Options
	predictor *infer.Predictor
	writer    *Writer

	mu       sync.Mutex
	outcomes map[*dataset.Example]outcome
}

type outcome struct {
	area    Area
	skipped bool
	err     error
}

// RunShare is [Run] for some or all of what [Options.Share] gave. It leaves [Options.AddTables] to the caller.
func RunShare(ctx context.Context, engine *exec.Engine, o Options, share []*dataset.Example) (Summary, error) {
	predictor, err := infer.NewPredictor(ctx, engine, o.Model)
	if err != nil {
		return Summary{}, err
	}
	defer predictor.Close()
	l := &labeller{Options: o, predictor: predictor, writer: NewWriter(o), outcomes: map[*dataset.Example]outcome{}}
	defer l.writer.Close()
	o.removeLeftovers(share)
	pending, stale := l.pending(share)
	if err := l.label(ctx, pending, stale); err != nil {
		return Summary{}, err
	}
	var summary Summary
	for _, e := range share {
		switch found := l.outcomes[e]; {
		case found.err != nil:
			summary.Failures = append(summary.Failures, found.err)
		case found.skipped:
			summary.Skipped, summary.Areas = summary.Skipped+1, append(summary.Areas, found.area)
		default:
			summary.Labelled, summary.Areas = summary.Labelled+1, append(summary.Areas, found.area)
		}
	}
	return summary, nil
}

// pending returns the examples whose outputs are missing or stale, and the names of those whose labels will change.
func (l *labeller) pending(examples []*dataset.Example) (pending []*dataset.Example, stale []string) {
	if !hasContent(l.Out) {
		return examples, nil
	}
	found, failures := make([]earlier, len(examples)), make([]error, len(examples))
	parallel.For(l.predictor.Threads, len(examples), func(_, i int) { found[i], failures[i] = l.findEarlier(examples[i]) })
	for i, e := range examples {
		switch {
		case failures[i] != nil:
			l.fail(e, failures[i])
		case l.covers(found[i], e):
			l.record(e, outcome{area: found[i].stamp.area(e), skipped: true})
		case found[i].current:
			pending = append(pending, e)
		default:
			pending, stale = append(pending, e), append(stale, e.Name)
		}
	}
	return pending, stale
}

func (l *labeller) label(ctx context.Context, examples []*dataset.Example, stale []string) error {
	if len(examples) == 0 {
		return nil
	}
	if err := l.checkFolders(); err != nil {
		return err
	}
	if l.Parse && !l.predictor.Parses() {
		return errors.New("--parse needs a model whose graph is a hierarchy, such as that of the him pipeline")
	}
	if err := l.dropAreas(stale); err != nil {
		return err
	}
	if err := l.dropObjects(l.changingObjects(examples, stale)); err != nil {
		return err
	}
	return l.predictor.Predict(ctx, examples, infer.Request{
		Tile: func(tile infer.Tile) error { return l.writer.Add(tile, tile.Labels()) },
		Done: l.commit, Failed: l.fail, Beliefs: l.Probabilities || l.Objects,
	})
}

// checkFolders keeps a new image from being matched with a file that was made
// for a training image of the same name, and keeps a stage's files from being replaced.
func (l *labeller) checkFolders() error {
	folders, err := l.Model.Folders(catalog.Installed{Host: l.predictor.Host})
	for _, folder := range folders {
		if name := folder.Step.Name; l.predictor.ReadsByName(name) && !slices.Contains(l.Model.Moved, name) {
			return fmt.Errorf("stage %s reads a file for each image; say where those of these images are, with --set %s=FOLDER", name, folder.Path)
		}
		var options map[string]any
		_ = json.Unmarshal([]byte(folder.Step.Options), &options) // the stage has accepted them
		if path, _ := options[folder.Name].(string); path != "" && resolved(path) == resolved(l.Out) {
			return fmt.Errorf("stage %s reads the files in %s; choose another --out", folder.Step.Name, l.Out)
		}
	}
	return err
}

func (l *labeller) commit(done infer.Labelled) error {
	if err := l.removeStale(done.Example); err != nil {
		return err
	}
	area, err := l.writer.Commit(done)
	l.record(done.Example, outcome{area: area})
	return err
}

// fail records an error, and makes sure that it says which image it is about.
func (l *labeller) fail(e *dataset.Example, err error) {
	if !strings.Contains(err.Error(), e.Path) {
		err = fmt.Errorf("%s: %w", e.Path, err)
	}
	l.record(e, outcome{err: err})
	l.writer.Discard(e)
}

func (l *labeller) record(e *dataset.Example, found outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[e] = found
}
