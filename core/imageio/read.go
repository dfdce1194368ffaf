package imageio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/potts/potts/sdk/npy"
)

// A File is an image file whose headers have been read. It holds nothing open,
// and is safe for concurrent use.
type File struct {
	path  string
	pages []page
}

// A page is one image of a file.
type page struct {
	Header // as stored, before any turn
	decode func(src *io.SectionReader) (*Stored, error)
}

var (
	errTruncated    = errors.New("the file is cut short")
	errChanged      = errors.New("its pixels do not match the header that was read before")
	errAnimated     = errors.New("it is an animation; save its frames as separate files or as a multi-page TIFF")
	errTooManyPages = fmt.Errorf("it has more than the limit of %d pages", MaxPages)
)

// Open reads the headers of an image file and checks them against the limits.
func Open(path string) (*File, error) {
	f := &File{path: path}
	err := withFile(path, func(src *io.SectionReader) (err error) {
		f.pages, err = findPages(src)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func findPages(src *io.SectionReader) (pages []page, err error) {
	start := make([]byte, 12)
	n, err := src.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	begins := func(magics ...string) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return strings.HasPrefix(string(start), magic) })
	}
	switch {
	case begins(pngSignature):
		pages, err = pngPages(src)
	case begins("\xff\xd8"):
		pages, err = jpegPages(src)
	case begins("II*\x00", "MM\x00*", "II+\x00", "MM\x00+"):
		pages, err = tiffPages(src)
	case begins("BM"):
		pages, err = bmpPages(src)
	case begins("GIF8"):
		pages, err = gifPages(src)
	case begins("RIFF") && string(start[8:]) == "WEBP":
		pages, err = webpPages(src)
	case begins(npy.Magic):
		pages, err = npyPages(src)
	case n == 0:
		err = errors.New("the file is empty")
	case begins("version http"):
		err = errors.New("it is a Git LFS pointer; fetch the image with `git lfs pull`")
	default:
		err = errors.New("it is no PNG, JPEG, TIFF, BMP, WebP, GIF or .npy file; convert it to one of these")
	}
	for i := 0; i < len(pages) && err == nil; i++ {
		err = pages[i].check()
	}
	return pages, err
}

// Headers describes each page.
func (f *File) Headers() []Header {
	headers := make([]Header, len(f.pages))
	for i, p := range f.pages {
		headers[i] = p.viewed()
	}
	return headers
}

// viewed describes the page after its turn.
func (p page) viewed() Header {
	header := p.Header
	header.Depth = 1
	if p.Orientation.Transposes() {
		header.Width, header.Height = p.Height, p.Width
	}
	return header
}

// Stored decodes a page, counted from 0, as a label mask needs it.
func (f *File) Stored(page int) (stored *Stored, err error) {
	err = withFile(f.path, func(src *io.SectionReader) error {
		if page < 0 || page >= len(f.pages) {
			return fmt.Errorf("it has no page %d", page+1)
		}
		p := f.pages[page]
		if stored, err = p.decode(src); err != nil {
			return err
		}
		if stored.Width != p.Width || stored.Height != p.Height {
			return errChanged
		}
		stored.Image = stored.Turned(p.Orientation)
		stored.Depth = 1
		return nil
	})
	return stored, err
}

// Image decodes a page, counted from 0, as a picture.
func (f *File) Image(page int) (*Image, error) {
	stored, err := f.Stored(page)
	if err != nil {
		return nil, err
	}
	return stored.picture(), nil
}

// Read is [Open] and [File.Image] in one.
func Read(path string, page int) (*Image, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	return f.Image(page)
}

// withFile lends a file to use, and puts the file's name into any error.
func withFile(path string, use func(*io.SectionReader) error) (err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errTruncated
		}
		if err != nil {
			err = fmt.Errorf("cannot read %s: %w", path, err)
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

// readAt allocates only for bytes that the file has.
func readAt(src *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > src.Size()-offset {
		return nil, errTruncated
	}
	data := make([]byte, size)
	if size == 0 {
		return data, nil
	}
	_, err := src.ReadAt(data, offset)
	return data, err
}

// unsigned reads a number of up to eight bytes.
func unsigned(raw []byte, bigEndian bool) int64 {
	var padded [8]byte
	if bigEndian {
		copy(padded[8-len(raw):], raw)
		return int64(binary.BigEndian.Uint64(padded[:]))
	}
	copy(padded[:], raw)
	return int64(binary.LittleEndian.Uint64(padded[:]))
}

// fromStart is a reader with a position of its own.
func fromStart(src *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(src, 0, src.Size())
}
