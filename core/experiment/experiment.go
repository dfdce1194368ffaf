// Package experiment runs the rows of an experiment file and tabulates them.
//
// [Read] expands a file into trials: one pipeline for each row, each
// combination of the matrix's values, each split and each seed. [Experiment.Prepare] checks them all
// against the data, and only then does [Experiment.Execute] run the first.
// Trials share work through the cache, and know nothing of each other.
package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/compare"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/core/score"
)

// MaxTrials is the most runs that one experiment may have.
const MaxTrials = 2000

// An Experiment is a table of runs.
type Experiment struct {
	Name, Note string
	// Axes are the matrix's paths, apart from the seeds.
	Axes  []string
	Lines []*Line
	// Baseline is the row that differences are from.
	Baseline string
	// Metric is what a search chooses by, and the measure whose differences people are shown.
	Metric score.Measure

	allDifferences bool // people are shown those of every measure
}

// A Line of the table is a row with one value for each axis.
type Line struct {
	Row       string
	Values    []string
	Published map[string]float64
	Splits    []*Split

	folds       int // 0 unless its splits are folds
	differences compare.Differences
	unpaired    error // why it has none
}

// A Split is a line's work on one choice of test images. Its trials differ only in their seed.
type Split struct {
	Search *Search // nil if the row has none
	Trials []*Trial
}

// A Trial is one run.
type Trial struct {
	Name     string
	Folder   string // below the experiment's
	Pipeline *pipeline.Pipeline
	// Match, if set, is the trial at whose false positives this one is scored.
	Match *Trial

	Run *run.Run // set by Prepare
	// Execute sets one of these.
	Result *result.Result
	Err    error
	// Same is set if the trial was not run, because its seed changes nothing. It has that trial's outcome.
	Same *Trial

	// Until its search has chosen, a trial is planned with the first candidate's options.
	search   *Search
	variants map[*Candidate]*variant
}

// folder is where the trial's result is.
func (t *Trial) folder() string { return cmp.Or(t.Same, t).Folder }

// Name is the row's, with the line's values.
func (l *Line) Name() string { return strings.Join(append([]string{l.Row}, l.Values...), ", ") }

// Trials lists those that give the line its figures.
func (l *Line) Trials() (trials []*Trial) {
	for _, split := range l.Splits {
		trials = append(trials, split.Trials...)
	}
	return trials
}

func (s *Split) candidates() []*Candidate {
	if s.Search == nil {
		return nil
	}
	return s.Search.Candidates
}

func (l *Line) candidates() (trials []*Trial) {
	for _, split := range l.Splits {
		for _, c := range split.candidates() {
			trials = append(trials, c.Trial)
		}
	}
	return trials
}

// Trials lists them all in the table's order, each line's after the candidates of its searches.
func (e *Experiment) Trials() (trials []*Trial) {
	for _, line := range e.Lines {
		trials = append(append(trials, line.candidates()...), line.Trials()...)
	}
	return trials
}

func (e *Experiment) searches() (searches []*Search) {
	for _, line := range e.Lines {
		for _, split := range line.Splits {
			if split.Search != nil {
				searches = append(searches, split.Search)
			}
		}
	}
	return searches
}

var notInFolderNames = regexp.MustCompile(`[^\pL\pN_]+`)

// nameFolders gives each trial a folder that is safe on any system, whatever its name holds.
func (e *Experiment) nameFolders() {
	const longest = 50
	taken := map[string]bool{"unfinished": true}
	for _, t := range e.Trials() {
		letters := []rune(notInFolderNames.ReplaceAllString(strings.ToLower(t.Name), "-"))
		stem := strings.Trim(string(letters[:min(len(letters), longest)]), "-")
		if !filepath.IsLocal(stem) {
			stem = "row"
		}
		t.Folder = stem
		for n := 2; taken[t.Folder]; n++ {
			t.Folder = fmt.Sprintf("%s-%d", stem, n)
		}
		taken[t.Folder] = true
	}
}

// findings gathers the rows' mistakes. One that many rows share, such as their base's, is told once.
type findings struct {
	texts []string
	rows  map[string][]string
}

func (f *findings) add(row string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			f.add(row, each)
		}
		return
	}
	if err == nil {
		return
	}
	if f.rows == nil {
		f.rows = map[string][]string{}
	}
	text := err.Error()
	if _, told := f.rows[text]; !told {
		f.texts, f.rows[text] = append(f.texts, text), nil
	}
	if row != "" && !slices.Contains(f.rows[text], row) {
		f.rows[text] = append(f.rows[text], row)
	}
}

func (f *findings) err() error {
	var all []error
	for _, text := range f.texts {
		switch rows := f.rows[text]; len(rows) {
		case 0:
			all = append(all, errors.New(text))
		case 1:
			all = append(all, fmt.Errorf("%s (row %q)", text, rows[0]))
		default:
			all = append(all, fmt.Errorf("%s (row %q and %d more)", text, rows[0], len(rows)-1))
		}
	}
	return errors.Join(all...)
}
