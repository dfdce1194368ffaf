package infer

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/raster"
)

// A Request says what to do with predictions. Its functions are called from
// several goroutines at once, and each may be nil.
type Request struct {
	// Tile is given each part of an image, and then Done is told that there are no more.
	Tile func(Tile) error
	Done func(Labelled) error
	// Failed, if set, is told once of each image that fails, and the others go on.
	Failed func(*dataset.Example, error)

	// Beliefs must be set for [Tile.Beliefs], [Tile.Probabilities] and [Tile.LogOdds].
	Beliefs bool
	// Assemble gathers the tiles' labels into [Labelled].Mask.
	Assemble bool
	// Box, unless it is empty, is the only part of each image to label.
	Box raster.Box
	// KeepFeatures takes features from the engine's store, and leaves there those that it computes.
	KeepFeatures bool
}

// Labelled is an image whose tiles are all done.
type Labelled struct {
	Example *dataset.Example
	Image   *reader.Image
	Mask    raster.Mask // only if the request was to assemble it

	predictor *Predictor
}

// Truth is the example's whole mask. Do not write to it.
func (l Labelled) Truth() (raster.Mask, error) {
	return l.predictor.decoder.Truth(reader.Whole(l.Example))
}

// InputDigest is [Predictor.InputDigest] of the example.
func (l Labelled) InputDigest() (string, error) { return l.predictor.InputDigest(l.Example) }

// A prediction is a request in progress.
type prediction struct {
	Request
	predictor *Predictor
	images    map[*dataset.Example]*progress
	keep      *exec.Keeping // nil unless features are kept
	done      atomic.Int64
	total     int
}

// progress is how far one image has come.
type progress struct {
	box     raster.Box
	holding *holding

	mu      sync.Mutex
	pending int // tiles
	labels  []uint8
	failed  bool
}

// Predict labels the examples. Those that need no survey go through together, and then each of the others in turn.
func (p *Predictor) Predict(ctx context.Context, examples []*dataset.Example, request Request) error {
	run := &prediction{Request: request, predictor: p, images: map[*dataset.Example]*progress{}}
	var (
		uncut   []exec.Piece
		tiled   []layout
		largest int // of the bytes that an image needs
	)
	for _, e := range examples {
		l, err := run.lay(e)
		largest = max(largest, p.bytesOf(l))
		switch {
		case err != nil:
			if err := run.fail(ctx, e, err); err != nil {
				return err
			}
		case l.isCut() || l.stitches:
			tiled = append(tiled, l)
		default:
			uncut = append(uncut, l.pieces...)
		}
	}
	if request.KeepFeatures {
		run.keep = p.keeping(largest)
	}
	defer p.Report(labelling, run.total, run.total)
	defer func() {
		for _, image := range run.images {
			image.holding.release()
		}
	}()
	err := p.decoder.Program.Each(ctx, run.pass(uncut), run.label)
	for i := 0; err == nil && i < len(tiled); i++ {
		err = run.fail(ctx, tiled[i].pieces[0].Example, run.labelTiled(ctx, tiled[i]))
	}
	return err
}

const labelling = "labelling"

func (run *prediction) lay(e *dataset.Example) (layout, error) {
	image := &progress{box: e.Box()}
	run.images[e] = image
	if !run.Box.Empty() {
		image.box = run.Box
	}
	image.holding = &holding{predictor: run.predictor, job: labelling + " " + e.Name, pixels: image.box.Pixels()}
	if err := e.CheckBox(image.box); err != nil {
		return layout{}, err
	}
	assembled := 0
	if run.Assemble {
		assembled = image.box.Pixels()
	}
	l, err := run.predictor.lay(e, image.box, assembled)
	if err == nil {
		image.pending, run.total = len(l.pieces), run.total+len(l.pieces)
		image.holding.lasting, image.holding.withTile = l.held, run.predictor.bytesOf(l)
	}
	return l, err
}

func (run *prediction) pass(pieces []exec.Piece) exec.Pass {
	pass := run.predictor.decoder.Pass(run.Beliefs)
	pass.Pieces, pass.Parameters, pass.Keep = pieces, run.predictor.learned, run.keep
	return pass
}

