package discover

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
)

const train, validation, test = 0, 1, 2

func splitOfWord(word string) int {
	return slices.IndexFunc(splitWords[:], func(words []string) bool { return slices.Contains(words, strings.ToLower(word)) })
}

// splitOfFolder is the split that a folder is named after, or -1.
func splitOfFolder(name string) int {
	for _, word := range tokens(name) {
		if split := splitOfWord(word); split >= 0 {
			return split
		}
	}
	return -1
}

// splitOfPath also returns a pattern for all below the folder that is named after the split.
func splitOfPath(folder string) (split int, pattern string) {
	names := strings.Split(folder, "/")
	for depth := len(names) - 1; depth >= 0; depth-- {
		if split := splitOfFolder(names[depth]); split >= 0 {
			return split, strings.Repeat("*/", depth) + escape(names[depth]) + "/**"
		}
	}
	return -1, ""
}

var patternSyntax = regexp.MustCompile(`[\[{?*]`)

// escape makes a path literal in a pattern of a split.
func escape(name string) string { return patternSyntax.ReplaceAllString(name, "[$0]") }

// ownSplits lists the ways of splitting that the folder suggests, the likeliest first.
func (d *Draft) ownSplits() (ways [][3][]string) {
	lists := slices.DeleteFunc(slices.Clone(d.folder.shapes), func(name string) bool {
		return splitOfWord(strings.TrimSuffix(path.Base(name), ".txt")) < 0
	})
	byFolder := inOrder(groupBy(lists, path.Dir))
	// Pascal VOC has lists for other tasks beside those for segmentation.
	slices.SortStableFunc(byFolder, func(a, b []string) int { return labelWords.count(b[0]) - labelWords.count(a[0]) })
	for _, names := range byFolder {
		var way [3][]string
		for _, name := range names {
			way[splitOfWord(paths.Stem(path.Base(name)))] = []string{name}
		}
		ways = append(ways, way)
	}
	var way [3][]string
	for _, folder := range slices.Sorted(maps.Keys(groupBy(written(slices.Concat(d.imageFiles[0], d.sound)), path.Dir))) {
		split, pattern := splitOfPath(folder)
		if split < 0 {
			return ways
		}
		if !slices.Contains(way[split], pattern) && !slices.Contains(d.leaveOut, pattern) {
			way[split] = append(way[split], pattern)
		}
	}
	return append(ways, way)
}

// chooseSplits opens the data set with the first of the folder's own ways of splitting that works, or else with automatic splits.
func (d *Draft) chooseSplits() error {
	var failure error
	leaveOut := d.leaveOut
	for _, way := range d.ownSplits() {
		for i, splits := range [][3][]string{way, {way[train], nil, way[validation]}} { // a test list often names images that have no labels
			if splits[train] == nil || splits[test] == nil {
				continue
			}
			d.splits, d.leaveOut = splits, leaveOut
			if isPattern(splits[train][0]) {
				d.leaveOut = slices.Concat(leaveOut, d.unlabelled())
			}
			err := d.open()
			if err == nil && d.Data.ClassesIn(d.Data.Train) < 2 {
				err = errors.New("their training images hold only one class")
			}
			if err != nil {
				failure = cmp.Or(failure, err)
				continue
			}
			if len(d.leaveOut) > len(leaveOut) {
				d.choose("leave_out names the images that have no labels; move them to all_background if there is nothing to mark in them")
			}
			if i > 0 {
				d.choose("%s is the test split, since there is no other with labels", splits[test][0])
			}
			return nil
		}
	}
	d.splits, d.leaveOut = [3][]string{}, leaveOut
	if failure != nil {
		first, _, _ := strings.Cut(failure.Error(), "\n")
		d.choose("the splits are automatic, since the folder's own do not fit: %s", first)
	}
	return d.open()
}

func isPattern(split string) bool { return strings.HasSuffix(split, "**") }

// unlabelled lists the images without labels, if they are few. A split that named them would be an error.
func (d *Draft) unlabelled() (patterns []string) {
	const few = 100
	used := setOf(slices.Concat(d.files(), written(d.sound)))
	for _, names := range inOrder(groupBy(written(d.folder.find(d.images[0])), path.Dir)) {
		lacking := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return used[name] })
		if len(lacking) == len(names) {
			patterns = append(patterns, escape(path.Dir(names[0]))+"/*")
		} else {
			patterns = append(patterns, every.Map(lacking, escape)...)
		}
	}
	if len(patterns) > few {
		return nil
	}
	return patterns
}

// dropPlaceholders leaves out a test folder whose masks only stand in for labels that were withheld:
// they are all of one value, or none has the value that is commonest in the other masks.
func (d *Draft) dropPlaceholders(s *survey) {
	var patterns []string
	tested := map[string]bool{}
	for folder, images := range groupBy(d.imageFiles[0], func(m paths.Match) string { return path.Dir(m.Written) }) {
		if split, pattern := splitOfPath(folder); split == test {
			patterns = append(patterns, pattern)
			maps.Copy(tested, setOf(every.Map(images, keyOf)))
		}
	}
	inTest, inRest := map[maskvalue.Value]int64{}, map[maskvalue.Value]int64{}
	for _, t := range s.masks {
		pixels := inRest
		if tested[keyOf(t.file)] {
			pixels = inTest
		}
		for v, n := range t.pixels {
			pixels[v] += n
		}
	}
	if len(inTest) == 0 || len(inRest) == 0 || len(inTest) > 1 && (inTest[commonest(inRest)[0]] > 0 || 2*len(inTest) > len(inRest)) {
		return
	}
	slices.Sort(patterns)
	patterns = slices.Compact(patterns)
	d.leaveOut = append(d.leaveOut, patterns...)
	d.choose("%s is left out, since its masks are blank, as they are where the true labels are withheld", strings.Join(patterns, ", "))
	s.masks = slices.DeleteFunc(s.masks, func(t tally) bool { return tested[keyOf(t.file)] })
}
