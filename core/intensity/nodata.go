package intensity

import (
	"image"
	"slices"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// A pixel without data takes the levels of its mirror image about the nearest
// pixel that has some, so that texture runs on and no edge appears. Further out
// these fade into the image's median. Distances are in steps along rows and columns.
const (
	fadeStart, fadeEnd = 24, 48

	// Margin is how far from a pixel without data its stand-in may come from.
	Margin = 2 * fadeEnd
)

func (s Scale) scaleWithStandIns(dst raster.Field, pixels *imageio.Image, box raster.Box) error {
	around := box.Grow(raster.Point{X: Margin, Y: Margin}).Intersect(pixels.Box())
	wanted, perSlice := box.Plane().Sub(around.Plane().Min), box.Width()*box.Height()*dst.Channels
	medians := make([]float32, dst.Channels)
	for channel := range medians {
		medians[channel] = s.medians[channel%len(s.medians)]
	}
	for z := box.Min.Z; z < box.Max.Z; z++ {
		around.Min.Z, around.Max.Z = z, z+1
		out := dst.Data[(z-box.Min.Z)*perSlice:][:perSlice]
		for filled := copy(out, medians); filled < len(out); filled *= 2 {
			copy(out[filled:], out[:filled])
		}
		slice := levelPlane{size: around.Plane().Size(), channels: dst.Channels, valid: hasData(pixels, around)}
		if slice.valid != nil && !slices.Contains(slice.valid, true) {
			continue
		}
		slice.levels = make([]float32, around.Pixels()*dst.Channels)
		if err := s.scale(slice.levels, dst.Channels, pixels, around); err != nil {
			return err
		}
		slice.drawOver(out, wanted)
	}
	return nil
}

// hasData is [imageio.Image.HasData] for a box, of which it copies no more than it must.
func hasData(m *imageio.Image, box raster.Box) []bool {
	if m.Valid == nil && m.Float == nil {
		return nil
	}
	marks := *m
	marks.Uint8, marks.Uint16 = nil, nil
	return marks.Crop(box).HasData()
}

// A levelPlane is the levels of one slice around a box.
type levelPlane struct {
	size     image.Point
	channels int
	levels   []float32
	valid    []bool // nil if all are
}

func (p levelPlane) hasData(at image.Point) bool {
	return at.In(image.Rectangle{Max: p.size}) && (p.valid == nil || p.valid[at.Y*p.size.X+at.X])
}

// drawOver writes a part of the plane over the medians, with stand-ins for the pixels without data.
func (p levelPlane) drawOver(dst []float32, part image.Rectangle) {
	nearest := p.nearestWithData()
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := dst[(y-part.Min.Y)*part.Dx()*p.channels:]
		for x := part.Min.X; x < part.Max.X; {
			here, step, out := image.Pt(x, y), nearest[y*p.size.X+x], row[(x-part.Min.X)*p.channels:]
			run := 1 // of pixels that are alike in having data, or in being far from any
			for x+run < part.Max.X && nearest[y*p.size.X+x+run] == step && (step == offset{} || step == tooFar) {
				run++
			}
			x += run
			switch step {
			case tooFar:
			case offset{}:
				copy(out, p.levels[(y*p.size.X+here.X)*p.channels:][:run*p.channels])
			default:
				p.blendStandIn(out, here, step)
			}
		}
	}
}

// blendStandIn draws the stand-in for one pixel over its medians.
func (p levelPlane) blendStandIn(dst []float32, here image.Point, toNearest offset) {
	source := here.Add(toNearest.point().Mul(2))
	if !p.hasData(source) {
		source = here.Add(toNearest.point())
	}
	fade := max(0, float32(toNearest.length()-fadeStart)/(fadeEnd-fadeStart))
	for channel, level := range p.levels[(source.Y*p.size.X+source.X)*p.channels:][:p.channels] {
		dst[channel] = (1-fade)*level + fade*dst[channel]
	}
}

// An offset leads from one pixel to another.
type offset struct{ x, y int8 }

var tooFar = offset{y: fadeEnd}

func (o offset) length() int        { return int(max(o.x, -o.x)) + int(max(o.y, -o.y)) }
func (o offset) point() image.Point { return image.Pt(int(o.x), int(o.y)) }

// nearestWithData is a distance transform, first along columns and then along rows.
// A tie goes to the same side wherever the plane is cut. From fadeEnd on, it gives tooFar.
func (p levelPlane) nearestWithData() []offset {
	width := p.size.X
	nearest := make([]offset, width*p.size.Y)
	for i, ok := range p.valid {
		if !ok {
			nearest[i] = tooFar
		}
	}
	for i := width; i < len(nearest); i++ {
		nearest[i].shorten(nearest[i-width], offset{y: -1})
	}
	for i := len(nearest) - width - 1; i >= 0; i-- {
		nearest[i].shorten(nearest[i+width], offset{y: 1})
	}
	for row := range slices.Chunk(nearest, width) {
		for x := 1; x < width; x++ {
			row[x].shorten(row[x-1], offset{x: -1})
		}
		for x := width - 2; x >= 0; x-- {
			row[x].shorten(row[x+1], offset{x: 1})
		}
	}
	return nearest
}

// shorten takes the way through a neighbour, one step away, if that is shorter.
func (o *offset) shorten(neighbours, step offset) {
	if *o != neighbours && neighbours.length()+1 < o.length() {
		*o = offset{neighbours.x + step.x, neighbours.y + step.y}
	}
}
