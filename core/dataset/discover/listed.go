package discover

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// listedReadings are from label files that list their images, as COCO's and CVAT's do. Files
// that list different images go together. It also returns why any file could not be read.
func (f *folder) listedReadings() (readings []reading, errs []error) {
	const perFamily = 40 // where there are more files of a kind, each image has its own, and a sample will do
	var names []string
	for _, family := range families(f.shapes) {
		names = append(names, spaced(family, perFamily)...)
	}
	byName := groupBy(f.images, func(image string) string { return paths.Fold(path.Base(image)) })
	maps.Copy(byName, groupBy(f.images, func(image string) string { return paths.Fold(paths.Stem(path.Base(image))) })) // frames of a video
	listed, belief := map[string][]string{}, map[string]float64{}
	for _, name := range names {
		file, err := annotation.Read(f.path(name), "")
		if err != nil && !errors.Is(err, annotation.ErrUnknownFormat) {
			errs = append(errs, err)
		}
		for i := 0; err == nil && file.Format.ListsImages() && len(file.Labels)+file.PassedOver > 0 && i < len(file.Sheets); i++ {
			listed[name] = append(listed[name], likeliest(byName, name, paths.Tidy(file.Sheets[i].Image))...)
			belief[name] = certain
			if len(file.Labels) == 0 || variantWords.in(path.Base(name)) && !objectWords.in(name) { // only boxes, or only the objects that have keypoints
				belief[name] = sideline
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return len(listed[name]) == 0 })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(belief[b], belief[a]), len(listed[b])-len(listed[a])) })
	for len(names) > 0 {
		var chosen, images []string
		first, taken := names[0], map[string]bool{}
		names = slices.DeleteFunc(names, func(name string) bool {
			fits := paths.Ext(name) == paths.Ext(first) && !slices.ContainsFunc(listed[name], func(image string) bool { return taken[image] })
			if fits {
				chosen, images = append(chosen, name), append(images, listed[name]...)
				maps.Copy(taken, setOf(listed[name]))
			}
			return fits
		})
		asMatch := func(name string) paths.Match { return paths.Match{Written: name} }
		_, masks := differences(chosen)
		readings = append(readings, reading{
			images:     []string{path.Join(commonPattern("**", every.Map(images, path.Dir)), "*") + extensionOf(images)},
			masks:      []string{cmp.Or(strings.ReplaceAll(masks, paths.Any, "*"), "**/*"+paths.Ext(first))},
			imageFiles: [][]paths.Match{every.Map(images, asMatch)}, labelFiles: [][]paths.Match{every.Map(chosen, asMatch)},
			listed: true, weight: belief[first] * float64(len(images)),
		})
	}
	return readings, errs
}

// likeliest is the image, if there is any, that a label file means by a path.
func likeliest(byName map[string][]string, file, written string) []string {
	found := byName[paths.Fold(path.Base(written))]
	if len(found) < 2 {
		return found
	}
	own := setOf(tokens(file + "/" + written))
	unlikeness := func(image string) int {
		strange := slices.DeleteFunc(tokens(path.Dir(image)), func(token string) bool { return own[token] })
		return len(strange) + len(own)*(labelWords.count(image)+previewWords.count(image)-oneIf(image == path.Join(path.Dir(file), written)))
	}
	return []string{slices.MinFunc(found, func(a, b string) int { return unlikeness(a) - unlikeness(b) })}
}
