package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// pairing finds the label file that goes with each image file.
type pairing struct {
	folder  string
	pattern paths.Pattern
	byKey   map[string][]string // as written, by the folded text of their wildcards
	stars   map[string]string   // the exact text, by the file as written
}

func newPairing(f *file, images paths.Pattern) (*pairing, error) {
	p := &pairing{f.folder, paths.NewPattern(f.masks.text), map[string][]string{}, map[string]string{}}
	if images.Stars() != p.pattern.Stars() {
		return nil, f.masks.Errorf("images and masks must have as many * as each other, since each stands for "+
			"the same text in both; they have %d and %d", images.Stars(), p.pattern.Stars())
	}
	matches, _, errs := p.pattern.Find(f.folder)
	err := phrase.FirstFew(errs)
	for _, m := range matches {
		p.stars[m.Written] = paths.Key(m.Stars)
		p.byKey[paths.Fold(paths.Key(m.Stars))] = append(p.byKey[paths.Fold(paths.Key(m.Stars))], m.Written)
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
	exact, extension := paths.Key(it.match.Stars), path.Ext(it.name)
	found := p.byKey[paths.Fold(exact+extension)]
	if len(found) == 0 {
		found = p.byKey[paths.Fold(exact)]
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
		return fmt.Errorf("%s has no mask: there is no %s", it.path, paths.Resolve(p.folder, p.pattern.Spell(it.match.Stars)))
	}
	return nil
}

// paths returns each item's label file.
func (p *pairing) paths(items []*item) ([]string, error) {
	masks := make([]string, len(items))
	owners := map[string]*item{}
	for i, it := range items {
		found := p.candidates(it)
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has several masks (%s); remove all but one, or name its extension in masks", it.path, phrase.Some(found))
		}
		masks[i] = paths.Resolve(p.folder, found[0])
		if other := owners[masks[i]]; other != nil {
			return nil, fmt.Errorf("%s and %s would share the mask %s; rename or remove one", other.path, it.path, masks[i])
		}
		owners[masks[i]] = it
	}
	return masks, nil
}

// maskFiles are labels kept as an image for each image.
type maskFiles struct {
	*pairing
	legend *legend
}

func openMaskFiles(f *file, images paths.Pattern) (*maskFiles, error) {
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
	masks, err := m.paths(items)
	if err != nil {
		return nil, err
	}
	files := make([]*truthFile, len(items))
	return files, phrase.FirstFew(every.InParallel(len(items), func(i int) error {
		mask, err := imageio.Open(masks[i])
		if err != nil {
			return err
		}
		files[i] = &truthFile{item: items[i], path: masks[i], headers: mask.Headers(), digest: derived(fileDigest(masks[i]), m.legend.digest)}
		files[i].read = func(page int) ([]uint8, strays, error) { return files[i].readBox(page, files[i].headers[page].Box()) }
		files[i].readBox = func(page int, box raster.Box) ([]uint8, strays, error) {
			stored, err := mask.StoredBox(page, box)
			if err != nil {
				return nil, strays{}, err
			}
			labels, found, err := m.legend.labels(stored)
			if err != nil {
				err = fmt.Errorf("%s: %w", masks[i], err)
			}
			return labels, found, err
		}
		return nil
	}))
}
