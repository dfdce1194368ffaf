package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// maskFiles are labels kept as images: one for each image, or several that are joined.
type maskFiles struct {
	file  *file
	pairs []*pairing // for each of the file's masks

	// Either the file declares the masks' values, or it declares names, and the masks' paths or lists give those.
	legend *legend
	names  *labelNames
	lists  map[string][]annotation.Name // the files of mask_names, by path
}

// A mask is one of an image's mask files.
type mask struct {
	path   string
	legend *legend
	file   *imageio.File
}

func (d *Dataset) openMaskFiles(f *file, images paths.Pattern, items []*item) (*maskFiles, error) {
	m := &maskFiles{file: f, lists: map[string][]annotation.Name{}}
	var inUse []string
	for _, masks := range f.masks {
		pairs, err := newPairing(f, images, items, masks.entry)
		if err != nil {
			return nil, err
		}
		m.pairs = append(m.pairs, pairs)
		for _, it := range items {
			for _, match := range pairs.partners(it) {
				names, err := m.namesOf(pairs.path(match), cmp.Or(masks.label, match.Class, it.match.Class))
				if err != nil {
					return nil, err
				}
				inUse = append(inUse, names...)
			}
		}
	}
	var err error
	if f.masks[0].label == "" {
		slices.Sort(inUse)
	}
	if f.masks[0].label != "" || f.maskNames.text != "" || images.Has(paths.Class) || m.pairs[0].pattern.Has(paths.Class) {
		m.names, err = d.newLabelNames(f, inUse)
	} else if len(f.foreground) > 0 {
		err = f.foreground[0].Errorf("foreground is for masks that each mark one class; here, list the values under classes")
	} else {
		m.legend, err = newLegend(f)
	}
	return m, err
}

func (m *maskFiles) listBeside(mask string) string {
	return filepath.Join(filepath.Dir(mask), m.file.maskNames.text)
}

// namesOf returns the label names that a mask may hold: those of its list, or the one that its path gives.
func (m *maskFiles) namesOf(mask, label string) ([]string, error) {
	if m.file.maskNames.text == "" {
		return []string{label}, nil
	}
	list := m.listBeside(mask)
	if m.lists[list] == nil {
		names, err := annotation.ReadNames(list)
		if err != nil || len(names) == 0 {
			return nil, m.file.maskNames.Errorf("%s needs a list of names in %s: %v", mask, list, cmp.Or(err, errors.New("it has none")))
		}
		m.lists[list] = names
	}
	return every.Map(m.lists[list], func(name annotation.Name) string { return name.Text }), nil
}

func (m *maskFiles) classes() []Class {
	if m.names != nil {
		return m.names.classes
	}
	return m.legend.classes
}

func (m *maskFiles) background() uint8 {
	if m.names != nil {
		return m.names.background()
	}
	return m.legend.background()
}

func (m *maskFiles) isLabel(written string) bool {
	return slices.ContainsFunc(m.pairs, func(p *pairing) bool { return p.written[written] })
}

func (m *maskFiles) files() (all []string) {
	for _, p := range m.pairs {
		all = append(all, writtenOf(p.matches)...)
	}
	return all
}

// lacks takes an image with a mask for some class to hold none of the others.
func (m *maskFiles) lacks(it *item) error {
	if slices.ContainsFunc(m.pairs, func(p *pairing) bool { return len(p.partners(it)) > 0 }) {
		return nil
	}
	return m.pairs[0].lacks(it, "mask")
}

// legendOf says what the values of one mask mean.
func (m *maskFiles) legendOf(mask, name string) (*legend, error) {
	switch {
	case m.legend != nil:
		return m.legend, nil
	case m.file.maskNames.text != "":
		return listedLegend(m.names, m.listBeside(mask), m.lists[m.listBeside(mask)])
	}
	label, err := m.names.lookUp(name, mask)
	if err != nil {
		return nil, err
	}
	return markingLegend(m.names, m.file.foreground, label)
}

