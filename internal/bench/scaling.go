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

func (b *bench) trainOnScenes(pipeline string) trained {
	return b.train(pipeline+"-scenes", pipeline, "--data", filepath.Join(b.scenes(30, 400, 300), dataset.FileName))
}

func (b *bench) large() *table.Table {
	t := newTable("image", "seconds", "s a megapixel", "memory, GB")
	model := b.trainOnScenes("default").model
	for _, try := range []struct{ side, tries int }{{1000, 3}, {10_000, 1}} {
		images := filepath.Join(b.scenes(1, try.side, try.side), "images")
		c := best(try.tries, func() cost { return b.potts("predict", model, images, "--out", b.fresh()) })
		t.Add(fmt.Sprintf("%d × %[1]d", try.side), figure(c.Seconds), figure(c.Seconds*1e6/float64(try.side*try.side)), figure(c.Gigabytes))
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
	model, images := b.trainOnScenes("default").model, filepath.Join(b.scenes(300, 400, 300), "images")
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
