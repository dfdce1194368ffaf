package tiff

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/potts/potts/core/geo"
)

// TileSide is the side of the tiles of labels that a [Writer] makes. Those of floats have half of it.
const TileSide = 512

// software marks the files whose description is a stamp.
const software = "potts"

// A Style says how a file stores labels.
type Style struct {
	Samples, Bits int
	Palette       []color.RGBA // if set, the colour of each stored value
	NoData        int          // the value, in every band, of pixels without data
	Float         bool         // samples are floats, and NaN is no data
	// Encode gives the samples of labels, the high byte of each first. If it is nil, pixels are given as such samples.
	Encode func(dst, labels []uint8)

	Place    *geo.Place // if set, the file is a GeoTIFF
	Metadata string     // GDAL's XML
}

// A Writer makes a tiled, compressed TIFF with overviews from rectangles of
// pixels. It holds only the tiles that it has got a part of, so its memory
// follows the image's width if rectangles come roughly row by row.
type Writer struct {
	out              io.WriterAt
	style            Style
	layout           layout
	side, pixelBytes int      // of a tile, and of a pixel as it is given
	levels           []*level // the full size, then each half as large as the one before

	mu  sync.Mutex // guards end and the levels' tiles
	end int64
}

type level struct {
	bounds         image.Rectangle
	side, across   int
	unfinished     map[int]*tile
	offsets, sizes []uint64
}

type tile struct {
	pixels  []uint8
	missing int // pixels
}

// stampRoom is left at the start of the file, with room for the directories, so
// that a reader finds both at once and a file that is cut short is still known.
const stampRoom = 12 << 10

// NewWriter starts a file. It is a BigTIFF only if it might pass 4 GB, since fewer programs read that.
func NewWriter(out io.WriterAt, width, height int, style Style) *Writer {
	w := &Writer{out: out, style: style, layout: classic, side: TileSide, pixelBytes: 1}
	if style.Encode == nil {
		w.pixelBytes = style.Samples * style.Bits / 8
	}
	if style.Float {
		w.side = TileSide / 2
	}
	if withOverviews := 2 * (width + w.side) * (height + w.side); withOverviews*style.Samples*style.Bits/8 > math.MaxUint32 {
		w.layout = big
	}
	for {
		across, down := (width+w.side-1)/w.side, (height+w.side-1)/w.side
		w.levels = append(w.levels, &level{
			bounds: image.Rect(0, 0, width, height), side: w.side, across: across, unfinished: map[int]*tile{},
			offsets: make([]uint64, across*down), sizes: make([]uint64, across*down),
		})
		if across*down == 1 && len(w.levels) > 1 {
			break
		}
		width, height = (width+1)/2, (height+1)/2
	}
	w.end = int64(len(w.head("")) + stampRoom)
	return w
}

// Write takes the pixels of a rectangle, row by row. It is safe for concurrent use.
func (w *Writer) Write(area image.Rectangle, pixels []uint8) error { return w.write(0, area, pixels) }

