// Package reader gives the pixels and labels of any piece of an example. It
// decodes each file once for all its pieces, and reads a large tiled one by boxes.
package reader

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/sdk/raster"
)

// A Piece is one view of an example.
type Piece = feed.Piece[*dataset.Example]

// Whole is the piece that shows all of an example as it is.
func Whole(e *dataset.Example) Piece {
	frame := raster.WholeVolume(e.Width, e.Height, e.Depth)
	frame.Spacing = e.Spacing
	return Piece{Example: e, View: feed.Whole(frame)}
}

// Pieces pairs an example with each of some views.
func Pieces(e *dataset.Example, views []feed.View) []Piece {
	pieces := make([]Piece, len(views))
	for i, view := range views {
		pieces[i] = Piece{Example: e, View: view}
	}
	return pieces
}

// DecodedBytes is about the memory that an example's pixels and labels take while its pieces are read.
func DecodedBytes(e *dataset.Example) int {
	if e.Streams() {
		return 0
	}
	if e.Deep {
		return e.Box().Pixels() * (4*e.Bands + 1)
	}
	return e.Box().Pixels() * (e.Bands + 1)
}

// A Reader reads examples for one model. It is safe for concurrent use.
type Reader struct {
	bands  int
	levels intensity.Levels
	images *decoded[Image]
	masks  *decoded[raster.Mask]
}

// New returns a reader that keeps up to budget bytes of what it has decoded.
func New(bands int, levels intensity.Levels, budget int) *Reader {
	// Images and masks share the budget, since their sizes differ with the bands and the type of the samples.
	shared := newRoom(budget)
	// The scale of a window is measured on its whole image, once for all the windows.
	scales := newDecoded(newRoom(math.MaxInt), func(whole *dataset.Example) (*intensity.Scale, int, error) {
		scale, err := levels.For(whole, nil)
		return &scale, 1, err
	})
	return &Reader{
		bands:  bands,
		levels: levels,
		images: newDecoded(shared, func(e *dataset.Example) (*Image, int, error) { return openImage(e, levels, scales) }),
		masks: newDecoded(shared, func(e *dataset.Example) (*raster.Mask, int, error) {
			mask, err := e.Mask()
			return &mask, len(mask.Labels), err
		}),
	}
}

// Bands is the number of channels that the model takes.
func (r *Reader) Bands() int { return r.bands }

// Key stands for the way in which it turns samples into fields.
func (r *Reader) Key() cache.Key {
	levels, _ := json.Marshal(r.levels) // levels that cannot be written are refused with their model
	return cache.KeyOf(fmt.Sprint(r.bands), string(levels))
}

// An Image is an example that is ready to be read. It is not decoded again while anything refers to it.
type Image struct {
	example *dataset.Example
	whole   *imageio.Image // nil if the example streams
	valid   raster.Mask    // over the whole; it has no Labels if every pixel has data
	scale   intensity.Scale
}

// Open returns an example's image.
func (r *Reader) Open(e *dataset.Example) (*Image, error) { return r.images.get(e) }

func openImage(e *dataset.Example, levels intensity.Levels, scales *decoded[intensity.Scale]) (m *Image, size int, err error) {
	m = &Image{example: e}
	if !e.Streams() {
		m.whole, err = e.Image()
		if err != nil {
			return nil, 0, err
		}
		m.valid = validity(m.whole, Whole(e).Frame)
		size = m.whole.Bytes() + len(m.valid.Labels)
	}
	if e.Whole() == e {
		m.scale, err = levels.For(e, m.whole)
		return m, size, m.named(err)
	}
	scale, err := scales.get(e.Whole())
	if err != nil {
		return nil, 0, m.named(err)
	}
	m.scale = *scale
	return m, size, nil
}

func (m *Image) named(err error) error {
	if err == nil {
		return nil
	}
	if m.example.Path == "" {
		return fmt.Errorf("%s: %w", m.example.Name, err)
	}
	return fmt.Errorf("%s: %w", m.example.Path, err)
}

