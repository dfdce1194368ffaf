package paint

import (
	"errors"
	"path/filepath"

	"github.com/potts/potts"
	"github.com/potts/potts/sdk/protocol"
)

// This file has what pages are told. web/src/api.ts has the same types.

// A listing is the folder's images. Their pictures are numbered in this order, from 0.
type listing struct {
	Name  string       `json:"name"`
	Out   string       `json:"out"`
	Files []listedFile `json:"files"`
	Notes []string     `json:"notes"`
}

type listedFile struct {
	Name  string   `json:"name"`
	Pages [][3]int `json:"pages"` // the width, height and bands of each
}

func (f *folder) listing() listing {
	l := listing{Name: filepath.Base(f.root), Out: f.out, Notes: f.notes}
	for _, file := range f.files {
		listed := listedFile{Name: file.name}
		for _, p := range file.pictures {
			listed.Pages = append(listed.Pages, [3]int{p.Width, p.Height, p.Bands})
		}
		l.Files = append(l.Files, listed)
	}
	return l
}

type status struct {
	Revision int     `json:"revision"`
	Classes  []class `json:"classes"`
	Labelled []int   `json:"labelled"` // pictures
	CanUndo  bool    `json:"canUndo"`
	CanRedo  bool    `json:"canRedo"`

	Model    *modelStatus `json:"model"`
	Learning string       `json:"learning"` // the pipeline that has yet to answer, if any
	Training progress     `json:"training"`
	Problem  string       `json:"problem"`
	Scores   []float64    `json:"scores"`

	Pipeline  pipelineStatus `json:"pipeline"`
	Job       *job           `json:"job"`
	Labelling progress       `json:"labelling"`
}

type modelStatus struct {
	ID       int    `json:"id"`
	Revision int    `json:"revision"`
	Pipeline string `json:"pipeline"`
}

type pipelineStatus struct {
	Name       string       `json:"name"`
	Changed    bool         `json:"changed"`
	Offered    []string     `json:"offered"`
	Steps      []stepStatus `json:"steps"`
	Potentials []string     `json:"potentials"`
	CanSmooth  bool         `json:"canSmooth"`
}

type stepStatus struct {
	Name     string         `json:"name"`
	Kind     string         `json:"kind"`
	Use      string         `json:"use"`
	Doc      string         `json:"doc"`
	Optional bool           `json:"optional"`
	Weights  []weightStatus `json:"weights"` // of a potential
}

type weightStatus struct {
	Name  string   `json:"name"`
	Doc   string   `json:"doc"`
	Start float64  `json:"start"`
	Fixed *float64 `json:"fixed"`
	Min   *float64 `json:"min"`
	Max   *float64 `json:"max"`
}

func (p *Painter) status(s state) status {
	out := status{
		Revision: s.revision, Classes: s.classes.list, CanUndo: s.canUndo, CanRedo: s.canRedo, Scores: s.scores,
		Training: s.training, Job: s.job, Labelling: s.labelling, Pipeline: pipelineStatus{Name: s.recipe.name, Changed: len(s.recipe.sets) > 0},
	}
	for _, one := range p.folder.pictures {
		if p.labels.has(one) {
			out.Labelled = append(out.Labelled, one.id)
		}
	}
	if s.shown != nil {
		out.Model = &modelStatus{s.shown.id, s.shown.revision, s.shown.pipeline}
	}
	problem := s.sketch.err
	switch {
	case !s.sketchIsCurrent():
		out.Learning, problem = "sketch", nil
	case errors.Is(problem, errTooFewClasses):
		problem = nil
	case !s.fullIsCurrent():
		out.Learning = s.recipe.title()
	case s.full.err != nil:
		problem = s.full.err
	}
	if s.setup != nil {
		out.Pipeline.describe(s.setup)
		if s.setup.err != nil {
			problem = s.setup.err
		}
	}
	if problem != nil {
		out.Problem = problem.Error()
	}
	return out
}

func (out *pipelineStatus) describe(s *setup) {
	out.Offered, out.CanSmooth = s.offered, s.canSmooth()
	for _, stage := range s.potentials {
		out.Potentials = append(out.Potentials, stage.Name)
	}
	for _, step := range s.steps {
		out.Steps = append(out.Steps, stepStatus{step.Name, step.Kind.Word(), step.Use, step.Info.Doc, step.Optional, weightsOf(step)})
	}
}

func weightsOf(step *potts.Step) (weights []weightStatus) {
	for _, parameter := range step.Info.Parameters {
		if step.Kind != protocol.Kind_KIND_POTENTIAL || parameter.List {
			continue
		}
		weight := weightStatus{Name: parameter.Name, Doc: parameter.Doc, Start: parameter.Init, Min: parameter.Min, Max: parameter.Max}
		if set := step.Params[parameter.Name]; set.Fixed && len(set.Start) == 1 {
			weight.Fixed = &set.Start[0]
		}
		weights = append(weights, weight)
	}
	return weights
}
