// Package flow moves examples through a pipeline's stages: to fit them, to
// learn their parameters, and to label images.
//
// A stage is a step of the pipeline. A node is one use of its output, such as a
// classifier as it was fitted alone, or on the images of one fold. A piece is an
// image or a tile of one, perhaps mirrored. A pass takes batches of pieces
// through the nodes that it needs, several batches at once and within a memory
// budget. No result depends on how pieces are batched.
package flow

import (
	"context"
	"sync/atomic"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// DefaultMemory is the budget unless users set one. It does not depend on the
// machine, because it decides where tiles are cut.
const DefaultMemory = 3 << 30

// Shares of the budget, in percent. The rest is for what stages hold while they
// work, and for a large image itself and its labels.
const (
	workingShare  = 30 // batches in flight
	memoShare     = 40 // values kept between the passes of training
	picturesShare = 12 // decoded images, in training
)

// Config is what a flow runs on.
type Config struct {
	Host    *host.Host
	Threads int
	Memory  int // bytes for images, fields and terms, over all processes
	// Progress is told how far each task has come, from any goroutine. It may be nil.
	Progress func(task string, done, total int)
}

// A Flow is a pipeline bound to its plugins.
type Flow struct {
	Config
	pipeline *pipeline.Pipeline
	classes  []string
	stages   []*stage // each after its inputs

	nodes    map[nodeKey]*node
	image    *node
	pictures *pictures
	memo     *memo
	states   *arena.Scope
	working  int          // the part of Memory for batches in flight
	active   atomic.Int32 // batches in flight
	clock    clock

	sharpness float64
	threshold *float32
}

// bind finds the pipeline's stages, starts their plugins, and has each check its options.
func bind(ctx context.Context, config Config, p *pipeline.Pipeline, classes []string) (*Flow, error) {
	f := &Flow{
		Config: config, pipeline: p, classes: classes, nodes: map[nodeKey]*node{},
		image: &node{operation: readImage{}}, states: config.Host.Arena().NewScope(), working: config.Memory,
	}
	var plugins []*host.Stage
	for _, step := range p.Steps {
		s, err := f.addStage(step)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, s.plugin)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f.Host.Start(plugins...)
	return f, nil
}

// Close frees the flow's shared memory.
func (f *Flow) Close() { f.states.Release() }

// ofKind lists the stages of one kind.
func (f *Flow) ofKind(kind protocol.Kind) []*stage {
	var found []*stage
	for _, s := range f.stages {
		if s.Kind == kind {
			found = append(found, s)
		}
	}
	return found
}

// output is the solver, or else the classifier that gives the labels.
func (f *Flow) output() *stage { return f.named(f.pipeline.Output().Name) }

// named returns the stage with a name; nil stands for the image.
func (f *Flow) named(name string) *stage {
	for _, s := range f.stages {
		if s.Name == name {
			return s
		}
	}
	return nil
}

func (f *Flow) progress(task string, done, total int) {
	if f.Progress != nil {
		f.Progress(task, done, total)
	}
}
