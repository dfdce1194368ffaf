package imageio

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/nifti"
	"github.com/potts/potts/core/imageio/internal/png"
	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// A Reading settles what files leave open. A model keeps that of its training
// images. The zero Reading takes each file at its word.
type Reading struct {
	// Axes are those of a TIFF or .npy stack, as [CheckAxes] describes them.
	Axes string
	// Bands is how many are wanted. A last band that is marked as opacity is kept
	// if that makes so many, since common writers give that mark to any fourth band.
	Bands int
	// AsDisplayed applies ImageJ's display tables, for a model that was trained so.
	AsDisplayed bool

	// Dimensions is 3 if a stack's pages are the slices of a volume, and 2 if each
	// is an image of its own. With 0, only NIfTI files are volumes.
	Dimensions int
	// Directions are those that a NIfTI file's axes are turned to, as in [Form].
	Directions string
	// Spacing is for files that have none.
	Spacing raster.Spacing

	// Validity is not applied to a file, since its band may lie in another. See [Validity.Apply].
	Validity *Validity

	maskOf *Form // of the image, if this is the reading of its mask
}

// A File is an image file whose headers have been read. It holds nothing open,
// and is safe for concurrent use.
type File struct {
	path    string
	reading Reading
	pages   []page

	parts []string // the files of a multi-file image, by their first channels
	// planes counts the pages and, where they are stored apart, their bands.
	// isArray says that those were saved as an array's first axis, so may be slices.
	planes  int
	isArray bool

	saysVolume bool
	stackKind  FormKind // of the volumes that its pages would make
}

// A format finds the pages of one kind of file.
type format func(f *File, src *io.SectionReader) ([]page, error)

var errAnimated = errors.New("it is an animation; save its frames as separate files or as a multi-page TIFF")

// formatOf tells a file's format from its first bytes.
func formatOf(src *io.SectionReader) (format, error) {
	start, err := raw.At(src, 0, min(src.Size(), 16))
	if err != nil {
		return nil, err
	}
	begins := func(signatures ...string) bool {
		return slices.ContainsFunc(signatures, func(signature string) bool { return strings.HasPrefix(string(start), signature) })
	}
	switch {
	case begins(png.Signature):
		return pngPages, nil
	case begins("\xff\xd8\xff"):
		return jpegPages, nil
	case begins(tiff.Signatures...):
		return tiffPages, nil
	case begins("BM") && len(start) == 16 && start[15] == 0: // text has no zero
		return bmpPages, nil
	case begins("GIF87a", "GIF89a"):
		return gifPages, nil
	case begins("RIFF") && len(start) >= 12 && string(start[8:12]) == "WEBP":
		return webpPages, nil
	case begins(npy.Magic):
		return npyPages, nil
	case nifti.Is(src):
		return niftiPages, nil
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case begins("version http"):
		return nil, errors.New("it is a Git LFS pointer; fetch the image with `git lfs pull`")
	}
	return nil, errors.New("it is no PNG, JPEG, TIFF, BMP, WebP, GIF, NIfTI or .npy file; convert it to one of these")
}

// IsImage reports whether a file begins as one of the formats that are read.
func IsImage(path string) bool {
	return raw.WithFile(path, func(src *io.SectionReader) error {
		_, err := formatOf(src)
		return err
	}) == nil
}

// Open reads the headers of an image file and checks them against the limits.
func Open(path string) (*File, error) { return OpenAs(path, Reading{}) }

// OpenAs is [Open] with what the file leaves open settled.
func OpenAs(path string, reading Reading) (*File, error) {
	if err := CheckAxes(reading.Axes); err != nil {
		return nil, err
	}
	f := &File{path: path, reading: reading, planes: 1, stackKind: ImageJ}
	err := raw.WithFile(path, func(src *io.SectionReader) error {
		findPages, err := formatOf(src)
		if err != nil {
			return err
		}
		f.pages, err = findPages(f, src)
		if len(f.pages) > MaxPages {
			return tiff.ErrTooManyPages
		}
		if err == nil && reading.Dimensions == 3 {
			f.pages, err = stackPages(f.pages, f.stackKind)
		}
		for i := 0; i < len(f.pages) && err == nil; i++ {
			f.pages[i].Spacing = reading.spacingOf(f.pages[i].Spacing)
			err = f.pages[i].check()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Pages is the number of images in the file.
func (f *File) Pages() int { return len(f.pages) }

// Headers describes each page.
func (f *File) Headers() []Header {
	headers := make([]Header, len(f.pages))
	for i := range f.pages {
		headers[i] = f.Source(i).Header()
	}
	return headers
}

// Companions lists the other files that hold channels of this file's images.
func (f *File) Companions() []string {
	return slices.DeleteFunc(slices.Clone(f.parts), func(path string) bool { return path == f.path })
}

// FirstFile is the file with the first channel of this file's images. It stands
// for its companions, each of which gives the same images.
func (f *File) FirstFile() string {
	if len(f.parts) == 0 {
		return f.path
	}
	return f.parts[0]
}

// Source returns a page, counted from 0, as a picture.
func (f *File) Source(page int) Source { return pageSource{f, f.pages[page]} }

// Stored decodes a page, counted from 0, as a label mask needs it.
func (f *File) Stored(page int) (*Stored, error) {
	if err := f.checkPage(page); err != nil {
		return nil, err
	}
	return f.StoredBox(page, f.pages[page].viewed().Box())
}

// StoredBox is [File.Stored] for a box of the page.
func (f *File) StoredBox(page int, box raster.Box) (*Stored, error) {
	if err := f.checkPage(page); err != nil {
		return nil, err
	}
	return f.read(f.pages[page], box, asMask)
}

// Image decodes a page, counted from 0, as a picture.
func (f *File) Image(page int) (*Image, error) {
	if err := f.checkPage(page); err != nil {
		return nil, err
	}
	source := f.Source(page)
	return source.Read(source.Header().Box())
}

// Read is [Open] and [File.Image] in one.
func Read(path string, page int) (*Image, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	return f.Image(page)
}

func (f *File) checkPage(page int) error {
	if page < 0 || page >= len(f.pages) {
		return fmt.Errorf("cannot read %s: it has no page %d", f.path, page+1)
	}
	return nil
}

// read decodes a box of a page as it is viewed.
func (f *File) read(p page, box raster.Box, use purpose) (*Stored, error) {
	if err := p.viewed().CheckBox(box); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.path, err)
	}
	if !p.fitsOneRead(box) {
		return nil, fmt.Errorf("cannot read %s: %d×%d pixels are too many to hold at once", f.path, box.Width(), box.Height())
	}
	return p.read(box, use)
}

// ReadStamp returns the stamp of a file that a [Sink], [WriteLabels] or [WritePNG]
// made, or "" for any other file. whole reports whether the file also has its end.
func ReadStamp(path string) (stamp string, whole bool, err error) {
	err = raw.WithFile(path, func(src *io.SectionReader) error {
		for _, read := range []func(*io.SectionReader) (string, bool){png.ReadStamp, tiff.ReadStamp, tiff.ReadStackStamp, nifti.ReadStamp, readArrayStamp} {
			if stamp == "" {
				stamp, whole = read(src)
			}
		}
		return nil
	})
	return stamp, whole, err
}
