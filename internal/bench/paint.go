package main

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

const paintedStrokes = 60

// painting has the robot correct the painter's first answer, stroke by stroke, on the middle training image.
func (b *bench) painting() *table.Table {
	t := newTable("data", "sketch, 20 strokes", "sketch, 40", "sketch, 60", "default, 60")
	for _, set := range []string{"membranes", "dubai"} {
		t.Add(append([]string{set}, b.paint(set)...)...)
	}
	return t
}

// paint returns the mean IoU over the image that is painted on.
func (b *bench) paint(set string) (scores []string) {
	d, folder := must(dataset.Open(b.data(set+"/dataset.yaml"), 0)), b.fresh()
	e := d.Train[len(d.Train)/2]
	truth := must(e.Mask())
	check(imageio.WritePNG(numbered(folder, "", 0), must(e.Image()), ""))
	server := exec.Command(filepath.Join(b.bin, "potts"), "paint", folder, "--no-browser")
	output := must(server.StdoutPipe())
	check(server.Start())
	defer func() {
		check(server.Process.Signal(os.Interrupt))
		check(server.Wait())
	}()
	page := painttest.Client(strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n'))))
	for range len(d.Classes) - 2 {
		must(page.Call("add-class", nil))
	}
	answer := func(wanted func(painttest.Status) bool) raster.Mask {
		must(page.Await(context.Background(), wanted))
		return must(page.Answer(0, e.Width, e.Height))
	}
	note := func(predicted raster.Mask) {
		scores = append(scores, fmt.Sprintf("%.1f", score.Count(truth, predicted, len(d.Classes)).MeanIoU()))
	}

	r := robot.New([]raster.Mask{truth})
	r.Start(1)
	for strokes := len(d.Classes); ; strokes++ {
		send(page, r.Scribbles[0])
		predicted := answer(painttest.Status.Answered)
		if strokes%(paintedStrokes/3) == 0 {
			note(predicted)
		}
		if strokes == paintedStrokes {
			note(answer(painttest.Status.Settled))
			return scores
		}
		r.Correct([]raster.Mask{predicted}, 1)
	}
}

// send paints all the scribbles. Those that the server has already change nothing.
func send(page painttest.Client, scribbles raster.Mask) {
	var pixels [raster.Ignored + 1][]image.Point
	for i, label := range scribbles.Labels {
		if label != raster.Ignored {
			pixels[label] = append(pixels[label], image.Pt(i%scribbles.Width, i/scribbles.Width))
		}
	}
	for label, own := range pixels {
		if own != nil {
			check(page.Dots(0, label, own...))
		}
	}
}
