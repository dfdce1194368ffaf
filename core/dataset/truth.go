package dataset

import (
	"fmt"
	"sync"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// A truthFile has the labels for each page of an item, from a mask image or from shapes.
type truthFile struct {
	item    *item
	path    string
	headers []imageio.Header
	// read takes a part of a page only if its header says ByBoxes.
	read   func(page int, box raster.Box) ([]uint8, strays, error)
	digest func() (string, error)

	fromLabelMe bool
}

// A truthPage is the labels of one example.
type truthPage struct {
	*truthFile
	page   int
	turn   imageio.Orientation // the image's, if the labels were drawn on its stored pixels
	packed func() (*packedLabels, error)
}

// attachTruth checks each file against its image, and gives the examples their masks.
func (d *Dataset) attachTruth(f *file, files []*truthFile) error {
	var (
		pages []*truthPage
		errs  []error
	)
	for _, t := range files {
		if it := t.item; len(t.headers) != len(it.headers) {
			errs = append(errs, fmt.Errorf("%s has %s but its image %s has %d; if the image's pages are its channels, add `axes: CYX` to %s, and if the planes "+
				"of one of them are slices, `axes: ZYX`", t.path, phrase.Count(len(t.headers), "page"), it.path, len(it.headers), f.path))
			continue
		}
		for page, mask := range t.headers {
			p := &truthPage{truthFile: t, page: page}
			if image := t.item.headers[page]; !p.fitsViewed() && !p.fitsStored() || mask.Box().Depth() != image.Box().Depth() {
				errs = append(errs, fmt.Errorf("%s is %s but its image %s is %s; save the mask at the size of its image, or remove it",
					t.path, sizeOf(mask), t.item.path, sizeOf(image)))
			}
			pages = append(pages, p)
		}
	}
	if len(errs) > 0 {
		return phrase.FirstFew(errs)
	}
	if err := d.settleTurns(f, pages); err != nil {
		return err
	}
	for _, p := range pages {
		p.packed = sync.OnceValues(p.pack)
		p.example().truth = source[[]uint8]{p.labels, derived(p.digest, p.page, p.turn)}
	}
	return nil
}

func sizeOf(h imageio.Header) string {
	if h.Depth > 1 {
		return fmt.Sprintf("%d×%d×%d", h.Width, h.Height, h.Depth)
	}
	return fmt.Sprintf("%d×%d", h.Width, h.Height)
}

func (p *truthPage) example() *Example { return p.item.pages[p.page] }

func (p *truthPage) mask() (raster.Mask, error) {
	labels, found, err := p.read(p.page, p.headers[p.page].Box())
	if err != nil {
		return raster.Mask{}, err
	}
	e, header := p.example(), p.headers[p.page]
	e.strays.Store(&found)
	turned := imageio.Image{Width: header.Width, Height: header.Height, Depth: header.Depth, Bands: 1, Uint8: labels}.Turned(p.turn)
	return raster.Mask{Frame: raster.WholeVolume(e.Width, e.Height, e.Depth), Labels: turned.Uint8}, nil
}

// labels decodes all but a large mask whole, so that its soft edges and its palette are judged once.
func (p *truthPage) labels(box raster.Box) ([]uint8, error) {
	e := p.example()
	switch {
	case p.headers[p.page].ByBoxes && !p.turn.Moves() && e.Box().Pixels() > MostWholePixels:
		labels, found, err := p.read(p.page, box)
		if found != (strays{}) {
			e.strays.CompareAndSwap(nil, &found)
		}
		return labels, err
	case e.ByBoxes && box != e.Box():
		packed, err := p.packed()
		if err != nil {
			return nil, err
		}
		return packed.read(box)
	}
	whole, err := p.mask()
	if err != nil {
		return nil, err
	}
	return e.cropLabels(whole.Labels, box), nil
}

func (p *truthPage) pack() (*packedLabels, error) {
	whole, err := p.mask()
	if err != nil {
		return nil, err
	}
	return packLabels(whole), nil
}
