package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

func (e *Experiment) table(columns []column, none string) *table.Table {
	t := &table.Table{Header: append([]string{"row"}, e.Axes...), Labels: 1 + len(e.Axes)}
	for _, line := range e.Lines {
		t.Add(append([]string{line.Row}, line.Values...)...)
	}
	for _, c := range columns {
		t.Header = append(t.Header, c.heading)
		for i, line := range e.Lines {
			t.Rows[i] = append(t.Rows[i], cmp.Or(c.cell(line), none))
		}
	}
	return t
}

func (e *Experiment) forPeople() *table.Table { return e.table(e.peoplesColumns(), table.None) }

// caption says what the figures were measured on.
func (e *Experiment) caption() string {
	var scored, spreads []string
	for _, l := range e.Lines {
		on, spread := l.scored()
		if on != "" && !slices.Contains(scored, on) {
			scored = append(scored, on)
		}
		if spread != "" && !slices.Contains(spreads, spread) {
			spreads = append(spreads, spread)
		}
	}
	if spreads != nil {
		scored = append(scored, "mean ± standard deviation over "+strings.Join(spreads, " or "))
	}
	return strings.Join(scored, "; ")
}

// scored says what the line was scored on, and what its deviations are over if it has any.
func (l *Line) scored() (on, spread string) {
	trials := l.Trials()
	first := slices.IndexFunc(trials, func(t *Trial) bool { return t.Result != nil })
	if first < 0 {
		return "", ""
	}
	metrics := trials[first].Result.Metrics
	switch {
	case len(l.Splits) > 1 && l.folds > 0:
		return fmt.Sprintf("%s: cross-validation", metrics.DataName()), fmt.Sprintf("%d folds", len(l.Splits))
	case len(l.Splits) > 1:
		return fmt.Sprintf("%s: %s images", metrics.DataName(), metrics.Split), fmt.Sprintf("%d splits", len(l.Splits))
	case len(trials) > 1 && !l.seedsAreIdle():
		return metrics.Scored(), fmt.Sprintf("%d seeds", len(trials))
	}
	return metrics.Scored(), ""
}

// Text returns the table of an executed experiment, for a terminal of some width.
func (e *Experiment) Text(width int) string {
	t := e.forPeople()
	text := table.Paragraph(e.Name+" on "+e.caption(), width) + "\n" + t.Within(width, t.Labels, differenceHeading, publishedHeading)
	if remarks := e.remarks(); remarks != nil {
		text += "\n"
		for _, remark := range remarks {
			text += table.Paragraph(remark, width)
		}
	}
	if e.Note != "" {
		text += "\n" + table.Paragraph(e.Note, width)
	}
	names, summaries := e.summaries()
	return text + score.Warnings(names, summaries, width)
}

// summaries returns the names and figures of the table's runs that succeeded.
func (e *Experiment) summaries() (names []string, summaries []score.Summary) {
	for _, l := range e.Lines {
		for _, t := range l.Trials() {
			if t.Result != nil && t.Same == nil {
				names, summaries = append(names, t.Name), append(summaries, t.Result.Metrics.Summary)
			}
		}
	}
	return names, summaries
}

// footnote is the remarks and the note, on one line.
func (e *Experiment) footnote() string {
	return strings.Join(strings.Fields(strings.Join(append(e.remarks(), e.Note), " ")), " ")
}

func (e *Experiment) markdown() string {
	return fmt.Sprintf("%s\n%s\n", e.forPeople().Markdown(), table.Escape(strings.TrimSpace(e.caption()+". "+e.footnote())))
}

func (t *Trial) failure() string {
	if t.Err == nil {
		return ""
	}
	return t.Err.Error()
}

// write saves the table in each of its forms, and the report.
func (e *Experiment) write(folder string) error {
	asJSON, err := e.JSON()
	if err != nil {
		return err
	}
	return cmp.Or(
		atomicfile.WriteBytes(filepath.Join(folder, "table.md"), []byte(e.markdown())),
		atomicfile.WriteBytes(filepath.Join(folder, "table.csv"), []byte(e.table(e.programsColumns(), "").CSV())),
		atomicfile.WriteBytes(filepath.Join(folder, TableFile), asJSON),
		e.page().Write(folder),
	)
}
