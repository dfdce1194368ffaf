package discover

import (
	"maps"
	"slices"
	"strings"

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

func keyOf(m paths.Match) string { return paths.Unpadded(paths.Fold(paths.Key(m.Stars))) }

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

func (p *pairs) files() []string { return written(slices.Concat(p.all(p.imagesOf), p.all(p.labelsOf))) }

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

// separate splits pairs in which an image has several files that play different parts, such as its
// bands, into pairs for each part. Masks that vary in number are objects, and stay together.
func (f *folder) separate(p *pairs) (parts []*pairs) {
	if p.isTooLoose() || f.pairsUnlikeCounts(p.layout) {
		return nil
	}
	images, _ := roles(p.images, p.keys, p.imagesOf)
	masks, regular := roles(p.masks, p.keys, p.labelsOf)
	if len(masks) > 1 && paths.Ext(masks[0]) == paths.Ext(masks[1]) && !personWords.in(p.masks) && !kindWords.in(p.masks) &&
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

// isTooLoose recognises a layout that passes over a part of the names in which most of its images agree
// with their masks: the mask 2007_1.png is for 2007_1.jpg, and not for 2008_1.jpg too. The numbers of channels and objects agree by chance.
func (p *pairs) isTooLoose() bool {
	if len(p.keys) == 1 && min(len(p.imagesOf[p.keys[0]]), len(p.labelsOf[p.keys[0]])) > 1 {
		return true
	}
	if passesOver(p.images, beforeChannel) || passesOver(p.masks, beforeObject) {
		return false
	}
	// passedOver counts the files that have each text for a wildcard other than a star.
	passedOver := func(matches []paths.Match) map[string]int {
		counts := map[string]int{}
		for _, m := range matches {
			for i, text := range m.Texts {
				if text != "" && !slices.Contains(m.Stars, text) && !slices.Contains(m.Texts[:i], text) {
					counts[text]++
				}
			}
		}
		return counts
	}
	files := slices.Concat(p.all(p.imagesOf), p.all(p.labelsOf))
	inAll, agreeing := passedOver(files), 0
	for _, key := range p.keys {
		inMasks, agree := passedOver(p.labelsOf[key]), false
		for text := range passedOver(p.imagesOf[key]) {
			agree = agree || inMasks[text] > 0 && inAll[text] < len(files)
		}
		agreeing += oneIf(agree)
	}
	return 2*agreeing > len(p.keys)
}

// roles spells a pattern with each of the few texts that tell apart the files of one key. regular says that every key has them all.
func roles(pattern string, keys []string, of map[string][]paths.Match) (patterns []string, regular bool) {
	const few = 32
	textsOf := func(m paths.Match) []string {
		return append(slices.Clone(m.Texts), strings.ToLower(paths.Ext(m.Written)))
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
	return stem + with(at+1, paths.Ext(pattern))
}
