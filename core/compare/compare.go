// Package compare sets finished runs side by side: the settings in which they
// differ, their figures, and how sure each difference from the first run is.
package compare

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/internal/yamlfile"
)

// Folders compares the runs in some folders, and returns the comparison as text of some width.
func Folders(folders []string, width int) (string, error) {
	var runs []*result.Result
	var pipelines []*yamlfile.Node
	for _, folder := range folders {
		found, err := result.Read(folder)
		if err != nil {
			return "", err
		}
		resolved, err := yamlfile.Read(filepath.Join(folder, result.PipelineFile))
		if err != nil {
			return "", err
		}
		runs, pipelines = append(runs, found), append(pipelines, resolved)
	}

	t := &table.Table{Header: append([]string{""}, shortNames(folders)...), Labels: 1 + len(folders)}
	addIfDifferent(t, "scored on", each(runs, func(r *result.Result) string { return r.Metrics.Scored() }))
	addDifferences(t, "", pipelines)
	if len(t.Rows) > 0 {
		t.Add(make([]string, len(t.Header))...)
	}
	summaries := each(runs, func(r *result.Result) score.Summary { return r.Metrics.Summary })
	notes := addFigures(t, runs, summaries)
	return t.Within(width, 1) + "\n" + table.Paragraph(strings.Join(notes, " "), width) + score.Warnings(t.Header[1:], summaries, width), nil
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// shortNames are the folders' last names, if those tell them apart.
func shortNames(folders []string) []string {
	names := each(folders, filepath.Base)
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return folders
	}
	return names
}

func addIfDifferent(t *table.Table, name string, values []string) {
	if slices.Min(values) != slices.Max(values) {
		t.Add(append([]string{name}, values...)...)
	}
}

// addDifferences adds a line for each path at which the values differ. Where the stages
// themselves differ, their options are left out: only those of one stage compare.
func addDifferences(t *table.Table, path string, values []*yamlfile.Node) {
	var keys, uses []string
	for _, value := range values {
		for _, key := range value.Keys() {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		if use := value.Get("use"); use != nil {
			uses = append(uses, use.Text)
		}
	}
	if len(keys) == 0 {
		addIfDifferent(t, path, each(values, shown))
		return
	}
	if len(uses) > 0 {
		addIfDifferent(t, path, each(values, func(v *yamlfile.Node) string { return shown(v.Get("use")) }))
		for i, use := range uses {
			if slices.Index(uses, use) == i {
				addOptions(t, path, use, keys, values)
			}
		}
		return
	}
	for _, key := range keys {
		addDifferences(t, strings.TrimPrefix(path+"."+key, "."), each(values, func(v *yamlfile.Node) *yamlfile.Node { return v.Get(key) }))
	}
}

// addOptions adds the keys that differ among the runs that have one use at a path.
func addOptions(t *table.Table, path, use string, keys []string, values []*yamlfile.Node) {
	for _, key := range keys {
		cells := make([]string, len(values))
		var compared []string
		for i, value := range values {
			if shown(value.Get("use")) == use {
				cells[i] = shown(value.Get(key))
				compared = append(compared, cells[i])
			}
		}
		if len(compared) > 0 && slices.Min(compared) != slices.Max(compared) {
			t.Add(append([]string{path + "." + key}, cells...)...)
		}
	}
}

func shown(value *yamlfile.Node) string {
	if value.Absent() {
		return table.None
	}
	return cmp.Or(value.Text, value.Flow())
}

// addFigures adds each measure, and below it the differences from the first run. It returns the table's footnotes.
func addFigures(t *table.Table, runs []*result.Result, summaries []score.Summary) []string {
	var notes []string
	paired := make([]Differences, len(runs))
	for i := 1; i < len(runs); i++ {
		var err error
		paired[i], err = Paired([][]Pair{{{runs[0], runs[i]}}}, 0)
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s has no intervals: %v.", t.Header[1+i], err))
		} else if paired[i].Scope == NoInterval {
			notes = append(notes, fmt.Sprintf("%s has no intervals: they need at least %d images.", t.Header[1+i], FewestImages))
		}
	}
	for _, measure := range score.Measures {
		figures := each(summaries, measure.Of)
		if cmp.Or(figures...) == nil {
			continue
		}
		t.Add(append([]string{measure.Heading(summaries...)}, each(figures, score.Format)...)...)
		differences := make([]string, len(runs))
		for i, found := range paired {
			if d, ok := found.Of[measure.Key]; ok {
				differences[i] = d.String()
			}
		}
		if slices.Max(differences) != "" {
			t.Add(append([]string{"  difference"}, differences...)...)
		}
	}
	t.Add(append([]string{"training, s"}, each(runs, func(r *result.Result) string { return score.Format(&r.Metrics.TrainSeconds) })...)...)
	t.Add(append([]string{"predicting, s"}, each(runs, func(r *result.Result) string { return score.Format(&r.Metrics.PredictSeconds) })...)...)
	if slices.ContainsFunc(paired, func(found Differences) bool { return found.Scope == Images }) {
		notes = append(notes, fmt.Sprintf("Differences are from %s, on the same %d images. Each 95%% interval allows for %s. * marks one that excludes zero.",
			t.Header[1], len(runs[0].Images), Images))
	}
	return notes
}
