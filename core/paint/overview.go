package paint

import (
	"image"
	"math"

	"github.com/potts/potts/core/imageio"
)

// overviewFor returns the file's own copy of a picture that is as fine as a level, and less than twice so. It is nil if there is none.
func overviewFor(p *picture, level int) imageio.Source {
	for _, overview := range p.Overviews() {
		if h := overview.Header(); h.Bands == p.Bands && h.Width >= p.Width>>level && h.Width < p.Width>>(level-1) {
			return overview
		}
	}
	return nil
}

// pickFrom gives each pixel of a tile the overview's pixel that lies under its middle. corner is the tile's, in the picture.
func pickFrom(tile *imageio.Image, overview imageio.Source, p *picture, corner image.Point, level int) error {
	h := overview.Header()
	under := func(x, y int) image.Point {
		middle := corner.Add(image.Pt(2*x+1, 2*y+1).Mul(1 << (level - 1)))
		return image.Pt(min(middle.X*h.Width/p.Width, h.Width-1), min(middle.Y*h.Height/p.Height, h.Height-1))
	}
	area := image.Rectangle{under(0, 0), under(tile.Width-1, tile.Height-1).Add(image.Pt(1, 1))}
	m, err := overview.Read(boxOf(area))
	if err != nil {
		return err
	}
	valid := m.HasData()
	for pixel := range tile.Width * tile.Height {
		at := under(pixel%tile.Width, pixel/tile.Width).Sub(area.Min)
		from, samples := at.Y*m.Width+at.X, tile.Float[pixel*tile.Bands:][:tile.Bands]
		for band := range samples {
			samples[band] = m.Sample(from, band)
			if valid != nil && !valid[from] {
				samples[band] = float32(math.NaN())
			}
		}
	}
	return nil
}
