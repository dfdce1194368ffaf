package paint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/shell"
)

// A job saves the model, and may then label the folder. It is copied to be changed.
type job struct {
	Phase   string   `json:"phase"`  // training, labelling, done or failed
	Report  string   `json:"report"` // what it did, or why it failed
	Classes []string `json:"classes"`
	Areas   []int64  `json:"areas"` // of each of those, in pixels, over the folder
	Objects []int64  `json:"objects"`
	Notes   []string `json:"notes"`

	cancel context.CancelFunc
}

func (j *job) isRunning() bool { return j != nil && j.cancel != nil }

func (f *folder) modelFile() string   { return filepath.Join(f.out, "model.potts") }
func (f *folder) predictions() string { return filepath.Join(f.out, "predictions") }

func (p *Painter) startJob(labelAll bool) (err error) {
	ctx, cancel := context.WithCancel(p.life)
	p.board.update(func(s *state) {
		if s.job.isRunning() {
			err = refusal("wait for the present job to end, or stop it")
		} else {
			s.job = &job{Phase: "training", cancel: cancel}
		}
	})
	if err != nil {
		cancel()
		return err
	}
	p.loops.Go(func() {
		defer cancel()
		outcome, err := p.work(ctx, labelAll)
		switch {
		case ctx.Err() != nil:
			outcome = nil
		case err != nil:
			outcome = &job{Phase: "failed", Report: err.Error()}
		}
		p.board.update(func(s *state) { s.job = outcome })
	})
	return nil
}

func (p *Painter) stopJob() {
	if running := p.board.read().job; running.isRunning() {
		running.cancel()
	}
}

func (p *Painter) work(ctx context.Context, labelAll bool) (*job, error) {
	now, err := p.board.await(ctx, state.fullIsCurrent)
	if err := cmp.Or(err, now.full.err); err != nil {
		return nil, err
	}
	model := now.full.model
	if err := model.Save(p.folder.modelFile()); err != nil {
		return nil, err
	}
	outcome := &job{Phase: "done", Report: "Saved " + p.folder.modelFile()}
	if !labelAll {
		return outcome, nil
	}
	p.board.update(func(s *state) { s.job, s.labelling = &job{Phase: "labelling", cancel: s.job.cancel}, progress{} })
	paths, _ := p.folder.inputs()
	summary, err := model.LabelFiles(ctx, paths, potts.LabelOptions{Out: p.folder.predictions(), Extras: potts.Extras{Areas: true}})
	if err != nil {
		return nil, err
	}
	outcome.Report = fmt.Sprintf("Labelled %s into %s", phrase.Count(summary.Labelled+summary.Skipped, "image"), p.folder.predictions())
	outcome.Classes, outcome.Areas = model.Classes(), totalAreas(summary.Areas, len(model.Classes()))
	outcome.Objects, err = p.folder.countObjects(ctx, summary.Areas)
	if err != nil {
		return nil, err
	}
	if len(summary.Failures) > 0 {
		outcome.Notes = strings.Split(errors.Join(summary.Failures...).Error(), "\n")
	}
	const mostNotes = 10
	outcome.Notes = append(outcome.Notes, summary.Notes()...)
	outcome.Notes = outcome.Notes[:min(len(outcome.Notes), mostNotes)]
	return outcome, nil
}

func totalAreas(areas []predict.Area, classes int) []int64 {
	total := make([]int64, classes)
	for _, area := range areas {
		for label, pixels := range area.Pixels {
			total[label] += pixels
		}
	}
	return total
}

// inputs are the folder's images, as paths and as words for a shell. Where the folder also has masks, it cannot stand for them.
func (f *folder) inputs() (paths, words []string) {
	if f.existing == nil && f.bandFiles == nil {
		return []string{f.root}, []string{shell.Quote(f.root)}
	}
	type kind struct{ folder, extension string }
	kinds := map[kind][]string{}
	for _, file := range f.files {
		for _, path := range filesOf(file.pictures[0].Example) {
			own := kind{filepath.Dir(path), filepath.Ext(path)}
			paths, kinds[own] = append(paths, path), append(kinds[own], shell.Quote(path))
		}
	}
	for _, own := range slices.SortedFunc(maps.Keys(kinds), func(a, b kind) int { return cmp.Compare(kinds[a][0], kinds[b][0]) }) {
		if all := shell.Glob(filepath.Join(own.folder, "*"+own.extension)); len(all) == len(kinds[own]) {
			words = append(words, shell.AllFiles(own.folder, own.extension))
		} else {
			words = append(words, kinds[own]...)
		}
	}
	return paths, words
}

// commands do what a job does.
func (p *Painter) commands(r *recipe) []string {
	run := []string{"potts run", shell.Quote(r.name), "--data", shell.Quote(p.labels.data())}
	for _, set := range r.sets {
		run = append(run, "--set", shell.Quote(set))
	}
	plugins := ""
	for _, folder := range p.config.Engine.Plugins {
		plugins += " --plugins " + shell.Quote(folder)
	}
	_, inputs := p.folder.inputs()
	return []string{
		strings.Join(run, " ") + " --out run1" + plugins,
		fmt.Sprintf("potts predict run1/model.potts %s --out %s --areas%s", strings.Join(inputs, " "), shell.Quote(p.folder.predictions()), plugins),
	}
}
