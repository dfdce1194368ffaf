// Package tiff reads the samples of TIFF and BigTIFF files by rectangles, works
// out how a file's pages fit together, and writes labels.
package tiff

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// Signatures begin TIFF and BigTIFF files of either byte order.
var Signatures = []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}

// Files past these limits are refused.
const (
	MaxPages   = 65535
	MaxSamples = 1024
	MaxSide    = 1 << 20
)

// ErrTooManyPages is for a file past [MaxPages].
var ErrTooManyPages = fmt.Errorf("it has more than the limit of %d pages", MaxPages)

// Flags of tagSubfileType.
const (
	subfileOverview = 1
	subfileMask     = 4
)

// A File is the directories of a TIFF file.
type File struct {
	// Pages are the full-size pages, in the order of the file.
	Pages []*Page
	// Shape is that of the array which Python's tifffile saved, if it did.
	Shape []int
	// Axes are those of the shape, if tifffile was told them.
	Axes string

	spacing     raster.Spacing // as ImageJ gives it
	path        string
	description string
	directories []*Page // by their place in the file; nil for overviews and masks
}

// Open reads the directories of the file at path, whose content is src.
func Open(path string, src *io.SectionReader) (*File, error) {
	l, at, err := readHeader(src)
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	for seen := map[int64]bool{}; at != 0; {
		if seen[at] {
			return nil, errDamaged
		}
		seen[at] = true
		if len(seen) > MaxPages {
			return nil, ErrTooManyPages
		}
		d, err := l.readDirectory(src, at)
		if err == nil {
			err = f.add(src, d)
		}
		if err != nil {
			return nil, err
		}
		at = d.next
	}
	if len(f.Pages) == 0 {
		return nil, errors.New("it holds no full-size image")
	}
	f.description = f.Pages[0].text(src, tagDescription)
	var stated struct {
		Shape []int
		Axes  string
	}
	if json.Unmarshal([]byte(f.description), &stated) == nil {
		f.Shape, f.Axes = stated.Shape, stated.Axes
	}
	f.spacing = f.imageJSpacing(src)
	return f, f.addImpliedPages(src)
}

func (f *File) add(src *io.SectionReader, d directory) error {
	p, err := newPage(f.path, src, d)
	subfile := d.single(tagSubfileType, 0) & (subfileOverview | subfileMask)
	if subfile == 0 {
		f.Pages, f.directories = append(f.Pages, p), append(f.directories, p)
		if err == nil {
			p.addChildOverviews(src, d)
		}
		return err
	}
	f.directories = append(f.directories, nil)
	if err != nil || len(f.Pages) == 0 {
		return nil // the image can do without
	}
	full := f.Pages[len(f.Pages)-1]
	switch {
	case subfile == subfileOverview && p.isOverviewOf(full):
		full.Overviews = append(full.Overviews, p)
	case subfile == subfileMask && p.Width == full.Width && p.Height == full.Height && p.Samples == 1 && p.IsBytes():
		full.Mask = p
	}
	return nil
}

// addChildOverviews takes those that OME-TIFF keeps in directories below the page's own. The image can do without any that is damaged.
func (p *Page) addChildOverviews(src *io.SectionReader, d directory) {
	const most = 32 // halvings, which is more than any image has
	if !d.has(tagSubIFDs) {
		return
	}
	children, _ := d.someNumbers(src, tagSubIFDs, 0, min(d.fields[tagSubIFDs].count, most))
	for _, at := range children {
		child, err := d.readDirectory(src, at)
		if err != nil || child.single(tagSubfileType, 0)&(subfileOverview|subfileMask) != subfileOverview {
			continue
		}
		if overview, err := newPage(p.Path, src, child); err == nil && overview.isOverviewOf(p) {
			p.Overviews = append(p.Overviews, overview)
		}
	}
}

// isOverviewOf tells a smaller copy of a page from, say, the photograph of a slide's label.
func (p *Page) isOverviewOf(full *Page) bool {
	skew := p.Width*full.Height - p.Height*full.Width
	return p.Samples == full.Samples && p.Bits == full.Bits && p.Kind == full.Kind && p.Orientation == full.Orientation &&
		max(skew, -skew) <= full.Width+full.Height
}

// addImpliedPages finds the pages of a large stack that has one directory, and the
// rest of its pixels in a row behind the first page's.
func (f *File) addImpliedPages(src *io.SectionReader) error {
	first := f.Pages[0]
	samples := first.Width * first.Height * first.Samples
	count := max(npy.Header{Shape: f.Shape}.Len()/samples, f.imageJNumber("images"))
	// A page that was cut out of a stack keeps the description but not the pixels.
	size := int64(samples*first.Bits+7) / 8
	if len(f.Pages) > 1 || first.compression != uncompressed || int64(count) > src.Size()/size {
		return nil
	}
	if count > MaxPages {
		return ErrTooManyPages
	}
	for i := 1; i < count; i++ {
		next := *first
		next.shift, next.Overviews = int64(i)*size, nil
		f.Pages = append(f.Pages, &next)
	}
	return nil
}

// FromMicroscopy reports whether the file is ImageJ's or OME's, in which a
// colour map or white for zero only says how to display the numbers.
func (f *File) FromMicroscopy() bool { return f.isImageJ() || f.IsOME() }

// An Image is a flat picture, or one slice of a volume.
type Image struct {
	Channels []*Page
	Place
}

// Images lists the file's images. Only ImageJ and OME make an image of
// several pages, and OME's may lie in other files.
func (f *File) Images() ([]Image, error) {
	if f.IsOME() {
		if images, err := f.omeImages(); images != nil || err != nil {
			return images, err
		}
	}
	joined := f.imageJImages()
	if joined == nil {
		joined = GroupChannels(f.Pages, 1, 1)
	}
	images := make([]Image, len(joined))
	for i, channels := range joined {
		images[i] = Image{channels, f.imageJPlace(i)}
	}
	return images, nil
}
