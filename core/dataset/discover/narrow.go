package discover

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// narrow spells the patterns as a person would, with their files' extensions and only the wildcards that
// those need. The images' wildcard at classAt, if that is not -1, becomes {class} wherever it stands.
func (d *Draft) narrow(classAt int) {
	images := slices.Concat(d.imageFiles[0], d.sound)
	var stars []string
	wildcards := paths.Wildcards.FindAllString(paths.Stem(d.images[0]), -1)
	spelt := func(matches []paths.Match, at int, wildcard string) string {
		return commonPattern(wildcard, every.Map(matches, func(m paths.Match) string { return m.Texts[at] }))
	}
	for at, wildcard := range wildcards {
		switch {
		case wildcard == paths.Any:
		case at == classAt:
			stars = append(stars, paths.Class)
		case at == len(wildcards)-1 && (len(images) == 1 || isNumber(images[0].Texts[at])) && strings.Contains(path.Base(paths.Stem(d.images[0])), "*"):
			stars = append(stars, wildcard) // more images may follow
		default:
			stars = append(stars, spelt(images, at, wildcard))
		}
	}
	rewrite := func(pattern string, matches []paths.Match, classAt int) string {
		rest := stars
		return fill(pattern, func(at int, wildcard string) (text string) {
			switch {
			case at == len(matches[0].Texts):
				return extensionOf(written(matches))
			case wildcard != paths.Any:
				text, rest = rest[0], rest[1:]
				if !paths.Wildcards.MatchString(text) {
					return matches[0].Texts[at] // it may have other leading zeros
				}
				return text
			case at == classAt:
				return paths.Class
			}
			return strings.ReplaceAll(spelt(matches, at, wildcard), "*", paths.Any)
		})
	}
	first := rewrite(d.images[0], images, classAt)
	d.images, d.masks = slices.Clone(d.images), slices.Clone(d.masks)
	for i := range d.images {
		d.images[i] = rewrite(d.images[i], d.imageFiles[i], -1)
	}
	d.images[0] = first
	for i := range d.masks {
		d.masks[i] = rewrite(d.masks[i], d.labelFiles[i], -1)
	}
}

// commonPattern writes out the folders that are the same in all the texts that a wildcard stands for.
func commonPattern(wildcard string, texts []string) string {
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
	kinds := slices.Sorted(maps.Keys(groupBy(names, func(name string) string { return strings.ToLower(strings.TrimPrefix(paths.Ext(name), ".")) })))
	switch {
	case kinds[0] == "":
		return ".*"
	case len(kinds) == 1:
		return "." + kinds[0]
	}
	return ".{" + strings.Join(kinds, ",") + "}"
}
