package imageio

import "github.com/potts/potts/core/imageio/internal/tiff"

// An Orientation is an EXIF code, 1 to 8, for how stored pixels are to be
// turned or mirrored for viewing. Any other number leaves them as they are.
type Orientation int

func exifOrientation(exif []byte) Orientation { return Orientation(tiff.ExifOrientation(exif)) }

// Moves reports whether the orientation changes anything.
func (o Orientation) Moves() bool { return o >= 2 && o <= 8 }

// Transposes reports whether the orientation swaps width and height.
func (o Orientation) Transposes() bool { return o >= 5 && o <= 8 }

// Turned returns the image as it is to be viewed.
func (m Image) Turned(o Orientation) Image {
	if !o.Moves() {
		return m
	}
	m.Uint8, m.Uint16, m.Float = turn(m.Uint8, m, o), turn(m.Uint16, m, o), turn(m.Float, m, o)
	m.Valid = turn(m.Valid, Image{Width: m.Width, Height: m.Height, Bands: 1}, o)
	if o.Transposes() {
		m.Width, m.Height = m.Height, m.Width
	}
	return m
}

func turn[T any](src []T, m Image, o Orientation) []T {
	if src == nil {
		return nil
	}
	// The viewed pixel (x, y) is stored at first + x*across + y*down.
	first, across, down := 0, m.Bands, m.Width*m.Bands
	if o == 2 || o == 3 || o == 7 || o == 8 {
		first, across = first+(m.Width-1)*across, -across
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		first, down = first+(m.Height-1)*down, -down
	}
	width, height := m.Width, m.Height
	if o.Transposes() {
		width, height, across, down = height, width, down, across
	}
	const strip = 64 // columns at a time, so that the rows being read stay in cache
	dst := make([]T, len(src))
	for left := 0; left < width; left += strip {
		for y := range height {
			from, to := first+left*across+y*down, (y*width+left)*m.Bands
			for range min(strip, width-left) {
				for band := range m.Bands {
					dst[to+band] = src[from+band]
				}
				from, to = from+across, to+m.Bands
			}
		}
	}
	return dst
}
