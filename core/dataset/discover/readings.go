package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A reading is one way to understand a folder.
type reading struct {
	images []string // a pattern for each band
	masks  []string // a pattern, or one for each of labels
	labels []string
	axes   string

	imageFiles, labelFiles [][]paths.Match // that are paired, for each pattern
	listed                 bool            // its label files list their images, so its patterns are final

	weight  float64 // the number of images that it labels, times the belief in it
	meaning string  // what sets it apart from readings of the same files
}

// nearTie is the part of the best reading's weight that makes another about as good.
const nearTie = 0.8

// readings returns the best reading of the folder, and then any that are about as good.
func (f *folder) readings() ([]reading, []error) {
	const rounds = 3
	listed, errs := f.listedReadings()
	s := &search{folder: f, index: newIndex(slices.Concat(f.images, f.shapes)), tried: map[layout]int{}}
	best, unexplained := f.weigh(nil, listed), s.index.names
	for range rounds {
		before := len(s.found)
		s.probe(unexplained)
		if len(s.found) == before {
			break
		}
		best = f.weigh(s.found, listed)
		if len(best) > 0 {
			unexplained = best[0].unused(s.index.names)
		}
	}
	return best, errs
}

func (r reading) files() []string {
	return written(slices.Concat(slices.Concat(r.imageFiles...), slices.Concat(r.labelFiles...)))
}

// unused are those of the files that the reading does not pair.
func (r reading) unused(files []string) []string {
	used := setOf(r.files())
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return used[name] })
}

// weigh grows each of the pairs into readings, and keeps the heaviest.
func (f *folder) weigh(found []*pairs, readings []reading) (best []reading) {
	found = slices.Clone(found)
	slices.SortStableFunc(found, func(a, b *pairs) int {
		return cmp.Or(len(b.keys)-len(a.keys), strings.Count(a.images+a.masks, "{")-strings.Count(b.images+b.masks, "{"), len(a.masks)-len(b.masks),
			cmp.Compare(a.masks, b.masks), cmp.Compare(a.images, b.images))
	})
	ofImages, ofMasks := groupBy(found, func(p *pairs) string { return p.images }), groupBy(found, func(p *pairs) string { return p.masks })
	heaviest := 0.0
	for _, r := range readings {
		heaviest = max(heaviest, r.weight)
	}
	grown, explained := map[*pairs]bool{}, map[string]bool{}
	for _, p := range found {
		if float64(len(p.keys)) < nearTie*heaviest && all(p.files(), func(name string) bool { return explained[name] }) {
			continue // it is a part of a heavier reading, or pairs that one's files by chance
		}
		reach := 0 // the most that growing could add
		for _, kin := range slices.Concat(ofImages[p.images], ofMasks[p.masks]) {
			if kin != p {
				reach += len(kin.keys)
			}
		}
		if grown[p] || float64(len(p.keys)+reach) < nearTie*heaviest || f.judge(p) == 0 {
			continue
		}
		for _, r := range f.grow(p, ofImages[p.images], ofMasks[p.masks], grown) {
			if f.isChance(r) {
				continue
			}
			readings = append(readings, r)
			if r.weight > heaviest {
				heaviest, explained = r.weight, setOf(r.files())
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b reading) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), slices.Compare(b.merits(), a.merits()))
	})
	used := map[string]bool{}
	for _, r := range readings {
		if r.weight >= nearTie*heaviest && (best == nil || r.differsFrom(best, used)) {
			best = append(best, r)
			maps.Copy(used, setOf(r.files()))
		}
	}
	return best
}

// merits settle ties. Shapes come before masks, which were probably made from them; then come masks
// that are named as such; and a mask that is named after one channel is taken to be for all of them.
func (r reading) merits() []int {
	return []int{oneIf(r.hasShapes()), oneIf(labelWords.in(r.masks[0])), oneIf(passesOver(r.masks[0], beforeChannel))}
}

