package paint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/potts/potts"
	"github.com/potts/potts/sdk/protocol"
)

// A setup is a recipe as its files and the plugins were at one time, with the engine that trains it.
type setup struct {
	recipe     *recipe
	offered    []string
	engine     *potts.Engine
	pipeline   *potts.Pipeline
	steps      []*potts.Step
	potentials []*protocol.StageInfo // all that are installed
	err        error                 // a mistake in the pipeline, with its line
}

// A workshop keeps an engine for the user's pipeline, and starts another when a plugin has changed.
type workshop struct {
	options potts.Options
	engine  *potts.Engine
	folders []string // in which it found plugins
	stamp   string   // of those when it started
}

// followRecipe makes a new setup whenever the recipe, its files or a plugin has changed.
func (p *Painter) followRecipe() {
	const lookEvery = 700 * time.Millisecond
	w := &workshop{options: p.config.Engine}
	w.options.Progress = p.report
	defer w.close()
	stale := func(then, now state) bool { return then.recipe != now.recipe }
	p.board.follow(p.life, stale, func(ctx context.Context, then state) {
		for last := ""; ctx.Err() == nil; {
			next := &setup{recipe: then.recipe, offered: p.pipelines()}
			next.pipeline, next.err = potts.LoadPipeline(then.recipe.name, then.recipe.sets...)
			written := ""
			if next.err == nil {
				written = next.pipeline.Text()
				next.err = w.prepare(p.life, next)
			}
			if stamp := fmt.Sprint(written, next.err, w.stamp, next.offered); stamp != last {
				last = stamp
				p.board.update(func(s *state) { s.replaceSetup(next) })
			}
			select {
			case <-time.After(lookEvery):
			case <-ctx.Done():
			}
		}
	})
}

// replaceSetup goes back to the sketch's labels if the model that is shown has lost its engine.
func (s *state) replaceSetup(next *setup) {
	if s.shown != nil && !s.shown.isSketch && s.setup.engine != nil && next.engine != nil && s.setup.engine != next.engine {
		s.shown = s.sketch.model
	}
	if next.engine == nil && s.setup != nil {
		next.engine = s.setup.engine
	}
	s.setup = next
}

// prepare gives a setup its engine and its steps.
func (w *workshop) prepare(ctx context.Context, s *setup) (err error) {
	options := w.options
	options.Plugins = slices.Concat(options.Plugins, s.pipeline.Plugins())
	if w.engine == nil || w.stampOf(options.Plugins) != w.stamp {
		engine, err := potts.Start(ctx, options)
		if err != nil {
			return err
		}
		w.close()
		w.engine, w.folders = engine, nil
		for _, stage := range engine.Stages() {
			w.folders = append(w.folders, filepath.Dir(stage.Plugin.Path))
		}
		w.folders = slices.Compact(slices.Sorted(slices.Values(w.folders)))
		w.stamp = w.stampOf(options.Plugins)
	}
	s.engine = w.engine
	for _, stage := range w.engine.Stages() {
		if stage.Info.Kind == protocol.Kind_KIND_POTENTIAL {
			s.potentials = append(s.potentials, stage.Info)
		}
	}
	s.steps, err = w.engine.Steps(s.pipeline)
	return err
}

// stampOf changes when a plugin is added, removed or built again.
func (w *workshop) stampOf(named []string) string {
	stamp := fmt.Appendln(nil, named)
	for _, folder := range slices.Concat(w.folders, named) {
		entries, _ := os.ReadDir(folder) // a folder that has gone has no plugins
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), "potts-plugin-") {
				continue
			}
			if file, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && !file.IsDir() {
				stamp = fmt.Appendln(stamp, entry.Name(), file.Size(), file.ModTime().UnixNano())
			}
		}
	}
	return string(stamp)
}

func (w *workshop) close() {
	if w.engine != nil {
		w.engine.Close()
	}
}

// report takes the progress of the user's pipeline.
func (p *Painter) report(task string, done, total int) {
	p.board.update(func(s *state) {
		switch {
		case task != "labelling":
			s.training = progress{task, done, total}
		case total >= s.labelling.Total: // the view is labelled meanwhile, in fewer tiles than the folder
			s.labelling = progress{task, done, total}
		}
	})
}
