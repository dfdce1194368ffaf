package intensity

import (
	"image"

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
	slice := levelPlane{size: around.Plane().Size(), channels: dst.Channels, medians: s.medians}
	slice.levels = make([]float32, around.Width()*around.Height()*dst.Channels)
	wanted, perSlice := box.Plane().Sub(around.Plane().Min), box.Width()*box.Height()*dst.Channels
	for z := box.Min.Z; z < box.Max.Z; z++ {
		around.Min.Z, around.Max.Z = z, z+1
		if err := s.scale(slice.levels, dst.Channels, pixels, around); err != nil {
			return err
		}
		slice.valid = pixels.Crop(around).HasData()
		slice.copyTo(dst.Data[(z-box.Min.Z)*perSlice:], wanted)
	}
	return nil
}

// A levelPlane is the levels of one slice around a box.
type levelPlane struct {
	size     image.Point
	channels int
	levels   []float32
	valid    []bool // nil if all are
	medians  []float32
}

func (p levelPlane) hasData(at image.Point) bool {
	return at.In(image.Rectangle{Max: p.size}) && (p.valid == nil || p.valid[at.Y*p.size.X+at.X])
}

func (p levelPlane) at(at image.Point) []float32 {
	return p.levels[(at.Y*p.size.X+at.X)*p.channels:][:p.channels]
}

// copyTo writes a part of the plane, with stand-ins for the pixels without data.
func (p levelPlane) copyTo(dst []float32, part image.Rectangle) {
	nearest := p.nearestWithData()
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			here, step := image.Pt(x, y), nearest[y*p.size.X+x]
			out := dst[:p.channels]
			dst = dst[p.channels:]
			if step.length() == 0 {
				copy(out, p.at(here))
				continue
			}
			source, fade := here, min(1, max(0, float32(step.length()-fadeStart)/(fadeEnd-fadeStart)))
			if fade < 1 {
				source = here.Add(step.point().Mul(2))
				if !p.hasData(source) {
					source = here.Add(step.point())
				}
			}
			for channel, level := range p.at(source) {
				out[channel] = (1-fade)*level + fade*p.medians[channel%len(p.medians)]
			}
		}
	}
}

// An offset leads from one pixel to another.
type offset struct{ x, y int8 }

func (o offset) length() int        { return int(max(o.x, -o.x)) + int(max(o.y, -o.y)) }
func (o offset) point() image.Point { return image.Pt(int(o.x), int(o.y)) }

// nearestWithData is a distance transform, first along columns and then along rows.
// A tie goes to the same side wherever the plane is cut. Beyond fadeEnd, it gives only that length.
func (p levelPlane) nearestWithData() []offset {
	width := p.size.X
	nearest := make([]offset, width*p.size.Y)
	for i, ok := range p.valid {
		if !ok {
			nearest[i].y = fadeEnd
		}
	}
	// improve tries the way through a neighbour.
	improve := func(i int, neighbour offset) {
		if nearest[i] == (offset{}) {
			return
		}
		way := nearest[i+int(neighbour.y)*width+int(neighbour.x)]
		if way.length()+1 < nearest[i].length() {
			nearest[i] = offset{way.x + neighbour.x, way.y + neighbour.y}
		}
	}
	for i := width; i < len(nearest); i++ {
		improve(i, offset{y: -1})
	}
	for i := len(nearest) - width - 1; i >= 0; i-- {
		improve(i, offset{y: 1})
	}
	for first := 0; first < len(nearest); first += width {
		for i := first + 1; i < first+width; i++ {
			improve(i, offset{x: -1})
		}
		for i := first + width - 2; i >= first; i-- {
			improve(i, offset{x: 1})
		}
	}
	return nearest
}