// differsFrom reports whether a reading is a choice beside better ones, which use certain files.
func (r reading) differsFrom(better []reading, used map[string]bool) bool {
	own, best := r.labelFiles[0][0], better[0].labelFiles[0][0]
	if own.Written == best.Written && len(keyOf(own)) < len(keyOf(best)) {
		return false // it finds other images for the same labels, by less of their names
	}
	if !all(r.files(), func(name string) bool { return used[name] }) {
		return true
	}
	return r.meaning != "" && better[0].meaning != "" && slices.Equal(r.masks, better[0].masks) &&
		!slices.ContainsFunc(better, func(other reading) bool { return slices.Equal(r.images, other.images) })
}

func (r reading) hasShapes() bool { return annotation.IsFileName(r.masks[0]) }

// isChance recognises a reading with a pattern that pairs nothing, or with a lone pair from two folders of files that do not pair.
func (f *folder) isChance(r reading) bool {
	if slices.ContainsFunc(slices.Concat(r.imageFiles, r.labelFiles), func(files []paths.Match) bool { return len(files) == 0 }) {
		return true
	}
	if len(r.labelFiles[0]) > 1 {
		return false
	}
	others := groupBy(r.unused(f.images), path.Dir)
	images, masks := path.Dir(r.imageFiles[0][0].Written), path.Dir(r.labelFiles[0][0].Written)
	return images != masks && min(len(others[images]), len(others[masks])) > 1
}

// grow adds to pairs what others with the same images or the same masks explain besides.
func (f *folder) grow(seed *pairs, sameImages, sameMasks []*pairs, grown map[*pairs]bool) []reading {
	masks := f.kin(seed, sameImages, func(p *pairs) []paths.Match { return p.all(p.labelsOf) }, f.marksOtherPixels)
	images := f.kin(seed, sameMasks, func(p *pairs) []paths.Match { return p.all(p.imagesOf) }, f.showsOtherBands)
	r := f.joinMasks(masks)
	if len(r.masks) > 1 || r.masks[0] != seed.masks {
		for _, p := range masks {
			grown[p] = true
		}
	}
	for _, p := range images {
		grown[p] = true
	}
	with := func(meaning string, patterns ...string) reading {
		return f.complete(r, patterns, seed.belief, meaning)
	}
	bandsOf := func(p *pairs) int { return f.lookAt(firstOf(p.imagesOf, spaced(p.keys, 1))...)[0].bands }
	slices.SortFunc(images, func(a, b *pairs) int { // colour comes first, as stages expect
		return cmp.Or(bandsOf(b)-bandsOf(a), colourRank(a.images)-colourRank(b.images), strings.Compare(a.images, b.images))
	})
	patternOf := func(p *pairs) string { return p.images }
	if len(images) > 1 && all(images, func(p *pairs) bool { return p == seed || len(p.sharedKeys(seed)) == 0 }) { // each folder has some of the images
		_, union := differences(every.Map(images, patternOf))
		return []reading{with("", cmp.Or(union, seed.images))}
	}
	images = slices.DeleteFunc(images, func(p *pairs) bool { return 2*len(p.sharedKeys(seed)) < len(seed.keys) })
	if len(images) == 1 {
		return []reading{with("", seed.images)}
	}
	patterns := every.Map(images, patternOf)
	own, union := differences(patterns)
	bands := every.Map(images, bandsOf)
	joined := with("the files of an image are its bands, as for channels or for finding what changed between dates", patterns...)
	shared := with("the files that share a mask are images of their own, as for one place on several dates", cmp.Or(union, seed.images))
	switch {
	case slices.ContainsFunc(patterns, bandWords.in):
		return []reading{joined}
	case slices.Contains(own, ""): // a_x.png may have been made from a.png
		return []reading{joined, with("only these files are the images", patterns[slices.Index(own, "")])}
	case slices.Max(bands) == 1:
		return []reading{joined}
	case slices.Min(bands) != slices.Max(bands) || union == "":
		readings := []reading{joined}
		for _, pattern := range patterns {
			readings = append(readings, with("only these files are the images", pattern))
		}
		return readings
	case seed.binary || len(patterns) == 2 && slices.ContainsFunc(patterns, changeWords.in):
		return []reading{joined, shared}
	}
	return []reading{shared}
}

