package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/report"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

// A figure is one measure of a line, over its seeds.
type figure struct {
	Mean      *float64 `json:"mean"`
	Deviation *float64 `json:"deviation,omitempty"` // the sample's, given two seeds or more
	Published *float64 `json:"published,omitempty"`
}

func (l *Line) figure(m score.Measure) figure {
	var f figure
	if published, ok := l.Published[m.Key]; ok {
		f.Published = &published
	}
	var values []float64
	for _, t := range l.Trials {
		if t.Result != nil && m.Of(t.Result.Metrics.Summary) != nil {
			values = append(values, *m.Of(t.Result.Metrics.Summary))
		}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	if len(values) > 0 {
		f.Mean = new(math.Round(100*mean) / 100)
	}
	if len(values) > 1 {
		f.Deviation = new(math.Round(100*deviation) / 100)
	}
	return f
}

// A column is one of the table's columns of figures.
type column struct {
	heading, key string
	cell         func(*Line) string // empty if the line has none
}

// columns returns those that some line fills. For people, a deviation shares its mean's cell.
func (e *Experiment) columns(forPeople bool) []column {
	text := func(value *float64, decimals int) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'f', decimals, 64)
	}
	_, summaries := e.summaries()
	var columns []column
	for _, m := range score.Measures {
		columns = append(columns, column{m.Heading(summaries...), m.Key, func(l *Line) string {
			f := l.figure(m)
			if forPeople && f.Deviation != nil {
				return text(f.Mean, 2) + " ± " + text(f.Deviation, 2)
			}
			return text(f.Mean, 2)
		}})
		if !forPeople {
			columns = append(columns, column{"", m.Key + "_deviation", func(l *Line) string { return text(l.figure(m).Deviation, 2) }})
		}
		decimals := 0 // as many as the published figures have
		for _, l := range e.Lines {
			_, fraction, _ := strings.Cut(text(l.figure(m).Published, -1), ".")
			decimals = max(decimals, len(fraction))
		}
		columns = append(columns, column{"published", m.Key + "_published", func(l *Line) string { return text(l.figure(m).Published, decimals) }})
	}
	columns = append(columns, column{"failed", "failed", (*Line).failures})
	return slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(e.Lines, func(l *Line) bool { return c.cell(l) != "" })
	})
}

func (l *Line) failures() string {
	failed := slices.DeleteFunc(slices.Clone(l.Trials), func(t *Trial) bool { return t.Err == nil })
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", len(failed), len(l.Trials))
}

func (e *Experiment) table(forPeople bool) *table.Table {
	t := &table.Table{Header: append([]string{"row"}, e.Axes...), Labels: 1 + len(e.Axes)}
	for _, line := range e.Lines {
		t.Add(append([]string{line.Row}, line.Values...)...)
	}
	for _, c := range e.columns(forPeople) {
		heading, none := c.key, ""
		if forPeople {
			heading, none = c.heading, table.None
		}
		t.Header = append(t.Header, heading)
		for i, line := range e.Lines {
			t.Rows[i] = append(t.Rows[i], cmp.Or(c.cell(line), none))
		}
	}
	return t
}

// caption says what the figures were measured on.
func (e *Experiment) caption() string {
	var scored []string
	for _, t := range e.Trials() {
		if t.Result != nil && !slices.Contains(scored, t.Result.Metrics.Scored()) {
			scored = append(scored, t.Result.Metrics.Scored())
		}
	}
	caption := strings.Join(scored, "; ")
	if seeds := len(e.Lines[0].Trials); seeds > 1 {
		caption += fmt.Sprintf("; mean ± standard deviation over %d seeds", seeds)
	}
	return caption
}

// Text returns the table of an executed experiment, for a terminal.
func (e *Experiment) Text() string {
	text := table.Printable(e.Name+" on "+e.caption()) + "\n\n" + e.table(true).Text()
	if e.Note != "" {
		text += "\n" + table.Wrap(e.Note, "")
	}
	return text + score.Warnings(e.summaries())
}

// summaries returns the names and figures of the runs that succeeded.
func (e *Experiment) summaries() (names []string, summaries []score.Summary) {
	for _, t := range e.Trials() {
		if t.Result != nil {
			names, summaries = append(names, t.Name), append(summaries, t.Result.Metrics.Summary)
		}
	}
	return names, summaries
}

func (e *Experiment) markdown() string {
	return fmt.Sprintf("%s\n%s\n", e.table(true).Markdown(), table.Escape(strings.Join(strings.Fields(e.caption()+". "+e.Note), " ")))
}

func (e *Experiment) json() ([]byte, error) {
	type trial struct {
		Folder string `json:"folder"`
		Seed   uint64 `json:"seed"`
		Error  string `json:"error,omitempty"`
	}
	type line struct {
		Row     string            `json:"row"`
		Matrix  map[string]string `json:"matrix,omitempty"`
		Figures map[string]figure `json:"figures"`
		Runs    []trial           `json:"runs"`
	}
	var lines []line
	for _, l := range e.Lines {
		entry := line{Row: l.Row, Matrix: map[string]string{}, Figures: map[string]figure{}}
		for i, axis := range e.Axes {
			entry.Matrix[axis] = l.Values[i]
		}
		for _, m := range score.Measures {
			if f := l.figure(m); f != (figure{}) {
				entry.Figures[m.Key] = f
			}
		}
		for _, t := range l.Trials {
			entry.Runs = append(entry.Runs, trial{t.Folder, t.Pipeline.Seed, t.failure()})
		}
		lines = append(lines, entry)
	}
	text, err := json.MarshalIndent(struct {
		Experiment string `json:"experiment"`
		Scored     string `json:"scored"`
		Note       string `json:"note,omitempty"`
		Rows       []line `json:"rows"`
	}{e.Name, e.caption(), e.Note, lines}, "", "  ")
	return append(text, '\n'), err
}

func (t *Trial) failure() string {
	if t.Err == nil {
		return ""
	}
	return t.Err.Error()
}

// write saves the table in each of its forms, and the report.
func (e *Experiment) write(folder string) error {
	asJSON, err := e.json()
	if err != nil {
		return err
	}
	page := report.Experiment{Name: e.Name, Caption: e.caption(), Note: e.Note, Table: e.table(true)}
	for _, line := range e.Lines {
		var runs []report.Trial
		for _, t := range line.Trials {
			trial := report.Trial{Name: t.Name, Folder: t.Folder, Result: t.Result, Failure: t.failure()}
			if t.Match != nil {
				trial.Match = t.Match.Result
			}
			runs = append(runs, trial)
		}
		page.Lines = append(page.Lines, runs)
	}
	return cmp.Or(
		atomicfile.WriteBytes(filepath.Join(folder, "table.md"), []byte(e.markdown())),
		atomicfile.WriteBytes(filepath.Join(folder, "table.csv"), []byte(e.table(false).CSV())),
		atomicfile.WriteBytes(filepath.Join(folder, "table.json"), asJSON),
		page.Write(folder),
	)
}
