package discover

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

// findSound takes the images in folders that have a name such as "good" and no labels for all background.
func (d *Draft) findSound() {
	used := setOf(d.files())
	byFolder := groupBy(d.folder.images, path.Dir)
	maps.DeleteFunc(byFolder, func(folder string, names []string) bool {
		return !soundWords.in(folder) || soundWords.in(path.Dir(d.imageFiles[0][0].Written)) && !soundWords.in(path.Base(folder)) ||
			labelWords.in(folder) || slices.ContainsFunc(names, func(name string) bool { return used[name] })
	})
	if len(byFolder) == 0 || len(d.images) > 1 || d.listed {
		return
	}
	sound := setOf(slices.Concat(inOrder(byFolder)...))
	d.widenImages(sound)
	d.sound = slices.DeleteFunc(slices.Clone(d.folder.find(d.images[0])), func(m paths.Match) bool { return !sound[m.Written] })
	if len(d.sound) == 0 {
		return
	}
	for _, folders := range inOrder(groupBy(every.Map(written(d.sound), path.Dir), path.Base)) {
		d.allBackground = append(d.allBackground, commonPattern("**/"+path.Base(folders[0]), every.Map(folders, escape))+"/*")
	}
	d.choose("%s without masks (%s) are all background, as the name of their folder says; remove all_background if they are only unlabelled",
		phrase.Count(len(d.sound), "image"), strings.Join(d.allBackground, ", "))
}

// widenImages changes a pattern that takes none of the sound images into one that does, if that takes nothing else.
func (d *Draft) widenImages(sound map[string]bool) {
	before := written(d.folder.find(d.images[0]))
	folder := path.Dir(slices.Min(slices.Collect(maps.Keys(sound))))
	_, wider := differences([]string{d.images[0], folder + "/" + path.Base(d.images[0])})
	if wider == "" || slices.ContainsFunc(before, func(name string) bool { return sound[name] }) {
		return
	}
	matches, known, paired := d.folder.find(wider), setOf(slices.Concat(before, d.files())), setOf(written(d.imageFiles[0]))
	if all(matches, func(m paths.Match) bool { return known[m.Written] || sound[m.Written] }) {
		d.images = []string{wider}
		d.imageFiles = [][]paths.Match{slices.DeleteFunc(slices.Clone(matches), func(m paths.Match) bool { return !paired[m.Written] })}
	}
}

// findKinds returns the place of the images' wildcard that stands for a folder for each kind of object, or -1.
// Folders may as well be places or patients, so it takes a word that says otherwise.
func (d *Draft) findKinds() int {
	const mostKinds = 64
	for at := len(d.imageFiles[0][0].Texts) - 1; at >= 0; at-- {
		text := func(m paths.Match) string { return m.Texts[at] }
		kinds := slices.Sorted(maps.Keys(groupBy(slices.Concat(d.imageFiles[0], d.sound), text)))
		marked := slices.DeleteFunc(slices.Clone(kinds), soundWords.in)
		first := d.imageFiles[0][0]
		if len(marked) < 2 || len(marked) > mostKinds || !slices.Contains(strings.Split(path.Dir(first.Written), "/"), text(first)) ||
			len(groupBy(kinds, outline)) < len(kinds) || slices.ContainsFunc(kinds, func(kind string) bool { return splitOfFolder(kind) >= 0 }) {
			continue
		}
		if len(marked) < len(kinds) || slices.ContainsFunc(kinds, kindWords.in) {
			d.choose("each mask marks the class that its folder names; to merge classes, list their folders under one name")
			return at
		}
		d.choose("the folders %s are not classes; if they are, write %s for their wildcard in images and masks, and remove classes", phrase.Some(kinds), paths.Class)
	}
	return -1
}
