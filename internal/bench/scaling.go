package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/table"
)

// sizes are a tiny, a usual and a ten-times set of synthetic scenes: count, width and height.
var sizes = [][3]int{{5, 100, 100}, {30, 400, 300}, {300, 400, 300}}

func (b *bench) trainOnScenes(pipeline string, size [3]int) trained {
	data := filepath.Join(b.scenes(size[0], size[1], size[2]), dataset.FileName)
	return b.train(fmt.Sprint(pipeline, "-scenes-", size[0]), pipeline, "--data", data)
}

func (b *bench) large() *table.Table {
	t := newTable("image", "seconds", "s a megapixel", "memory, GB")
	model := b.trainOnScenes("default", sizes[1]).model
	for _, try := range []struct{ side, tries int }{{1000, 3}, {10_000, 1}} {
		images := filepath.Join(b.scenes(1, try.side, try.side), "images")
		c := best(try.tries, func() cost { return b.potts("predict", model, images, "--out", b.fresh()) })
		t.Add(fmt.Sprintf("%d × %[1]d", try.side), figure(c.Seconds), figure(c.Seconds*1e6/float64(try.side*try.side)), figure(c.Gigabytes))
	}
	return t
}

// sizes times each command, start-up included, and each stage of the shipped pipelines.
func (b *bench) sizes() *table.Table {
	t := newTable("seconds", "5 tiny scenes", "30 scenes", "300 scenes", "growth")
	var names []string
	rows := map[string][]float64{}
	add := func(name string, value float64) {
		if rows[name] == nil {
			names = append(names, name)
		}
		rows[name] = append(rows[name], value)
	}
	for _, size := range sizes {
		folder := b.scenes(size[0], size[1], size[2])
		data := filepath.Join(folder, dataset.FileName)
		add("init", b.potts("init", folder, "--out", b.fresh()+".yaml").Seconds)
		add("check", b.potts("check", "--data", data).Seconds)
		for _, pipeline := range []string{"drf", "default"} {
			r := b.trainOnScenes(pipeline, size)
			add("run "+pipeline, r.Seconds)
			add("run "+pipeline+": memory, GB", r.Gigabytes)
			add("eval "+pipeline, b.potts("eval", r.model, "--data", data).Seconds)
			add("predict "+pipeline, b.potts("predict", r.model, filepath.Join(folder, "images"), "--out", b.fresh()).Seconds)
			for _, stage := range r.Stages {
				add(pipeline+": "+stage.Name, stage.TrainSeconds+stage.PredictSeconds)
			}
		}
		add("compare", b.potts("compare", filepath.Dir(b.trainOnScenes("drf", size).model), filepath.Dir(b.trainOnScenes("default", size).model)).Seconds)
	}
	for _, name := range names {
		if row := rows[name]; len(row) == len(sizes) && row[1] > 0 {
			t.Add(name, figure(row[0]), figure(row[1]), figure(row[2]), times(row[2]/row[1]))
		}
	}
	return t
}

func (b *bench) workers() *table.Table {
	t := newTable("one-thread workers", "seconds", "speed")
	address := os.Getenv("POTTS_TEST_TEMPORAL")
	if address == "" {
		t.Add("skipped: set POTTS_TEST_TEMPORAL to a server's address", table.None, table.None)
		return t
	}
	program, flags := filepath.Join(b.bin, "potts-temporal"), []string{"--address", address, "--task-queue", rand.Text(), "--threads", "1"}
	large := sizes[len(sizes)-1]
	model, images := b.trainOnScenes("default", sizes[1]).model, filepath.Join(b.scenes(large[0], large[1], large[2]), "images")
	var alone float64
	for workers := 1; workers <= 2; workers++ {
		worker := exec.Command(program, append(flags, "worker")...)
		check(worker.Start())
		defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
		time.Sleep(time.Second) // workers are running before a job comes
		c := measure(program, append(flags, "predict", model, images, "--out", b.fresh())...)
		if workers == 1 {
			alone = c.Seconds
		}
		t.Add(fmt.Sprint(workers), figure(c.Seconds), times(alone/c.Seconds))
	}
	return t
}

// packages runs the Go benchmarks of the kernels, the image readers and the plugin host.
func (b *bench) packages() *table.Table {
	t := newTable("benchmark, one thread", "result")
	output := measure("go", "test", "-run", "^$", "-bench", ".", "-cpu", "1", "-p", "1", "-benchtime", "200ms", "./sdk/kernel", "./core/imageio", "./core/host").Output
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); len(fields) > 2 && strings.HasPrefix(line, "Benchmark") {
			t.Add(strings.TrimPrefix(fields[0], "Benchmark"), strings.Join(fields[2:], " "))
		}
	}
	return t
}