func (w *Writer) write(depth int, area image.Rectangle, pixels []uint8) error {
	l := w.levels[depth]
	for top := area.Min.Y / w.side * w.side; top < area.Max.Y; top += w.side {
		for left := area.Min.X / w.side * w.side; left < area.Max.X; left += w.side {
			bounds := image.Rect(left, top, left+w.side, top+w.side).Intersect(l.bounds)
			if finished := w.fill(l, bounds, area, pixels); finished != nil {
				if err := w.store(depth, bounds, finished); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *level) index(tile image.Rectangle) int {
	return tile.Min.Y/l.side*l.across + tile.Min.X/l.side
}

// fill copies pixels into the tile with the given bounds, and returns the tile's pixels if it is now full.
func (w *Writer) fill(l *level, bounds, area image.Rectangle, pixels []uint8) []uint8 {
	w.mu.Lock()
	defer w.mu.Unlock()
	t, size := l.unfinished[l.index(bounds)], w.pixelBytes
	if t == nil {
		t = &tile{make([]uint8, w.side*w.side*size), bounds.Dx() * bounds.Dy()}
		l.unfinished[l.index(bounds)] = t
	}
	part := bounds.Intersect(area)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := pixels[((y-area.Min.Y)*area.Dx()+part.Min.X-area.Min.X)*size:][:part.Dx()*size]
		copy(t.pixels[((y-bounds.Min.Y)*w.side+part.Min.X-bounds.Min.X)*size:], row)
	}
	t.missing -= part.Dx() * part.Dy()
	if t.missing != 0 {
		return nil
	}
	delete(l.unfinished, l.index(bounds))
	return t.pixels
}

// store writes a full tile, and hands every other pixel of it to the next overview.
func (w *Writer) store(depth int, bounds image.Rectangle, pixels []uint8) error {
	l, packed := w.levels[depth], w.compress(pixels)
	w.mu.Lock()
	at := w.end
	w.end += int64(len(packed))
	l.offsets[l.index(bounds)], l.sizes[l.index(bounds)] = uint64(at), uint64(len(packed))
	w.mu.Unlock()
	if _, err := w.out.WriteAt(packed, at); err != nil || depth == len(w.levels)-1 {
		return err
	}
	half, size := image.Rect(bounds.Min.X/2, bounds.Min.Y/2, (bounds.Max.X+1)/2, (bounds.Max.Y+1)/2), w.pixelBytes
	fewer := make([]uint8, half.Dx()*half.Dy()*size)
	for y := range half.Dy() {
		from, to := pixels[2*y*w.side*size:], fewer[y*half.Dx()*size:][:half.Dx()*size]
		for b := range size {
			for at := 0; at < len(to); at += size {
				to[at+b] = from[2*at+b]
			}
		}
	}
	return w.write(depth+1, half, fewer)
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // only a wrong level fails
	return w
}}

func (w *Writer) compress(labels []uint8) []byte {
	samples := labels
	if w.style.Encode != nil {
		samples = make([]byte, len(labels)*w.style.Samples*w.style.Bits/8)
		w.style.Encode(samples, labels)
	}
	var packed bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_, _ = compressor.Write(samples) // a buffer takes anything
	_ = compressor.Close()
	return packed.Bytes()
}

// Finish writes the directories, once every pixel has been written. The stamp may be empty.
func (w *Writer) Finish(stamp string) error {
	switch {
	case slices.Contains(w.levels[0].sizes, 0):
		return errors.New("some of its pixels have no labels")
	case len(stamp) >= stampRoom:
		return errors.New("its stamp is too long")
	}
	_, err := w.out.WriteAt(w.head(stamp), 0)
	return err
}

// head is the file's header and a directory for each level.
func (w *Writer) head(stamp string) []byte {
	file := w.layout.header()
	for depth := range w.levels {
		entries := w.entries(depth, stamp)
		next := len(file) + len(w.layout.encode(entries, 0, 0))
		if depth == len(w.levels)-1 {
			next = 0
		}
		file = append(file, w.layout.encode(entries, len(file), next)...)
	}
	return file
}

func (w *Writer) entries(depth int, stamp string) []entry {
	l, style := w.levels[depth], w.style
	photometric, noData, offsetType := BlackIsZero, strconv.Itoa(style.NoData), uint16(typeLong)
	switch {
	case style.Float:
		noData = "nan"
	case style.Palette != nil:
		photometric = Indexed
	case style.Samples == 3:
		photometric = RGB
	}
	if w.layout == big {
		offsetType = typeLong8
	}
	entries := []entry{
		numberEntry(tagSubfileType, typeLong, min(depth, subfileOverview)),
		numberEntry(tagWidth, typeLong, l.bounds.Dx()),
		numberEntry(tagHeight, typeLong, l.bounds.Dy()),
		numberEntry(tagBits, typeShort, slices.Repeat([]int{style.Bits}, style.Samples)...),
		numberEntry(tagCompression, typeShort, compressedDeflate),
		numberEntry(tagPhotometric, typeShort, int(photometric)),
		numberEntry(tagSamples, typeShort, style.Samples),
		numberEntry(tagPlanar, typeShort, 1),
		numberEntry(tagTileWidth, typeShort, w.side),
		numberEntry(tagTileHeight, typeShort, w.side),
		numberEntry(tagTileOffsets, offsetType, l.offsets...),
		numberEntry(tagTileSizes, offsetType, l.sizes...),
		textEntry(tagNoData, noData),
	}
	if depth == 0 {
		entries = append(entries, textEntry(tagDescription, stamp), textEntry(tagSoftware, software))
	}
	if depth == 0 && style.Place != nil {
		entries = append(append(entries, geoEntries(style.Place.Tags)...), textEntry(tagGDALMetadata, style.Metadata))
	}
	if style.Float {
		const formatFloat, unspecified = 3, 0
		entries = append(entries, numberEntry(tagSampleFormat, typeShort, slices.Repeat([]int{formatFloat}, style.Samples)...),
			numberEntry(tagExtraSamples, typeShort, slices.Repeat([]int{unspecified}, style.Samples-1)...))
	}
	if style.Palette != nil {
		const widen = 257
		n := 1 << style.Bits
		levels := make([]int, 3*n)
		for i, c := range style.Palette {
			levels[i], levels[n+i], levels[2*n+i] = widen*int(c.R), widen*int(c.G), widen*int(c.B)
		}
		entries = append(entries, numberEntry(tagColourMap, typeShort, levels...))
	}
	return entries
}

// ReadStamp returns the stamp that a [Writer] gave a file, or "". whole reports
// whether the file also has all its tiles.
func ReadStamp(src *io.SectionReader) (stamp string, whole bool) {
	l, at, err := readHeader(src)
	if err != nil {
		return "", false
	}
	first, _ := l.readDirectory(src, at) // a damaged one has no fields
	if first.text(src, tagSoftware) != software {
		return "", false
	}
	stamp = first.text(src, tagDescription)
	f, err := Open("", src)
	if err != nil {
		return stamp, false
	}
	// The smallest overview needs all the other tiles, so it is written last.
	last := slices.Concat(f.Pages[:1], f.Pages[0].Overviews)
	p := last[len(last)-1]
	_, err = p.chunks(src, image.Rect(0, 0, p.Width, p.Height))
	return stamp, err == nil
}
