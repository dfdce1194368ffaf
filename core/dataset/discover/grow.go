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
	return f.joinImages(r, seed, images)
}

// joinImages completes a reading in each way that several sets of images can go with its masks.
func (f *folder) joinImages(r reading, seed *pairs, images []*pairs) []reading {
	const (
		asBands   = "the files of an image are its bands, as for channels or for finding what changed between dates"
		asDates   = "the files that share a mask are images of their own, as for one place on several dates"
		onlyThese = "only these files are the images"
	)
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
	joined := with(asBands, patterns...)
	switch {
	case slices.ContainsFunc(patterns, bandWords.in):
		return []reading{joined}
	case slices.Contains(own, ""): // a_x.png may have been made from a.png
		return []reading{joined, with(onlyThese, patterns[slices.Index(own, "")])}
	case slices.Max(bands) == 1:
		return []reading{joined}
	case slices.Min(bands) != slices.Max(bands) || union == "":
		readings := []reading{joined}
		for _, pattern := range patterns {
			readings = append(readings, with(onlyThese, pattern))
		}
		return readings
	case seed.binary || len(patterns) == 2 && slices.ContainsFunc(patterns, changeWords.in):
		return []reading{joined, with(asDates, union)}
	}
	return []reading{with(asDates, union)}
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
	keys := spaced(a.sharedKeys(b), samples)
	forOtherImages := len(keys) == 0 && a.belief == b.belief
	if annotation.IsFileName(a.masks) || annotation.IsFileName(b.masks) || a.hasMasksAside() != b.hasMasksAside() {
		return paths.Ext(a.masks) == paths.Ext(b.masks) && forOtherImages
	}
	iou, _ := overlap(f.lookAt(firstOf(a.labelsOf, keys)...), f.lookAt(firstOf(b.labelsOf, keys)...))
	return forOtherImages || a.binary && b.binary && a.view == b.view && iou < mostOverlap && !personWords.in(a.masks+b.masks)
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
