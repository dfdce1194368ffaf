package train

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newEngine runs the real plugins, and the spies, in their own processes.
func newEngine(t *testing.T, threads int) *exec.Engine {
	t.Helper()
	folders := []string{testenv.Binaries(t), testenv.Build(t, "spies", "./core/train/testdata/potts-plugin-spies")}
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h := must(host.Open(t.Context(), host.Config{Folders: folders, Threads: threads}))
	t.Cleanup(h.Close)
	return exec.NewEngine(exec.Config{Host: h, Threads: threads, Memory: exec.DefaultMemory})
}

func scenes(spec string) *dataset.Dataset { return must(dataset.Open("synthetic:"+spec, 1)) }

// prepare takes a shipped name or a pipeline's text.
func prepare(t *testing.T, c *exec.Engine, text string, data *dataset.Dataset, sets ...string) *Trainer {
	t.Helper()
	if strings.Contains(text, ":") {
		path := filepath.Join(t.TempDir(), "test.yaml")
		if err := os.WriteFile(path, []byte("version: 1\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		text = path
	}
	resolved := must(must(pipeline.Load(text, sets)).Resolve(catalog.Installed{Host: c.Host}))
	return must(New(t.Context(), c, Spec{Pipeline: resolved, Data: data}))
}

func train(t *testing.T, p *Trainer) (*model.Model, Record) {
	t.Helper()
	m, record, err := p.Train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return m, record
}

// labels returns the examples' labels, one after another, and the number of tiles that they took.
func labels(t *testing.T, c *exec.Engine, m *model.Model, examples []*dataset.Example) (all []uint8, tiles int) {
	t.Helper()
	predictor := must(infer.NewPredictor(t.Context(), c, m))
	defer predictor.Close()
	var count atomic.Int32
	found := make([][]uint8, len(examples))
	err := predictor.Predict(t.Context(), examples, infer.Request{
		Assemble: true,
		Tile: func(infer.Tile) error {
			count.Add(1)
			return nil
		},
		Done: func(l infer.Labelled) error {
			found[slices.Index(examples, l.Example)] = l.Mask.Labels
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(found...), int(count.Load())
}

func curve(r Record, name string) []float64 {
	return r.Curves[slices.IndexFunc(r.Curves, func(c Curve) bool { return c.Name == name })].Values
}

// leastMemory follows refusals to the budget that leaves nothing to keep between passes. The second knows the width of each stage's inputs.
func leastMemory(t *testing.T, c *exec.Engine, text string, data *dataset.Dataset) int {
	t.Helper()
	budget := 1
	for range 3 {
		_, _, err := prepare(t, exec.NewEngine(exec.Config{Host: c.Host, Threads: c.Threads, Memory: budget}), text, data).Train(t.Context())
		if refusal, ok := errors.AsType[*exec.MemoryError](err); ok {
			budget = refusal.Needed
		} else if err == nil && budget > 1 {
			return budget
		}
	}
	t.Fatalf("%d bytes are still not enough", budget)
	return 0
}

func TestResultsDoNotDependOnThreadsOrMemory(t *testing.T) {
	data := scenes("count=16,width=100,height=75,classes=3")
	var firstModel, firstLabels []byte
	for i, threads := range []int{1, 5, 2} {
		c := newEngine(t, threads)
		if i == 2 {
			c = exec.NewEngine(exec.Config{Host: c.Host, Threads: threads, Memory: leastMemory(t, c, "drf", data)})
		}
		m, _ := train(t, prepare(t, c, "drf", data))
		predicted, _ := labels(t, c, m, data.Test)
		if encoded := must(m.Encode()); i == 0 {
			firstModel, firstLabels = encoded, predicted
		} else if !bytes.Equal(encoded, firstModel) || !bytes.Equal(predicted, firstLabels) {
			t.Errorf("%d threads and %d bytes gave another model or other labels", threads, c.Memory)
		}
		if now, _ := c.Host.Arena().Usage(); now != 0 {
			t.Errorf("%d bytes of shared memory were never freed", now)
		}
	}
}

func TestWhatIsFittedOnAClassifierSeesHeldOutOutputs(t *testing.T) {
	const stacked = "classifiers:\n  first: {use: rote}\n  second: {use: witness, in: first}\n"
	const pixels = 48 * 40
	c, full := newEngine(t, 2), scenes("count=20,width=48,height=40")
	only := func(images int) *dataset.Dataset {
		data := full.AllForTraining()
		data.Train = data.Train[:images]
		return data
	}
	for name, test := range map[string]struct {
		data   *dataset.Dataset
		sets   []string
		images int
	}{
		"the validation split": {full, nil, len(full.Validation)},
		"folds on request":     {full, []string{"classifiers.first.folds=2"}, len(full.Train)},
		"folds of images":      {only(9), nil, 9},
		"blocks of one image":  {only(1), nil, 1},
	} {
		_, record := train(t, prepare(t, c, stacked, test.data, test.sets...))
		if seen, unseen := curve(record, "seen")[0], curve(record, "unseen")[0]; seen != 0 || int(unseen) != test.images*pixels {
			t.Errorf("%s: fitted on %v seen and %v unseen pixels, want 0 and %d", name, seen, unseen, test.images*pixels)
		}
	}
}

func TestWideFieldsAreComputedOnlyWhereTheyAreRead(t *testing.T) {
	c, data := newEngine(t, 2), scenes("count=8,width=300,height=280,classes=3")
	m, record := train(t, prepare(t, c, `
features:
  wide: {use: coordinates}
  coarse: {use: brightness, cell: 8}
classifiers:
  picky: {use: picky, in: [wide, coarse]}
`, data))
	if got := curve(record, "samples"); !slices.Equal(got, []float64{100, 100, 100}) {
		t.Errorf("300 balanced samples were %v by class", got)
	}
	if predicted, _ := labels(t, c, m, data.Test); len(predicted) != len(data.Test)*300*280 {
		t.Errorf("%d pixels were labelled", len(predicted))
	}
}

func TestAStageWithoutBackwardFreezesWhatItReads(t *testing.T) {
	p := prepare(t, newEngine(t, 1), `
classifiers:
  site: {use: logistic}
features:
  blurred: {use: brightness, in: site, cell: 8}
graph: {use: grid, cell: 8}
potentials:
  association: {use: evidence, in: site}
  smooth: {use: drf, in: blurred}
solver: {use: icm}
learner: {use: pseudolikelihood}
`, scenes("count=10,width=32,height=32"))
	work := map[string]string{}
	for _, task := range must(p.Tasks()) {
		work[task.Name] = task.Work
	}
	if work["site"] != "fit on train; frozen, as blurred has no Backward" || work["learner"] != "learns on validation" {
		t.Errorf("the plan is %q", work)
	}
}

func TestAModelWhoseStageHasChangedSaysSo(t *testing.T) {
	c := newEngine(t, 1)
	trained, _ := train(t, prepare(t, c, "drf", scenes("count=5,width=48,height=48")))
	for want, change := range map[string]func(*model.Model){
		"version 7 of quadratic's state": func(m *model.Model) { m.Stages[1].StateVersion = 7 },
		"cannot read its saved state":    func(m *model.Model) { m.Stages[1].State = []byte("rubbish") },
		"other parameters":               func(m *model.Model) { m.Stages[2].Parameters[0].Name = "gone" },
		`"vanished"`:                     func(m *model.Model) { m.Pipeline.Steps[0].Use = "vanished" },
	} {
		m := must(model.Decode(must(trained.Encode())))
		change(m)
		if _, err := infer.NewPredictor(t.Context(), c, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestTrainingPixelsNeverSharpenProbabilities(t *testing.T) {
	p := prepare(t, newEngine(t, 1), `
features:
  edges: {use: filters}
classifiers:
  first: {use: logistic}
  second: {use: forest, in: [first, edges]}
`, scenes("count=10,width=32,height=32"))
	if m, _ := train(t, p); m.InverseTemperature > 1 {
		t.Errorf("a forest that was fitted on the validation split is sharpened %v times by it", m.InverseTemperature)
	}
}
