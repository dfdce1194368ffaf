package bridge

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts"
)

// engines has the usual engine, and another for each list of plugin folders that a pipeline names.
type engines struct {
	life    context.Context
	options potts.Options

	mu      sync.Mutex
	started map[string]*potts.Engine
}

// with returns the engine that also has the plugins of some folders, whose paths are absolute.
func (e *engines) with(folders []string) (*potts.Engine, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := strings.Join(folders, "\x00")
	if engine := e.started[key]; engine != nil {
		return engine, nil
	}
	options := e.options
	options.Plugins = slices.Concat(options.Plugins, folders)
	engine, err := potts.Start(e.life, options)
	if err != nil {
		return nil, err
	}
	if e.started == nil {
		e.started = map[string]*potts.Engine{}
	}
	e.started[key] = engine
	return engine, nil
}

func (e *engines) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, engine := range e.started {
		engine.Close()
	}
}

// A pipelineChoice is a shipped pipeline or a file by its Name, or else its Text.
type pipelineChoice struct {
	Name, Text string
	Sets       []string
}

// A loadedPipeline comes with the engine that has its stages.
type loadedPipeline struct {
	*potts.Pipeline
	engine  *potts.Engine
	plugins []string
}

func (e *engines) load(choice pipelineChoice) (p loadedPipeline, err error) {
	if choice.Text != "" {
		p.Pipeline, err = potts.ParsePipeline(choice.Name, choice.Text, choice.Sets...)
	} else {
		p.Pipeline, err = potts.LoadPipeline(choice.Name, choice.Sets...)
	}
	if err != nil {
		return p, err
	}
	for _, folder := range p.Plugins() {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return p, err
		}
		p.plugins = append(p.plugins, absolute)
	}
	p.engine, err = e.with(p.plugins)
	return p, err
}
