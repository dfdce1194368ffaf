package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// TileSide is the side of the tiles that a [Writer] makes.
const TileSide = 512

// software marks the files whose description is a stamp.
const software = "potts"

// A Style says how a file stores labels.
type Style struct {
	Samples, Bits int
	Palette       []color.RGBA // if set, labels are stored as they are
	NoData        int          // the value, in every band, of pixels without data
	// Encode gives the samples of labels, the high byte of each first.
	Encode func(dst, labels []uint8)
}

// A Writer makes a tiled, compressed BigTIFF with overviews from rectangles of
// labels. It holds only the tiles that it has got a part of, so its memory
// follows the image's width if rectangles come roughly row by row.
type Writer struct {
	out    io.WriterAt
	style  Style
	levels []*level // the full size, then each half as large as the one before

	mu  sync.Mutex // guards end and the levels' tiles
	end int64
}

type level struct {
	bounds         image.Rectangle
	across         int
	unfinished     map[int]*tile
	offsets, sizes []uint64
}

type tile struct {
	labels  []uint8
	missing int // pixels
}

// stampRoom is left at the start of the file, with room for the directories, so
// that a reader finds both at once and a file that is cut short is still known.
const stampRoom = 4096

// NewWriter starts a file.
func NewWriter(out io.WriterAt, width, height int, style Style) *Writer {
	w := &Writer{out: out, style: style}
	for {
		across, down := (width+TileSide-1)/TileSide, (height+TileSide-1)/TileSide
		w.levels = append(w.levels, &level{
			bounds: image.Rect(0, 0, width, height), across: across, unfinished: map[int]*tile{},
			offsets: make([]uint64, across*down), sizes: make([]uint64, across*down),
		})
		if across*down == 1 {
			break
		}
		width, height = (width+1)/2, (height+1)/2
	}
	w.end = int64(len(w.head("")) + stampRoom)
	return w
}

// Write takes the labels of a rectangle, row by row. It is safe for concurrent use.
func (w *Writer) Write(area image.Rectangle, labels []uint8) error { return w.write(0, area, labels) }

