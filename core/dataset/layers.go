package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/raster"
)

// layerFiles are labels kept as polygons or points on a map. Each image takes those that lie on it.
type layerFiles struct {
	names  *labelNames
	layers []*layerFile
	pairs  *pairing // if each image has a file of its own
	drawn  map[*item]*drawing
}

type layerFile struct {
	*annotation.Layer
	path, written string
	labels        []string // of each feature
}

// isOnMap reports whether a dataset file's labels are layers. GeoJSON may also be in pixels, whatever the image.
func isOnMap(f *file, items []*item) bool {
	masks := f.masks[0].text
	if annotation.IsLayerName(masks) {
		return true
	}
	if !strings.Contains(strings.ToLower(path.Ext(masks)), "json") {
		return false
	}
	var placed *imageio.Header
	for _, it := range items {
		if file, err := imageio.OpenAs(it.path, it.reading); err == nil {
			placed = &file.Headers()[0]
			break
		}
	}
	matches, _, _ := paths.NewPattern(masks).Find(f.folder) // opening the labels says what is wrong
	for i := 0; placed != nil && placed.Place != nil && i < len(matches); i++ {
		layer, err := annotation.ReadLayer(paths.Resolve(f.folder, matches[i].Written), "")
		if err == nil && len(layer.Features) > 0 {
			return layer.IsOnMap(placed.Place, image.Pt(placed.Width, placed.Height))
		}
	}
	return false
}

func (d *Dataset) openLayerFiles(f *file, images paths.Pattern, items []*item) (*layerFiles, error) {
	s := &layerFiles{drawn: map[*item]*drawing{}}
	var inUse []string
	for _, masks := range f.masks {
		layers, err := readLayers(f, masks)
		if err != nil {
			return nil, err
		}
		s.layers = append(s.layers, layers...)
		for _, l := range layers {
			inUse = append(inUse, l.labels...)
		}
	}
	if masks := f.masks[0]; len(f.masks) == 1 && images.Stars() > 0 && paths.NewPattern(masks.text).Stars() == images.Stars() {
		pairs, err := newPairing(f, images, items, masks.entry)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(items, func(it *item) bool { return len(pairs.partners(it)) > 0 }) {
			s.pairs = pairs
		}
	}
	if f.masks[0].label == "" {
		slices.SortFunc(inUse, CompareLabels)
	}
	var err error
	s.names, err = d.newLayerNames(f, slices.Compact(inUse))
	if err != nil {
		return nil, err
	}
	if err := s.draw(f, items); err != nil {
		return nil, err
	}
	s.describe(d)
	return s, nil
}

// CompareLabels puts numbers in their order, and text in that of the alphabet.
func CompareLabels(a, b string) int {
	first, _ := strconv.ParseFloat(a, 64) // text counts as 0
	second, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(first, second), cmp.Compare(a, b))
}

func readLayers(f *file, masks maskEntry) ([]*layerFile, error) {
	matches, _, errs := paths.NewPattern(masks.text).Find(f.folder)
	if len(matches) == 0 {
		errs = append(errs, masks.Errorf("no file matches %s", masks.text))
	}
	layers := make([]*layerFile, len(matches))
	errs = append(errs, every.InParallel(len(matches), func(i int) (err error) {
		l := &layerFile{path: paths.Resolve(f.folder, matches[i].Written), written: matches[i].Written}
		layers[i] = l
		l.Layer, err = annotation.ReadLayer(l.path, f.layer.text)
		if err != nil {
			return err
		}
		return l.label(f, cmp.Or(masks.label, matches[i].Class))
	})...)
	return layers, phrase.FirstFew(errs)
}

