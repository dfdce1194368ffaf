package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

const (
	robotRounds     = 5 // the first strokes, and four rounds of corrections
	strokesPerClass = 8 // in each round; corrections go to the largest errors, whatever their class
)

// corrections has the robot scribble on a few training images, and scores each round on the validation images.
func (b *bench) corrections() *table.Table {
	t := newTable("data", "images")
	for round := range robotRounds {
		t.Header = append(t.Header, fmt.Sprint("round ", round+1))
	}
	for _, set := range []struct {
		name   string
		images int
	}{{"membranes", 1}, {"cracks", 3}, {"dubai", 4}} {
		t.Add(append([]string{set.name, strconv.Itoa(set.images)}, b.correct(set.name, set.images)...)...)
	}
	return t
}

// correct returns each round's mean IoU, with strokes on that many training images, evenly spread.
func (b *bench) correct(set string, images int) (scores []string) {
	d, folder := must(dataset.Open(b.data(set+"/dataset.yaml"), 0)), b.fresh()
	var truth []raster.Mask
	for i := range images {
		e := d.Train[i*len(d.Train)/images]
		truth = append(truth, must(e.Mask()))
		check(imageio.WritePNG(numbered(folder, "images/train", i), must(e.Image()), ""))
	}
	for i, e := range d.Validation {
		check(imageio.WritePNG(numbered(folder, "images/test", i), must(e.Image()), ""))
		writeMask(numbered(folder, "masks/test", i), must(e.Mask()))
	}
	text := "images: images/*/*.png\nmasks: masks/*/*.png\nignore: [255]\nsplits: {train: [images/train/*], test: [images/test/*]}\nclasses:\n"
	for label, class := range d.Classes {
		text += fmt.Sprintf("  %s: %d\n", class.Name, label)
	}
	check(os.WriteFile(filepath.Join(folder, dataset.FileName), []byte(text), 0o666))

	r := robot.New(truth)
	r.Start(strokesPerClass)
	for range robotRounds {
		for i, scribbles := range r.Scribbles {
			writeMask(numbered(folder, "masks/train", i), scribbles)
		}
		run, labelled := b.fresh(), b.fresh()
		b.potts("run", "--data", folder, "--out", run)
		scores = append(scores, fmt.Sprintf("%.1f", must(result.Read(run)).Metrics.MeanIoU))
		b.potts("predict", filepath.Join(run, result.ModelFile), filepath.Join(folder, "images", "train"), "--out", labelled)
		var predicted []raster.Mask
		for i, mask := range truth {
			mask.Labels = must(must(imageio.Open(numbered(labelled, "", i))).Stored(0)).Uint8
			predicted = append(predicted, mask)
		}
		r.Correct(predicted, strokesPerClass*len(d.Classes))
	}
	return scores
}

func numbered(root, folder string, i int) string {
	return filepath.Join(root, folder, fmt.Sprintf("%d.png", i))
}

func writeMask(path string, mask raster.Mask) {
	check(imageio.WritePNG(path, &imageio.Image{Width: mask.Width, Height: mask.Height, Bands: 1, Uint8: mask.Labels}, ""))
}
