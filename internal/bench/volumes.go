package main

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

var volumeSide = flag.Int("volume", 512, "the side of the volumes suite's large volume")

// volumes trains default on the hippocampus, and labels a large volume with that model.
func (b *bench) volumes() *table.Table {
	data := b.data("hippocampus/dataset.yaml")
	run := b.train("hippocampus", "--data", data)
	predictions := filepath.Join(filepath.Dir(run.model), result.Predictions)
	dice := parse[map[string]float64](measure(b.python, filepath.Join(b.shared, "peers", "score_volumes.py"), data, predictions).Output)

	path := b.path("mosaic.nii.gz")
	writeMosaic(path, must(dataset.Open(data, 0)).Test[0], *volumeSide)
	large := b.potts("predict", run.model, path, "--out", b.fresh())

	t := newTable("job", "Dice, anterior", "Dice, posterior", "seconds", "memory, GB")
	t.Add("run on the hippocampus", figure(dice["anterior"]), figure(dice["posterior"]), figure(run.Seconds), figure(run.Gigabytes))
	t.Add(fmt.Sprintf("predict on %d³ voxels", *volumeSide), "", "", figure(large.Seconds), figure(large.Gigabytes))
	return t
}

// writeMosaic fills a cube with copies of a scan, in 16 bits. A sink for labels writes it, so it has 255 greys.
func writeMosaic(path string, e *dataset.Example, side int) {
	const greyStep = 16
	scan, header := must(e.Image()), e.Header()
	values := make([]float32, e.Box().Pixels())
	for i := range values {
		values[i] = scan.Sample(i, 0)
	}
	greys := make([]uint16, raster.Ignored)
	for i := range greys {
		greys[i] = uint16(greyStep * i)
	}
	scale := float64(len(greys)-1) / float64(slices.Max(values))
	header.Width, header.Height, header.Depth = side, side, side
	sink := imageio.NewVolumeSink(path, header, imageio.Legend{Numbers: greys})
	for z := range side {
		slice := raster.Mask{Frame: raster.WholeVolume(side, side, side).Slice(z), Labels: make([]uint8, side*side)}
		for i := range slice.Labels {
			value := values[(z%e.Depth*e.Height+i/side%e.Height)*e.Width+i%side%e.Width]
			slice.Labels[i] = uint8(math.Round(scale * float64(max(value, 0))))
		}
		check(sink.Write(slice))
	}
	check(sink.Commit())
}
