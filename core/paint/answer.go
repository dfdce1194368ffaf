package paint

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/potts/potts"
	"github.com/potts/potts/sdk/raster"
)

// An answer is a model's labels for an area, with their probabilities in 255ths.
type answer struct {
	area          image.Rectangle
	values        []uint8
	probabilities []uint8 // for each pixel, one for each of the model's labels
}

func (a *answer) Bytes() int { return len(a.values) + len(a.probabilities) }

type answerKey struct {
	model, picture int
	block          image.Point
}

// The user's pipeline labels a picture in blocks, which are kept. Up to the size
// that `potts predict` labels uncut, a picture is one block, and so has that command's labels.
const blockSide, oneBlockPixels = 1024, 3 << 20

// answer labels an area. It may leave out the probabilities unless they are wanted. The caller may change the result.
func (p *Painter) answer(ctx context.Context, model *trained, on *picture, area image.Rectangle, withProbabilities bool) (*answer, error) {
	if model.isSketch {
		frame := withHalo(on, area)
		seen, err := p.pixels.window(ctx, on, frame)
		if err != nil {
			return nil, err
		}
		return model.predict(ctx, seen.image, raster.Point{X: frame.Min.X, Y: frame.Min.Y}, area, withProbabilities)
	}
	side := blockSide
	if on.Box().Pixels() <= oneBlockPixels {
		side = max(on.Width, on.Height)
	}
	whole := &answer{area, make([]uint8, pixelsIn(area)), make([]uint8, pixelsIn(area)*len(model.Classes()))}
	for y := area.Min.Y / side; y*side < area.Max.Y; y++ {
		for x := area.Min.X / side; x*side < area.Max.X; x++ {
			block, err := p.answers.get(ctx, answerKey{model.id, on.id, image.Pt(x, y)}, func() (*answer, error) {
				page, slice, err := model.open(on)
				if err != nil {
					return nil, err
				}
				return model.predict(ctx, page, raster.Point{Z: -slice}, image.Rect(x*side, y*side, (x+1)*side, (y+1)*side).Intersect(on.bounds()), true)
			})
			if err != nil {
				return nil, err
			}
			paste(whole.values, area, block.values, block.area)
			paste(whole.probabilities, area, block.probabilities, block.area)
		}
	}
	return whole, nil
}

// open reads a picture as the model's training images were read. If that gives a volume, it also says which slice the picture is.
func (t *trained) open(p *picture) (seen *potts.Image, slice int, err error) {
	if len(p.Listing().BandPaths) > 0 {
		return potts.FromExample(p.Example), 0, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.opened != p.file {
		pages, err := t.OpenImages(p.Path)
		if err != nil {
			return nil, 0, err
		}
		t.opened, t.pages = p.file, pages
	}
	if volume := t.pages[0]; volume.Box().Depth() > 1 {
		if len(t.pages) == 1 && volume.Box().Depth() == len(p.file.pictures) && !volume.IsTurned() {
			return volume, p.page, nil
		}
		return potts.FromExample(p.Example), 0, nil
	}
	if p.page >= len(t.pages) {
		return nil, 0, refusal("%s has changed; start potts paint again", p.Path)
	}
	return t.pages[p.page], 0, nil
}

// predict labels an area of a picture, from an image whose corner lies at origin in it.
func (t *trained) predict(ctx context.Context, seen *potts.Image, origin raster.Point, area image.Rectangle, withProbabilities bool) (*answer, error) {
	box := boxOf(area.Sub(image.Pt(origin.X, origin.Y)))
	box.Min.Z, box.Max.Z = -origin.Z, 1-origin.Z
	predicted, err := t.Predict(ctx, seen, potts.Query{Box: box, Probabilities: withProbabilities, KeepFeatures: t.isSketch})
	if err != nil {
		return nil, err
	}
	a := &answer{area, make([]uint8, len(predicted.Labels)), make([]uint8, len(predicted.Probabilities.Data))}
	for i, label := range predicted.Labels {
		a.values[i] = t.values[label]
	}
	for i, probability := range predicted.Probabilities.Data {
		if probability > 0 { // and so not NaN
			a.probabilities[i] = uint8(probability*math.MaxUint8 + 0.5)
		}
	}
	return a, nil
}

func (a *answer) probabilitiesAt(pixel int) []uint8 {
	labels := len(a.probabilities) / len(a.values)
	return a.probabilities[pixel*labels:][:labels]
}

// uncertainty is 255 where the two likeliest classes are level, and 0 where one is certain or there is no data.
func (a *answer) uncertainty(pixel int) uint8 {
	if a.values[pixel] == potts.Unlabelled {
		return 0
	}
	var first, second uint8
	for _, probability := range a.probabilitiesAt(pixel) {
		first, second = max(first, probability), max(second, min(first, probability))
	}
	return math.MaxUint8 - (first - second)
}

// What the page can show of an answer, beside the probability of the class with some value.
const showValues, showUncertainty = -1, -2

// plane has one byte of what is shown for each square of step pixels.
func (a *answer) plane(model *trained, shown, step int) []uint8 {
	if shown == showValues && step == 1 {
		return a.values
	}
	size, label := shrunk(a.area, step), slices.Index(model.values, uint8(shown))
	out := make([]uint8, 0, size.X*size.Y)
	for y := range size.Y {
		for x := range size.X {
			var value uint8
			switch pixel := (y*a.area.Dx() + x) * step; {
			case shown == showValues:
				value = a.values[pixel]
			case shown == showUncertainty:
				value = a.uncertainty(pixel)
			case label >= 0 && label < len(a.probabilitiesAt(pixel)):
				value = a.probabilitiesAt(pixel)[label]
			}
			out = append(out, value)
		}
	}
	return out
}
