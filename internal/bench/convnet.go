package main

import (
	"regexp"
	"strconv"

	"github.com/potts/potts/internal/table"
)

var convnetLine = regexp.MustCompile(`Network/([a-z]+).* (\S+) megapixels/s`)

// convnet races PyTorch on the same network. Both use every core.
func (b *bench) convnet() *table.Table {
	ours := measure("go", "test", "./plugins/classifiers/convnet", "-run=^$", "-bench=Network")
	peer := parse[map[string]float64](measure(b.python, "internal/bench/convnet.py").Output)

	t := newTable("megapixels a second", "PyTorch", "convnet", "ratio")
	for _, match := range convnetLine.FindAllStringSubmatch(string(ours.Output), -1) {
		job, rate := match[1], must(strconv.ParseFloat(match[2], 64))
		t.Add(job, figure(peer[job]), figure(rate), times(rate/peer[job]))
	}
	return t
}
