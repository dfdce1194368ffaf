package flow

import (
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/sdk/raster"
)

// pictures reads images and masks, and keeps the latest within a budget so
// that further passes and tiles do not decode them again.
type pictures struct {
	bands  int
	levels intensity.Levels
	images recent[*imageio.Image]
	masks  recent[raster.Mask]
}

func newPictures(bands int, levels intensity.Levels, budget int) *pictures {
	return &pictures{
		bands: bands, levels: levels,
		images: recent[*imageio.Image]{budget: budget * 3 / 4, read: (*dataset.Example).Image, size: (*imageio.Image).Bytes},
		masks:  recent[raster.Mask]{budget: budget / 4, read: (*dataset.Example).Mask, size: raster.Mask.Pixels},
	}
}

// fill writes the piece's pixels to a field over its frame.
func (ps *pictures) fill(dst raster.Field, p piece) error {
	decoded, err := ps.images.get(p.example)
	if err != nil {
		return err
	}
	stored := dst
	if p.orientation != 0 {
		stored = raster.NewField(raster.Lattice{Frame: p.storedFrame(), Cell: 1}, dst.Channels)
	}
	scale, err := ps.levels.For(p.example, decoded)
	if err != nil {
		return fmt.Errorf("%s: %w", p.example.Path, err)
	}
	read := func(part raster.Field) error {
		_, err := scale.Fill(part, decoded, raster.Rect(part.X, part.Y, part.X+part.Width, part.Y+part.Height))
		return err
	}
	if p.isZoomed() {
		err = zoomImage(stored, raster.WholeFrame(p.example.Width, p.example.Height), read)
	} else {
		err = read(stored)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.example.Path, err)
	}
	p.exposure.apply(stored)
	if p.orientation != 0 {
		orient(dst.Data, stored.Data, dst.Channels, p, stored.Frame)
	}
	return nil
}

// mask returns the piece's truth, which is Ignored outside its core. Do not write to it.
func (ps *pictures) mask(p piece) (raster.Mask, error) {
	whole, err := ps.masks.get(p.example)
	if err != nil || p.orientation == 0 && !p.tiled() && !p.isZoomed() {
		return whole, err
	}
	if p.isZoomed() {
		whole = zoomMask(whole, p)
	}
	mask := raster.Mask{Frame: p.frame, Labels: make([]uint8, p.frame.Pixels())}
	orient(mask.Labels, whole.Labels, 1, p, whole.Frame)
	if core := p.localCore(); p.tiled() {
		ignore(mask, func(x, y int) bool { return !image.Pt(x, y).In(core) })
	}
	return mask, nil
}

func ignore(mask raster.Mask, where func(x, y int) bool) {
	for y := range mask.Height {
		row := mask.Labels[y*mask.Width:][:mask.Width]
		for x, label := range row {
			if label != raster.Ignored && where(x, y) {
				row[x] = raster.Ignored
			}
		}
	}
}

// recent reads something of an example once, however many ask at a time. It
// keeps the first that fit its budget, which serves passes that cycle through
// them all, and besides those the last one read, which serves its tiles.
type recent[T any] struct {
	budget int
	read   func(*dataset.Example) (T, error)
	size   func(T) int

	mu       sync.Mutex
	entries  map[*dataset.Example]func() (T, error)
	kept     int
	overflow []*dataset.Example
}

func (r *recent[T]) get(e *dataset.Example) (T, error) {
	r.mu.Lock()
	entry := r.entries[e]
	if entry == nil {
		if r.entries == nil {
			r.entries = map[*dataset.Example]func() (T, error){}
		}
		for _, old := range r.overflow {
			delete(r.entries, old)
		}
		r.overflow = slices.Delete(r.overflow, 0, len(r.overflow))
		entry = sync.OnceValues(func() (T, error) { return r.admit(e) })
		r.entries[e] = entry
	}
	r.mu.Unlock()
	return entry()
}

func (r *recent[T]) admit(e *dataset.Example) (T, error) {
	value, err := r.read(e)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.kept+r.size(value) <= r.budget {
		r.kept += r.size(value)
	} else {
		r.overflow = append(r.overflow, e)
	}
	return value, err
}
