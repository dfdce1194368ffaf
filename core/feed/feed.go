// Package feed answers a fitting stage's requests for data: whole examples,
// sampled cells or crops, in the views that it asks for.
//
// It decides what is drawn, from masks alone. A [Source] computes it, so the
// host and the conformance suite draw in the same way.
package feed

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A Source is the labelled images of one split, as one stage may see them.
type Source[E comparable] interface {
	// Images has the whole view of each.
	Images() []Piece[E]
	// Tiles cuts a whole view into as many pieces as it needs.
	Tiles(whole Piece[E]) []Piece[E]
	// Mask has the labels of the piece's core, and is Ignored elsewhere. It is not written to.
	Mask(Piece[E]) (raster.Mask, error)
	// Valid has a byte for each pixel, 0 where there is no data. It is nil if all have data.
	Valid(Piece[E]) ([]uint8, error)

	// Examples yields the pieces in order, with their masks, and with their inputs if asked.
	Examples(ctx context.Context, pieces []Piece[E], withInputs bool) iter.Seq2[[]wire.Example, error]
	// Samples yields the drawn cells of the pieces in order. It leaves Total unset.
	Samples(ctx context.Context, draw Draw[E]) iter.Seq2[remote.Batch, error]
}

// A Feeder serves one Fit.
type Feeder[E comparable] struct {
	Train, Validation Source[E]
	Inputs            []raster.Field // the shapes of the stage's inputs, without data
	Classes, Bands    int
	Seed              uint64
	Threads           int

	// StoredView is set if an input would not turn or scale with the image.
	StoredView bool
	// Flat is set for a stage that does not take volumes. It is given the slices of any.
	Flat bool
	// Unsupervised keeps all labels from the stage.
	Unsupervised bool
	// Counts may be shared by feeders whose sources give the same masks. It may be nil.
	Counts *Counts[E]
}

// Pass yields the batches of the pass that a stage has asked for.
func (f *Feeder[E]) Pass(ctx context.Context, pull *protocol.Pull) iter.Seq2[remote.Batch, error] {
	from := f.Train
	if pull.Validation {
		from = f.Validation
	}
	if f.Unsupervised {
		from = unlabelled[E]{from}
	}
	random := rand.New(rand.NewPCG(f.Seed, pull.Seed))
	pieces := f.pieces(from, pull, random)
	switch {
	case pull.Sampling != nil:
		return f.samples(ctx, from, pieces, pull.Sampling, random)
	case pull.Crops != nil:
		return f.crops(ctx, from, pieces, pull.Crops, random)
	}
	return func(yield func(remote.Batch, error) bool) {
		done := 0
		for examples, err := range from.Examples(ctx, pieces, !pull.MasksOnly) {
			own := pieces[done:]
			done += len(examples)
			if f.Flat {
				examples = coreSlices(examples, own)
			}
			if !yield(remote.Batch{Examples: examples}, err) {
				return
			}
		}
	}
}

const (
	allOrientations = 8
	mostZoom        = 4
)

// pieces chooses the images of a pass and their views, and cuts large ones into tiles.
func (f *Feeder[E]) pieces(from Source[E], pull *protocol.Pull, random *rand.Rand) []Piece[E] {
	orientations, zoom := min(max(int(pull.Orientations), 1), allOrientations), min(max(pull.Zoom, 1), mostZoom)
	if f.StoredView {
		orientations, zoom = 1, 1
	}
	views := int(pull.Views)
	if views <= 0 || views > orientations && zoom == 1 {
		views = orientations
	}
	var pieces []Piece[E]
	// Passes over the same number of images take the same ones, so that stored fields serve them.
	for _, whole := range Evenly(from.Images(), int(pull.Images)) {
		chosen := random.Perm(orientations)[:min(views, orientations)]
		slices.Sort(chosen)
		for i := range views {
			view := whole.turned(orientation(chosen[i%len(chosen)]))
			if zoom > 1 { // each view takes its own part of the range
				view = view.zoomed(math.Pow(zoom, 2*(float64(i)+random.Float64())/float64(views)-1))
			}
			if pull.Exposure > 1 {
				view.exposure = drawExposure(pull.Exposure, random)
			}
			pieces = append(pieces, from.Tiles(Piece[E]{whole.Example, view})...)
		}
	}
	return pieces
}

// Evenly picks at most count of the items, at even steps. A count of 0 picks all.
func Evenly[T any](items []T, count int) []T {
	if count <= 0 || count >= len(items) {
		return items
	}
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[int((float64(i)+0.5)*float64(len(items))/float64(count))]
	}
	return picked
}

// failure is a pass that ends at once.
func failure(err error) iter.Seq2[remote.Batch, error] {
	return func(yield func(remote.Batch, error) bool) { yield(remote.Batch{}, err) }
}

// unlabelled is a source with every label taken away.
type unlabelled[E comparable] struct{ Source[E] }

func (unlabelled[E]) Mask(p Piece[E]) (raster.Mask, error) {
	return raster.Mask{Frame: p.Frame, Labels: noLabels(p.Frame)}, nil
}

func (u unlabelled[E]) Examples(ctx context.Context, pieces []Piece[E], withInputs bool) iter.Seq2[[]wire.Example, error] {
	return func(yield func([]wire.Example, error) bool) {
		for examples, err := range u.Source.Examples(ctx, pieces, withInputs) {
			examples = slices.Clone(examples)
			for i := range examples {
				examples[i].Mask = noLabels(examples[i].Frame)
			}
			if !yield(examples, err) {
				return
			}
		}
	}
}

func noLabels(over raster.Frame) []uint8 {
	return slices.Repeat([]uint8{raster.Ignored}, over.Pixels())
}
