package potts

import (
	"fmt"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/pipeline"
)

// A Pipeline is a pipeline or an experiment as it was written. Where one is asked for, nil stands for default.
type Pipeline struct{ source *pipeline.Source }

// LoadPipeline reads a shipped pipeline, such as "default" or "drf", or else a file.
// Each of sets is a PATH=VALUE that replaces one of its values, as the flag --set does.
func LoadPipeline(name string, sets ...string) (*Pipeline, error) {
	source, err := pipeline.Load(name, sets)
	if err != nil {
		return nil, err
	}
	return &Pipeline{source}, nil
}

// ParsePipeline is [LoadPipeline] for YAML or JSON in memory. The name is for messages and folders.
func ParsePipeline(name, text string, sets ...string) (*Pipeline, error) {
	source, err := pipeline.Parse(name, []byte(text), sets)
	if err != nil {
		return nil, err
	}
	return &Pipeline{source}, nil
}

// Plugins lists the folders of plugins that it names. Give them to [Options].
func (p *Pipeline) Plugins() []string { return p.source.PluginFolders() }

// IsExperiment reports whether it is a table of pipelines, and so is for [Engine.PlanExperiment].
func (p *Pipeline) IsExperiment() bool { return p.source.IsExperiment() }

type (
	// A Step is one use of a stage in a pipeline.
	Step = pipeline.Step
	// A Stage is an installed stage, with the plugin that has it.
	Stage = host.Provider
)

// Text is the pipeline on one line, with what it extends and all that was set.
func (p *Pipeline) Text() string { return p.source.Root.Flow() }

// Steps checks a pipeline against the installed stages, and lists its steps, each after its inputs.
func (e *Engine) Steps(p *Pipeline) ([]*Step, error) {
	resolved, err := e.resolve(p)
	if err != nil {
		return nil, err
	}
	return resolved.Steps, nil
}

// Stages lists the installed stages.
func (e *Engine) Stages() []*Stage { return e.core.Host.Stages() }

func (e *Engine) catalog() pipeline.Catalog { return catalog.Installed{Host: e.core.Host} }

// resolve checks a pipeline against the installed stages.
func (e *Engine) resolve(p *Pipeline) (*pipeline.Pipeline, error) {
	if p == nil {
		var err error
		p, err = LoadPipeline("default")
		if err != nil {
			return nil, err
		}
	}
	if p.IsExperiment() {
		return nil, fmt.Errorf("%s is an experiment or has folds, and one pipeline is needed here", p.source.Name)
	}
	return p.source.Resolve(e.catalog())
}
