package flow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Predictor labels images with a model. A run scores through one too, so that
// it writes what the saved model will.
type Predictor struct{ *Flow }

// NewPredictor gives the plugins a model's stages.
func NewPredictor(ctx context.Context, config Config, m *model.Model) (*Predictor, error) {
	f, err := bind(ctx, config, m.Pipeline, dataset.ClassNames(m.Classes))
	if err != nil {
		return nil, err
	}
	f.working, f.pictures = f.Memory*workingShare/100, newPictures(m.Bands, m.Levels, 0)
	f.sharpness, f.threshold = m.Sharpness, m.Threshold
	failures := make([]error, len(f.stages))
	var restoring sync.WaitGroup
	for i, s := range f.stages {
		restoring.Go(func() { failures[i] = f.restore(ctx, s, m.Stages[i]) })
	}
	restoring.Wait()
	for i, s := range f.stages {
		if failures[i] == nil {
			failures[i] = f.checkReads(s, s.traits)
		}
		if failures[i] != nil {
			f.Close()
			return nil, failures[i]
		}
	}
	return &Predictor{f}, nil
}

// restore gives a stage what a model saved for it.
func (f *Flow) restore(ctx context.Context, s *stage, saved model.Stage) error {
	const remedy = "train the model again, or use the version of the plugin that trained it"
	info, as := s.plugin.Info, s.remote
	if saved.StateVersion != info.StateVersion {
		return fmt.Errorf("stage %s: the model has version %d of %s's state, and %s reads version %d; %s",
			s.Name, saved.StateVersion, s.Use, s.plugin.Plugin.Path, info.StateVersion, remedy)
	}
	if !slices.EqualFunc(saved.Parameters, info.Parameters, func(a model.Parameter, b *protocol.Parameter) bool { return a.Name == b.Name }) {
		return fmt.Errorf("stage %s: %s in %s has other parameters than the model; %s", s.Name, s.Use, s.plugin.Plugin.Path, remedy)
	}
	var alone [][]float64
	for _, parameter := range saved.Parameters {
		alone, s.learned = append(alone, parameter.Alone), append(s.learned, parameter.Final())
		s.joint = s.joint || parameter.Learned != nil
	}
	var err error
	if info.Fits || len(saved.State) > 0 {
		if as, err = as.Fitted(f.states, s.Options, saved.State); err != nil {
			return err
		}
	}
	s.shape = saved.Shape
	s.fitted, err = s.describe(ctx, withValues(as, alone))
	return err
}

// Parses reports whether each [Tile] has a Graph with Parts.
func (f *Predictor) Parses() bool {
	return f.output().Kind == protocol.Kind_KIND_SOLVER && f.ofKind(protocol.Kind_KIND_GRAPH)[0].offers(sdk.PartStates)
}

// ReadsByName reports whether a stage finds a file of its own for each image, by the image's name.
func (f *Predictor) ReadsByName(step string) bool {
	return slices.ContainsFunc(f.named(step).traits.Files, func(path string) bool { return strings.Contains(path, "{name}") })
}

// A Request says what to do with predictions. Its functions are called from
// several goroutines at once, and each may be nil.
type Request struct {
	// Tile is given each part of an image, and then Labels the whole of it.
	Tile   func(Tile) error
	Labels func(Labelled) error
	// Beliefs must be set for [Tile.Probabilities] and [Tile.LogOdds].
	Beliefs bool
	// Failed, if set, is told once of each image that fails, and the others go on.
	Failed func(*dataset.Example, error)
}

// Labelled is a whole image's labels.
type Labelled struct {
	Example *dataset.Example
	Mask    raster.Mask

	flow *Flow
}

// Truth is the example's mask. Do not write to it.
func (l Labelled) Truth() (raster.Mask, error) { return l.flow.pictures.masks.get(l.Example) }

// Image is the example's image, which is seldom decoded a second time.
func (l Labelled) Image() (*imageio.Image, error) { return l.flow.pictures.images.get(l.Example) }

// InputDigest is [Flow.InputDigest] of the example.
func (l Labelled) InputDigest() (string, error) { return l.flow.InputDigest(l.Example) }

// A prediction is a request in progress.
type prediction struct {
	*Flow
	Request
	output  *node
	targets []*node
	want    energy.Want
	mosaics map[*dataset.Example]*mosaic
	done    atomic.Int64
	total   int
}

