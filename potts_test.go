package potts_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/kernel"
)

func TestMain(m *testing.M) {
	plugins, err := testenv.BuildBinaries()
	if err != nil {
		log.Fatal(err)
	}
	cache, err := os.MkdirTemp("", "potts")
	if err := errors.Join(err, os.Setenv("POTTS_PLUGIN_PATH", plugins), os.Setenv("POTTS_CACHE_DIR", cache)); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, options potts.Options) *potts.Engine {
	t.Helper()
	engine := must(potts.Start(t.Context(), options))
	t.Cleanup(engine.Close)
	return engine
}

// quick is a classifier on filters, which trains in an instant.
func quick(t *testing.T) *potts.Pipeline {
	t.Helper()
	path := t.TempDir() + "/quick.yaml"
	const text = "version: 1\nfeatures:\n  edges: {use: filters, scales: [1], cell: 1}\nclassifiers:\n  site: {use: logistic, in: edges}\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return must(potts.LoadPipeline(path))
}

func discs() potts.Examples {
	image, labels := disc(30, 30)
	return potts.Examples{Classes: []string{"ground", "disc"}, Train: []potts.Example{{Image: image, Labels: labels}}}
}

func TestManyGoroutinesPredictWhileAnotherTrains(t *testing.T) {
	engine, pipeline := start(t, potts.Options{Threads: 3}), quick(t)
	model := must(engine.Train(t.Context(), pipeline, discs()))
	var all sync.WaitGroup
	all.Go(func() { must(engine.Train(t.Context(), pipeline, potts.Files("synthetic:count=4,width=64,height=64"))) })
	for i := range 8 {
		all.Go(func() {
			image, want := disc(25+5*i, 60)
			whole := must(model.Predict(t.Context(), image, potts.Query{Probabilities: true}))
			wrong := 0
			for pixel, label := range whole.Labels {
				if label != want[pixel] || int(label) != kernel.ArgMax(whole.Probabilities.Vector(pixel)) {
					wrong++
				}
			}
			box := must(model.Predict(t.Context(), image, potts.Query{Box: potts.Rect(7, 60, 90, 61), Probabilities: true}))
			if wrong > 20 || !bytes.Equal(box.Labels, whole.Labels[60*96+7:][:83]) || !slices.Equal(box.Probabilities.Data, whole.Probabilities.Row(60)[2*7:2*90]) {
				t.Errorf("disc %d has %d wrong labels, or a box of it differs", i, wrong)
			}
		})
	}
	all.Wait()
}

func TestAStrokeRecomputesNoFeatureThatIgnoresLabels(t *testing.T) {
	data := discs()
	truth, strokes := data.Train[0].Labels, slices.Repeat([]uint8{potts.Unlabelled}, 96*96)
	stroke := func(y, from, to int) { copy(strokes[y*96+from:], truth[y*96+from:y*96+to]) }
	for _, y := range []int{18, 30, 42, 70} {
		stroke(y, 20, 40)
	}
	stroke(10, 60, 90)
	stroke(85, 50, 80)
	data.Train[0].Labels = strokes
	pipeline := must(potts.LoadPipeline("default", "classifiers.context.hidden=8", "classifiers.detail.hidden=8", "features.words.words=8"))
	engine := start(t, potts.Options{})
	first := must(engine.Train(t.Context(), pipeline, data)).TrainingTimes()
	stroke(55, 55, 90)
	again := must(engine.Train(t.Context(), pipeline, data))
	for _, feature := range []string{"sift3", "sift6", "sift12", "colour", "position", "words", "near", "far"} {
		if _, recomputed := again.TrainingTimes()[feature]; recomputed || first[feature] == 0 {
			t.Errorf("%s took %v, and then %v", feature, first[feature], again.TrainingTimes()[feature])
		}
	}
	if again.TrainingTimes()["context"] == 0 {
		t.Error("the classifier was not fitted again")
	}
	afresh, folder := must(start(t, potts.Options{Cache: potts.NoCache}).Train(t.Context(), pipeline, data)), t.TempDir()
	if err := errors.Join(again.Save(folder+"/again"), afresh.Save(folder+"/afresh")); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(must(os.ReadFile(folder+"/again")), must(os.ReadFile(folder+"/afresh"))) {
		t.Error("stored features gave another model than fresh ones")
	}
}

func TestARetrainedModelPredictsFromKeptFeatures(t *testing.T) {
	engine, data := start(t, potts.Options{}), discs()
	first := must(engine.Train(t.Context(), quick(t), data))
	view, _ := disc(50, 44)
	before := must(first.Predict(t.Context(), view, potts.Query{KeepFeatures: true})).Labels
	for i, label := range data.Train[0].Labels {
		data.Train[0].Labels[i] = 1 - label
	}
	again := must(first.Retrain(t.Context(), data))
	if took, recomputed := again.TrainingTimes()["edges"]; recomputed {
		t.Errorf("the features took %v", took)
	}
	kept, afresh := must(again.Predict(t.Context(), view, potts.Query{KeepFeatures: true})).Labels, must(again.Predict(t.Context(), view, potts.Query{})).Labels
	if !bytes.Equal(kept, afresh) || kept[0] == before[0] || kept[44*96+50] == before[44*96+50] {
		t.Error("kept features give other labels than fresh ones, or the model has not learned the new labels")
	}
	data.Classes = []string{"ground", "square"}
	if _, err := first.Retrain(t.Context(), data); err == nil || !strings.Contains(err.Error(), "other classes") {
		t.Errorf("other classes gave %v", err)
	}
}