func colourRank(pattern string) int {
	words := tokens(strings.ToLower(pattern))
	return slices.IndexFunc([]string{"red", "green", "blue", ""}, func(colour string) bool { return colour == "" || slices.Contains(words, colour) })
}

// kin returns the seed and those other pairs that add files to it and pass a test.
func (f *folder) kin(seed *pairs, others []*pairs, files func(*pairs) []paths.Match, goTogether func(a, b *pairs) bool) []*pairs {
	kin := []*pairs{seed}
	if len(others) == 1 {
		return kin
	}
	taken := setOf(seed.files())
	for _, p := range others {
		own := written(files(p))
		if !slices.ContainsFunc(own, func(name string) bool { return taken[name] }) && f.judge(p) > 0 &&
			all(kin, func(k *pairs) bool { return goTogether(k, p) }) {
			kin = append(kin, p)
			maps.Copy(taken, setOf(own))
		}
	}
	return kin
}

// marksOtherPixels reports whether two sets of masks add up: they are for different images, or each marks something else.
func (f *folder) marksOtherPixels(a, b *pairs) bool {
	const mostOverlap = 0.5
	if annotation.IsFileName(a.masks) || annotation.IsFileName(b.masks) || a.hasMasksAside() != b.hasMasksAside() {
		return path.Ext(a.masks) == path.Ext(b.masks) && a.belief == b.belief && len(a.sharedKeys(b)) == 0
	}
	keys := spaced(a.sharedKeys(b), samples)
	iou, _ := overlap(f.lookAt(firstOf(a.labelsOf, keys)...), f.lookAt(firstOf(b.labelsOf, keys)...))
	return len(keys) == 0 && a.belief == b.belief || a.binary && b.binary && a.view == b.view && iou < mostOverlap && !personWords.in(a.masks+b.masks)
}

// showsOtherBands reports whether two sets of images are both pictures for the same masks, and not copies in two formats.
func (f *folder) showsOtherBands(a, b *pairs) bool {
	return a.belief == b.belief && (!areAside(a.images) || len(a.sharedKeys(b)) == 0) && paths.Stem(a.images) != paths.Stem(b.images) &&
		labelWords.count(a.images) == labelWords.count(b.images) && splitOfFolder(a.images) == splitOfFolder(b.images)
}

// joinMasks makes a class of each set of binary masks whose path names one. Other sets become one pattern.
func (f *folder) joinMasks(masks []*pairs) reading {
	first := masks[0].masks
	if len(masks) == 1 {
		return reading{masks: []string{first}}
	}
	masks = slices.SortedFunc(slices.Values(masks), func(a, b *pairs) int { return strings.Compare(a.masks, b.masks) })
	patterns := every.Map(masks, func(p *pairs) string { return p.masks })
	labels, union := differences(patterns)
	namesClass := func(label string) bool { return label != "" && !labelWords.in(label) }
	switch {
	case all(masks, func(p *pairs) bool { return p.binary }) && len(setOf(labels)) == len(masks) && all(labels, namesClass):
		return reading{masks: patterns, labels: labels}
	case union != "" && (slices.Contains(labels, "") && path.Dir(union) == path.Dir(first) || len(masks[0].sharedKeys(masks[1])) == 0) &&
		len(f.pair(layout{masks[0].images, union}).keys) >= len(masks[0].keys):
		return reading{masks: []string{union}}
	}
	return reading{masks: []string{first}}
}

// complete gives a reading its images, its files and its weight.
func (f *folder) complete(r reading, images []string, belief float64, meaning string) reading {
	r.images, r.meaning = images, meaning
	keys := map[string]bool{}
	for _, masks := range r.masks {
		p := f.pair(layout{images[0], masks})
		r.labelFiles = append(r.labelFiles, p.all(p.labelsOf))
		maps.Copy(keys, setOf(p.keys))
	}
	isLabel := setOf(written(slices.Concat(r.labelFiles...)))
	for _, pattern := range images {
		r.imageFiles = append(r.imageFiles, slices.DeleteFunc(slices.Clone(f.find(pattern)), func(m paths.Match) bool { return !keys[keyOf(m)] || isLabel[m.Written] }))
	}
	r.weight = belief * float64(len(keys))
	return r
}
