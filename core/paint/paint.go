// Package paint is the server of `potts paint`: a page on which users label images by
// painting, while a model learns from each stroke.
//
// A stroke is written to its mask's file before it is answered. Two loops then follow the labels,
// each with an engine of its own, so that neither waits for the other or evicts its features.
// One trains the pipeline "sketch" on windows around the strokes. The other waits for a pause,
// and trains the user's pipeline on the dataset file, as `potts run` would.
// Pages are told of each change of state, and fetch the tiles that they show.
package paint

import (
	"cmp"
	"context"
	"sync"

	"github.com/potts/potts"
)

// A Config says what to paint.
type Config struct {
	Folder string
	// Out is the folder for all that is written. By default it is "painted", in Folder.
	Out string
	// Pipeline is a shipped name or a file; by default "default". Sets change it, as --set does.
	Pipeline string
	Sets     []string
	// Engine has the plugins, the threads and the memory budget.
	Engine potts.Options
}

// A Painter is a folder that is being painted.
type Painter struct {
	config Config
	folder *folder
	labels *labels
	pixels *pixels
	board  *board

	sketcher *sketcher
	answers  *cache[answerKey, *answer] // those of the user's pipeline

	life  context.Context
	end   context.CancelFunc
	loops sync.WaitGroup
}

// The painter's own needs take these parts of the memory budget, and the user's pipeline the rest.
const (
	sketchShare  = 4
	pixelsShare  = 16
	answersShare = 64
)

// Open lists a folder's images, and starts to learn from the labels that they have.
func Open(ctx context.Context, config Config) (*Painter, error) {
	config.Pipeline = cmp.Or(config.Pipeline, "default")
	if _, err := potts.LoadPipeline(config.Pipeline, config.Sets...); err != nil {
		return nil, err
	}
	f, err := openFolder(config.Folder, config.Out)
	if err != nil {
		return nil, err
	}
	budget := cmp.Or(config.Engine.Memory, potts.DefaultMemory)
	p := &Painter{
		config: config, folder: f, pixels: newPixels(budget / pixelsShare),
		answers: newCache[answerKey, *answer](budget / answersShare),
		board:   newBoard(state{recipe: &recipe{name: config.Pipeline, sets: config.Sets}}),
	}
	p.labels, err = openLabels(f, p.board)
	if err == nil {
		p.sketcher, err = startSketcher(ctx, config.Engine, budget/sketchShare, p.labels, p.pixels)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	p.config.Engine.Memory = budget - budget/sketchShare - budget/pixelsShare - budget/answersShare
	p.life, p.end = context.WithCancel(context.WithoutCancel(ctx))
	p.loops.Go(p.followLabels)
	p.loops.Go(p.followScore)
	p.loops.Go(p.followRecipe)
	p.loops.Go(p.followSetup)
	return p, nil
}

// Notes are warnings about the folder.
func (p *Painter) Notes() []string { return p.folder.notes }

// Close ends the learning. The strokes are saved already, but the user may not have paused for the folder's own labels to be copied.
func (p *Painter) Close() error {
	p.end()
	p.loops.Wait()
	p.sketcher.engine.Close()
	defer p.folder.close()
	if p.board.read().last.picture == nil {
		return nil
	}
	return p.labels.complete(context.WithoutCancel(p.life))
}
