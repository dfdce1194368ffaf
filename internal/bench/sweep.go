package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/table"
)

var sweepCells = flag.String("cells", "", "a regular expression for the sweep's cells to measure, such as 'bands-1: (run|predict)'")

// An inputKind is a usual input, and one that is ten times as large in one way.
type inputKind struct {
	name  string
	sizes []patchwork
}

var inputKinds = []inputKind{
	// count, width, height, depth, classes, bands, patch, on a map
	{"tiny", []patchwork{{5, 64, 64, 1, 3, 3, 32, false}}},
	{"images", []patchwork{{100, 64, 64, 1, 4, 3, 32, false}, {1000, 64, 64, 1, 4, 3, 32, false}}},
	{"pixels", []patchwork{{1, 700, 700, 1, 4, 3, 50, false}, {1, 2214, 2214, 1, 4, 3, 50, false}}},
	{"length", []patchwork{{5, 3000, 24, 1, 4, 1, 24, false}, {5, 30_000, 24, 1, 4, 1, 24, false}}},
	{"classes", []patchwork{{10, 256, 256, 1, 10, 3, 32, false}, {10, 256, 256, 1, 100, 3, 32, false}}},
	{"bands", []patchwork{{10, 200, 200, 1, 4, 20, 40, false}, {10, 200, 200, 1, 4, 200, 40, false}}},
	{"objects", []patchwork{{5, 500, 500, 1, 2, 1, 25, false}, {5, 500, 500, 1, 2, 1, 8, false}}},
	{"polygons", []patchwork{{1, 500, 500, 1, 6, 6, 25, true}, {1, 1581, 1581, 1, 6, 6, 25, true}}},
	{"voxels", []patchwork{{5, 48, 48, 40, 3, 1, 20, false}, {5, 104, 104, 85, 3, 1, 20, false}}},
}

// A sweepJob is a column of the sweep. Later ones use the runs of earlier ones.
type sweepJob struct {
	name string
	run  func() cost
}

func (b *bench) sweepJobs(folder string, p patchwork) []sweepJob {
	images, drf, quick := filepath.Join(folder, "images"), folder+"-drf", folder+"-quick"
	model := filepath.Join(quick, result.ModelFile)
	potts := func(args ...string) func() cost { return func() cost { return b.potts(args...) } }
	run := func(out string, args ...string) func() cost {
		return func() cost {
			check(os.RemoveAll(out))
			return b.potts(append([]string{"run", "--no-cache", "--data", folder, "--out", out}, args...)...)
		}
	}
	predict := func(flags ...string) func() cost {
		return func() cost {
			out := b.fresh()
			defer func() { check(os.RemoveAll(out)) }()
			return b.potts(append([]string{"predict", model, images, "--out", out}, flags...)...)
		}
	}
	jobs := []sweepJob{
		{"init", func() cost { return b.potts("init", folder, "--out", b.fresh()+".yaml") }},
		{"check", potts("check", "--data", folder)},
		{"run drf", run(drf, "drf")},
		{"run, quick", run(quick, "--set", "effort=quick")},
		{"experiment", run(folder+"-experiment", b.path("experiment.yaml"))},
		{"compare", potts("compare", folder+"-experiment")},
		{"eval", potts("eval", model, "--data", folder, "--split", "train")},
		{"predict", predict()},
		{"--probabilities", predict("--probabilities")},
		{"--overlays --areas", predict("--overlays", "--areas")},
		{"--objects", predict("--objects", "--split-touching")},
		{"Go", func() cost {
			measure("go", "build", "-o", b.path("client"), "./internal/bench/client")
			return measure(b.path("client"), b.bin, model, images)
		}},
		{"Python", func() cost { return measure(b.python, "-B", "internal/bench/client/client.py", model, images) }},
	}
	if p.depth == 1 { // volumes have no outlines
		jobs = append(jobs, sweepJob{"--polygons", predict("--polygons")})
	}
	if !p.inArrays() { // whose axes a folder of images would not name
		jobs = append(jobs, sweepJob{"paint", func() cost { return b.firstStrokes(images, p) }})
	}
	if p == inputKinds[0].sizes[0] {
		jobs = append(jobs, sweepJob{"run", run(folder + "-normal")})
	}
	return jobs
}

// sweep gives the CPU seconds of each job on each kind of input, and logs its elapsed time and memory too.
func (b *bench) sweep() *table.Table {
	wanted := regexp.MustCompile(*sweepCells)
	b.usePackage()
	check(os.WriteFile(b.path("experiment.yaml"), []byte("base: drf\nrows: {DRF: {}, Ising: {potentials.smooth: {use: ising}}}\n"), 0o666))
	t := newTable("CPU seconds", "most memory, GB")
	for _, job := range b.sweepJobs("", inputKinds[0].sizes[0]) { // the tiny input has every job
		t.Header = append(t.Header, job.name)
	}
	for _, kind := range inputKinds {
		for size, p := range kind.sizes {
			input, row, peak := fmt.Sprint(kind.name, "-", size), slices.Repeat([]string{table.None}, len(t.Header)), 0.0
			for _, job := range b.sweepJobs(b.path(input), p) {
				if cell := input + ": " + job.name; wanted.MatchString(cell) {
					b.once(input, func() cost { p.save(b.path(input)); return cost{} })
					c := job.run()
					log.Printf("%-32s %6.2f s, %6.2f s of CPU, %.2f GB", cell, c.Seconds, c.CPUSeconds, c.Gigabytes)
					row[slices.Index(t.Header, job.name)], peak = figure(c.CPUSeconds), max(peak, c.Gigabytes)
				}
			}
			row[0], row[1] = input, fmt.Sprintf("%.1f", peak)
			t.Add(row...)
		}
	}
	return t
}

// firstStrokes starts the painter on a copy of the images, draws a stroke for each of two classes, and waits for the labels of a screenful.
func (b *bench) firstStrokes(images string, p patchwork) cost {
	folder := b.fresh()
	check(os.CopyFS(folder, os.DirFS(images)))
	defer func() { check(os.RemoveAll(folder)) }()
	start, painter := time.Now(), b.paintFolder(folder)
	strokes := []stroke{{label: 0}, {label: 1}}
	for x := p.patch / 3; x < 2*p.patch/3; x++ {
		strokes[0].pixels, strokes[1].pixels = append(strokes[0].pixels, image.Pt(x, 0)), append(strokes[1].pixels, image.Pt(x, p.patch/2))
	}
	painter.draw(0, strokes)
	painter.await(painttest.Status.Answered)
	must(painter.Answer(0, min(p.width, 1024), min(p.height, 768)))
	own, shared := resident(painter.server.Process.Pid)
	seconds := time.Since(start).Seconds()
	painter.stop()
	return cost{Seconds: seconds, CPUSeconds: cpuSeconds(painter.server), Gigabytes: own + shared}
}
