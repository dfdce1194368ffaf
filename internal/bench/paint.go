package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

const paintedStrokes = 60

var paintingSplit = flag.String("split", "test", "the images that the painting suite scores: test or validation")

// painting has the robot correct the painter's first answer, stroke by stroke: on the
// middle training image alone, and then wherever the painter leads it among several.
func (b *bench) painting() *table.Table {
	const folderSize = 14
	t := newTable("data", "painted on", "scored on", "sketch", "default")
	for _, set := range []string{"membranes", "dubai"} {
		d := must(dataset.Open(b.data(set+"/dataset.yaml"), 0))
		others := map[string][]*dataset.Example{"test": d.Test, "validation": d.Validation}[*paintingSplit]
		one, several := feed.Evenly(d.Train, 1), feed.Evenly(d.Train, folderSize)
		models := b.paint(len(d.Classes), one)
		t.Add(append([]string{set, "one image", "that image"}, b.scores(models, one)...)...)
		t.Add(append([]string{set, "one image", *paintingSplit}, b.scores(models, others)...)...)
		t.Add(append([]string{set, fmt.Sprint(len(several), " images"), *paintingSplit}, b.scores(b.paint(len(d.Classes), several), others)...)...)
	}
	return t
}

// paint returns the files of the two models that the robot's strokes give.
func (b *bench) paint(classes int, examples []*dataset.Example) (models []string) {
	var images, truths []*imageio.Image
	var masks []raster.Mask
	for _, e := range examples {
		masks = append(masks, must(e.Mask()))
		images, truths = append(images, must(e.Image())), append(truths, greyImage(masks[len(masks)-1]))
	}
	p := b.startPainter(classes, images...)
	defer p.stop()
	first := robot.New(masks)
	first.Start(1)
	var painted []*imageio.Image
	for i, scribbles := range first.Scribbles {
		p.draw(i, newStrokes(scribbles, make([]bool, len(scribbles.Labels)), image.Point{}))
		painted = append(painted, greyImage(scribbles))
	}
	picture, view := 0, examples[0].Box().Plane()
	for strokes, seed := classes, 0; strokes < paintedStrokes; seed++ {
		p.await(painttest.Status.Answered)
		if len(examples) > 1 {
			picture, view = p.followSuggestion(picture, seed, examples)
		}
		strokes += p.correct(picture, view, truths[picture], painted[picture])
	}
	for _, pipeline := range []string{"sketch", "default"} {
		must(p.Call("amend", painttest.Fields{"pipeline": pipeline}))
		must(p.Call("save", nil))
		p.await(func(s painttest.Status) bool { return s.Job.Report != "" })
		models = append(models, filepath.Join(p.folder, pipeline+".potts"))
		check(os.Rename(filepath.Join(p.folder, "painted", "model.potts"), models[len(models)-1]))
	}
	return models
}

// followSuggestion asks where to paint next, and returns the surroundings of that place.
func (p painter) followSuggestion(inView, seed int, examples []*dataset.Example) (picture int, view image.Rectangle) {
	const reach = 128
	place := parse[struct{ Picture, X, Y int }](must(p.Call("suggest", painttest.Fields{"picture": inView, "seed": seed})))
	centre := image.Pt(place.X, place.Y)
	return place.Picture, image.Rectangle{centre, centre}.Inset(-reach).Intersect(examples[place.Picture].Box().Plane())
}

// correct draws on the largest error in view, if there is one, and returns the number of strokes. It adds them to painted.
func (p painter) correct(picture int, view image.Rectangle, truth, painted *imageio.Image) int {
	box := raster.Rect(view.Min.X, view.Min.Y, view.Max.X, view.Max.Y)
	r := robot.New([]raster.Mask{{Frame: raster.WholeFrame(view.Dx(), view.Dy()), Labels: truth.Crop(box).Uint8}})
	known := make([]bool, box.Pixels())
	for i, label := range painted.Crop(box).Uint8 {
		r.Scribbles[0].Labels[i], known[i] = label, label != raster.Ignored
	}
	r.Correct([]raster.Mask{must(p.View(picture, view))}, 1)
	strokes := newStrokes(r.Scribbles[0], known, view.Min)
	p.draw(picture, strokes)
	for _, s := range strokes {
		for _, at := range s.pixels {
			painted.Uint8[at.Y*painted.Width+at.X] = uint8(s.label)
		}
	}
	return len(strokes)
}

// scores has each model's mean IoU over some examples.
func (b *bench) scores(models []string, examples []*dataset.Example) (scores []string) {
	ctx := context.Background()
	engine := must(potts.Start(ctx, potts.Options{Plugins: []string{b.bin}}))
	defer engine.Close()
	for _, path := range models {
		model := must(engine.Open(path))
		classes := len(model.Classes())
		total := make(score.Confusion, classes*classes)
		for _, e := range examples {
			predicted := must(model.Predict(ctx, potts.FromExample(e), potts.Query{}))
			for at, pixels := range score.Count(must(e.Mask()), predicted.Mask, classes) {
				total[at] += pixels
			}
		}
		scores = append(scores, fmt.Sprintf("%.1f", total.MeanIoU()))
	}
	return scores
}
