package main

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

// strokeCounts end the runs of strokes whose times are given together.
var strokeCounts = []int{20, 40, 60}

// stroke times the painter from sending a stroke until a 1024×768 view has new labels, against scikit-learn's forest.
func (b *bench) stroke() *table.Table {
	t := newTable("data", "strokes", "median, s", "worst, s", "peer, s", "ratio")
	for _, set := range []string{"membranes", "dubai"} {
		d := must(dataset.Open(b.data(set+"/dataset.yaml"), 0))
		picture, truth := largePicture(d)
		// The page keeps its view on multiples of 32 pixels.
		corner := image.Pt(picture.Width-1024, picture.Height-768).Div(2 * 32).Mul(32)
		view := image.Rect(0, 0, 1024, 768).Add(corner)
		box := raster.Rect(view.Min.X, view.Min.Y, view.Max.X, view.Max.Y)
		runs, masks := b.timeStrokes(len(d.Classes), picture, view, truth.Crop(box))

		files := []string{b.fresh() + ".png"}
		check(imageio.WritePNG(files[0], picture.Crop(box), ""))
		for _, mask := range masks {
			files = append(files, b.fresh()+".png")
			check(imageio.WritePNG(files[len(files)-1], mask, ""))
		}
		peer := parse[[]float64](measure(b.python, append([]string{"internal/bench/stroke.py"}, files...)...).Output)
		for i, seconds := range runs {
			slices.Sort(seconds)
			median := seconds[len(seconds)/2]
			t.Add(set, fmt.Sprint("up to ", strokeCounts[i]), figure(median), figure(slices.Max(seconds)), figure(peer[i]), times(peer[i]/median))
		}
	}
	return t
}

// largePicture returns the largest training image and its mask, or a mosaic of nine if it is too small to have a view inside.
func largePicture(d *dataset.Dataset) (picture, truth *imageio.Image) {
	const enough, across = 2_000_000, 3
	largest := slices.MaxFunc(d.Train, func(a, b *dataset.Example) int { return a.Box().Pixels() - b.Box().Pixels() })
	if largest.Box().Pixels() > enough {
		return must(largest.Image()), greyImage(must(largest.Mask()))
	}
	var images, masks []*imageio.Image
	for _, e := range d.Train[:across*across] {
		images, masks = append(images, must(e.Image())), append(masks, greyImage(must(e.Mask())))
	}
	return sideBySide(images, across), sideBySide(masks, across)
}

func greyImage(m raster.Mask) *imageio.Image {
	return &imageio.Image{Width: m.Width, Height: m.Height, Bands: 1, Uint8: slices.Clone(m.Labels)}
}

// sideBySide joins 8-bit images of one size in rows of so many.
func sideBySide(parts []*imageio.Image, across int) *imageio.Image {
	one := parts[0]
	whole := &imageio.Image{Width: across * one.Width, Height: len(parts) / across * one.Height, Bands: one.Bands}
	for y := range whole.Height {
		for _, part := range parts[y/one.Height*across:][:across] {
			whole.Uint8 = append(whole.Uint8, part.Uint8[y%one.Height*one.Width*one.Bands:][:one.Width*one.Bands]...)
		}
	}
	return whole
}

// timeStrokes has the robot correct the view. It returns the seconds for each run of strokes, and the strokes as they were half-way through it.
func (b *bench) timeStrokes(classes int, picture *imageio.Image, view image.Rectangle, truth *imageio.Image) (runs [][]float64, masks []*imageio.Image) {
	p := b.startPainter(classes, picture)
	defer p.stop()
	r := robot.New([]raster.Mask{{Frame: raster.WholeFrame(truth.Width, truth.Height), Labels: truth.Uint8}})
	r.Start(1)
	sent := make([]bool, len(truth.Uint8))
	first := newStrokes(r.Scribbles[0], sent, view.Min)
	p.draw(0, first[1:])
	next, drawn := first[:1], len(first)-1
	for _, end := range strokeCounts {
		var seconds []float64
		for middle := (drawn + end) / 2; drawn < end; drawn++ {
			start := time.Now()
			p.draw(0, next)
			p.await(painttest.Status.Answered)
			predicted := must(p.View(0, view))
			seconds = append(seconds, time.Since(start).Seconds())
			if drawn == middle {
				masks = append(masks, greyImage(r.Scribbles[0]))
			}
			r.Correct([]raster.Mask{predicted}, 1)
			next = newStrokes(r.Scribbles[0], sent, view.Min)
		}
		runs = append(runs, seconds)
	}
	return runs, masks
}
