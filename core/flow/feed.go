package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A feed gives one Fit its data.
type feed struct {
	*Plan
	stage             *stage
	inputs            []*node
	train, validation source
	task              string
}

// describe tells the stage what it can ask for.
func (f *feed) describe() (*protocol.Data, error) {
	data := &protocol.Data{Seed: f.seed(f.stage.Name)}
	for _, input := range f.inputs[:len(f.stage.In)] {
		shape := f.shape(input)
		data.Inputs = append(data.Inputs, &protocol.Field{Cell: int32(shape.Cell), Channels: int32(shape.Channels)})
	}
	var err error
	if data.Train, err = f.describeSplit(f.train); err != nil {
		return nil, err
	}
	data.Validation, err = f.describeSplit(f.validation)
	return data, err
}

func (f *feed) describeSplit(from source) (*protocol.Split, error) {
	split := &protocol.Split{Images: int32(len(from.examples)), Labelled: make([]int64, len(f.classes))}
	var widths, heights []int32
	var uncounted []piece
	for _, e := range from.examples {
		widths, heights = append(widths, int32(e.Width)), append(heights, int32(e.Height))
		split.Pixels += int64(e.Width) * int64(e.Height)
		uncounted = append(uncounted, wholePiece(e, 0))
	}
	if split.Images > 0 {
		slices.Sort(widths)
		slices.Sort(heights)
		split.Width, split.Height = widths[len(widths)/2], heights[len(heights)/2]
	}
	counts, err := f.census(from, uncounted, 1)
	for _, count := range counts {
		for class := range split.Labelled {
			split.Labelled[class] += int64(count[class])
		}
	}
	return split, err
}

// mask is the truth of a piece that the source lets the stage see.
func (f *feed) mask(from source, p piece) (raster.Mask, error) {
	mask, err := f.pictures.mask(p)
	if err == nil && from.hidden != nil {
		mask.Labels = slices.Clone(mask.Labels)
		ignore(mask, func(x, y int) bool { return from.hidden(p, x, y) })
	}
	return mask, err
}

// cellLabels is the label of each of a piece's cells.
func (f *feed) cellLabels(from source, p piece, cell int) ([]uint8, error) {
	mask, err := f.mask(from, p)
	if err != nil || cell == 1 {
		return mask.Labels, err
	}
	labels, _ := mask.CellLabels(cell)
	return labels, nil
}

type censusKey struct {
	piece piece
	cell  int
}

// census counts each piece's cells by class. Every Fit asks, so counts are remembered.
func (f *feed) census(from source, pieces []piece, cell int) ([][]int, error) {
	counts, failures := make([][]int, len(pieces)), make([]error, len(pieces))
	parallel.For(f.Threads, len(pieces), func(_, i int) {
		if counts[i] = f.counted[censusKey{pieces[i], cell}]; counts[i] != nil && from.hidden == nil {
			return
		}
		defer f.clock.start(ReadingImages)()
		var labels []uint8
		var all [raster.Ignored + 1]int
		labels, failures[i] = f.cellLabels(from, pieces[i], cell)
		for run := range slices.Chunk(labels, 32) {
			if bytes.Equal(run[1:], run[:len(run)-1]) { // as most are, and counting them singly is slow
				all[run[0]] += len(run)
				continue
			}
			for _, label := range run {
				all[label]++
			}
		}
		counts[i] = slices.Clone(all[:len(f.classes)])
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	for i := 0; from.hidden == nil && i < len(pieces); i++ {
		f.counted[censusKey{pieces[i], cell}] = counts[i]
	}
	return counts, nil
}

// pass answers a stage's request for one pass over a split.
func (f *feed) pass(ctx context.Context, pull *protocol.Pull) iter.Seq2[remote.Batch, error] {
	from := f.train
	if pull.Validation {
		from = f.validation
	}
	random := rand.New(rand.NewPCG(f.seed(f.stage.Name), pull.Seed))
	pieces := f.pieces(from, pull, random)
	all := pass[remote.Batch]{flow: f.Flow, pieces: pieces, targets: f.inputs, lend: true}
	if pull.MasksOnly {
		all.targets = nil
	}
	all.do = func(ctx context.Context, b *batch) (remote.Batch, error) {
		return f.examples(ctx, b, from, all.targets)
	}
	return func(yield func(remote.Batch, error) bool) {
		if pull.Sampling != nil {
			var err error
			if all, err = f.sampler(from, pieces, pull.Sampling, random); err != nil {
				yield(remote.Batch{}, err)
				return
			}
		}
		all.task = f.task
		all.results(ctx)(yield)
	}
}

// pieces chooses the images of a pass and their orientations, and cuts large ones into tiles.
func (f *feed) pieces(from source, pull *protocol.Pull, random *rand.Rand) []piece {
	orientations, zoom := min(max(int(pull.Orientations), 1), 8), min(max(pull.Zoom, 1), 4)
	if slices.ContainsFunc(f.stage.upstream(), func(s *stage) bool { return s.traits.StoredView }) {
		orientations, zoom = 1, 1 // what a stage reads from a file would not turn with the image
	}
	views := int(pull.Views)
	if views <= 0 || views > orientations && zoom == 1 {
		views = orientations
	}
	tiles := f.tiling(f.inputs)
	var pieces []piece
	// Passes over the same number of images take the same ones, so that the memo serves them.
	for _, e := range spread(from.examples, int(pull.Images)) {
		chosen := random.Perm(orientations)[:min(views, orientations)]
		slices.Sort(chosen)
		for view := range views {
			whole := wholePiece(e, orientation(chosen[view%len(chosen)]))
			if zoom > 1 { // each view takes its own part of the range
				whole = whole.zoomed(math.Pow(zoom, 2*(float64(view)+random.Float64())/float64(views)-1))
			}
			if pull.Exposure > 1 {
				whole.exposure = drawExposure(pull.Exposure, random)
			}
			pieces = append(pieces, tiles.cutPiece(whole)...)
		}
	}
	return pieces
}

func (f *feed) examples(ctx context.Context, b *batch, from source, inputs []*node) (remote.Batch, error) {
	var sent remote.Batch
	if err := b.evaluate(ctx, inputs...); err != nil {
		return sent, err
	}
	for i, p := range b.pieces {
		e, err := b.example(f.stage, inputs, i)
		mask, unreadable := f.mask(from, p)
		if err := errors.Join(err, unreadable); err != nil {
			return sent, err
		}
		e.Mask = mask.Labels
		sent.Examples = append(sent.Examples, e)
	}
	return sent, nil
}
