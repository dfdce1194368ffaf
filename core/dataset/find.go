package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// A folder with more JSON files than this has one for each image, and a sample will do.
const fewFiles = 40

// findLayout takes the labels that cover most images, and shapes rather than masks made from them.
func (d *Draft) findLayout(files []string) error {
	images := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !paths.IsImageName(name) })
	jsons := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !isJSON(name) })
	if len(images) == 0 {
		return fmt.Errorf("there are no images in %s", d.folder)
	}
	type candidate struct {
		layout
		pairs int
	}
	var candidates []candidate
	if l, pairs := d.cocoLayout(images, jsons); pairs > 0 {
		candidates = append(candidates, candidate{l, pairs})
	}
	isLabelMe := func(_, name string) bool { return d.formatOf(name) == annotation.LabelMe }
	if layouts := voteOnLayouts(images, spaced(jsons, fewFiles), fewFiles, isLabelMe); layouts != nil {
		l, pairs := layouts[0].narrow(d.folder, ".json")
		candidates = append(candidates, candidate{l, pairs})
	}
	const tries = 3
	layouts := layoutsByName(images)
	if layouts == nil && candidates == nil {
		layouts = layoutsByContent(d.folder, images)
	}
	for _, l := range layouts[:min(tries, len(layouts))] {
		if l, pairs := l.narrow(d.folder, ".*"); pairs > 0 {
			candidates = append(candidates, candidate{l, pairs})
		}
	}
	if len(candidates) == 0 && len(d.unreadable) > 0 {
		return phrase.FirstFew(d.unreadable)
	} else if len(candidates) == 0 {
		return fmt.Errorf("cannot pair the %s in %s with labels; give masks the images' names in a folder called masks, "+
			"or write a dataset file that says where they are", phrase.Count(len(images), "image"), d.folder)
	}
	best := candidates[0]
	for _, c := range candidates {
		if c.pairs > best.pairs && !asideWords.MatchString(strings.ToLower(c.masks)) {
			best = c
		}
	}
	d.layout = best.layout
	for _, c := range candidates {
		if c.masks != best.masks && c.images == best.images && 2*c.pairs >= best.pairs {
			d.choose("the labels are taken from %s; %s would pair with the images too", best.masks, c.masks)
		}
	}
	return nil
}

func (d *Draft) formatOf(name string) annotation.Format {
	file, err := annotation.Read(filepath.Join(d.folder, name))
	if err != nil {
		return 0
	}
	return file.Format
}

// cocoLayout takes the COCO file that lists most of the folder's images, and any others that list none of the same.
func (d *Draft) cocoLayout(images, jsons []string) (l layout, pairs int) {
	byName := map[string][]string{}
	for _, image := range images {
		byName[paths.Fold(path.Base(image))] = append(byName[paths.Fold(path.Base(image))], image)
	}
	listed := map[string][]string{}
	for _, name := range spaced(jsons, fewFiles) {
		file, err := annotation.Read(filepath.Join(d.folder, name))
		if err != nil && !errors.Is(err, annotation.ErrUnknownFormat) {
			d.unreadable = append(d.unreadable, err)
		}
		for i := 0; err == nil && file.Format == annotation.COCO && len(file.Labels) > 0 && i < len(file.Sheets); i++ {
			written := paths.Tidy(file.Sheets[i].Image)
			found := byName[paths.Fold(path.Base(written))]
			if beside := path.Join(path.Dir(name), written); slices.Contains(found, beside) {
				found = []string{beside}
			} else if len(found) > 1 {
				found = []string{slices.MinFunc(found, func(a, b string) int { return labelScore(a) - labelScore(b) })}
			}
			listed[name] = append(listed[name], found...)
		}
	}
	var chosen, covered []string
	taken := map[string]bool{}
	jsons = slices.Clone(jsons)
	slices.SortStableFunc(jsons, func(a, b string) int { return cmp.Compare(len(listed[b]), len(listed[a])) })
	for _, name := range jsons {
		if len(listed[name]) > 0 && !slices.ContainsFunc(listed[name], func(image string) bool { return taken[image] }) {
			chosen, covered = append(chosen, name), append(covered, listed[name]...)
			for _, image := range listed[name] {
				taken[image] = true
			}
		}
	}
	if chosen == nil {
		return l, 0
	}
	l.images = path.Join(narrowWildcard("**", every.Map(covered, path.Dir)), "*") + extensionOf(covered)
	l.masks = narrowWildcard("**/*", every.Map(chosen, paths.Stem)) + ".json"
	return l, len(covered)
}
