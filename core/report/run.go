package report

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// A Run is what a run's report is made from. The predictions must be in the result's folder.
type Run struct {
	Result     *result.Result
	Model      *model.Model       // the one that was scored
	Examples   []*dataset.Example // one for each of the result's images
	Miniatures Miniatures
	Parses     []Parse
	Threads    int
}

type runPage struct {
	*result.Result
	Legend     []swatch // one for each class
	Headlines  []headline
	Confusion  confusion
	Detection  *chart
	Learning   []chart
	Parameters []parameter
	Diagram    diagram
	YAML       string
	Gallery    []exhibit
	Parses     []parseExhibit
	List       []listed
}

// A swatch is a class as the pictures show it.
type swatch struct {
	Name string
	Tint color.RGBA
}

func legendOf(classes []dataset.Class) []swatch {
	legend := make([]swatch, len(classes))
	for label, tint := range overlay.Tints(classes) {
		legend[label] = swatch{classes[label].Name, tint}
	}
	return legend
}

type headline struct{ Title, Value, Unit string }

// Write saves the report in the result's folder.
func (r Run) Write() error {
	resolved, err := r.Model.Pipeline.YAML()
	if err != nil {
		return err
	}
	order, legend := ranking(r.Result), legendOf(r.Result.Classes)
	p := runPage{
		Result: r.Result, Legend: legend, Headlines: headlines(r.Result.Metrics.Summary), Confusion: confusionOf(r.Result),
		Learning: learningCharts(r.Result), Parameters: parameters(r.Model), YAML: string(resolved),
		Diagram: diagramOf(r.Model.Pipeline, r.Result.Metrics.Stages), List: r.list(order, legend),
	}
	p.Detection = detectionChart([]Trial{{Name: r.Result.Metrics.Pipeline, Result: r.Result}})
	p.Gallery, err = r.gallery(order, legend)
	if err != nil {
		return err
	}
	p.Parses, err = r.parses()
	if err != nil {
		return err
	}
	return write(r.Result.Folder, "run.html", p)
}

func headlines(s score.Summary) []headline {
	var found []headline
	for _, m := range score.Measures {
		if value := m.Of(s); value != nil {
			found = append(found, headline{m.Title(s), score.Format(value), m.Unit})
		}
	}
	return found
}

func learningCharts(r *result.Result) []chart {
	const mostPoints = 400
	var charts []chart
	for _, curve := range r.Curves {
		points := make([]point, len(curve.Values))
		for i, value := range curve.Values {
			points[i] = point{X: float64(i + 1), Y: value}
		}
		x, y := axisOver(1, float64(max(len(points), 2)), 1), axisOver(floats.Min(curve.Values), floats.Max(curve.Values), 0)
		c := newChart(curve.Stage+": "+curve.Name, small, x.titled("step"), y)
		c.line(0, evenly(points, mostPoints))
		c.dot(0, points[len(points)-1], "last: "+number(curve.Values[len(points)-1]))
		charts = append(charts, c)
	}
	return charts
}

// A parameter is a row of the table of parameters.
type parameter struct{ Name, Doc, Alone, Learned string }

func parameters(m *model.Model) []parameter {
	var rows []parameter
	for i, stage := range m.Stages {
		step := m.Pipeline.Steps[i]
		for j, p := range stage.Parameters {
			row := parameter{Name: step.Name + "." + p.Name, Alone: numbers(p.Alone), Learned: numbers(p.Learned)}
			if declared := step.Info.GetParameters(); j < len(declared) {
				row.Doc = declared[j].Doc
			}
			if step.Params[p.Name].Fixed {
				row.Learned = "fixed"
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// numbers shows a short list whole, and describes a long one.
func numbers(values []float64) string {
	const mostShown = 8
	if len(values) > mostShown {
		return fmt.Sprintf("%d values, %s to %s", len(values), number(slices.Min(values)), number(slices.Max(values)))
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = number(value)
	}
	return strings.Join(texts, ", ")
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', 4, 64) }
