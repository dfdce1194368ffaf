package train

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/raster"
)

func agreement(a, b []uint8) float64 {
	same := 0
	for i := range a {
		if a[i] == b[i] {
			same++
		}
	}
	return float64(same) / float64(len(a))
}

// noisyVolume is random black and white pixels. Each is labelled by the pixel behind it, so no slice tells its own labels.
func noisyVolume(seed uint64, side, depth int) (*dataset.Example, []uint8) {
	random, area := rand.New(rand.NewPCG(seed, 0)), side*side
	pixels, labels := make([]uint8, area*depth), make([]uint8, area*depth)
	for i := range pixels {
		pixels[i] = uint8(255 * random.IntN(2))
	}
	for i := range labels[:len(labels)-area] {
		labels[i] = pixels[i+area] / 255
	}
	return dataset.NewExample("volume", &imageio.Image{Width: side, Height: side, Depth: depth, Bands: 1, Uint8: pixels}, labels), labels
}

func TestStagesThatTakeSlicesWorkOnAStageThatTakesVolumes(t *testing.T) {
	const classifier = `
features:
  behind: {use: next-slice, in: hungry}
  hungry: {use: greedy}
classifiers:
  site: {use: logistic, in: [behind, image]}
`
	const field = `
graph: {use: grid, cell: 1}
potentials:
  evidence: {use: evidence, in: site}
  smooth: {use: contrast}
solver: {use: icm, start: site}
learner: {use: pseudolikelihood, evaluations: 5}
`
	c := newEngine(t, 2)
	training, _ := noisyVolume(1, 24, 5)
	data := must(dataset.New("volumes", []string{"black", "white"}, []*dataset.Example{training}, nil, nil))
	large, want := noisyVolume(2, 150, 14) // more than one tile
	for name, text := range map[string]string{"a classifier": classifier, "a random field": classifier + field} {
		m, _ := train(t, prepare(t, c, text, data))
		if got, tiles := labels(t, c, m, []*dataset.Example{large}); !bytes.Equal(got, want) || tiles < 2 {
			t.Errorf("%s: %.3f of the labels are right, in %d tiles", name, agreement(got, want), tiles)
		}
	}
}

func TestTilesAgreeWithTheWholeImageWhateverTheBudget(t *testing.T) {
	c, large := newEngine(t, 2), scenes("count=1,width=900,height=700,classes=3").Train
	m, _ := train(t, prepare(t, c, `
features:
  hungry: {use: greedy, scratch: 1}
  local: {use: brightness, in: hungry, cell: 4}
  global: {use: brightness}
classifiers:
  site: {use: logistic, in: [local, global]}
`, scenes("count=12,width=160,height=120,classes=3")))
	whole, one := labels(t, c, m, large)
	tight := exec.NewEngine(exec.Config{Host: c.Host, Threads: 3, Memory: 900_000_000})

	m.Pipeline.Step("hungry").Options = `{"scratch": 1400}`
	if inParts, parts := labels(t, tight, m, large); one != 1 || parts < 2 || !bytes.Equal(inParts, whole) {
		t.Errorf("%d tile and %d parts of it agree on %.4f of the pixels", one, parts, agreement(inParts, whole))
	}
	m.Pipeline.Step("hungry").Options = `{"scratch": 1700}`
	tiled, tiles := labels(t, c, m, large)
	if same := agreement(whole, tiled); tiles < 4 || same < 0.98 {
		t.Errorf("the whole and %d tiles agree on %.3f of the pixels", tiles, same)
	}
	if again, _ := labels(t, tight, m, large); !bytes.Equal(again, tiled) {
		t.Error("a smaller budget gave the tiles other labels")
	}
}

func TestAFieldOverTheWholeImageGetsItsEvidenceInParts(t *testing.T) {
	c, large := newEngine(t, 2), scenes("count=1,width=900,height=700,classes=3").Train
	m, _ := train(t, prepare(t, c, `
features:
  hungry: {use: greedy, scratch: 1}
  local: {use: brightness, in: hungry, cell: 4}
classifiers:
  site: {use: logistic, in: local}
graph: {use: grid, cell: 4}
potentials:
  evidence: {use: evidence, in: site}
  labels: {use: label-set, params: {cost: 0.1}}
solver: {use: expansion}
`, scenes("count=12,width=160,height=120,classes=3")))
	whole, _ := labels(t, c, m, large)
	m.Pipeline.Step("hungry").Options = `{"scratch": 1400}` // 1.4 GB for the whole image
	tight := exec.NewEngine(exec.Config{Host: c.Host, Threads: 2, Memory: 900_000_000})
	if stitched, tiles := labels(t, tight, m, large); tiles != 1 || !bytes.Equal(stitched, whole) {
		t.Errorf("%d tiles agree with the whole on %.4f of the pixels", tiles, agreement(stitched, whole))
	}
}