func TestPixelsWithoutDataGetNoLabel(t *testing.T) {
	floats := func(holes ...int) (*potts.Image, []uint8) {
		_, labels := disc(40, 40)
		samples := make([]float32, len(labels))
		for i, label := range labels {
			samples[i] = 0.2 + 0.6*float32(label)
		}
		for _, hole := range holes {
			samples[hole] = float32(math.NaN())
		}
		return must(potts.NewImage(potts.Shape{Width: 96, Height: 96}, samples)), labels
	}
	data := discs()
	data.Train[0].Image, data.Train[0].Labels = floats(5)
	image, want := floats(0, 40*96+40)
	answer := must(must(start(t, potts.Options{}).Train(t.Context(), quick(t), data)).Predict(t.Context(), image, potts.Query{Probabilities: true}))
	want[0], want[40*96+40] = potts.Unlabelled, potts.Unlabelled
	if !bytes.Equal(answer.Labels[39*96+30:][:20], want[39*96+30:][:20]) || answer.Labels[0] != want[0] || answer.Labels[40*96+40] != potts.Unlabelled {
		t.Error("a hole has a label, or changes those around it")
	}
	if p := answer.Probabilities; !math.IsNaN(float64(p.Vector(0)[1])) || math.IsNaN(float64(p.Vector(1)[1])) {
		t.Errorf("a hole and its neighbour have the probabilities %v and %v", p.Vector(0), p.Vector(1))
	}
}

func TestFilesOfOneNameAreScoredApart(t *testing.T) {
	model, data := must(start(t, potts.Options{}).Train(t.Context(), quick(t), discs())), potts.Examples{Classes: discs().Classes}
	const side = 8
	for range 2 {
		var file bytes.Buffer
		path := t.TempDir() + "/slide.png"
		if err := errors.Join(png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		data.Train = append(data.Train, potts.Example{Image: must(potts.OpenImages(path))[0], Labels: make([]uint8, side*side)})
	}
	if got := must(model.Evaluate(t.Context(), data, "")).Metrics.Classes[0].Pixels; got != 2*side*side {
		t.Errorf("%d pixels were scored, of %d", got, 2*side*side)
	}
}

func TestImagesOfTheStandardLibraryGiveTheSameLabels(t *testing.T) {
	model := must(start(t, potts.Options{}).Train(t.Context(), quick(t), discs()))
	plain, labels := disc(50, 44)
	want := must(model.Predict(t.Context(), plain, potts.Query{})).Labels
	bounds := image.Rect(3, 4, 99, 100)
	for _, m := range []interface {
		image.Image
		Set(x, y int, c color.Color)
	}{image.NewGray(bounds), image.NewGray16(bounds), image.NewRGBA(bounds), image.NewNRGBA(bounds), image.NewNRGBA64(bounds)} {
		for i, label := range labels {
			m.Set(3+i%96, 4+i/96, color.Gray{Y: []uint8{uint8(40 + i%5*10), 200}[label]})
		}
		if got := must(model.Predict(t.Context(), must(potts.FromImage(m)), potts.Query{})).Labels; !bytes.Equal(got, want) {
			t.Errorf("%T gives other labels", m)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	var noGrey *image.Gray
	engine, pipeline := start(t, potts.Options{}), quick(t)
	model, data := must(engine.Train(t.Context(), pipeline, discs())), discs()
	image := data.Train[0].Image
	training := func(labels []uint8) error {
		_, err := engine.Train(t.Context(), pipeline, potts.Examples{Classes: data.Classes, Train: []potts.Example{{Image: image, Labels: labels}}})
		return err
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, shape := potts.NewImage(potts.Shape{Width: 3, Height: 3, Bands: 3}, make([]uint8, 9))
	_, outside := model.Predict(t.Context(), image, potts.Query{Box: potts.Rect(90, 0, 100, 5)})
	_, stopped := model.Predict(cancelled, image, potts.Query{})
	_, starved := start(t, potts.Options{Memory: 50_000_000}).Train(t.Context(), pipeline, data)
	few, unknown := training(make([]uint8, 5)), training(slices.Repeat([]uint8{2}, 96*96))
	_, noData := engine.Train(t.Context(), pipeline, potts.Files(""))
	_, noFolder := model.LabelFiles(t.Context(), nil, potts.LabelOptions{})
	_, noShard := model.LabelFiles(t.Context(), nil, potts.LabelOptions{Out: t.TempDir(), Shard: potts.Shard{Count: 2}})
	_, noImage := model.Predict(t.Context(), nil, potts.Query{})
	_, noCopy := potts.FromImage(noGrey)
	_, noExample := engine.Train(t.Context(), pipeline, potts.Examples{Classes: data.Classes, Train: []potts.Example{{Image: &potts.Image{}}}})
	_, nothing := engine.Train(t.Context(), pipeline, nil)
	engine.Close()
	_, closed := model.Predict(t.Context(), image, potts.Query{})
	for want, err := range map[string]error{
		"cannot have 9 samples": shape, "do not lie inside": outside, "context canceled": stopped, "training needs": starved,
		"9216 pixels but 5 labels": few, "the label 2 at index 0": unknown, "engine is closed": closed,
		"path is empty": noData, "has no name": noFolder, "no shard 0 of 2": noShard,
		"the image is nil": noImage, "to copy is nil": noCopy, "example 0 has no image": noExample, "the data is nil": nothing,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
