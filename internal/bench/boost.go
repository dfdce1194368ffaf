package main

import (
	"os"
	"regexp"
	"strconv"

	"github.com/potts/potts/internal/table"
)

var boostLine = regexp.MustCompile(`(\d+)_trees.* (\S+) accuracy-%\s+(\S+) fit-s\s+(\S+) predict-s`)

// boost races LightGBM on the samples that the boost package's benchmark exports. Both use every core.
func (b *bench) boost() *table.Table {
	samples := must(os.MkdirTemp(b.scratch, "samples"))
	defer func() { check(os.RemoveAll(samples)) }()
	ours := measure("go", "test", "./plugins/classifiers/boost", "-run=^$", "-bench=MSRC", "-benchtime=1x", "-export="+samples)
	peer := parse[struct {
		Accuracy float64
		Fit      float64 `json:"fit_seconds"`
		Predict  float64 `json:"predict_seconds"`
	}](b.once("lightgbm-boosting", func() cost { return b.peer("boosting.py", samples) }).Output)

	t := newTable("classifier", "accuracy, %", "fit, s", "ratio", "predict, s", "ratio")
	t.Add("LightGBM", figure(peer.Accuracy), figure(peer.Fit), table.None, figure(peer.Predict), table.None)
	for _, match := range boostLine.FindAllStringSubmatch(string(ours.Output), -1) {
		number := func(i int) float64 { return must(strconv.ParseFloat(match[i], 64)) }
		fit, predict := number(3), number(4)
		t.Add("boost, "+match[1]+" trees", figure(number(2)), figure(fit), times(peer.Fit/fit), figure(predict), times(peer.Predict/predict))
	}
	return t
}
