package report

import (
	"fmt"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/table"
)

// An Experiment is what an experiment's report is made from.
type Experiment struct {
	Name, Caption string
	Notes         []string
	Table         *table.Table
	Lines         [][]Trial // for each row of the table, its runs
	Comparisons   []Comparison
}

// A Trial is one run of an experiment.
type Trial struct {
	Name, Folder string
	Result       *result.Result // nil if it failed
	Failure      string
}

// A Comparison sets two rows against each other, image by image.
type Comparison struct{ Across, Up Side }

// A Side is a row's scored images.
type Side struct {
	Name    string
	Classes int
	Images  []score.Image
}

// Write saves the report in the experiment's folder. Its detection chart shows each line's first run.
func (e Experiment) Write(folder string) error {
	const mostPlotted = 2 * seriesColours
	var firsts []Trial
	for _, line := range e.Lines[:min(len(e.Lines), mostPlotted)] {
		firsts = append(firsts, line[0])
	}
	var scatters []chart
	for _, c := range e.Comparisons[:min(len(e.Comparisons), mostPlotted)] {
		scatters = append(scatters, scatter(c.Across, c.Up)...)
	}
	return write(folder, "experiment.html", struct {
		Experiment
		Detection *chart
		Scatters  []chart
	}{e, detectionChart(firsts), scatters})
}

// scatter plots each image's figure in one run against another's, as in figure 4 of
// Kumar and Hebert's paper. It returns no chart unless they scored the same images.
func scatter(across, up Side) []chart {
	const mostDots = 500
	xs, ys, same := score.Pair(across.Images, up.Images)
	if !same || len(xs) == 0 || across.Classes != up.Classes {
		return nil
	}
	title, measure := "Pixels right", func(m score.Image) (float64, bool) { return accuracy(m), len(m.Pixels) > 0 }
	if across.Classes == 2 {
		title, measure = "Detection", detected
	}
	var dots []mark
	var better, worse int
	for i := range xs {
		x, defined := measure(xs[i])
		y, _ := measure(ys[i])
		if !defined {
			continue
		}
		dots = append(dots, mark{point: point{x, y}, Label: fmt.Sprintf("%s: %.1f against %.1f", xs[i].Name, x, y)})
		if x > y {
			better++
		} else if x < y {
			worse++
		}
	}
	percent := func(s Side) axis { return axisOver(0, 100, 0).titled(shortened(s.Name, 36)) }
	title = fmt.Sprintf("%s, %%: %s is higher on %d and lower on %d of %d images", title, across.Name, better, worse, len(dots))
	c := newChart(title, square, percent(across), percent(up))
	c.line(-1, []point{{0, 0}, {100, 100}})
	for _, dot := range evenly(dots, mostDots) {
		c.dot(0, dot.point, dot.Label)
	}
	return []chart{c}
}

func accuracy(m score.Image) float64 {
	wrong, labelled := m.Errors()
	return 100 * float64(labelled-wrong) / float64(max(labelled, 1))
}

// detected is the detection rate of an image that has a positive cell.
func detected(m score.Image) (rate float64, defined bool) {
	found, positives, _ := m.Cells.Class(1)
	return 100 * float64(found) / float64(max(positives, 1)), positives > 0
}
