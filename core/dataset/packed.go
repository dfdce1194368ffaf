package dataset

import (
	"image"

	"github.com/potts/potts/internal/pack"
	"github.com/potts/potts/sdk/raster"
)

const packedSide = 256

// packedLabels keeps labels in compressed squares, so that a mask which
// can only be decoded whole gives boxes quickly and takes little memory.
type packedLabels struct {
	bounds  image.Rectangle
	squares map[raster.Point][]byte // by their top left corners
}

func packLabels(mask raster.Mask) *packedLabels {
	p := &packedLabels{image.Rect(0, 0, mask.Width, mask.Height), map[raster.Point][]byte{}}
	var plain []byte
	for z := range mask.Slices() {
		for _, square := range p.squaresIn(p.bounds) {
			plain = plain[:0]
			for y := square.Min.Y; y < square.Max.Y; y++ {
				plain = append(plain, mask.Labels[(z*mask.Height+y)*mask.Width:][square.Min.X:square.Max.X]...)
			}
			p.squares[raster.Point{X: square.Min.X, Y: square.Min.Y, Z: z}] = pack.Compress(plain)
		}
	}
	return p
}

func (p *packedLabels) squaresIn(area image.Rectangle) (squares []image.Rectangle) {
	for y := area.Min.Y / packedSide * packedSide; y < area.Max.Y; y += packedSide {
		for x := area.Min.X / packedSide * packedSide; x < area.Max.X; x += packedSide {
			squares = append(squares, image.Rect(x, y, x+packedSide, y+packedSide).Intersect(p.bounds))
		}
	}
	return squares
}

func (p *packedLabels) read(box raster.Box) ([]uint8, error) {
	area, labels, buffer := box.Plane(), make([]uint8, box.Pixels()), make([]byte, packedSide*packedSide)
	for z := range box.Depth() {
		for _, square := range p.squaresIn(area) {
			plain, err := pack.Expand(buffer[:0], p.squares[raster.Point{X: square.Min.X, Y: square.Min.Y, Z: box.Min.Z + z}])
			if err != nil {
				return nil, err
			}
			shared := square.Intersect(area)
			for y := shared.Min.Y; y < shared.Max.Y; y++ {
				row := plain[(y-square.Min.Y)*square.Dx()+shared.Min.X-square.Min.X:][:shared.Dx()]
				copy(labels[(z*area.Dy()+y-area.Min.Y)*area.Dx()+shared.Min.X-area.Min.X:], row)
			}
		}
	}
	return labels, nil
}
