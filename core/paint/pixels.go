package paint

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// tileSide is in pixels of the tile. At level n, each of those stands for 2ⁿ × 2ⁿ of the picture.
const tileSide = 512

// pixels reads pictures, and keeps what is slow to read again.
type pixels struct {
	decoded *cache[int, *imageio.Image]     // whole pictures
	shrunk  *cache[tileKey, *imageio.Image] // tiles above level 0
	windows *cache[windowKey, crop]
	ranges  sync.Map // a []span for each imageFile
}

type tileKey struct {
	picture, level int
	at             image.Point
}

type windowKey struct {
	picture int
	area    image.Rectangle
}

// A crop is a part of a picture, as an image of its own.
type crop struct {
	image *potts.Image
	bytes int
}

func (c crop) Bytes() int { return c.bytes }

func newPixels(budget int) *pixels {
	return &pixels{
		decoded: newCache[int, *imageio.Image](budget / 4),
		shrunk:  newCache[tileKey, *imageio.Image](budget / 2),
		windows: newCache[windowKey, crop](budget / 4),
	}
}

func (x *pixels) read(ctx context.Context, p *picture, area image.Rectangle) (*imageio.Image, error) {
	if p.Streams() {
		return p.ReadImage(boxOf(area))
	}
	whole, err := x.decoded.get(ctx, p.id, p.Image)
	if err != nil {
		return nil, err
	}
	return whole.Crop(boxOf(area)), nil
}

func (x *pixels) crop(ctx context.Context, p *picture, area image.Rectangle) (crop, error) {
	part, err := x.read(ctx, p, area)
	if err != nil {
		return crop{}, err
	}
	example := dataset.NewExample(p.Name, part, nil)
	example.Path = p.Path // so that it keeps its name, under which an engine stores its features
	return crop{potts.FromExample(example), part.Bytes()}, nil
}

// window is a crop that will be needed again.
func (x *pixels) window(ctx context.Context, p *picture, area image.Rectangle) (crop, error) {
	return x.windows.get(ctx, windowKey{p.id, area}, func() (crop, error) { return x.crop(ctx, p, area) })
}

// tileArea is the part of a picture that a tile shows. It is empty if there is no such tile.
func tileArea(p *picture, level int, at image.Point) image.Rectangle {
	side := tileSide << level
	return image.Rect(0, 0, side, side).Add(at.Mul(side)).Intersect(p.bounds())
}

// tile returns the samples of a tile. They come from the file's overview of that scale, or else each is the mean of four in the level below.
func (x *pixels) tile(ctx context.Context, p *picture, level int, at image.Point) (*imageio.Image, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	area := tileArea(p, level, at)
	if level == 0 {
		return x.read(ctx, p, area)
	}
	return x.shrunk.get(ctx, tileKey{p.id, level, at}, func() (*imageio.Image, error) {
		size := shrunk(area, 1<<level)
		out := &imageio.Image{Width: size.X, Height: size.Y, Bands: p.Bands, Float: make([]float32, size.X*size.Y*p.Bands)}
		if overview := overviewFor(p, level); overview != nil {
			return out, pickFrom(out, overview, p, area.Min, level)
		}
		for _, quarter := range []image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
			child := at.Mul(2).Add(quarter)
			if tileArea(p, level-1, child).Empty() {
				continue
			}
			below, err := x.tile(ctx, p, level-1, child)
			if err != nil {
				return nil, err
			}
			halve(out, quarter.Mul(tileSide/2), below)
		}
		return out, nil
	})
}

// halve writes an image at half its size into a float one. Pixels without data become NaN.
func halve(out *imageio.Image, corner image.Point, m *imageio.Image) {
	valid := m.HasData()
	for y := 0; y < m.Height; y += 2 {
		for x := 0; x < m.Width; x += 2 {
			first, right, down := y*m.Width+x, min(1, m.Width-1-x), min(1, m.Height-1-y)*m.Width
			hasData := valid == nil || valid[first] && valid[first+right] && valid[first+down] && valid[first+down+right]
			samples := out.Float[((corner.Y+y/2)*out.Width+corner.X+x/2)*out.Bands:][:out.Bands]
			for band := range samples {
				samples[band] = (m.Sample(first, band) + m.Sample(first+right, band) + m.Sample(first+down, band) + m.Sample(first+down+right, band)) / 4
				if !hasData {
					samples[band] = float32(math.NaN())
				}
			}
		}
	}
}

// A span is the samples that show as black and as white.
type span struct{ black, white float32 }

// spans has each band's usual range: all of it for 8 bits, and otherwise all but the darkest and brightest
// thousandth. The slices of a stack share those of the middle one, and a very large picture has those of its middle.
func (x *pixels) spans(ctx context.Context, p *picture) ([]span, error) {
	const reach = 1024
	spans := slices.Repeat([]span{{0, math.MaxUint8}}, p.Bands)
	if !p.Deep {
		return spans, nil
	}
	if middle := p.file.pictures[len(p.file.pictures)/2]; middle.Deep && middle.Bands == p.Bands {
		p = middle
	}
	if known, found := x.ranges.Load(p); found {
		return known.([]span), nil
	}
	area := p.bounds()
	if p.Streams() {
		centre := area.Max.Div(2)
		area = image.Rectangle{centre, centre}.Inset(-reach).Intersect(area)
	}
	m, err := x.read(ctx, p, area)
	if err != nil {
		return nil, err
	}
	valid := m.HasData()
	for band := range spans {
		if black, white, varies := m.UsualRange(band, valid); varies {
			spans[band] = span{black, white}
		}
	}
	x.ranges.Store(p, spans)
	return spans, nil
}

// A look says how a picture is shown.
type look struct {
	bands    [3]int // for red, green and blue
	contrast span   // in shares of each band's usual range
}

// render returns red, green, blue and opacity for each pixel. Those without data are transparent.
func (l look) render(m *imageio.Image, spans []span) []uint8 {
	rgba, valid := make([]uint8, 4*m.Width*m.Height), m.HasData()
	for channel, band := range l.bands {
		usual := spans[band].white - spans[band].black
		black, width := spans[band].black+l.contrast.black*usual, (l.contrast.white-l.contrast.black)*usual
		gain := math.MaxUint8 / max(width, 1e-30)
		for pixel := range m.Width * m.Height {
			if valid == nil || valid[pixel] {
				rgba[4*pixel+channel] = uint8(min(max((m.Sample(pixel, band)-black)*gain+0.5, 0), math.MaxUint8))
				rgba[4*pixel+3] = math.MaxUint8
			}
		}
	}
	return rgba
}
