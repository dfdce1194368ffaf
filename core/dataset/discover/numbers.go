package discover

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/internal/paths"
)

// What stands before the number of a channel, and of an object or class.
var (
	beforeChannel = regexp.MustCompile(`(?i)(?:^|[-_. /])(?:(?:ch|channel|band)[-_ ]?|[bcw])$`)
	beforeObject  = regexp.MustCompile(`(?i)[-_. ](?:obj|object|class)[-_ ]?$`)
)

// passesOver reports whether a pattern has {any} after certain text.
func passesOver(pattern string, before *regexp.Regexp) bool {
	return slices.ContainsFunc(strings.Split(pattern, paths.Any), before.MatchString)
}

var stars = regexp.MustCompile(`\*\*/|\*+`)

// pairsUnlikeCounts recognises a layout in which a star numbers the parts of one scene, and not the same parts
// on both sides: a_ch1 is no more the image of a_object1 than a_ch2 is.
func (f *folder) pairsUnlikeCounts(l layout) bool {
	inImages, inMasks := stars.Split(l.images, -1), stars.Split(l.masks, -1)
	for star := 1; star < len(inImages)-1; star++ {
		image, mask := inImages[star], inMasks[star]
		if beforeChannel.MatchString(image) && !beforeChannel.MatchString(mask) || beforeObject.MatchString(mask) && !beforeObject.MatchString(image) {
			numbers := groupBy(slices.Concat(f.find(l.images), f.find(l.masks)), func(m paths.Match) string { return folded(m.Stars[star]) })
			return len(numbers) > 1
		}
	}
	return false
}

// checkNumbering refuses images that count from 0 beside masks that count from 1, or the reverse, since each would get its neighbour's mask.
func (f *folder) checkNumbering(r reading) error {
	const fewest = 4 // fewer files may be so by chance
	images, masks := r.unused(written(f.find(r.images[0]))), r.unused(written(f.find(r.masks[0])))
	images = slices.DeleteFunc(images, func(name string) bool { return slices.Contains(masks, name) })
	if r.listed || len(images) != 1 || len(masks) != 1 || len(r.imageFiles[0]) < fewest {
		return nil
	}
	first, last := lastNumber(images[0]), lastNumber(masks[0])
	if min(first, last) != 0 || max(first, last) != len(r.imageFiles[0])+1 {
		return nil
	}
	return fmt.Errorf("the images and masks in %s seem to be numbered one apart, since only %s and %s have no partner; "+
		"give each mask the number of its image, or if the others do belong together, remove those two", f.root, images[0], masks[0])
}

// lastNumber is the last number in a file's name, or -1.
func lastNumber(name string) int {
	for _, token := range slices.Backward(tokens(paths.Stem(path.Base(name)))) {
		if n, err := strconv.Atoi(token); err == nil {
			return n
		}
	}
	return -1
}
