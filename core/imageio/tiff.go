package imageio

import (
	"errors"
	"image"
	"image/color"
	"io"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

func tiffPages(f *File, src *io.SectionReader) ([]page, error) {
	file, err := tiff.Open(f.path, src)
	if err != nil {
		return nil, err
	}
	f.planes, f.isArray = 0, file.Shape != nil || file.FromMicroscopy()
	for _, p := range file.Pages {
		f.planes += planesOf(p)
	}
	f.saysVolume = file.SaysVolume()
	if file.IsOME() {
		f.stackKind = OME
	}
	t := tiffFile{file, f.reading}
	if t.reading.Axes == "" && t.reading.Dimensions == 3 && CheckAxes(strings.Replace(file.Axes, "S", "C", 1)) == nil {
		t.reading.Axes = strings.Replace(file.Axes, "S", "C", 1)
	}
	if t.hasRowsAsPages() {
		f.planes = 1
		return arrange([]page{t.joinRows()}, nil, t.reading.Axes)
	}
	before, _ := splitAxes(t.reading.Axes)
	images, err := file.Images()
	if before != "" && (!strings.Contains(before, "C") || err == nil && len(images[0].Channels) == 1) {
		pages, err := t.arrangePlanes()
		placeAsFileDoes(pages, images)
		return pages, err
	}
	if err != nil {
		return nil, err
	}
	pages := make([]page, len(images))
	for i, image := range images {
		var planes []page
		for _, p := range image.Channels {
			planes = append(planes, t.page(p, len(image.Channels) > 1))
			if !slices.Contains(f.parts, p.Path) {
				f.parts = append(f.parts, p.Path)
			}
		}
		pages[i] = joinChannels(planes)
		pages[i].volume, pages[i].Spacing = image.Volume, image.Spacing
		if t.hasSeveralAxes() {
			pages[i].volume = unknownVolume
		}
	}
	return arrange(pages, nil, strings.TrimPrefix(t.reading.Axes, before))
}

// placeAsFileDoes gives pages what their stated axes leave open, from the images that the file itself makes of them.
func placeAsFileDoes(pages []page, images []tiff.Image) {
	for i := 0; i < len(pages) && len(images) > 0; i++ {
		pages[i].Spacing = images[0].Spacing
		if pages[i].volume == unknownVolume && len(pages) == len(images) && images[0].Volume != images[len(images)-1].Volume {
			pages[i].volume = images[i].Volume
		}
	}
}

// hasSeveralAxes reports whether tifffile's shape spreads the pages over more than one axis.
func (t tiffFile) hasSeveralAxes() bool {
	return len(t.Shape) > 3 && len(t.Pages) > 1 && !slices.Contains(t.Shape[:len(t.Shape)-2], len(t.Pages))
}

// planesOf counts the parts of a page that are stored one after another.
func planesOf(p *tiff.Page) int {
	if p.Planar && !p.IsCMYK() {
		return p.Samples
	}
	return 1
}

// A tiffFile turns the directories of a TIFF into pages.
type tiffFile struct {
	*tiff.File
	reading Reading
}

// arrangePlanes follows the stated axes, whatever the file says.
func (t tiffFile) arrangePlanes() ([]page, error) {
	first, joins := t.Pages[0], strings.Contains(t.reading.Axes, "C") && !strings.HasSuffix(t.reading.Axes, "C")
	var planes []page
	for _, p := range t.Pages {
		if joins && (!p.IsLike(first) || planesOf(p) != planesOf(first)) {
			return nil, errors.New("its pages differ in size or type, so they cannot be channels")
		}
		if planesOf(p) > 1 {
			planes = append(planes, splitBands(t.page(p, true))...)
		} else {
			planes = append(planes, t.page(p, joins && len(t.Pages) > 1))
		}
	}
	sizes := []int{len(t.Pages), planesOf(first)}
	// The shape ends in the rows, the columns, and any bands that are stored together.
	for _, last := range []int{2, 3} {
		if n := len(t.Shape) - last; n > 0 && slices.Min(t.Shape) > 0 && slices.Max(t.Shape[:n]) <= len(planes) && product(t.Shape[:n]) == len(planes) {
			return arrange(planes, t.Shape[:n], t.reading.Axes)
		}
	}
	return arrange(planes, slices.DeleteFunc(sizes, func(size int) bool { return size == 1 }), t.reading.Axes)
}

// hasRowsAsPages recognises an array of shape (height, width, bands) that
// tifffile, unless told otherwise, saves as a very narrow page for each row.
func (t tiffFile) hasRowsAsPages() bool {
	const narrow = 24
	first := t.Pages[0]
	unlike := func(p *tiff.Page) bool { return p.Samples > 1 || p.Palette != nil || !p.IsLike(first) }
	if !slices.Equal(t.Shape, []int{len(t.Pages), first.Height, first.Width}) || slices.ContainsFunc(t.Pages, unlike) {
		return false
	}
	if before, after := splitAxes(t.reading.Axes); before+after != "" {
		return before == ""
	}
	return t.reading.Dimensions != 3 && first.Width <= min(narrow, first.Height-1, len(t.Pages)-1)
}

func (t tiffFile) joinRows() page {
	row := t.page(t.Pages[0], true)
	header := Header{Width: row.Height, Height: len(t.Pages), Bands: row.Width, Deep: row.Deep, MayLackData: t.Pages[0].Kind == npy.Float}
	return page{Header: header, decode: func(raster.Box, purpose) (*Stored, error) {
		s := &Stored{Image: Image{Width: header.Width, Height: header.Height, Bands: header.Bands}}
		for _, p := range t.Pages {
			part, err := t.page(p, true).decode(row.Box(), asChannel)
			if err != nil {
				return nil, err
			}
			s.Uint8, s.Uint16, s.Float = append(s.Uint8, part.Uint8...), append(s.Uint16, part.Uint16...), append(s.Float, part.Float...)
		}
		return s, nil
	}}
}

// A tiffPage says what a page's samples mean.
type tiffPage struct {
	*tiff.Page
	palette, tints []color.RGBA
	inverted       bool // as a picture
	outline        bool // as a picture, it has no data where it has no opacity
}

// page describes a page on its own, or as one channel among others, whose palette only tints it.
func (t tiffFile) page(stored *tiff.Page, isChannel bool) page {
	p := tiffPage{Page: stored, palette: stored.Palette, inverted: stored.Photometric == tiff.WhiteIsZero && stored.Samples == 1}
	// Maps use opacity for their outline. In a cut-out photograph it is part of the picture.
	p.outline = p.Alpha && p.IsMap() && !isChannel && t.reading.Bands != p.Samples
	if isChannel {
		p.palette = nil
	}
	if t.FromMicroscopy() && !t.reading.AsDisplayed {
		p.inverted = false
		if !isColourList(p.palette) {
			p.palette = nil
		}
		p.tints = stored.Palette
	}
	if p.palette == nil && p.Samples == 1 && p.Bits < 8 && !isChannel {
		p.palette = greyRamp(p.Bits)
	}
	made := page{Header: p.header(), decode: p.decode, indexed: p.palette != nil}
	for _, overview := range p.Overviews {
		made.overviews = append(made.overviews, t.page(overview, isChannel))
	}
	return made
}

// isColourList tells the palette of a photograph from a display table. Along a
// table, red, green and blue turn between rising and falling a few times in all.
// Along the palettes of photographs they do so a hundred times and more.
func isColourList(palette []color.RGBA) bool {
	const rounding, mostTurns = 2, 24
	var directions [3]int
	turns := 0
	for i := 1; i < len(palette); i++ {
		from, to := palette[i-1], palette[i]
		for band, step := range [3]int{int(to.R) - int(from.R), int(to.G) - int(from.G), int(to.B) - int(from.B)} {
			if max(step, -step) <= rounding {
				continue
			}
			if step*directions[band] < 0 {
				turns++
			}
			directions[band] = step
		}
	}
	return turns > mostTurns
}

func (p tiffPage) header() Header {
	h := Header{
		Width: p.Width, Height: p.Height, Bands: p.Samples, Orientation: Orientation(p.Orientation), Deep: !p.IsBytes(), Alpha: p.Alpha,
		MayLackData: p.Kind == npy.Float || p.NoData != nil || p.Sparse || p.Mask != nil || p.outline,
	}
	switch {
	case p.palette != nil:
		h.Bands = paletteBands(p.palette)
	case p.IsCMYK():
		h.Bands = 3
	case p.Alpha:
		h.Bands--
	}
	if !h.Orientation.Moves() { // a map's coordinates are those of its stored pixels
		h.Place = p.Place
	}
	// One strip or tile must be a part of the image, and a part that is easy to hold.
	const largestUnit = 64 << 20
	unit := p.Unit()
	if !h.Orientation.Moves() && (unit.X < p.Width || unit.Y < p.Height) && unit.X*unit.Y*p.Samples*p.Bits/8 <= largestUnit {
		h.ByBoxes, h.Unit = true, unit
	}
	return h
}

func (p tiffPage) decode(box raster.Box, use purpose) (s *Stored, err error) {
	s = &Stored{Image: Image{Width: box.Width(), Height: box.Height(), Bands: p.Samples}, Palette: p.palette, Tints: p.tints, Alpha: p.Alpha, Lossy: p.IsLossy()}
	switch {
	case p.IsBytes():
		s.Uint8, err = readTIFF[uint8](p, &s.Image, box.Plane(), use)
	case p.IsWords():
		s.Uint16, err = readTIFF[uint16](p, &s.Image, box.Plane(), use)
	default:
		s.Float, err = readTIFF[float32](p, &s.Image, box.Plane(), use)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case p.inverted && use == asPicture:
		invert(s.Uint8, p.Bits)
		invert(s.Uint16, p.Bits)
	case p.IsCMYK():
		s.Uint8, s.Uint16, s.Bands = inksToRGB(s.Uint8, p.Samples), inksToRGB(s.Uint16, p.Samples), 3
	case p.tints != nil && use == asMask:
		s.Palette = nil
	}
	return s, nil
}

func invert[T uint8 | uint16](samples []T, bits int) {
	for i := range samples {
		samples[i] ^= 1<<bits - 1
	}
}

// readTIFF returns the samples of an area, and marks in m the pixels without data.
func readTIFF[T sample](p tiffPage, m *Image, area image.Rectangle, use purpose) ([]T, error) {
	noData, tagged := noDataOf[T](p.Page)
	samples, absent, err := tiff.Read(p.Page, area, noData)
	if err != nil {
		return nil, err
	}
	if tagged && !covers(absent, area) {
		markNoData(p, m, samples, noData, use)
	}
	// Without a no-data value GDAL leaves out tiles of zeros, which in a mask are labels.
	if tagged || use != asMask {
		invalidateParts(m, area, absent)
	}
	if p.outline && use == asPicture {
		invalidateColour(m, samples[p.Samples-1:], []T{0})
	}
	if p.Mask == nil {
		return samples, nil
	}
	opacities, _, err := tiff.Read[uint8](p.Mask, area, 0)
	for pixel, opacity := range opacities {
		if opacity == 0 {
			m.invalidate(pixel)
		}
	}
	return samples, err
}
