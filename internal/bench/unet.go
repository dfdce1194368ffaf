package main

import (
	"regexp"
	"strconv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/table"
)

// unet races the whole of `potts predict` with the U-Net peer on the test images. The peer's speed does not
// depend on its training. Its own figure leaves out its start-up, which asking for its help shows, and writes no file.
func (b *bench) unet() *table.Table {
	t := newTable("data", "default, s a megapixel", "U-Net", "ratio", "U-Net with start-up", "ratio")
	startUp := best(2, func() cost { return b.peer("unet.py", "--help") }).Seconds
	for _, set := range []string{"msrc21", "dubai", "membranes", "cracks", "defects"} {
		file, run := b.data(set+"/dataset.yaml"), b.defaultOn(set)
		args := []string{"predict", run.model}
		for _, e := range must(dataset.Open(file, 0)).Test {
			args = append(args, e.Path)
		}
		ours := best(2, func() cost { return b.potts(append(args, "--out", b.fresh())...) }).Seconds / run.Megapixels
		theirs := parse[rival](b.peer("unet.py", file, "--seconds", "1").Output).PerMegapixel
		whole := theirs + startUp/run.Megapixels
		t.Add(set, figure(ours), figure(theirs), times(theirs/ours), figure(whole), times(whole/ours))
	}
	return t
}

var peakLine = regexp.MustCompile(`ShareOfPeak/(\w+).* (\S+) peak\s+(\S+) product`)

// peak compares the float32 product with bare multiply-adds, on each vector path that the processor has.
func (b *bench) peak() *table.Table {
	t := newTable("path", "peak, GFLOP/s", "product", "share, %")
	output := measure("go", "test", "./sdk/kernel", "-run=^$", "-bench=ShareOfPeak", "-cpu=1").Output
	for _, match := range peakLine.FindAllStringSubmatch(string(output), -1) {
		peak, product := must(strconv.ParseFloat(match[2], 64)), must(strconv.ParseFloat(match[3], 64))
		t.Add(match[1], figure(peak), figure(product), figure(100*product/peak))
	}
	return t
}
