package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/table"
)

// pretrained races DINOv2 under a linear head in PyTorch. Both sides download the network if they lack it.
func (b *bench) pretrained() *table.Table {
	check(os.Setenv("PYTHONPATH", filepath.Join(b.shared, "peers")))
	t := newTable("data", "global", "class average", "mean IoU", "peer", "default", "training, s", "peer", "prediction, s a megapixel", "peer", "memory, GB")
	add := func(name, data, defaultIoU string) {
		ours := b.train("pretrained-"+name, "pretrained", "--data", data)
		output := b.once("peer-dinov2-"+name, func() cost { return measure(b.python, "-B", "internal/bench/peers/dinov2_linear.py", data) }).Output
		theirs := parse[rival](output)
		t.Add(name, figure(ours.GlobalAccuracy), figure(ours.AverageAccuracy), figure(ours.MeanIoU), figure(parse[result.Metrics](output).MeanIoU), defaultIoU,
			figure(ours.TrainSeconds), figure(theirs.Train), figure(ours.perMegapixel()), figure(theirs.PerMegapixel), figure(ours.Gigabytes))
	}
	for _, set := range []string{"msrc21", "dubai", "membranes", "cracks", "defects"} {
		add(set, b.data(set+"/dataset.yaml"), figure(b.defaultOn(set).MeanIoU))
	}
	add("msrc21-40", b.fewPhotographs(), table.None)
	plain := b.train("pretrained-msrc21-no-field", "pretrained", "--data", b.data(msrc), "--set", "output=final")
	t.Add("msrc21, no random field", figure(plain.GlobalAccuracy), figure(plain.AverageAccuracy), figure(plain.MeanIoU),
		table.None, table.None, figure(plain.TrainSeconds), table.None, figure(plain.perMegapixel()), table.None, figure(plain.Gigabytes))
	return t
}

// fewPhotographs is MSRC-21 with no validation images, and two training images of each of
// its twenty subjects, whose numbers start the files' names. They hold every class.
func (b *bench) fewPhotographs() string {
	var chosen []string
	taken := map[string]int{}
	for name := range strings.FieldsSeq(string(must(os.ReadFile(b.data("msrc21/splits/Train.txt"))))) {
		subject, _, _ := strings.Cut(name, "_")
		taken[subject]++
		if taken[subject] <= 2 {
			chosen = append(chosen, name)
		}
	}
	folder := must(os.MkdirTemp(b.scratch, "few"))
	for _, shared := range []string{"images", "masks", "splits"} {
		check(os.Symlink(b.data("msrc21/"+shared), filepath.Join(folder, shared)))
	}
	listed, _, _ := strings.Cut(string(must(os.ReadFile(b.data(msrc)))), "splits:")
	check(os.WriteFile(filepath.Join(folder, "few.txt"), []byte(strings.Join(chosen, "\n")), 0o666))
	check(os.WriteFile(filepath.Join(folder, "dataset.yaml"), fmt.Appendln([]byte(listed), "splits: {train: few.txt, test: splits/Test.txt}"), 0o666))
	return filepath.Join(folder, "dataset.yaml")
}

var forwardLine = regexp.MustCompile(`Peer/([a-z]+\d*)\S*\s+\d+\s+(\d+) ns/op\s+(\S+) most-1-cosine\s+(\S+) most-difference\s+(\S+) times-PyTorch`)

// transformer compares the forward pass alone with that of transformers.
func (b *bench) transformer() *table.Table {
	check(os.Setenv("POTTS_PEER_PYTHON", b.python))
	output := measure("go", "test", "./plugins/features/dinov2", "-run=^$", "-bench=Peer", "-benchtime=1x").Output
	t := newTable("precision", "four photographs, s", "against PyTorch", "largest difference", "least cosine")
	for _, match := range forwardLine.FindAllStringSubmatch(string(output), -1) {
		number := func(i int) float64 { return must(strconv.ParseFloat(match[i], 64)) }
		t.Add(match[1], figure(number(2)/1e9), times(number(5)), figure(number(4)), fmt.Sprintf("%.5f", 1-number(3)))
	}
	return t
}