func TestWhatIsHeldFromTileToTileCountsTowardsTheBudget(t *testing.T) {
	const budget = 500_000_000
	c, data := newEngine(t, 2), scenes("count=6,width=48,height=40,classes=2").AllForTraining()
	m, _ := train(t, prepare(t, c, "classifiers: {site: {use: logistic, in: image}}", data))
	predictor := must(infer.NewPredictor(t.Context(), exec.NewEngine(exec.Config{Host: c.Host, Threads: 2, Memory: budget}), m))
	defer predictor.Close()
	hold := func(bytes int) error {
		return predictor.Predict(t.Context(), data.Train, infer.Request{Tile: func(tile infer.Tile) error { return tile.Hold(bytes) }})
	}
	if err := hold(budget / 2); err != nil {
		t.Errorf("each image fits alone, but: %v", err)
	}
	if refusal, ok := errors.AsType[*exec.MemoryError](hold(budget)); !ok || refusal.Needed <= budget {
		t.Errorf("got %v, want a refusal that asks for more than the budget", refusal)
	}
}

func TestWithNothingHeldOutEachPixelIsScoredOnceByAModelThatNeverSawIt(t *testing.T) {
	const rote = "classifiers:\n  site: {use: rote}\n"
	const joint = "features:\n  where: {use: brightness, cell: 1}\nclassifiers:\n  site: {use: logistic, in: where}\ngraph: {use: grid, cell: 1}\n" +
		"potentials:\n  evidence: {use: evidence, in: site}\nsolver: {use: icm}\nlearner: {use: pseudolikelihood, evaluations: 3}\n"
	c := newEngine(t, 2)
	for _, test := range []struct {
		text   string
		images int
		unit   plan.Unit
	}{{rote, 1, plan.Blocks}, {rote, 6, plan.Images}, {joint, 1, plan.Blocks}, {joint, 6, plan.Images}} {
		data := scenes("count=6,width=48,height=40,classes=2").AllForTraining()
		data.Train = data.Train[:test.images]
		var scored, seen atomic.Int64
		spec := prepare(t, c, test.text, data).Spec
		spec.ScoreOnFolds = func(tile infer.Tile) error {
			truth, err := tile.Truth()
			for pixel, label := range truth.Labels {
				if label == raster.Ignored {
					continue
				}
				scored.Add(1)
				if beliefs := tile.Beliefs(); test.text == rote && beliefs.Vector(pixel)[0] == 0 {
					seen.Add(1)
				}
			}
			return err
		}
		_, record := train(t, must(New(t.Context(), c, spec)))
		if int(scored.Load()) != test.images*48*40 || seen.Load() != 0 || record.HeldOut != test.unit {
			t.Errorf("%d images: %d pixels of held-out %s were scored, and %d of them had been seen", test.images, scored.Load(), record.HeldOut, seen.Load())
		}
	}
}

// How much boost will hold is not known until the stage before it has been fitted.
func TestAFitOnWideInputsIsRefusedBeforeItStarts(t *testing.T) {
	const wide = `
features:
  filters: {use: filterbank}
  shapes: {use: boxes, in: filters, cell: 1}
classifiers:
  trees: {use: boost, in: shapes, samples: 1000000}
`
	data := scenes("count=10,width=320,height=240")
	tight := exec.NewEngine(exec.Config{Host: newEngine(t, 2).Host, Threads: 2, Memory: 512_000_000})
	_, _, err := prepare(t, tight, wide, data).Train(t.Context())
	const cells, channels = 6 * 320 * 240, 2000 // at least
	if refusal, ok := errors.AsType[*exec.MemoryError](err); !ok || refusal.Needed < cells*channels {
		t.Errorf("got %v, want a refusal that asks for more than %d bytes", err, cells*channels)
	}
}

func TestKeptFeaturesMakeWayForNewerOnes(t *testing.T) {
	c := newEngine(t, 2)
	m, _ := train(t, prepare(t, c, `
features:
  edges: {use: filters, scales: [1, 2], cell: 1}
classifiers:
  site: {use: logistic, in: edges, evaluations: 2}
`, scenes("count=2,width=40,height=40,classes=3")))
	const spare = 40_000_000
	tight := exec.NewEngine(exec.Config{Host: c.Host, Threads: 2, KeepFields: true, Memory: smallestBudget(c) + spare})
	predictor := must(infer.NewPredictor(t.Context(), tight, m))
	defer predictor.Close()
	computes := func(e *dataset.Example) bool {
		if err := predictor.Predict(t.Context(), []*dataset.Example{e}, infer.Request{KeepFeatures: true}); err != nil {
			t.Fatal(err)
		}
		return predictor.Times().Stages["edges"] > 0
	}
	views := scenes("count=12,width=160,height=120,classes=3").All()
	for i, view := range views {
		if first, second := computes(view), computes(view); !first || second || tight.Store.Size() > spare {
			t.Fatalf("view %d was computed at first: %v, and again: %v; the store has %d bytes", i, first, second, tight.Store.Size())
		}
	}
	if !computes(views[0]) {
		t.Error("the oldest features were still there")
	}
}

// smallestBudget is what an engine needs for no job at all.
func smallestBudget(c *exec.Engine) int { return c.Memory - must(c.Spare("nothing", 0)) }
