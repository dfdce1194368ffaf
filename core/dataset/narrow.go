package dataset

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// narrow spells a layout as a person would for the files that it pairs, with
// their extensions and only the wildcards that they need.
func (l layout) narrow(folder, maskExtension string) (narrowed layout, pairs int) {
	images, masks := paths.NewPattern(l.images+".*"), paths.NewPattern(l.masks+maskExtension)
	imageFiles, _, _ := images.Find(folder) // a folder that cannot be read is reported if it is needed
	maskFiles, _, _ := masks.Find(folder)
	if l.images == l.masks && !isJSON(maskExtension) {
		imageFiles, maskFiles = splitByExtension(folder, imageFiles)
	}
	isMask, keys := map[string]bool{}, map[string]bool{}
	for _, m := range maskFiles {
		isMask[m.Written] = true
	}
	imageFiles = slices.DeleteFunc(imageFiles, func(m paths.Match) bool { return isMask[m.Written] })
	for _, m := range imageFiles {
		keys[paths.Fold(paths.Key(m.Stars))] = true
	}
	maskFiles = slices.DeleteFunc(maskFiles, func(m paths.Match) bool { return !keys[paths.Fold(paths.Key(m.Stars))] })
	if len(maskFiles) == 0 {
		return l, 0
	}
	stars := make([]string, images.Stars())
	for i, wildcard := range paths.Wildcards.FindAllString(l.images, len(stars)) {
		if stars[i] = wildcard; i < len(stars)-1 || !strings.Contains(path.Base(l.images), "*") {
			stars[i] = narrowWildcard(wildcard, every.Map(maskFiles, func(m paths.Match) string { return m.Stars[i] }))
		}
	}
	imageFiles, _, _ = paths.NewPattern(images.Spell(stars)).Find(folder)
	imageFiles = slices.DeleteFunc(imageFiles, func(m paths.Match) bool { return isMask[m.Written] })
	if len(imageFiles) == 0 {
		return l, 0
	}
	written := func(m paths.Match) string { return m.Written }
	return layout{
		paths.Stem(images.Spell(stars)) + extensionOf(every.Map(imageFiles, written)),
		paths.Stem(masks.Spell(stars)) + extensionOf(every.Map(maskFiles, written)),
	}, len(maskFiles)
}

// splitByExtension tells images from masks of the same name: masks have the flattest kind of file.
func splitByExtension(folder string, files []paths.Match) (images, masks []paths.Match) {
	flatness := map[string]float64{}
	kind := func(m paths.Match) string { return strings.ToLower(path.Ext(m.Written)) }
	for _, m := range files {
		if _, ok := flatness[kind(m)]; !ok {
			flatness[kind(m)] = measureLook(paths.Resolve(folder, m.Written)).flatness
		}
	}
	for _, m := range files {
		if flatness[kind(m)] == slices.Max(slices.Collect(maps.Values(flatness))) {
			masks = append(masks, m)
		} else {
			images = append(images, m)
		}
	}
	return images, masks
}

// narrowWildcard writes out what is the same in all the texts that a wildcard stands for.
func narrowWildcard(wildcard string, texts []string) string {
	common := strings.Split(texts[0], "/")
	for _, text := range texts {
		parts := strings.Split(text, "/")
		if len(parts) != len(common) {
			return wildcard
		}
		for j := range parts {
			if parts[j] != common[j] {
				common[j] = "*"
			}
		}
	}
	return strings.Join(common, "/")
}

// extensionOf is the end of a pattern that takes all the files.
func extensionOf(names []string) string {
	kinds := every.Map(names, func(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) })
	if slices.Sort(kinds); kinds[0] == kinds[len(kinds)-1] {
		return "." + kinds[0]
	}
	return ".{" + strings.Join(slices.Compact(kinds), ",") + "}"
}