// A mosaic gathers the labels of an image's tiles.
type mosaic struct {
	mu      sync.Mutex
	labels  []uint8
	pending int
	failed  bool
}

// Predict labels the examples.
func (f *Predictor) Predict(ctx context.Context, examples []*dataset.Example, request Request) error {
	p := &prediction{Flow: f.Flow, Request: request, output: f.node(f.output(), view{joint: true}), mosaics: map[*dataset.Example]*mosaic{}}
	p.targets = labelNodes(p.output)
	tiles := f.tiling(p.targets) // the same tiles, whatever else is asked for
	if request.Beliefs {
		p.targets, p.want = f.beliefNodes(p.output)
	}
	var whole []piece
	var large [][]piece
	for _, e := range examples {
		pieces := tiles.cut(e)
		p.mosaics[e], p.total = &mosaic{pending: len(pieces)}, p.total+len(pieces)
		if len(pieces) == 1 {
			whole = append(whole, pieces...)
		} else {
			large = append(large, pieces)
		}
	}
	defer f.progress("labelling", p.total, p.total)
	err := f.each(ctx, whole, p.targets, p.label)
	for i := 0; err == nil && i < len(large); i++ {
		err = p.labelTiles(ctx, large[i])
	}
	return err
}

func (p *prediction) labelTiles(ctx context.Context, tiles []piece) error {
	p.memo = newMemo(p.Host.Arena(), 0)
	defer func() { p.memo = nil }()
	if err := p.imageWide(ctx, tiles, p.targets); err != nil {
		return p.fail(ctx, tiles[0].example, err)
	}
	return p.each(ctx, tiles, p.targets, p.label)
}

func (p *prediction) label(ctx context.Context, b *batch) error {
	b.want = p.want
	err := b.evaluate(ctx, p.targets...)
	if err != nil && len(b.pieces) > 1 && p.Failed != nil {
		// Only trying them singly shows which of the images are at fault.
		for i := range b.pieces {
			single := p.newBatch(b.pieces[i:i+1], 0)
			err = p.label(ctx, single)
			if single.release(); err != nil {
				break
			}
		}
		return err
	}
	if err != nil {
		return p.fail(ctx, b.pieces[0].example, err)
	}
	for i, piece := range b.pieces {
		if err := p.fail(ctx, piece.example, p.deliver(b.tile(p.output, i))); err != nil {
			return err
		}
		p.progress("labelling", int(p.done.Add(1))-1, p.total)
	}
	return nil
}

// fail returns an image's error, unless the request goes on past it.
func (p *prediction) fail(ctx context.Context, e *dataset.Example, err error) error {
	if err == nil || p.Failed == nil || ctx.Err() != nil {
		return err
	}
	m := p.mosaics[e]
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.failed {
		m.failed, m.labels = true, nil
		p.Failed(e, err)
	}
	return nil
}

func (p *prediction) deliver(tile Tile) error {
	if p.Tile != nil {
		if err := p.Tile(tile); err != nil {
			return err
		}
	}
	if p.Labels == nil {
		return nil
	}
	defer p.clock.start(WritingLabels)()
	if mask, complete := p.mosaics[tile.Example].add(tile); complete {
		return p.Labels(Labelled{tile.Example, mask, p.Flow})
	}
	return nil
}

// add pastes in a tile's core, and returns the image's labels after the last.
func (m *mosaic) add(tile Tile) (mask raster.Mask, complete bool) {
	part, whole := tile.labels(), raster.WholeFrame(tile.Frame.ImageWidth, tile.Frame.ImageHeight)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failed {
		return mask, false
	}
	if m.pending--; m.pending == 0 && m.labels == nil {
		return part, true
	}
	if m.labels == nil {
		m.labels = slices.Grow(m.labels, whole.Pixels())[:whole.Pixels()]
	}
	for y := tile.Core.Min.Y; y < tile.Core.Max.Y; y++ {
		row := part.Labels[(y-part.Y)*part.Width+tile.Core.Min.X-part.X:][:tile.Core.Dx()]
		copy(m.labels[y*whole.Width+tile.Core.Min.X:], row)
	}
	if m.pending == 0 {
		mask, m.labels = raster.Mask{Frame: whole, Labels: m.labels}, nil
	}
	return mask, m.pending == 0
}
