package discover

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// pairs are the files that a layout pairs.
type pairs struct {
	layout
	keys                 []string // what the stars stand for, sorted
	imagesOf, labelsOf   map[string][]paths.Match
	belief               float64 // see [folder.judge]
	judged, binary, view bool    // view: its masks show a field of view
}

// samples is the number of pairs whose content is looked at.
const samples = 5

func keyOf(m paths.Match) string { return paths.Fold(paths.Key(m.Stars)) }

func (f *folder) pair(l layout) *pairs {
	p := &pairs{layout: l, labelsOf: groupBy(f.find(l.masks), keyOf), imagesOf: map[string][]paths.Match{}}
	isLabel := setOf(written(f.find(l.masks)))
	for _, m := range f.find(l.images) {
		if key := keyOf(m); p.labelsOf[key] != nil && !isLabel[m.Written] {
			p.imagesOf[key] = append(p.imagesOf[key], m)
		}
	}
	p.keys = slices.Sorted(maps.Keys(p.imagesOf))
	return p
}

func (p *pairs) all(of map[string][]paths.Match) (matches []paths.Match) {
	for _, key := range p.keys {
		matches = append(matches, of[key]...)
	}
	return matches
}

// firstOf lists one file for each key.
func firstOf(of map[string][]paths.Match, keys []string) []string {
	return every.Map(keys, func(key string) string { return of[key][0].Written })
}

func (p *pairs) sharedKeys(other *pairs) []string {
	return slices.DeleteFunc(slices.Clone(p.keys), func(key string) bool { return other.imagesOf[key] == nil })
}

