package paint

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"path/filepath"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

const (
	masksFolder = "masks"
	// A mask's stamp says that the painter may replace it. A copy has the folder's own labels, unchanged.
	paintedStamp, copyStamp = "potts paint", "potts paint, copied"
	// largestPNG is the most pixels that are worth compressing again for each stroke. A TIFF takes the strips as they are.
	largestPNG = 1 << 22
)

func (f *imageFile) hasPNGMask() bool {
	return len(f.pictures) == 1 && f.pictures[0].Box().Pixels() <= largestPNG
}

// maskPath keeps the image's extension in the name, so that a.jpg and a.png do not share a mask.
func (f *folder) maskPath(file *imageFile) string {
	path := filepath.Join(f.out, masksFolder, filepath.FromSlash(file.name))
	if file.hasPNGMask() {
		return path + ".png"
	}
	return path + ".tif"
}

// checkOurs is an error if there is a file at path that the painter did not write.
func checkOurs(path string) error {
	if stamp, _, _ := imageio.ReadStamp(path); exists(path) && stamp != paintedStamp && stamp != copyStamp {
		return refusal("%s was saved by another program, and potts does not overwrite it; move it away to paint on this image", path)
	}
	return nil
}

// writeMasks saves the masks of a file's pictures, whole or not at all.
func (f *folder) writeMasks(file *imageFile, masks []*mask, stamp string) error {
	path := f.maskPath(file)
	if err := checkOurs(path); err != nil {
		return err
	}
	return atomicfile.WriteDurably(path, func(w io.Writer) error {
		if !file.hasPNGMask() {
			return writeTIFF(w, masks, stamp)
		}
		m := masks[0]
		return imageio.EncodePNG(w, &imageio.Image{Width: m.width, Height: m.height, Bands: 1, Uint8: m.read(file.pictures[0].bounds(), 1)}, stamp)
	})
}

// readMask reads a picture's page of its mask's file.
func (f *folder) readMask(p *picture) (*mask, error) {
	path := f.maskPath(p.file)
	if target, err := realPath(path); err == nil && target != path {
		return nil, fmt.Errorf("%s is a link, and a painted mask must be a file of its own", path)
	}
	file, err := imageio.OpenAs(path, imageio.Reading{}.ForMask())
	if err != nil {
		return nil, err
	}
	if file.Pages() != len(p.file.pictures) || file.Headers()[p.page].Box() != p.Box() {
		return nil, fmt.Errorf("%s does not have the size of its image %s; move it away to paint on that image", path, p.Path)
	}
	return gather(p, file.Headers()[p.page].ByBoxes, func(box raster.Box) ([]uint8, error) {
		stored, err := file.StoredBox(p.page, box)
		if err != nil {
			return nil, err
		}
		if stored.Bands != 1 || stored.Uint8 == nil {
			return nil, fmt.Errorf("%s must be a grey image of 8 bits", path)
		}
		return stored.Uint8, nil
	})
}

// bands are the boxes in which to read a file from the top: whole strips if it is read by boxes, and else all of it.
func bands(width, height int, byBoxes bool) iter.Seq[raster.Box] {
	rows := height
	if byBoxes {
		rows = max(imageio.BlockPixels/width/stripRows, 1) * stripRows
	}
	return func(yield func(raster.Box) bool) {
		for top := 0; top < height; top += rows {
			if !yield(raster.Rect(0, top, width, min(top+rows, height))) {
				return
			}
		}
	}
}

// gather makes a picture's mask of what read gives.
func gather(p *picture, byBoxes bool, read func(raster.Box) ([]uint8, error)) (*mask, error) {
	m := blankMask(p.Width, p.Height)
	for box := range bands(p.Width, p.Height, byBoxes) {
		values, err := read(box)
		if err != nil {
			return nil, err
		}
		for index := box.Min.Y / stripRows; len(values) > 0; index++ {
			size := m.width * m.rowsOf(index)
			m.strips[index], values = m.pack(values[:size]), values[size:]
		}
	}
	return m, nil
}

// The tags and types of TIFF 6.0 that a mask needs.
const (
	tagWidth, tagHeight, tagBits, tagCompression, tagPhotometric = 256, 257, 258, 259, 262
	tagDescription, tagOffsets, tagRows, tagCounts, tagSoftware  = 270, 273, 278, 279, 305

	typeText, typeShort, typeLong = 2, 3, 4
	deflate, blackIsZero          = 8, 1
)

// writeTIFF writes a grey page for each mask. It compresses no labels, so it is quick for a mask of any size.
func writeTIFF(w io.Writer, masks []*mask, stamp string) error {
	order := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	link := 4 // where the next directory's offset goes
	put := func(content []byte) (offset int) {
		offset = len(file)
		file = append(file, content...)
		file = append(file, make([]byte, len(file)%2)...)
		return offset
	}
	blanks := map[int][]byte{} // by their pixels
	for _, m := range masks {
		var offsets, counts []byte
		for index, s := range m.strips {
			pixels := m.width * m.rowsOf(index)
			if s == nil && blanks[pixels] == nil {
				blanks[pixels] = compress(unlabelled(pixels))
			}
			packed := blanks[pixels]
			if s != nil {
				packed = s.packed
			}
			offsets, counts = order.AppendUint32(offsets, uint32(put(packed))), order.AppendUint32(counts, uint32(len(packed)))
		}
		var entries []byte
		entry := func(tag, kind uint16, count int, content []byte) {
			if len(content) > 4 {
				content = order.AppendUint32(nil, uint32(put(content)))
			}
			entries = order.AppendUint32(order.AppendUint16(order.AppendUint16(entries, tag), kind), uint32(count))
			entries = append(entries, content...)
		}
		number := func(tag, kind uint16, value int) { entry(tag, kind, 1, order.AppendUint32(nil, uint32(value))) }
		text := func(tag uint16, value string) { entry(tag, typeText, len(value)+1, append([]byte(value), 0)) }
		number(tagWidth, typeLong, m.width)
		number(tagHeight, typeLong, m.height)
		number(tagBits, typeShort, 8)
		number(tagCompression, typeShort, deflate)
		number(tagPhotometric, typeShort, blackIsZero)
		text(tagDescription, stamp)
		entry(tagOffsets, typeLong, len(m.strips), offsets)
		number(tagRows, typeLong, stripRows)
		entry(tagCounts, typeLong, len(m.strips), counts)
		text(tagSoftware, "potts") // by which the description is known for a stamp

		const entryBytes = 12
		order.PutUint32(file[link:], uint32(len(file)))
		file = append(order.AppendUint16(file, uint16(len(entries)/entryBytes)), entries...)
		link = put(make([]byte, 4))
	}
	if len(file) > math.MaxUint32 {
		return refusal("the masks of one file cannot take more than 4 GiB; split the stack")
	}
	_, err := w.Write(file)
	return err
}
