package dataset

import (
	"errors"
	"fmt"
	"image"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// shapeFiles are labels kept as shapes.
type shapeFiles struct {
	names          *labelNames
	paths, written []string
	read           map[string]*annotation.File // by path
	unread         map[string]error            // files of no known format, which may lie beside the labels
	pairs          *pairing                    // if each image has a file of its own
	sheets         map[string][]sheet          // otherwise, by the image's folded file name
}

type sheet struct {
	*annotation.Sheet
	path string
}

func (d *Dataset) openShapeFiles(f *file, images paths.Pattern, items []*item) (*shapeFiles, error) {
	masks := f.masks[0]
	if masks.label != "" {
		return nil, masks.Errorf("shapes carry their own labels, so masks must be one pattern for all their files")
	}
	matches, _, errs := paths.NewPattern(masks.text).Find(f.folder)
	if len(matches) == 0 {
		errs = append(errs, masks.Errorf("no file matches %s", masks.text))
	}
	if len(errs) > 0 {
		return nil, phrase.FirstFew(errs)
	}
	files := make([]*annotation.File, len(matches))
	errs = every.InParallel(len(matches), func(i int) (err error) {
		files[i], err = annotation.Read(paths.Resolve(f.folder, matches[i].Written), f.attribute.text)
		return err
	})
	s := &shapeFiles{read: map[string]*annotation.File{}, unread: map[string]error{}, sheets: map[string][]sheet{}}
	for i, m := range matches {
		if errs[i] == nil {
			s.written = append(s.written, m.Written)
			s.add(paths.Resolve(f.folder, m.Written), files[i])
		}
	}
	for i, m := range matches {
		if errors.Is(errs[i], annotation.ErrUnknownFormat) && len(s.paths) > 0 {
			s.unread[paths.Resolve(f.folder, m.Written)], errs[i] = errs[i], nil
		}
	}
	err := phrase.FirstFew(errs)
	if err == nil && len(s.sheets) == 0 {
		s.pairs, err = newPairing(f, images, items, masks.entry)
	}
	if err != nil {
		return nil, err
	}
	inUse, err := s.describe(d, masks.entry)
	if err != nil {
		return nil, err
	}
	s.names, err = d.newLabelNames(f, inUse)
	return s, err
}

func (s *shapeFiles) add(file string, content *annotation.File) {
	s.paths, s.read[file] = append(s.paths, file), content
	for i := 0; content.Format.ListsImages() && i < len(content.Sheets); i++ {
		name := paths.Fold(path.Base(paths.Tidy(content.Sheets[i].Image)))
		s.sheets[name] = append(s.sheets[name], sheet{&content.Sheets[i], file})
	}
}

// describe returns the labels in use, and notes what the files hold besides.
func (s *shapeFiles) describe(d *Dataset, masks entry) (inUse []string, err error) {
	var attributes []string
	passedOver, crowds := 0, 0
	for _, file := range s.paths {
		content := s.read[file]
		inUse, attributes = append(inUse, content.Labels...), append(attributes, content.Attributes...)
		passedOver, crowds = passedOver+content.PassedOver, crowds+content.Crowds
	}
	if s.pairs != nil {
		slices.Sort(inUse)
		inUse = slices.Compact(inUse)
	}
	if passedOver > 0 && len(inUse) == 0 {
		return nil, masks.Errorf("%s has no segmentation, only boxes, lines or points; boxes alone do not label pixels, so outline the objects", masks.text)
	}
	if passedOver > 0 {
		d.notef("passed over %s with only a box, a line or a point and no outline", phrase.Count(passedOver, "annotation"))
	}
	if crowds > 0 {
		d.notef("ignored %s marked iscrowd, since the objects there are not outlined", phrase.Count(crowds, "region"))
	}
	if len(inUse) == 1 && attributes != nil {
		slices.Sort(attributes)
		d.notef("no shape has a class; if one of the properties %s holds it, name that as `attribute`", strings.Join(slices.Compact(attributes), ", "))
	}
	return inUse, nil
}

func (s *shapeFiles) classes() []Class { return s.names.classes }

func (s *shapeFiles) background() uint8 { return s.names.background() }

func (s *shapeFiles) isLabel(string) bool { return false }

func (s *shapeFiles) files() []string { return slices.Clone(s.written) }

func (s *shapeFiles) lacks(it *item) error {
	if s.pairs != nil {
		return s.pairs.lacks(it, "mask")
	}
	if len(s.listedSheets(it)) == 0 {
		return fmt.Errorf("%s has no labels: it is not among the images of %s", it.path, phrase.Some(s.paths))
	}
	return nil
}

// listedSheets are the entries whose file name agrees with most of the item's path.
// Among equals, the one wins whose own file lies nearest to the image.
func (s *shapeFiles) listedSheets(it *item) (best []sheet) {
	var most []int
	own := strings.Split(paths.Fold(filepath.ToSlash(it.path)), "/")
	name := own[len(own)-1]
	if s.sheets[name] == nil { // CVAT names the frames of a video without an extension
		name = paths.Stem(name)
		own[len(own)-1] = name
	}
	for _, candidate := range s.sheets[name] {
		agreement := []int{paths.SharedEnd(own, strings.Split(paths.Fold(paths.Tidy(candidate.Image)), "/")), 0}
		if filepath.Join(filepath.Dir(candidate.path), paths.Tidy(candidate.Image)) == it.path {
			agreement[0] = len(own) + 1
		}
		for _, folder := range own[:len(own)-1] { // as train2017 is part of annotations/instances_train2017.json
			if strings.Contains(paths.Fold(candidate.path), folder) {
				agreement[1]++
			}
		}
		switch order := slices.Compare(agreement, most); {
		case order > 0:
			best, most = []sheet{candidate}, agreement
		case order == 0:
			best = append(best, candidate)
		}
	}
	return best
}

// sheetsOf returns each item's sheets.
func (s *shapeFiles) sheetsOf(items []*item) ([][]sheet, error) {
	sheets := make([][]sheet, len(items))
	if s.pairs != nil {
		files, err := s.pairs.pair(items)
		for i := range files {
			for _, file := range every.Map(files[i], s.pairs.path) {
				if err := s.unread[file]; err != nil {
					return nil, err
				}
				sheets[i] = append(sheets[i], sheet{&s.read[file].Sheets[0], file})
			}
		}
		return sheets, err
	}
	owners := map[sheet]*item{}
	for i, it := range items {
		found := s.listedSheets(it)
		if len(found) > 1 {
			return nil, fmt.Errorf("%s fits both %s in %s and %s in %s", it.path, found[0].Image, found[0].path, found[1].Image, found[1].path)
		}
		if other := owners[found[0]]; other != nil {
			return nil, fmt.Errorf("%s in %s could be %s or %s; narrow images to one of them", found[0].Image, found[0].path, other.path, it.path)
		}
		sheets[i], owners[found[0]] = found, it
	}
	return sheets, nil
}

func (s *shapeFiles) truth(items []*item) ([]*truthFile, error) {
	sheets, err := s.sheetsOf(items)
	if err != nil {
		return nil, err
	}
	digests := map[string]func() (string, error){}
	for _, file := range s.paths {
		digests[file] = fileDigest(file)
	}
	declared := digestOf(s.names.declared)
	files := make([]*truthFile, len(items))
	for i, it := range items {
		joined := *sheets[i][0].Sheet
		joined.Shapes = nil
		var parts []func() (string, error)
		for _, sheet := range sheets[i] {
			for _, shape := range sheet.Shapes {
				if _, err := s.names.lookUp(shape.Label, sheet.path); err != nil {
					return nil, err
				}
			}
			joined.Shapes, it.labelFiles, parts = append(joined.Shapes, sheet.Shapes...), append(it.labelFiles, sheet.path), append(parts, digests[sheet.path])
		}
		if joined.Needs != "" {
			it.labelFiles, parts = append(it.labelFiles, joined.Needs), append(parts, fileDigest(joined.Needs))
		}
		files[i] = s.truthOf(it, sheet{&joined, sheets[i][0].path}, derived(joinDigests(parts), declared, joined.Image))
	}
	return files, nil
}

func (s *shapeFiles) truthOf(it *item, sheet sheet, digest func() (string, error)) *truthFile {
	header := imageio.Header{Width: sheet.Width, Height: sheet.Height, Depth: 1, ByBoxes: true}
	if header.Width == 0 {
		header.Width, header.Height = it.headers[0].Width, it.headers[0].Height
	}
	t := &truthFile{item: it, path: sheet.path, headers: []imageio.Header{header}, digest: digest, fromLabelMe: s.read[sheet.path].Format == annotation.LabelMe}
	t.read = func(_ int, box raster.Box) ([]uint8, strays, error) {
		labels, err := sheet.Draw(image.Pt(header.Width, header.Height), image.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Max.Y), s.background(),
			func(name string) uint8 { return s.names.declared[paths.Composed(name)] })
		if err != nil {
			err = fmt.Errorf("%s: on %s, %w", sheet.path, it.name, err)
		}
		return labels, strays{}, err
	}
	return t
}