// Unlike has a phrase for each way in which the image lies far outside the training data.
func (m *Image) Unlike() []string { return m.scale.Unlike }

// Preview returns the image for people to look at, with no side longer than maxSide.
func (m *Image) Preview(maxSide int) (*image.RGBA, error) {
	if m.whole == nil {
		return m.example.Preview(maxSide)
	}
	return m.whole.Preview(maxSide), nil
}

// Stored returns a box of the samples as the file has them. Do not write to it.
func (m *Image) Stored(box raster.Box) (*imageio.Image, error) {
	if m.whole == nil {
		return m.example.ReadImage(box)
	}
	return m.whole.Crop(box), nil
}

// Fill writes a view's pixels to a field over its frame.
func (m *Image) Fill(dst raster.Field, view feed.View) error {
	pixels, box := m.whole, view.Source()
	if pixels == nil {
		var err error
		pixels, box, err = m.readAround(box)
		if err != nil {
			return err
		}
	}
	return view.Pixels(dst, func(source raster.Field) error {
		_, err := m.scale.Fill(source, pixels, box)
		return m.named(err)
	})
}

// readAround reads a box, with the margin that stand-ins for its missing data
// come from if it has any, and says where the box lies in what was read.
func (m *Image) readAround(box raster.Box) (pixels *imageio.Image, within raster.Box, err error) {
	around := box
	pixels, err = m.example.ReadImage(around)
	if err == nil && pixels.HasData() != nil {
		around = box.Grow(raster.Point{X: intensity.Margin, Y: intensity.Margin}).Intersect(m.example.Box())
		pixels, err = m.example.ReadImage(around)
	}
	within.Min = raster.Point{X: box.Min.X - around.Min.X, Y: box.Min.Y - around.Min.Y}
	within.Max = raster.Point{X: within.Min.X + box.Width(), Y: within.Min.Y + box.Height(), Z: box.Depth()}
	return pixels, within, err
}

// Valid has a byte for each pixel of a piece's frame, 0 where there is no data. It is nil if all have data.
func (r *Reader) Valid(p Piece) ([]uint8, error) {
	if !p.Example.MayLackData {
		return nil, nil
	}
	m, err := r.Open(p.Example)
	if err != nil {
		return nil, err
	}
	source := m.valid
	if m.whole == nil {
		pixels, err := p.Example.ReadImage(p.Source())
		if err != nil {
			return nil, err
		}
		source = validity(pixels, p.Frame.WithBox(p.Source()))
	}
	if source.Labels == nil {
		return nil, nil
	}
	if valid := p.Labels(source).Labels; slices.Contains(valid, 0) {
		return valid, nil
	}
	return nil, nil
}

func validity(pixels *imageio.Image, over raster.Frame) raster.Mask {
	hasData, valid := pixels.HasData(), raster.Mask{Frame: over}
	if hasData != nil {
		valid.Labels = make([]uint8, len(hasData))
	}
	for pixel, has := range hasData {
		if has {
			valid.Labels[pixel] = 1
		}
	}
	return valid
}

// Mask returns a piece's truth, which is Ignored outside its core. Do not write to it.
func (r *Reader) Mask(p Piece) (raster.Mask, error) {
	source, err := r.sourceMask(p)
	if err != nil {
		return raster.Mask{}, err
	}
	mask := p.Labels(source)
	if p.Core != p.Frame.Box() {
		mask.Labels = slices.Clone(mask.Labels)
		feed.KeepCore(mask, p.Core)
	}
	return mask, nil
}

func (r *Reader) sourceMask(p Piece) (raster.Mask, error) {
	if p.Example.Streams() {
		mask, err := p.Example.ReadMask(p.Source())
		return raster.Mask{Frame: p.Frame.WithBox(p.Source()), Labels: mask.Labels}, err
	}
	mask, err := r.masks.get(p.Example)
	if err != nil {
		return raster.Mask{}, err
	}
	return raster.Mask{Frame: Whole(p.Example).Frame, Labels: mask.Labels}, nil
}