func (m *maskFiles) truth(items []*item) ([]*truthFile, error) {
	masks := make([][]mask, len(items))
	for p, pairs := range m.pairs {
		found, err := pairs.pair(items)
		if err != nil {
			return nil, err
		}
		for i, it := range items {
			for _, match := range found[i] {
				file := pairs.path(match)
				legend, err := m.legendOf(file, cmp.Or(m.file.masks[p].label, match.Class, it.match.Class))
				if err != nil {
					return nil, err
				}
				masks[i], it.labelFiles = append(masks[i], mask{path: file, legend: legend}), append(it.labelFiles, file)
				if m.file.maskNames.text != "" {
					it.labelFiles = append(it.labelFiles, m.listBeside(file))
				}
			}
		}
	}
	files := make([]*truthFile, len(items))
	return files, phrase.FirstFew(every.InParallel(len(items), func(i int) (err error) {
		files[i], err = m.truthOf(items[i], masks[i])
		return err
	}))
}

func (m *maskFiles) truthOf(it *item, masks []mask) (*truthFile, error) {
	t := &truthFile{item: it, path: masks[0].path}
	var digests []func() (string, error)
	for i, own := range masks {
		file, err := imageio.OpenAs(own.path, it.reading.ForMaskOf(it.headers[0]))
		if err != nil {
			return nil, err
		}
		headers := file.Headers()
		if err := checkMaskGrid(own.path, headers[0], it); err != nil {
			return nil, err
		}
		// A stack's pages are taken for the slices of a NIfTI file as that stores them.
		if image, kind := it.headers[0].Form, headers[0].Form.Kind; image.Kind == imageio.NIfTI && kind != imageio.NIfTI &&
			(kind == imageio.Array || image.IsTurned()) {
			return nil, fmt.Errorf("%s does not say how it lies on %s; save it as NIfTI, with the image's affine", own.path, it.path)
		}
		if i == 0 {
			t.headers = headers
		} else if !slices.EqualFunc(headers, t.headers, func(a, b imageio.Header) bool { return a.Box() == b.Box() }) {
			return nil, fmt.Errorf("%s and %s are masks of %s, but they differ in size", t.path, own.path, it.path)
		}
		masks[i].file, digests = file, append(digests, derived(fileDigest(own.path), own.legend.digest))
	}
	t.digest, t.read = derived(joinDigests(digests), it.reading.Axes, volumesOf(it.reading), it.headers[0].Form.Directions), masks[0].read
	if len(masks) > 1 {
		t.read = func(page int, box raster.Box) ([]uint8, strays, error) { return join(masks, m.background(), page, box) }
	}
	return t, nil
}

func (m mask) read(page int, box raster.Box) ([]uint8, strays, error) {
	stored, err := m.file.StoredBox(page, box)
	if err != nil {
		return nil, strays{}, err
	}
	var (
		labels []uint8
		total  strays
	)
	for slice := range stored.Slices() {
		own, found, err := m.legend.labels(slice)
		switch {
		case err != nil && m.file.Source(page).Header().Depth > 1:
			return nil, total, fmt.Errorf("%s, slice %d: %w", m.path, slice.Origin.Z+1, err)
		case err != nil:
			return nil, total, fmt.Errorf("%s: %w", m.path, err)
		case box.Depth() == 1:
			return own, found, nil
		}
		labels = append(slices.Grow(labels, box.Pixels()-len(labels)), own...)
		total.snapped, total.ignored = total.snapped+found.snapped, total.ignored+found.ignored
	}
	return labels, total, nil
}

// join lays masks over one another. Where several mark a pixel, the one that marks
// the fewest wins, so that a nucleus stays on top of its cell.
func join(masks []mask, background uint8, page int, box raster.Box) (joined []uint8, total strays, err error) {
	joined = slices.Repeat([]uint8{background}, box.Pixels())
	areas := slices.Repeat([]int32{math.MaxInt32}, box.Pixels()) // of the mask that gave each pixel its label
	for _, m := range masks {
		labels, found, err := m.read(page, box)
		if err != nil {
			return nil, total, err
		}
		total.snapped, total.ignored = total.snapped+found.snapped, total.ignored+found.ignored
		area := int32(len(labels) - bytes.Count(labels, []byte{background}))
		for i, label := range labels {
			if label != background && area <= areas[i] {
				joined[i], areas[i] = label, area
			}
		}
	}
	return joined, total, nil
}

// joinDigests is a digest of several.
func joinDigests(parts []func() (string, error)) func() (string, error) {
	return func() (string, error) {
		digests := make([]string, len(parts))
		for i, part := range parts {
			var err error
			digests[i], err = part()
			if err != nil {
				return "", err
			}
		}
		return digestOf(digests), nil
	}
}
