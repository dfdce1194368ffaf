package exec

import (
	"github.com/potts/potts/core/feed"
	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Seed derives the seed of a step, or of the learner, from the pipeline's.
func Seed(p *pipeline.Pipeline, name string) uint64 { return xxh3.HashStringSeed(name, p.Seed) }

// seedFor derives a step's seed for a piece from the image's content. Its name would
// not do: a copy of an image must get the same labels. An image that streams is
// too large to hash for the sake of one box, so only the piece's place counts.
func (p *Program) seedFor(step *pipeline.Step, piece Piece) (uint64, error) {
	seed := Seed(p.Pipeline, step.Name) + piece.Place()
	if piece.Example.Streams() {
		return seed, nil
	}
	digest, err := piece.Example.ImageDigest()
	return xxh3.HashStringSeed(digest, seed), err
}

// Example is the i-th piece as a step with the given sources sees it, once those have been evaluated.
func (b *Batch) Example(step *pipeline.Step, from Sources, i int) (wire.Example, error) {
	piece := b.Pieces[i]
	seed, err := b.program.seedFor(step, piece)
	if err != nil {
		return wire.Example{}, err
	}
	valid, err := b.Valid(i)
	e := wire.Example{Name: piece.Example.Name, Path: piece.Example.Path, Seed: seed, Frame: piece.Frame, Valid: valid}
	for _, n := range from.Fields {
		e.Inputs = append(e.Inputs, *b.Value(n, i).Field)
	}
	if from.OneSlice && piece.Frame.Slices() > 1 {
		e = feed.SliceOf(e, CoreSlice(piece))
	}
	if from.Graph != nil {
		e.Graph = b.Value(from.Graph, i).Graph
	}
	for _, n := range from.Terms {
		e.Terms = append(e.Terms, *b.Value(n, i).Term)
	}
	if from.start != nil && e.Graph.Painting == nil { // a painting's states are not classes
		e.Start = Likeliest(e.Graph, Within(*b.Value(from.start, i).Field, e.Frame))
	}
	return e, err
}

// Within returns a field over a frame that is its own, or one of its slices.
func Within(field raster.Field, frame raster.Frame) raster.Field {
	if frame.Slices() == field.Slices() {
		return field
	}
	return field.Slice(frame.Z - field.Z)
}