// label gives each feature the label of the whole file if that has one, and otherwise its attribute.
func (l *layerFile) label(f *file, ofFile string) error {
	field, found := l.Field(f.attribute.text)
	switch {
	case ofFile != "" || len(l.Features) == 0:
		l.labels = slices.Repeat([]string{ofFile}, len(l.Features))
		return nil
	case !found && f.attribute.text != "":
		return f.attribute.Errorf("%s has no attribute %q; %s", l.path, f.attribute.text, suggest.Hint(f.attribute.text, l.Fields))
	case !found:
		return f.masks[0].Errorf("say which attribute of %s holds the class, as in `attribute: NAME` (it has: %s); "+
			"if all its shapes are of one class, write `masks: {CLASS: %s}`", l.path, cmp.Or(strings.Join(l.Fields, ", "), "none"), f.masks[0].text)
	}
	l.labels = every.Map(l.Features, func(feature annotation.Feature) string { return cmp.Or(feature.Values[field], annotation.Void) })
	return nil
}

// describe notes the features that label nothing.
func (s *layerFiles) describe(d *Dataset) {
	var features, lines, nameless int
	for _, l := range s.layers {
		features, lines = features+len(l.Features), lines+l.Lines
		nameless += len(slices.DeleteFunc(slices.Clone(l.labels), func(label string) bool { return label != annotation.Void }))
	}
	if lines > 0 {
		d.notef("passed over %s with only a line or no shape; to use lines, give them a width with Buffer in QGIS", phrase.Count(lines, "feature"))
	}
	if nameless > 0 {
		d.notef("ignored %s with an empty attribute", phrase.Count(nameless, "feature"))
	}
	if s.pairs != nil {
		return
	}
	seen, perClass := map[int32]bool{}, map[uint8]int{}
	for _, own := range s.drawn {
		for _, run := range slices.Concat(own.rows...) {
			if !seen[run.ID] {
				seen[run.ID] = true
				perClass[own.labels[run.ID]]++
			}
		}
	}
	if len(seen) < features {
		d.notef("%d of the %d features label no pixel: they lie outside the images or beneath others, or cover no pixel's centre", features-len(seen), features)
	}
	for label, class := range s.names.classes {
		if perClass[uint8(label)] == 1 {
			d.notef("the class %s has one polygon, which cannot be held out whole, so its score flatters it; draw a few more", class.Name)
		}
	}
}

func (s *layerFiles) classes() []Class { return s.names.classes }

func (s *layerFiles) background() uint8 { return s.names.background() }

func (s *layerFiles) isLabel(string) bool { return false }

func (s *layerFiles) files() []string {
	return every.Map(s.layers, func(l *layerFile) string { return l.written })
}

func (s *layerFiles) lacks(it *item) error {
	if s.pairs != nil {
		return s.pairs.lacks(it, "layer")
	}
	if d := s.drawn[it]; d != nil && slices.ContainsFunc(d.rows, func(row []outline.Run) bool { return len(row) > 0 }) {
		return nil
	}
	return errors.New("no polygon or point of " + phrase.Some(s.files()) + " lies on " + it.path + "; open both in QGIS to see where they are")
}

func (s *layerFiles) truth(items []*item) ([]*truthFile, error) {
	files := make([]*truthFile, len(items))
	for i, it := range items {
		d, header := s.drawn[it], it.headers[0]
		if len(it.pages) > 1 {
			return nil, fmt.Errorf("%s has %d pages, and a map has one; if they are its bands, add `axes: CYX`", it.path, len(it.pages))
		}
		for _, l := range d.layers {
			it.labelFiles = append(it.labelFiles, l.Files...)
		}
		if s.pairs == nil || len(items) == 1 {
			// Images may overlap, so none of them is held out by chance. Polygons are.
			it.subject, it.pages[0].polygons = "", func() outline.Rows { return d.rows }
		}
		files[i] = &truthFile{
			item: it, path: d.layers[0].path, digest: d.digest(s.background()),
			headers: []imageio.Header{{Width: header.Width, Height: header.Height, Depth: 1, ByBoxes: true}},
			read: func(_ int, box raster.Box) ([]uint8, strays, error) {
				return d.paint(box, s.background()), strays{}, nil
			},
		}
	}
	return files, nil
}
