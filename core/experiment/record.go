package experiment

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/suggest"
)

// TableFile is the file that makes a folder an experiment's.
const TableFile = "table.json"

// A record is the content of table.json.
type record struct {
	Experiment string       `json:"experiment"`
	Scored     string       `json:"scored"`
	Note       string       `json:"note,omitempty"`
	Baseline   string       `json:"baseline"`
	Metric     string       `json:"metric"`
	Remarks    []string     `json:"remarks,omitempty"`
	Rows       []lineRecord `json:"rows"`
}

type lineRecord struct {
	Row          string            `json:"row"`
	Matrix       map[string]string `json:"matrix,omitempty"`
	Figures      map[string]figure `json:"figures"`
	Folds        int               `json:"folds,omitempty"`
	SeedsAreIdle bool              `json:"seed_changes_nothing,omitempty"`
	Runs         []trialRecord     `json:"runs"`
	Candidates   []trialRecord     `json:"candidates,omitempty"`
}

type trialRecord struct {
	Name   string `json:"name"`
	Folder string `json:"folder"` // of a trial that was skipped, that of the one which stands for it
	Seed   uint64 `json:"seed"`
	Split  int    `json:"split"` // counted from 0
	Error  string `json:"error,omitempty"`

	Skipped  bool     `json:"skipped,omitempty"`
	Settings []string `json:"settings,omitempty"` // that a candidate tries, or that were chosen for a run
	Score    *float64 `json:"score,omitempty"`    // of a candidate
}

func (t *Trial) record(split int) trialRecord {
	return trialRecord{Name: t.Name, Folder: t.folder(), Seed: t.Pipeline.Seed, Split: split, Error: t.failure(), Skipped: t.Same != nil}
}

// JSON returns the table of an executed experiment, as table.json has it.
func (e *Experiment) JSON() ([]byte, error) {
	r := record{Experiment: e.Name, Scored: e.caption(), Note: e.Note, Baseline: e.Baseline, Metric: e.Metric.Key, Remarks: e.remarks()}
	for _, l := range e.Lines {
		line := lineRecord{Row: l.Row, Matrix: map[string]string{}, Figures: map[string]figure{}, Folds: l.folds, SeedsAreIdle: l.seedsAreIdle()}
		for i, axis := range e.Axes {
			line.Matrix[axis] = l.Values[i]
		}
		for _, m := range score.Measures {
			if f := l.figure(m); f != (figure{}) {
				line.Figures[m.Key] = f
			}
		}
		for i, split := range l.Splits {
			for _, t := range split.Trials {
				run := t.record(i)
				if split.Search != nil && split.Search.Chosen != nil {
					run.Settings = split.Search.Chosen.Settings
				}
				line.Runs = append(line.Runs, run)
			}
			for _, c := range split.candidates() {
				candidate := c.record(i)
				candidate.Settings, candidate.Score = c.Settings, c.score(e.Metric)
				line.Candidates = append(line.Candidates, candidate)
			}
		}
		r.Rows = append(r.Rows, line)
	}
	text, err := json.MarshalIndent(r, "", "  ")
	return append(text, '\n'), err
}

// Open reads the folder of an experiment that has run, and compares its rows with
// a baseline: by default, the experiment's own. It then shows every measure's differences.
func Open(folder, baseline string) (*Experiment, error) {
	path := filepath.Join(folder, TableFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r record
	if err := json.Unmarshal(content, &r); err != nil || len(r.Rows) == 0 {
		return nil, fmt.Errorf("%s is damaged: %w", path, cmp.Or(err, errors.New("it has no rows")))
	}
	e := &Experiment{
		Name: r.Experiment, Note: r.Note, Axes: slices.Sorted(maps.Keys(r.Rows[0].Matrix)),
		Baseline: cmp.Or(baseline, r.Baseline, r.Rows[0].Row), allDifferences: true,
	}
	e.Metric = score.Measures[max(slices.IndexFunc(score.Measures, func(m score.Measure) bool { return m.Key == r.Metric }), 0)]
	var rows []string
	for _, row := range r.Rows {
		line, err := row.open(folder, e)
		if err != nil {
			return nil, fmt.Errorf("%s, row %q: %w", path, row.Row, err)
		}
		e.Lines, rows = append(e.Lines, line), append(rows, row.Row)
	}
	if !slices.Contains(rows, e.Baseline) {
		return nil, fmt.Errorf("%s has no row %q; %s", folder, e.Baseline, suggest.Hint(e.Baseline, slices.Compact(rows)))
	}
	e.compare()
	return e, nil
}

func (r lineRecord) open(folder string, e *Experiment) (*Line, error) {
	l := &Line{Row: r.Row, Published: map[string]float64{}, folds: r.Folds}
	for _, axis := range e.Axes {
		l.Values = append(l.Values, r.Matrix[axis])
	}
	for key, f := range r.Figures {
		if f.Published != nil {
			l.Published[key] = *f.Published
		}
	}
	var latest *result.Result
	for i, run := range r.Runs {
		t, err := run.open(folder)
		if err != nil {
			return nil, err
		}
		// In the first release each seed drew its own automatic split, which the record does not say.
		if i == 0 || run.Split != r.Runs[i-1].Split || latest != nil && t.Result != nil && !sameImages(latest, t.Result) {
			l.Splits, latest = append(l.Splits, &Split{}), nil
		}
		split := l.Splits[len(l.Splits)-1]
		if run.Skipped && len(split.Trials) > 0 {
			t.Same = split.Trials[0]
		}
		split.Trials, latest = append(split.Trials, t), cmp.Or(t.Result, latest)
	}
	for _, run := range r.Candidates {
		t, err := run.open(folder)
		if err != nil || run.Split < 0 || run.Split >= len(l.Splits) {
			return nil, cmp.Or(err, errors.New("a candidate belongs to no split"))
		}
		split := l.Splits[run.Split]
		split.Search = cmp.Or(split.Search, &Search{Name: searchName(run.Name)})
		split.Search.Candidates = append(split.Search.Candidates, &Candidate{run.Settings, t})
		split.Search.choose(e.Metric)
	}
	return l, nil
}

func (r trialRecord) open(folder string) (t *Trial, err error) {
	t = &Trial{Name: cmp.Or(r.Name, r.Folder), Folder: r.Folder}
	switch {
	case r.Error != "":
		t.Err = errors.New(r.Error)
	case !filepath.IsLocal(r.Folder):
		err = fmt.Errorf("%q is no folder of the experiment", r.Folder)
	default:
		t.Result, err = result.Read(filepath.Join(folder, r.Folder))
	}
	return t, err
}

func sameImages(a, b *result.Result) bool {
	_, _, same := score.Pair(a.Images, b.Images)
	return same
}