func written(matches []paths.Match) []string {
	return every.Map(matches, func(m paths.Match) string { return m.Written })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// probe tries the layouts that some files and their partners suggest, and returns the new ones that pair files.
// tried has the number of pairs of each.
func (f *folder) probe(x *index, names []string, tried map[layout]int) (found []*pairs) {
	const probes = 48
	chosen := spaced(names, probes/4)
	for _, family := range spaced(inOrder(groupBy(names, outline)), probes) {
		chosen = append(chosen, spaced(family, 2)...)
	}
	for _, name := range chosen {
		for _, partner := range x.partners(name) {
			for _, way := range [][2]string{{name, partner}, {partner, name}} {
				if annotation.IsFileName(way[0]) {
					continue
				}
				most := 0
				for i, l := range x.layouts(way[0], way[1]) {
					if _, known := tried[l]; !known && (i < 2 || most == 0) && paths.NewPattern(l.images).Stars() == paths.NewPattern(l.masks).Stars() {
						p := f.pair(l)
						tried[l] = len(p.keys)
						if len(p.keys) > most {
							found = append(found, f.separate(p)...)
						}
					}
					most = max(most, tried[l])
				}
			}
		}
	}
	return found
}

// separate splits pairs in which an image has several files that play different parts, such as its
// bands, into pairs for each part. Masks that vary in number are objects, and stay together.
func (f *folder) separate(p *pairs) (parts []*pairs) {
	if p.isTooLoose() {
		return nil
	}
	images, _ := roles(p.images, p.keys, p.imagesOf)
	masks, regular := roles(p.masks, p.keys, p.labelsOf)
	if len(masks) > 1 && path.Ext(masks[0]) == path.Ext(masks[1]) && !personWords.in(p.masks) && !kindWords.in(p.masks) &&
		(!regular || len(p.keys) < 3 || objectWords.in(p.masks)) {
		masks = []string{p.masks}
	}
	if len(images) == 1 && len(masks) == 1 {
		return []*pairs{p}
	}
	for _, image := range images {
		for _, mask := range masks {
			if part := f.pair(layout{image, mask}); len(part.keys) > 0 {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// isTooLoose recognises a layout that lumps several pairs together. Then a key has
// several images and several masks, and either it is the only key or they share their numbers.
func (p *pairs) isTooLoose() bool {
	texts := func(matches []paths.Match) (all []string) {
		for _, m := range matches {
			all = append(all, m.Texts...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return all(p.keys, func(key string) bool {
		images, masks := p.imagesOf[key], p.labelsOf[key]
		return min(len(images), len(masks)) > 1 && (len(p.keys) == 1 || slices.Equal(texts(images), texts(masks)))
	})
}

// roles spells a pattern with each of the few texts that tell apart the files of one key. regular says that every key has them all.
func roles(pattern string, keys []string, of map[string][]paths.Match) (patterns []string, regular bool) {
	const few = 32
	textsOf := func(m paths.Match) []string {
		return append(slices.Clone(m.Texts), strings.ToLower(path.Ext(m.Written)))
	}
	varies, files := map[int]bool{}, 0
	for _, key := range keys {
		files += len(of[key])
		for _, m := range of[key][1:] {
			for i, text := range textsOf(m) {
				if !strings.EqualFold(text, textsOf(of[key][0])[i]) {
					varies[i] = true
				}
			}
		}
	}
	spelt := map[string]bool{}
	for i := 0; i < len(keys) && len(varies) > 0 && len(spelt) <= few; i++ {
		for _, m := range of[keys[i]] {
			spelt[fill(pattern, func(at int, wildcard string) string {
				if varies[at] {
					return textsOf(m)[at]
				}
				return wildcard
			})] = true
		}
	}
	if len(spelt) == 0 || len(spelt) > few || len(spelt) > 2*files/len(keys)+1 && len(spelt) > files/2 {
		return []string{pattern}, false
	}
	return slices.Sorted(maps.Keys(spelt)), files == len(spelt)*len(keys)
}

// fill replaces each wildcard of a pattern, and last its extension, by what with returns for it.
func fill(pattern string, with func(at int, wildcard string) string) string {
	at := -1
	stem := paths.Wildcards.ReplaceAllStringFunc(paths.Stem(pattern), func(wildcard string) string {
		at++
		return with(at, wildcard)
	})
	return stem + with(at+1, path.Ext(pattern))
}

// How far pairs are believed to be images and their labels.
const (
	certain  = 1.0
	likely   = 0.5 // the names say so or the content does, but not both
	sideline = 0.1 // a factor for previews and the like, which count only where there is nothing else
)

// judge sets and returns the belief in pairs, from their names and a few of their files.
func (f *folder) judge(p *pairs) float64 {
	if p.judged {
		return p.belief
	}
	p.judged = true
	keys := spaced(p.keys, samples)
	if annotation.IsFileName(p.masks) {
		p.belief = f.judgeShapes(firstOf(p.labelsOf, keys))
		if p.belief > 0 && all(f.lookAt(firstOf(p.imagesOf, keys)...), func(l *look) bool { return !l.manyValues }) {
			p.belief *= likely
		}
	} else {
		p.belief = f.judgeMasks(p, keys)
	}
	for _, aside := range []bool{previewWords.in(p.images), previewWords.in(p.masks), soundWords.in(p.images), variantWords.in(p.masks), p.view} {
		if aside {
			p.belief *= sideline
		}
	}
	return p.belief
}

func (f *folder) judgeShapes(names []string) (belief float64) {
	for _, name := range names {
		switch file, err := annotation.Read(f.path(name), ""); {
		case errors.Is(err, annotation.ErrUnknownFormat) || err == nil && file.Format.ListsImages():
		case err == nil && len(file.Labels) > 0:
			return certain
		default: // opening the data set will say what is wrong, if nothing else is found
			belief = sideline
		}
	}
	return belief
}

func (f *folder) judgeMasks(p *pairs, keys []string) float64 {
	words := labelWords.count(p.masks) - labelWords.count(p.images)
	masks := f.lookAt(firstOf(p.labelsOf, keys)...)
	if !slices.ContainsFunc(masks, (*look).mayBeMask) {
		return likely * sideline * float64(oneIf(words > 0))
	}
	p.binary = all(masks, func(l *look) bool { return l.binary })
	const alike, broad = 0.9, 0.4
	iou, share := overlap(masks[1:], masks)
	p.view = p.binary && iou > alike && share > broad
	fits, busier, photographs := false, false, false
	for i, image := range f.lookAt(firstOf(p.imagesOf, keys)...) {
		fits = fits || image.pixels == masks[i].pixels
		busier = busier || image.busy > 2*masks[i].busy || image.manyValues && !masks[i].manyValues
		photographs = photographs || image.manyValues && (!image.mayBeMask() || labelWords.count(p.images) == 0)
	}
	switch {
	case fits && busier && photographs && words >= 0:
		return certain
	case words > 0 || fits && busier && (photographs || words == 0):
		return likely / float64(1+labelWords.count(p.images))
	}
	return 0
}