func (w *Writer) write(depth int, area image.Rectangle, labels []uint8) error {
	l := w.levels[depth]
	for top := area.Min.Y / TileSide * TileSide; top < area.Max.Y; top += TileSide {
		for left := area.Min.X / TileSide * TileSide; left < area.Max.X; left += TileSide {
			bounds := image.Rect(left, top, left+TileSide, top+TileSide).Intersect(l.bounds)
			if finished := w.fill(l, bounds, area, labels); finished != nil {
				if err := w.store(depth, bounds, finished); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *level) index(tile image.Rectangle) int {
	return tile.Min.Y/TileSide*l.across + tile.Min.X/TileSide
}

// fill copies labels into the tile with the given bounds, and returns the tile's labels if it is now full.
func (w *Writer) fill(l *level, bounds, area image.Rectangle, labels []uint8) []uint8 {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := l.unfinished[l.index(bounds)]
	if t == nil {
		t = &tile{make([]uint8, TileSide*TileSide), bounds.Dx() * bounds.Dy()}
		l.unfinished[l.index(bounds)] = t
	}
	part := bounds.Intersect(area)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := labels[(y-area.Min.Y)*area.Dx()+part.Min.X-area.Min.X:][:part.Dx()]
		copy(t.labels[(y-bounds.Min.Y)*TileSide+part.Min.X-bounds.Min.X:], row)
	}
	t.missing -= part.Dx() * part.Dy()
	if t.missing != 0 {
		return nil
	}
	delete(l.unfinished, l.index(bounds))
	return t.labels
}

// store writes a full tile, and hands every other pixel of it to the next overview.
func (w *Writer) store(depth int, bounds image.Rectangle, labels []uint8) error {
	l, packed := w.levels[depth], w.compress(labels)
	w.mu.Lock()
	at := w.end
	w.end += int64(len(packed))
	l.offsets[l.index(bounds)], l.sizes[l.index(bounds)] = uint64(at), uint64(len(packed))
	w.mu.Unlock()
	if _, err := w.out.WriteAt(packed, at); err != nil || depth == len(w.levels)-1 {
		return err
	}
	half := image.Rect(bounds.Min.X/2, bounds.Min.Y/2, (bounds.Max.X+1)/2, (bounds.Max.Y+1)/2)
	fewer := make([]uint8, half.Dx()*half.Dy())
	for y := range half.Dy() {
		from, to := labels[2*y*TileSide:], fewer[y*half.Dx():][:half.Dx()]
		for x := range to {
			to[x] = from[2*x]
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
	if w.style.Palette == nil {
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

// The types of the fields that are written.
const (
	typeText  = 2
	typeShort = 3
	typeLong  = 4
	typeLong8 = 16
)

// An entry is a field that is to be written.
type entry struct {
	tag, fieldType uint16
	values         []byte
}

func textEntry(tag uint16, text string) entry { return entry{tag, typeText, append([]byte(text), 0)} }

func numberEntry[T int | uint64](tag, fieldType uint16, numbers ...T) entry {
	e := entry{tag: tag, fieldType: fieldType}
	for _, n := range numbers {
		e.values = append(e.values, binary.BigEndian.AppendUint64(nil, uint64(n))[8-fieldSizes[int64(fieldType)]:]...)
	}
	return e
}

// head is the file's header and a directory for each level.
func (w *Writer) head(stamp string) []byte {
	const word, entrySize = 8, 20
	file := binary.BigEndian.AppendUint64([]byte("MM\x00+\x00\x08\x00\x00"), 2*word)
	for depth := range w.levels {
		entries := w.entries(depth, stamp)
		valuesAt := len(file) + word + len(entries)*entrySize + word
		var values []byte
		file = binary.BigEndian.AppendUint64(file, uint64(len(entries)))
		for _, e := range entries {
			file = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(file, e.tag), e.fieldType)
			file = binary.BigEndian.AppendUint64(file, uint64(int64(len(e.values))/fieldSizes[int64(e.fieldType)]))
			if len(e.values) <= word {
				file = append(append(file, e.values...), make([]byte, word-len(e.values))...)
				continue
			}
			file = binary.BigEndian.AppendUint64(file, uint64(valuesAt+len(values)))
			values = append(append(values, e.values...), make([]byte, len(e.values)%2)...) // offsets must be even
		}
		next := valuesAt + len(values)
		if depth == len(w.levels)-1 {
			next = 0
		}
		file = append(binary.BigEndian.AppendUint64(file, uint64(next)), values...)
	}
	return file
}

func (w *Writer) entries(depth int, stamp string) []entry {
	l, style := w.levels[depth], w.style
	photometric := BlackIsZero
	if style.Palette != nil {
		photometric = Indexed
	} else if style.Samples == 3 {
		photometric = RGB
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
		numberEntry(tagTileWidth, typeShort, TileSide),
		numberEntry(tagTileHeight, typeShort, TileSide),
		numberEntry(tagTileOffsets, typeLong8, l.offsets...),
		numberEntry(tagTileSizes, typeLong8, l.sizes...),
		textEntry(tagNoData, strconv.Itoa(style.NoData)),
	}
	if depth == 0 {
		entries = append(entries, textEntry(tagDescription, stamp), textEntry(tagSoftware, software))
	}
	if style.Palette != nil {
		const n, widen = 256, 257
		levels := make([]int, 3*n)
		for i, c := range style.Palette {
			levels[i], levels[n+i], levels[2*n+i] = widen*int(c.R), widen*int(c.G), widen*int(c.B)
		}
		entries = append(entries, numberEntry(tagColourMap, typeShort, levels...))
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(a.tag) - int(b.tag) })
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
