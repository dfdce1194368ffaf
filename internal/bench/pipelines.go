package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/potts/potts/internal/table"
)

// A rival is what scikit-image's features with a classifier took.
type rival struct {
	Train        float64 `json:"train_seconds"`
	PerMegapixel float64 `json:"predict_seconds_per_megapixel"`
}

// rival times the peer's prediction on every n-th test image.
func (b *bench) rival(data, classifier string, n int) rival {
	name := fmt.Sprint("peer-", filepath.Dir(data), "-", filepath.Base(data), "-", classifier)
	return parse[rival](b.once(name, func() cost {
		return b.peer("pixel_classifier.py", b.data(data), "--classifier", classifier, "--every", strconv.Itoa(n))
	}).Output)
}

const (
	structures = "msrc21/structures.yaml"
	msrc       = "msrc21/dataset.yaml"
)

func raceTable() *table.Table {
	return newTable("data", "training, s", "peer", "ratio", "prediction, s a megapixel", "peer", "ratio", "memory, GB")
}

func race(t *table.Table, name string, ours trained, theirs rival) {
	t.Add(name, figure(ours.TrainSeconds), figure(theirs.Train), times(theirs.Train/ours.TrainSeconds),
		figure(ours.perMegapixel()), figure(theirs.PerMegapixel), times(theirs.PerMegapixel/ours.perMegapixel()), figure(ours.Gigabytes))
}

func (b *bench) drf() *table.Table {
	t := raceTable()
	race(t, "MSRC structures", b.train("drf", "drf", "--data", b.data(structures)), b.rival(structures, "lightgbm", 16))
	return t
}

func (b *bench) overhead() *table.Table {
	t := newTable("run", "whole command, s", "separate processes, s", "share, %")
	for i := range 5 {
		r := b.train(fmt.Sprint("drf-alone-", i), "drf", "--data", b.data(structures), "--threads", "1")
		t.Add(strconv.Itoa(i+1), figure(r.Seconds), figure(r.OverheadSeconds), figure(100*r.OverheadSeconds/r.Seconds))
	}
	return t
}

func (b *bench) defaultOn(set string) trained {
	return b.train("default-"+set, "--data", b.data(set+"/dataset.yaml"))
}

// defaultPipeline races the forest in training, and in prediction whichever peer is the faster there.
func (b *bench) defaultPipeline() *table.Table {
	t := raceTable()
	race(t, "MSRC-21", b.defaultOn("msrc21"), b.rival(msrc, "forest", 16))
	race(t, "Dubai", b.defaultOn("dubai"), b.rival("dubai/dataset.yaml", "forest", 5))
	membranes := b.rival("membranes/dataset.yaml", "forest", 4)
	membranes.PerMegapixel = min(membranes.PerMegapixel, b.rival("membranes/dataset.yaml", "lightgbm", 2).PerMegapixel)
	race(t, "membranes", b.defaultOn("membranes"), membranes)
	return t
}

func (b *bench) him() *table.Table {
	t := raceTable()
	race(t, "MSRC-21", b.train("him", "him", "--data", b.data(msrc)), b.rival(msrc, "forest", 16))
	return t
}

func (b *bench) latency() *table.Table {
	model, images := b.defaultOn("msrc21").model, must(filepath.Glob(b.data("msrc21/images/1_*.png")))
	one := best(10, func() cost { return b.potts("predict", model, images[0], "--out", b.fresh()) })
	images = slices.Concat(images, must(filepath.Glob(b.data("msrc21/images/[2-5]_*.png"))))
	batch := best(2, func() cost { return b.potts(append([]string{"predict", model, "--out", b.fresh()}, images...)...) })
	share := batch.Seconds / float64(len(images))
	t := newTable("one image alone, ms", fmt.Sprintf("its share of %d, ms", len(images)), "ratio")
	t.Add(figure(1000*one.Seconds), figure(1000*share), times(one.Seconds/share))
	return t
}

func (b *bench) tables() *table.Table {
	t := newTable("experiment", "first run, s", "second, s", "share, %")
	for _, e := range [][2]string{{"drf-table", structures}, {"him-table", msrc}} {
		first := b.once(e[0], func() cost { return b.potts("run", e[0], "--data", b.data(e[1]), "--out", b.path(e[0])) })
		second := b.potts("run", e[0], "--data", b.data(e[1]), "--out", b.fresh())
		t.Add(e[0], figure(first.Seconds), figure(second.Seconds), figure(100*second.Seconds/first.Seconds))
	}
	return t
}
