package dataset

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/raster"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// LabelMe's names for the pixels outside every shape, and for void.
const (
	backgroundLabel = "_background_"
	voidLabel       = "__ignore__"
)

// shapeFiles are labels kept as LabelMe or COCO files.
type shapeFiles struct {
	file   *file
	paths  []string
	read   map[string]*annotation.File // by path
	pairs  *pairing                    // for LabelMe
	sheets map[string][]sheet          // for COCO, by the image's folded file name

	classList []Class
	declared  map[string]uint8
	remarks   []string
}

type sheet struct {
	*annotation.Sheet
	path string
}

func isJSON(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

func openShapeFiles(f *file, images paths.Pattern) (*shapeFiles, error) {
	matches, _, errs := paths.NewPattern(f.masks.text).Find(f.folder)
	err := phrase.FirstFew(errs)
	if err != nil {
		return nil, err
	}
	files, unknown := make([]*annotation.File, len(matches)), make([]error, len(matches))
	err = phrase.FirstFew(every.InParallel(len(matches), func(i int) (err error) {
		if files[i], err = annotation.Read(paths.Resolve(f.folder, matches[i].Written)); errors.Is(err, annotation.ErrUnknownFormat) {
			unknown[i], err = err, nil // other JSON may lie beside the labels
		}
		return err
	}))
	if err != nil {
		return nil, err
	}
	s := &shapeFiles{file: f, read: map[string]*annotation.File{}, sheets: map[string][]sheet{}}
	for i, file := range files {
		if file != nil {
			s.add(paths.Resolve(f.folder, matches[i].Written), file)
		}
	}
	switch {
	case len(matches) == 0:
		return nil, f.masks.Errorf("no file matches %s", f.masks.text)
	case len(s.paths) == 0:
		return nil, phrase.FirstFew(unknown)
	case len(s.sheets) == 0:
		if s.pairs, err = newPairing(f, images); err != nil {
			return nil, err
		}
	}
	return s, s.declare()
}

func (s *shapeFiles) add(file string, content *annotation.File) {
	s.paths, s.read[file] = append(s.paths, file), content
	for i := 0; content.Format == annotation.COCO && i < len(content.Sheets); i++ {
		name := paths.Fold(path.Base(paths.Tidy(content.Sheets[i].Image)))
		s.sheets[name] = append(s.sheets[name], sheet{&content.Sheets[i], file})
	}
}

// declare maps label names to classes.
func (s *shapeFiles) declare() error {
	s.declared = map[string]uint8{}
	classes := s.file.classes
	if classes == nil {
		if classes = s.impliedClasses(); len(classes) > MaxClasses {
			return s.file.masks.Errorf("its %d labels are past the limit of %d classes; list classes that merge some", len(classes), MaxClasses)
		}
	}
	for label, class := range append(slices.Clone(classes), classEntry{values: s.file.ignore}) {
		values := class.values
		if label == len(classes) {
			label = raster.Ignored
		} else if s.classList = append(s.classList, Class{Name: class.name.text}); len(values) == 0 {
			values = []entry{class.name}
		}
		for _, e := range values {
			if _, taken := s.declared[paths.Composed(e.text)]; taken {
				return e.Errorf("the label %q is listed twice", e.text)
			}
			s.declared[paths.Composed(e.text)] = uint8(label)
		}
	}
	if label, ok := s.declared[backgroundLabel]; ok {
		if _, ok := s.declared["background"]; !ok {
			s.declared["background"] = label
		}
	}
	if _, ok := s.declared[voidLabel]; !ok {
		s.declared[voidLabel] = raster.Ignored
	}
	if _, ok := s.declared[backgroundLabel]; !ok {
		s.declared[backgroundLabel] = raster.Ignored
		if named := slices.IndexFunc(s.classList, func(c Class) bool { return strings.EqualFold(c.Name, "background") }); named >= 0 {
			s.declared[backgroundLabel] = uint8(named)
		} else {
			s.remarks = append(s.remarks, "pixels outside every shape are ignored; to learn them, add the class `background: "+backgroundLabel+"`")
		}
	}
	return nil
}

// impliedClasses is the background and a class for each label that is not ignored.
func (s *shapeFiles) impliedClasses() (classes []classEntry) {
	seen := map[string]bool{voidLabel: true, backgroundLabel: true, "background": true}
	for _, e := range s.file.ignore {
		seen[paths.Composed(e.text)] = true
	}
	for _, file := range s.paths {
		for _, label := range s.read[file].Labels {
			if label = paths.Composed(label); !seen[label] {
				seen[label], classes = true, append(classes, classEntry{name: entry{text: label}})
			}
		}
	}
	if s.pairs != nil {
		slices.SortFunc(classes, func(a, b classEntry) int { return strings.Compare(a.name.text, b.name.text) })
	}
	if slices.ContainsFunc(s.file.ignore, func(e entry) bool { return e.text == backgroundLabel || e.text == "background" }) {
		return classes
	}
	return slices.Insert(classes, 0, classEntry{name: entry{text: "background"}})
}

func (s *shapeFiles) classes() []Class { return s.classList }

func (s *shapeFiles) notes() []string { return s.remarks }

func (s *shapeFiles) isLabel(string) bool { return false }

func (s *shapeFiles) find(it *item) error {
	if s.pairs != nil {
		return s.pairs.find(it)
	}
	if len(s.cocoSheets(it)) == 0 {
		return fmt.Errorf("%s has no labels: it is not among the images of %s", it.path, phrase.Some(s.paths))
	}
	return nil
}

// cocoSheets are the entries whose file_name agrees with most of the item's path.
func (s *shapeFiles) cocoSheets(it *item) (best []sheet) {
	most := 0
	own := strings.Split(paths.Fold(filepath.ToSlash(it.path)), "/")
	for _, candidate := range s.sheets[paths.Fold(path.Base(it.name))] {
		name := strings.Split(paths.Fold(paths.Tidy(candidate.Image)), "/")
		agreement := paths.SharedEnd(own, name)
		if filepath.Join(filepath.Dir(candidate.path), paths.Tidy(candidate.Image)) == it.path {
			agreement = len(own) + 1
		}
		if agreement > most {
			best, most = nil, agreement
		}
		if agreement == most {
			best = append(best, candidate)
		}
	}
	return best
}

func (s *shapeFiles) sheetsOf(items []*item) ([]sheet, error) {
	sheets := make([]sheet, len(items))
	if s.pairs != nil {
		paths, err := s.pairs.paths(items)
		for i, file := range paths {
			if s.read[file] == nil {
				return nil, fmt.Errorf("cannot read %s: %w", file, annotation.ErrUnknownFormat)
			}
			sheets[i] = sheet{&s.read[file].Sheets[0], file}
		}
		return sheets, err
	}
	owners := map[sheet]*item{}
	for i, it := range items {
		found := s.cocoSheets(it)
		if sheets[i] = found[0]; len(found) > 1 {
			return nil, fmt.Errorf("%s fits both %s in %s and %s in %s", it.path, found[0].Image, found[0].path, found[1].Image, found[1].path)
		}
		if other := owners[found[0]]; other != nil {
			return nil, fmt.Errorf("%s in %s could be %s or %s; narrow images to one of them", found[0].Image, found[0].path, other.path, it.path)
		}
		owners[found[0]] = it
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
		digests[file] = derived(fileDigest(file), digestOf(s.declared))
	}
	files := make([]*truthFile, len(items))
	for i, sheet := range sheets {
		for _, shape := range sheet.Shapes {
			if _, ok := s.declared[paths.Composed(shape.Label)]; !ok {
				return nil, fmt.Errorf("%s: the label %q is in neither classes nor ignore; add it to one of them in %s, or %s",
					sheet.path, shape.Label, s.file.path, suggest.Hint(shape.Label, slices.Collect(maps.Keys(s.declared))))
			}
		}
		files[i] = s.truthOf(items[i], sheet, digests[sheet.path])
	}
	return files, nil
}

func (s *shapeFiles) truthOf(it *item, sheet sheet, digest func() (string, error)) *truthFile {
	header := imageio.Header{Width: sheet.Width, Height: sheet.Height}
	if header.Width == 0 {
		header.Width, header.Height = it.headers[0].Width, it.headers[0].Height
	}
	t := &truthFile{item: it, path: sheet.path, headers: []imageio.Header{header}, digest: derived(digest, sheet.Image), fromLabelMe: s.pairs != nil}
	if sheet.Needs != "" {
		t.digest = func() (string, error) {
			ids, err := fileDigest(sheet.Needs)()
			if err != nil {
				return "", err
			}
			return derived(digest, sheet.Image, ids)()
		}
	}
	t.read = func(int) ([]uint8, strays, error) {
		labels, err := sheet.Draw(header.Width, header.Height, s.declared[backgroundLabel], func(name string) uint8 { return s.declared[paths.Composed(name)] })
		if err != nil {
			err = fmt.Errorf("%s: on %s, %w", sheet.path, it.name, err)
		}
		return labels, strays{}, err
	}
	return t
}
