package experiment

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/score"
)

// A figure is one measure of a line, over its splits or else its seeds.
type figure struct {
	Mean      *float64 `json:"mean"`
	Deviation *float64 `json:"deviation,omitempty"` // the sample's, given two splits, or two seeds that matter
	Published *float64 `json:"published,omitempty"`
	// Difference is from the baseline, and Low and High are the ends of its 95% interval.
	Difference *float64 `json:"difference,omitempty"`
	Low        *float64 `json:"low,omitempty"`
	High       *float64 `json:"high,omitempty"`
}

// rounded adds zero, which turns −0 into 0.
func rounded(x float64) *float64 { return new(math.Round(100*x)/100 + 0) }

func (l *Line) figure(m score.Measure) figure {
	var f figure
	if published, ok := l.Published[m.Key]; ok {
		f.Published = &published
	}
	values := l.values(m)
	mean, deviation := stat.MeanStdDev(values, nil)
	if len(values) > 0 {
		f.Mean = rounded(mean)
	}
	if len(values) > 1 && (len(l.Splits) > 1 || !l.seedsAreIdle()) {
		f.Deviation = rounded(deviation)
	}
	if d, ok := l.differences.Of[m.Key]; ok {
		f.Difference = rounded(d.Mean)
		if d.Margin != nil {
			f.Low, f.High = rounded(d.Mean-*d.Margin), rounded(d.Mean+*d.Margin)
		}
	}
	return f
}

// values has a figure for each seed or, with several splits, each split's mean.
func (l *Line) values(m score.Measure) (values []float64) {
	for _, split := range l.Splits {
		var seeds []float64
		for _, t := range split.Trials {
			if t.Result != nil && m.Of(t.Result.Metrics.Summary) != nil {
				seeds = append(seeds, *m.Of(t.Result.Metrics.Summary))
			}
		}
		if len(l.Splits) == 1 {
			return seeds
		}
		if seeds != nil {
			values = append(values, stat.Mean(seeds, nil))
		}
	}
	return values
}

// A column is one of the table's, after those that name the line.
type column struct {
	heading string
	cell    func(*Line) string // empty if the line has none
	words   bool               // its cells are not numbers
}

const (
	publishedHeading  = "published"
	differenceHeading = "difference"
)

func text(value *float64, decimals int) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', decimals, 64)
}

func (e *Experiment) peoplesColumns() (columns []column) {
	_, summaries := e.summaries()
	for _, m := range score.Measures {
		columns = append(columns, column{heading: m.Heading(summaries...), cell: func(l *Line) string {
			f := l.figure(m)
			if f.Deviation != nil && *f.Deviation > 0 {
				return text(f.Mean, 2) + " ± " + text(f.Deviation, 2)
			}
			return text(f.Mean, 2)
		}}, e.published(publishedHeading, m))
		if e.allDifferences || m.Key == e.Metric.Key {
			columns = append(columns, column{heading: differenceHeading, cell: func(l *Line) string {
				if d, ok := l.differences.Of[m.Key]; ok {
					return d.String()
				}
				return ""
			}})
		}
	}
	return e.filled(append(columns, column{"failed", (*Line).failures, true}))
}

func (e *Experiment) programsColumns() []column {
	var figures, differences []column
	for _, m := range score.Measures {
		part := func(suffix string, of func(figure) *float64) column {
			return column{heading: m.Key + suffix, cell: func(l *Line) string { return text(of(l.figure(m)), 2) }}
		}
		figures = append(figures,
			part("", func(f figure) *float64 { return f.Mean }),
			part("_deviation", func(f figure) *float64 { return f.Deviation }),
			e.published(m.Key+"_published", m))
		differences = append(differences,
			part("_difference", func(f figure) *float64 { return f.Difference }),
			part("_low", func(f figure) *float64 { return f.Low }),
			part("_high", func(f figure) *float64 { return f.High }))
	}
	return e.filled(slices.Concat(figures, []column{{"failed", (*Line).failures, true}, {"chosen", (*Line).choices, true}}, differences))
}

// published has as many decimals as the published figures.
func (e *Experiment) published(heading string, m score.Measure) column {
	decimals := 0
	for _, l := range e.Lines {
		_, fraction, _ := strings.Cut(text(l.figure(m).Published, -1), ".")
		decimals = max(decimals, len(fraction))
	}
	return column{heading: heading, cell: func(l *Line) string { return text(l.figure(m).Published, decimals) }}
}

// filled keeps the columns that some line fills.
func (e *Experiment) filled(columns []column) []column {
	return slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(e.Lines, func(l *Line) bool { return c.cell(l) != "" })
	})
}

func (l *Line) failures() string {
	all := slices.Concat(l.Trials(), l.candidates())
	failed := slices.DeleteFunc(slices.Clone(all), func(t *Trial) bool { return t.Err == nil })
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", len(failed), len(all))
}

// choices lists the different settings that the line's searches chose.
func (l *Line) choices() string {
	var choices []string
	for _, split := range l.Splits {
		if s := split.Search; s != nil && s.Chosen != nil && !slices.Contains(choices, s.Chosen.String()) {
			choices = append(choices, s.Chosen.String())
		}
	}
	return strings.Join(choices, "; ")
}

// A Row is a line of the table, with the columns of table.csv. In JSON it is one flat object.
type Row []Cell

// A Cell has a number, a text or neither.
type Cell struct {
	Column string
	Number *float64
	Text   *string
}

// Rows returns the table of an executed experiment.
func (e *Experiment) Rows() []Row {
	rows, columns := make([]Row, len(e.Lines)), e.programsColumns()
	for i, l := range e.Lines {
		rows[i] = Row{{Column: "row", Text: &l.Row}}
		for axis, value := range l.Values {
			rows[i] = append(rows[i], cellOf(e.Axes[axis], value, false))
		}
		for _, c := range columns {
			rows[i] = append(rows[i], cellOf(c.heading, c.cell(l), c.words))
		}
	}
	return rows
}

func cellOf(column, content string, words bool) Cell {
	var number float64
	switch {
	case content == "":
		return Cell{Column: column}
	case !words && content != "null" && json.Unmarshal([]byte(content), &number) == nil:
		return Cell{Column: column, Number: &number}
	}
	return Cell{Column: column, Text: &content}
}

// MarshalJSON keeps the columns in order.
func (r Row) MarshalJSON() ([]byte, error) {
	members := make([]string, len(r))
	for i, c := range r {
		name, _ := json.Marshal(c.Column) // texts and finite numbers always encode
		value, _ := json.Marshal(c.Text)
		if c.Number != nil {
			value, _ = json.Marshal(c.Number)
		}
		members[i] = string(name) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
