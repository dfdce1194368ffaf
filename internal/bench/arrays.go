package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/potts/potts/internal/table"
)

// An arrayJob is one job of arrays.py.
type arrayJob struct {
	Job, Peer, Outcome string
	Seconds            [2]float64 // on one thread and on two
	PeerSeconds        float64    // 0 if the peer is not installed
}

// arrays times the Python package beside PyMaxflow, gco and pydensecrf, and its predictions beside the command's.
func (b *bench) arrays() *table.Table {
	const images, width, height = 60, 320, 213
	b.usePackage()
	model := b.train("python-model", "--data", b.scenes(12, width, height)).model
	folder := filepath.Join(b.scenes(images, width, height), "images")
	batch := best(2, func() cost { return b.potts("predict", model, folder, "--out", b.fresh(), "--threads", "2") })

	t := jobTable(measure(b.python, "-B", "internal/bench/arrays.py", b.data("energies/grids"), model, folder).Output)
	t.Add("potts predict, an image's share of a batch", table.None, table.None, table.None, table.None, figure(1000*batch.Seconds/images), table.None, table.None)
	return t
}

// usePackage lets Python scripts import the checkout's package.
func (b *bench) usePackage() {
	check(os.Setenv("POTTS_PROGRAM", filepath.Join(b.bin, "potts")))
	check(os.Setenv("PYTHONPATH", must(filepath.Abs("python"))))
}

// jobTable has a row for each job that a script printed.
func jobTable(jobs []byte) *table.Table {
	t := newTable("job", "peer", "peer, ms", "1 thread, ms", "ratio", "2 threads, ms", "ratio", "against the peer")
	for _, r := range parse[[]arrayJob](jobs) {
		one, two := figure(1000*r.Seconds[0]), figure(1000*r.Seconds[1])
		switch {
		case r.Peer == "":
			t.Add(r.Job, table.None, table.None, one, table.None, two, table.None, table.None)
		case r.PeerSeconds == 0:
			t.Add(r.Job, fmt.Sprint(r.Peer, ", not installed"), table.None, one, table.None, two, table.None, table.None)
		default:
			t.Add(r.Job, r.Peer, figure(1000*r.PeerSeconds), one, times(r.PeerSeconds/r.Seconds[0]), two, times(r.PeerSeconds/r.Seconds[1]), r.Outcome)
		}
	}
	return t
}
