package experiment

import (
	"slices"

	"github.com/potts/potts/core/report"
)

// page is what the experiment's report shows.
func (e *Experiment) page() report.Experiment {
	page := report.Experiment{Name: e.Name, Caption: e.caption(), Notes: e.remarks(), Table: e.forPeople()}
	if e.Note != "" {
		page.Notes = append(page.Notes, e.Note)
	}
	for _, line := range e.Lines {
		var runs []report.Trial
		for _, t := range slices.Concat(line.Trials(), line.candidates()) {
			if t.Same == nil {
				runs = append(runs, report.Trial{Name: t.Name, Folder: t.Folder, Result: t.Result, Failure: t.failure()})
			}
		}
		page.Lines = append(page.Lines, runs)
		if matched := e.lineWith(line.probes()[0].Match); matched != nil {
			page.Comparisons = append(page.Comparisons, report.Comparison{Across: matched.side(), Up: line.side()})
		} else if baseline := e.baselineOf(line); baseline != nil {
			page.Comparisons = append(page.Comparisons, report.Comparison{Across: line.side(), Up: baseline.side()})
		}
	}
	return page
}

// lineWith returns nil if the trial is in no line.
func (e *Experiment) lineWith(t *Trial) *Line {
	for _, line := range e.Lines {
		if slices.Contains(line.Trials(), t) {
			return line
		}
	}
	return nil
}

// side has each of the line's test images once: those of its first seed, on the first split or on one round of folds.
func (l *Line) side() report.Side {
	side := report.Side{Name: l.Name()}
	for _, split := range l.Splits[:min(max(l.folds, 1), len(l.Splits))] {
		if found := split.Trials[0].Result; found != nil {
			side.Classes, side.Images = len(found.Classes), append(side.Images, found.Images...)
		}
	}
	return side
}
