package main

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/sdk/raster"
)

// A painter is a running `potts paint`.
type painter struct {
	painttest.Client
	server *exec.Cmd
	folder string
}

// startPainter serves a folder of these images, without labels.
func (b *bench) startPainter(classes int, images ...*imageio.Image) painter {
	folder := b.fresh()
	for i, m := range images {
		check(imageio.WritePNG(filepath.Join(folder, fmt.Sprintf("%03d.png", i)), m, "")) // so that they are listed in this order
	}
	p := b.paintFolder(folder)
	for range classes - 2 {
		must(p.Call("add-class", nil))
	}
	return p
}

func (b *bench) paintFolder(folder string) painter {
	p := painter{server: exec.Command(filepath.Join(b.bin, "potts"), "paint", folder, "--no-browser"), folder: folder}
	output := must(p.server.StdoutPipe())
	check(p.server.Start())
	p.Client = painttest.Client(strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n'))))
	return p
}

func (p painter) stop() {
	check(p.server.Process.Signal(os.Interrupt))
	check(p.server.Wait())
}

func (p painter) await(wanted func(painttest.Status) bool) {
	must(p.Await(context.Background(), wanted))
}

// A stroke is pixels of one class.
type stroke struct {
	label  int
	pixels []image.Point
}

// newStrokes returns the scribbles that are not among those sent, and adds them there. Their mask lies at corner.
func newStrokes(scribbles raster.Mask, sent []bool, corner image.Point) (strokes []stroke) {
	for i, label := range scribbles.Labels {
		if label == raster.Ignored || sent[i] {
			continue
		}
		at := slices.IndexFunc(strokes, func(s stroke) bool { return s.label == int(label) })
		if at < 0 {
			at, strokes = len(strokes), append(strokes, stroke{label: int(label)})
		}
		strokes[at].pixels, sent[i] = append(strokes[at].pixels, corner.Add(image.Pt(i%scribbles.Width, i/scribbles.Width))), true
	}
	return strokes
}

func (p painter) draw(picture int, strokes []stroke) {
	for _, s := range strokes {
		check(p.Dots(picture, s.label, s.pixels...))
	}
}
