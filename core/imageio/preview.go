package imageio

import (
	"image"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// Preview is [Image.Preview] for a source of any size, in little memory. It reads
// an overview if the file has one, and otherwise goes through the image by blocks. A volume shows its middle slice.
func Preview(source Source, maxSide int) (*image.RGBA, error) {
	header := source.Header()
	if header.Depth > 1 {
		slice, err := source.Read(raster.WholeVolume(header.Width, header.Height, header.Depth).Slice(header.Depth / 2).Box())
		if err != nil {
			return nil, err
		}
		return slice.Preview(maxSide), nil
	}
	for _, overview := range Overviews(source) {
		if side := max(overview.Header().Width, overview.Header().Height); side >= maxSide && side < max(source.Header().Width, source.Header().Height) {
			source = overview
		}
	}
	// Picking more pixels than are shown leaves some to average.
	const leastPicked = 2048
	m, err := pick(source, max(maxSide, leastPicked))
	if err != nil {
		return nil, err
	}
	return m.preview(PreviewSize(header.Width, header.Height, maxSide)), nil
}

// PreviewSize is a size shrunk, if need be, to have no side over maxSide.
func PreviewSize(width, height, maxSide int) image.Point {
	if side := max(width, height); side > maxSide {
		return image.Pt(max(1, (width*maxSide+side/2)/side), max(1, (height*maxSide+side/2)/side))
	}
	return image.Pt(width, height)
}

// pick reads evenly spaced pixels of a large image, and all of a small one.
func pick(source Source, maxSide int) (*Image, error) {
	h := source.Header()
	blocks := h.Blocks(BlockPixels)
	if len(blocks) == 1 {
		return source.Read(blocks[0])
	}
	size := PreviewSize(h.Width, h.Height, maxSide)
	picked := &Image{Width: size.X, Height: size.Y}
	// first is the first picked column or row that lies at or after one of the image's.
	first := func(at, picks, length int) int { return (at*picks + length - 1) / length }
	for _, block := range blocks {
		part := raster.Rect(first(block.Min.X, size.X, h.Width), first(block.Min.Y, size.Y, h.Height),
			first(block.Max.X, size.X, h.Width), first(block.Max.Y, size.Y, h.Height))
		m, err := source.Read(block)
		if err != nil {
			return nil, err
		}
		picked.Bands = m.Bands
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x := part.Min.X; x < part.Max.X; x++ {
				picked.setPixel(y*size.X+x, m, (y*h.Height/size.Y-block.Min.Y)*m.Width+x*h.Width/size.X-block.Min.X)
			}
		}
	}
	return picked, nil
}

// setPixel copies a pixel of another image, and makes room for samples of its type.
func (m *Image) setPixel(pixel int, from *Image, fromPixel int) {
	switch {
	case from.Uint8 != nil:
		copyPixel(m, &m.Uint8, pixel, from.Uint8[fromPixel*m.Bands:])
	case from.Uint16 != nil:
		copyPixel(m, &m.Uint16, pixel, from.Uint16[fromPixel*m.Bands:])
	default:
		copyPixel(m, &m.Float, pixel, from.Float[fromPixel*m.Bands:])
	}
	if from.Valid != nil && !from.Valid[fromPixel] {
		m.invalidate(pixel)
	}
}

func copyPixel[T sample](m *Image, samples *[]T, pixel int, from []T) {
	if *samples == nil {
		*samples = make([]T, m.Width*m.Height*m.Bands)
	}
	copy((*samples)[pixel*m.Bands:], from[:m.Bands])
}

// Preview returns the image for people to look at, shrunk by averaging if a side
// is over maxSide. Deep samples are stretched, an image of many bands shows its
// first three, and pixels without data are black.
func (m *Image) Preview(maxSide int) *image.RGBA {
	return m.Slice(m.Box().Depth() / 2).preview(PreviewSize(m.Width, m.Height, maxSide))
}

func (m *Image) preview(size image.Point) *image.RGBA {
	out, valid := image.NewRGBA(image.Rectangle{Max: size}), m.HasData()
	switch {
	case m.Uint16 != nil:
		shrink(out, m, m.Uint16, m.displayRanges(valid))
	case m.Float != nil:
		shrink(out, m, m.Float, m.displayRanges(valid))
	default:
		shrink(out, m, m.Uint8, []displayRange{{0, 255}})
	}
	for pixel := 0; valid != nil && pixel < size.X*size.Y; pixel++ {
		if x, y := pixel%size.X*m.Width/size.X, pixel/size.X*m.Height/size.Y; !valid[y*m.Width+x] {
			clear(out.Pix[4*pixel:][:3])
		}
	}
	return out
}

func shrink[T sample](out *image.RGBA, m *Image, samples []T, ranges []displayRange) {
	width, height := out.Rect.Dx(), out.Rect.Dy()
	shown := [3]int{0, 1, 2}
	if m.Bands < 3 {
		shown = [3]int{0, m.Bands - 1, 0}
	}
	columns := make([]float32, m.Width*m.Bands) // sums over the rows of one output row
	for y := range height {
		top := y * m.Height / height
		bottom := max(top+1, (y+1)*m.Height/height)
		clear(columns)
		for row := top; row < bottom; row++ {
			for i, v := range samples[row*len(columns):][:len(columns)] {
				columns[i] += float32(v)
			}
		}
		for x := range width {
			left := x * m.Width / width
			right := max(left+1, (x+1)*m.Width/width)
			pixel := out.Pix[y*out.Stride+4*x:][:4]
			for channel, band := range shown {
				var sum float32
				for column := left; column < right; column++ {
					sum += columns[column*m.Bands+band]
				}
				mean := sum / float32((right-left)*(bottom-top))
				pixel[channel] = ranges[band%len(ranges)].shade(mean)
			}
			pixel[3] = 255
		}
	}
}

// A displayRange is the samples that show as black and as white.
type displayRange struct{ black, white float32 }

func (r displayRange) shade(v float32) uint8 {
	switch {
	case v >= r.white:
		return 255
	case v > r.black:
		return uint8(255*(v-r.black)/(r.white-r.black) + 0.5)
	}
	return 0
}

func (m *Image) displayRanges(valid []bool) []displayRange {
	ranges := make([]displayRange, min(m.Bands, 3))
	for band := range ranges {
		ranges[band].black, ranges[band].white, _ = m.UsualRange(band, valid)
	}
	return ranges
}

// UsualRange spans all but the darkest and brightest thousandth of a band's valid pixels, and reports whether those differ at all.
func (m *Image) UsualRange(band int, valid []bool) (black, white float32, varies bool) {
	const looks = 1 << 14
	var values []float32
	for pixel := range m.Scattered(looks) {
		if valid == nil || valid[pixel] {
			values = append(values, m.Sample(pixel, band))
		}
	}
	if len(values) == 0 {
		return 0, 0, false
	}
	slices.Sort(values)
	last, cut := len(values)-1, len(values)/1000
	return values[cut], values[last-cut], values[0] < values[last]
}
