package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio"
)

// pairing finds the label file that goes with each image file.
type pairing struct {
	folder  string
	pattern pattern
	byKey   map[string][]string // as written, by the folded text of their wildcards
	stars   map[string]string   // the exact text, by the file as written
}

func newPairing(f *file, images pattern) (*pairing, error) {
	p := &pairing{f.folder, newPattern(f.masks.text), map[string][]string{}, map[string]string{}}
	if images.stars() != p.pattern.stars() {
		return nil, f.masks.Errorf("images and masks must have as many * as each other, since each stands for "+
			"the same text in both; they have %d and %d", images.stars(), p.pattern.stars())
	}
	matches, _, err := p.pattern.find(f.folder)
	for _, m := range matches {
		p.stars[m.written] = key(m.stars)
		p.byKey[Fold(key(m.stars))] = append(p.byKey[Fold(key(m.stars))], m.written)
	}
	return p, err
}

func (p *pairing) isLabel(written string) bool {
	_, ok := p.stars[written]
	return ok
}

// candidates are an item's label files: those named after its stem or after its
// whole name. Case and extension are looked at only to choose between several.
func (p *pairing) candidates(it *item) []string {
	exact, extension := key(it.match.stars), path.Ext(it.name)
	found := p.byKey[Fold(exact+extension)]
	if len(found) == 0 {
		found = p.byKey[Fold(exact)]
	}
	for _, unlike := range []func(string) bool{
		func(written string) bool { return p.stars[written] != exact },
		func(written string) bool { return !strings.EqualFold(path.Ext(written), extension) },
	} {
		if fewer := slices.DeleteFunc(slices.Clone(found), unlike); len(fewer) > 0 {
			found = fewer
		}
	}
	return found
}

func (p *pairing) find(it *item) error {
	if len(p.candidates(it)) == 0 {
		return fmt.Errorf("%s has no mask: there is no %s", it.path, resolve(p.folder, p.pattern.spell(it.match.stars)))
	}
	return nil
}

// paths returns each item's label file.
func (p *pairing) paths(items []*item) ([]string, error) {
	paths := make([]string, len(items))
	owners := map[string]*item{}
	for i, it := range items {
		found := p.candidates(it)
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has several masks (%s); remove all but one, or name its extension in masks", it.path, some(found))
		}
		paths[i] = resolve(p.folder, found[0])
		if other := owners[paths[i]]; other != nil {
			return nil, fmt.Errorf("%s and %s would share the mask %s; rename or remove one", other.path, it.path, paths[i])
		}
		owners[paths[i]] = it
	}
	return paths, nil
}

// maskFiles are labels kept as an image for each image.
type maskFiles struct {
	*pairing
	legend *legend
}

func openMaskFiles(f *file, images pattern) (*maskFiles, error) {
	legend, err := newLegend(f)
	if err != nil {
		return nil, err
	}
	pairs, err := newPairing(f, images)
	return &maskFiles{pairs, legend}, err
}

func (m *maskFiles) classes() []Class { return m.legend.classes }

func (m *maskFiles) notes() []string { return nil }

func (m *maskFiles) truth(items []*item) ([]*truthFile, error) {
	paths, err := m.paths(items)
	if err != nil {
		return nil, err
	}
	files := make([]*truthFile, len(items))
	return files, firstFew(each(len(items), func(i int) error {
		mask, err := imageio.Open(paths[i])
		if err != nil {
			return err
		}
		files[i] = &truthFile{item: items[i], path: paths[i], headers: mask.Headers(), digest: derived(fileDigest(paths[i]), m.legend.digest)}
		files[i].read = func(page int) ([]uint8, strays, error) {
			stored, err := mask.Stored(page)
			if err != nil {
				return nil, strays{}, err
			}
			labels, found, err := m.legend.labels(stored)
			if err != nil {
				err = fmt.Errorf("%s: %w", paths[i], err)
			}
			return labels, found, err
		}
		return nil
	}))
}