// labelTiled labels an image that is cut across its slices.
func (run *prediction) labelTiled(ctx context.Context, l layout) error {
	p, tiles, e := run.predictor, l.pieces, l.pieces[0].Example
	defer p.Reserve(l.held)()
	image, err := p.decoder.Program.Reader.Open(e)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(image) // so that it is decoded once for all its tiles
	for len(tiles) > 0 {
		layer := 1
		for layer < len(tiles) && tiles[layer].Core.Min.Z == tiles[0].Core.Min.Z {
			layer++
		}
		if err := run.labelLayer(ctx, l, tiles[:layer]); err != nil {
			return err
		}
		tiles = tiles[layer:]
	}
	return nil
}

// labelLayer labels the tiles that have the same slices.
func (run *prediction) labelLayer(ctx context.Context, l layout, tiles []exec.Piece) (err error) {
	p, program, pass := run.predictor, run.predictor.decoder.Program, run.pass(tiles)
	pass.Given, err = p.survey(ctx, l, tiles[0])
	if err == nil && l.stitches {
		scope := p.Host.Arena().NewScope()
		defer scope.Release()
		parts := pass
		parts.Pieces, parts.Targets = p.partsOfSlice(l, tiles[0]), program.Evidence(pass.Targets)
		pass.Given, err = program.Stitch(ctx, parts, tiles[0].Frame, scope)
	}
	if err != nil {
		return err
	}
	return program.Each(ctx, pass, run.label)
}

func (run *prediction) label(ctx context.Context, b *exec.Batch) error {
	err := b.Evaluate(ctx)
	switch {
	case err != nil && len(b.Pieces) > 1 && run.Failed != nil:
		// Only trying them singly shows which of the images are at fault.
		for i := range b.Pieces {
			if err := b.Alone(i, func(single *exec.Batch) error { return run.label(ctx, single) }); err != nil {
				return err
			}
		}
		return nil
	case err != nil:
		return run.failTile(ctx, b.Pieces[0], err)
	}
	for i, piece := range b.Pieces {
		if err := run.failTile(ctx, piece, run.deliver(b, i)); err != nil {
			return err
		}
		run.predictor.Report(labelling, int(run.done.Add(1))-1, run.total)
	}
	return nil
}

// failTile ends the pass of a tiled image, whose other tiles are of no use now.
func (run *prediction) failTile(ctx context.Context, piece exec.Piece, err error) error {
	if isPartOfSlice(piece) {
		return err
	}
	return run.fail(ctx, piece.Example, err)
}

// fail returns an image's error, unless the request goes on past it.
func (run *prediction) fail(ctx context.Context, e *dataset.Example, err error) error {
	if err == nil || run.Failed == nil || ctx.Err() != nil {
		return err
	}
	image := run.images[e]
	image.mu.Lock()
	defer image.mu.Unlock()
	if !image.failed {
		image.failed, image.labels = true, nil
		run.Failed(e, err)
		image.holding.release()
	}
	return nil
}

func (run *prediction) deliver(b *exec.Batch, i int) error {
	decoder := &run.predictor.decoder
	tile, err := decoder.Tile(b, i)
	if err != nil {
		return err
	}
	defer decoder.Program.Clock.Start(exec.WritingLabels)()
	tile.holding = run.images[tile.Example].holding
	tile.holding.see(tile.Core.Pixels())
	if run.Tile != nil {
		if err := run.Tile(tile); err != nil {
			return err
		}
	}
	var part raster.Mask
	if run.Assemble {
		part = tile.Labels()
	}
	mask, complete := run.images[tile.Example].add(part)
	if !complete || run.Done == nil {
		return nil
	}
	defer tile.holding.release()
	image, err := b.Image(i)
	if err != nil {
		return err
	}
	return run.Done(Labelled{tile.Example, image, mask, run.predictor})
}

// add counts a tile as done, and pastes in its labels if it has any. It returns the image's after the last.
func (p *progress) add(part raster.Mask) (whole raster.Mask, complete bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending--
	complete = p.pending == 0 && !p.failed
	if part.Labels == nil || p.failed || part.Box() == p.box {
		return part, complete
	}
	if p.labels == nil {
		p.labels = make([]uint8, p.box.Pixels())
	}
	whole = raster.Mask{Frame: part.WithBox(p.box), Labels: p.labels}
	for line := range part.Slices() * part.Height {
		z, y := part.Z+line/part.Height-whole.Z, part.Y+line%part.Height-whole.Y
		copy(whole.Labels[(z*whole.Height+y)*whole.Width+part.X-whole.X:], part.Labels[line*part.Width:][:part.Width])
	}
	if complete {
		p.labels = nil
	}
	return whole, complete
}
