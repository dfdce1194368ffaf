package dataset

import (
	"fmt"
	"slices"

	"github.com/potts/potts/core/picture"
	"github.com/potts/potts/sdk/raster"
)

// A truthFile has the labels for each page of an item, from a mask image or from shapes.
type truthFile struct {
	item    *item
	path    string
	headers []picture.Header
	read    func(page int) ([]uint8, strays, error)
	digest  func() (string, error)
}

// A truthPage is the labels of one example.
type truthPage struct {
	*truthFile
	page int
	turn picture.Orientation // the image's, if the labels were drawn on its stored pixels
}

// attachTruth checks each file against its image, and gives the examples their masks.
func attachTruth(f *file, files []*truthFile) error {
	var (
		pages []*truthPage
		errs  []error
	)
	for _, t := range files {
		if it := t.item; len(t.headers) != len(it.headers) {
			errs = append(errs, fmt.Errorf("%s has %s but its image %s has %d", t.path, count(len(t.headers), "page"), it.path, len(it.headers)))
			continue
		}
		for page, mask := range t.headers {
			p := &truthPage{truthFile: t, page: page}
			if image := t.item.headers[page]; !p.fitsViewed() && !p.fitsStored() {
				errs = append(errs, fmt.Errorf("%s is %d×%d but its image %s is %d×%d", t.path, mask.Width, mask.Height, t.item.path, image.Width, image.Height))
			}
			pages = append(pages, p)
		}
	}
	if len(errs) > 0 {
		return firstFew(errs)
	}
	if err := settleTurns(f, pages); err != nil {
		return err
	}
	for _, p := range pages {
		p.example().truth = source[raster.Mask]{p.mask, derived(p.digest, p.page, p.turn)}
	}
	return nil
}

func (p *truthPage) example() *Example { return p.item.pages[p.page] }

func (p *truthPage) mask() (raster.Mask, error) {
	labels, found, err := p.read(p.page)
	if err != nil {
		return raster.Mask{}, err
	}
	e, header := p.example(), p.headers[p.page]
	e.strays.Store(&found)
	turned := picture.Image{Width: header.Width, Height: header.Height, Bands: 1, Uint8: labels}.Turned(p.turn)
	return raster.Mask{Frame: raster.WholeFrame(e.Width, e.Height), Labels: turned.Uint8}, nil
}

// A photograph with an EXIF orientation is stored one way round and viewed
// another, and labels without one may have been drawn on either.
var maskTurns = []string{"viewed", "stored"}

func (p *truthPage) fitsViewed() bool {
	mask, image := p.headers[p.page], p.item.headers[p.page]
	return mask.Width == image.Width && mask.Height == image.Height
}

func (p *truthPage) mayNeedTurn() bool {
	return p.item.headers[p.page].Orientation.Moves() && !p.headers[p.page].Orientation.Moves()
}

func (p *truthPage) fitsStored() bool {
	mask, image := p.headers[p.page], p.item.headers[p.page]
	if image.Orientation.Transposes() {
		mask.Width, mask.Height = mask.Height, mask.Width
	}
	return p.mayNeedTurn() && mask.Width == image.Width && mask.Height == image.Height
}

// settleTurns decides which labels need their image's turn. The size tells,
// except for a square or upside-down image. Then the dataset file does, or the
// other masks if they all agree, or else the image's edges, or those of the others.
func settleTurns(f *file, pages []*truthPage) error {
	var (
		someViewed, someStored bool
		unsure                 []*truthPage
	)
	for _, p := range pages {
		switch {
		case !p.mayNeedTurn():
		case p.fitsViewed() && p.fitsStored():
			unsure = append(unsure, p)
		case p.fitsStored():
			someStored, p.turn = true, p.item.headers[p.page].Orientation
		default:
			someViewed = true
		}
	}
	if f.maskTurn.text != "" {
		someViewed, someStored = f.maskTurn.text == "viewed", f.maskTurn.text == "stored"
	}
	verdicts := make([]turnVerdict, len(unsure))
	if someViewed == someStored {
		err := firstFew(each(len(unsure), func(i int) (err error) {
			verdicts[i], err = unsure[i].judgeByEdges()
			return err
		}))
		if err != nil {
			return err
		}
		someViewed, someStored = someViewed || slices.Contains(verdicts, clearlyViewed), someStored || slices.Contains(verdicts, clearlyStored)
	}
	var errs []error
	for i, p := range unsure {
		switch {
		case verdicts[i] == unclear && someViewed == someStored:
			errs = append(errs, unsureTurnError{p.item.path, p.path, f.path})
		case verdicts[i] == clearlyStored || verdicts[i] == unclear && someStored:
			p.turn = p.item.headers[p.page].Orientation
		}
	}
	return firstFew(errs)
}

// A turnVerdict is which way round a mask fits its image's edges.
type turnVerdict int

const (
	unclear turnVerdict = iota
	sameEitherWay
	clearlyViewed
	clearlyStored
)

// An unsureTurnError says that nothing tells which way round a mask is.
type unsureTurnError struct{ image, mask, file string }

func (e unsureTurnError) Error() string {
	return fmt.Sprintf("%s has an EXIF orientation, and its mask %s fits it either way round; add to %s `mask_orientation: viewed` "+
		"if the mask matches what a photo viewer shows, or else `mask_orientation: stored`", e.image, e.mask, e.file)
}

// judgeByEdges finds the way round in which the labels' borders lie clearly better on the image's edges.
func (p *truthPage) judgeByEdges() (turnVerdict, error) {
	const clearly = 1.5
	image, err := p.example().Image()
	if err != nil {
		return unclear, err
	}
	viewed, err := p.mask()
	if err != nil {
		return unclear, err
	}
	stored, err := (&truthPage{p.truthFile, p.page, p.item.headers[p.page].Orientation}).mask()
	if err != nil {
		return unclear, err
	}
	rgba := image.Preview(0).Pix
	switch asViewed, asStored := borderContrast(rgba, viewed), borderContrast(rgba, stored); {
	case slices.Equal(viewed.Labels, stored.Labels):
		return sameEitherWay, nil
	case asViewed > clearly*asStored:
		return clearlyViewed, nil
	case asStored > clearly*asViewed:
		return clearlyStored, nil
	}
	return unclear, nil
}

// borderContrast is the mean difference in colour between nearby pixels of unequal labels.
func borderContrast(rgba []uint8, mask raster.Mask) float64 {
	reach := 2 + max(mask.Width, mask.Height)/200 // labels are drawn no more exactly
	sum, pairs := 0, 1
	for y := range mask.Height - reach {
		for x := range mask.Width - reach {
			at := y*mask.Width + x
			for _, other := range [2]int{at + reach, at + reach*mask.Width} {
				if mask.Labels[at] != mask.Labels[other] {
					sum, pairs = sum+distance(rgb(rgba[4*at:]), rgb(rgba[4*other:])), pairs+1
				}
			}
		}
	}
	return float64(sum) / float64(pairs)
}
