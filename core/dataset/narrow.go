package dataset

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// narrow spells a layout as a person would for the files that it pairs, with
// their extensions and only the wildcards that they need.
func (l layout) narrow(folder, maskExtension string) (narrowed layout, pairs int) {
	images, masks := newPattern(l.images+".*"), newPattern(l.masks+maskExtension)
	imageFiles, _, _ := images.find(folder) // a folder that cannot be read is reported if it is needed
	maskFiles, _, _ := masks.find(folder)
	if l.images == l.masks && !isJSON(maskExtension) {
		imageFiles, maskFiles = splitByExtension(folder, imageFiles)
	}
	isMask, keys := map[string]bool{}, map[string]bool{}
	for _, m := range maskFiles {
		isMask[m.written] = true
	}
	imageFiles = slices.DeleteFunc(imageFiles, func(m match) bool { return isMask[m.written] })
	for _, m := range imageFiles {
		keys[Fold(key(m.stars))] = true
	}
	maskFiles = slices.DeleteFunc(maskFiles, func(m match) bool { return !keys[Fold(key(m.stars))] })
	if len(maskFiles) == 0 {
		return l, 0
	}
	stars := make([]string, images.stars())
	for i, wildcard := range wildcards.FindAllString(l.images, len(stars)) {
		if stars[i] = wildcard; i < len(stars)-1 || !strings.Contains(path.Base(l.images), "*") {
			stars[i] = narrowWildcard(wildcard, collect(maskFiles, func(m match) string { return m.stars[i] }))
		}
	}
	imageFiles, _, _ = newPattern(images.spell(stars)).find(folder)
	imageFiles = slices.DeleteFunc(imageFiles, func(m match) bool { return isMask[m.written] })
	if len(imageFiles) == 0 {
		return l, 0
	}
	written := func(m match) string { return m.written }
	return layout{
		stem(images.spell(stars)) + extensionOf(collect(imageFiles, written)),
		stem(masks.spell(stars)) + extensionOf(collect(maskFiles, written)),
	}, len(maskFiles)
}

// splitByExtension tells images from masks of the same name: masks have the flattest kind of file.
func splitByExtension(folder string, files []match) (images, masks []match) {
	flatness := map[string]float64{}
	kind := func(m match) string { return strings.ToLower(path.Ext(m.written)) }
	for _, m := range files {
		if _, ok := flatness[kind(m)]; !ok {
			flatness[kind(m)] = measureLook(resolve(folder, m.written)).flatness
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
	kinds := collect(names, func(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) })
	if slices.Sort(kinds); kinds[0] == kinds[len(kinds)-1] {
		return "." + kinds[0]
	}
	return ".{" + strings.Join(slices.Compact(kinds), ",") + "}"
}
