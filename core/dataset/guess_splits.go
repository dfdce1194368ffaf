package dataset

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// The names that people give to the lists or folders of each split.
var splitSynonyms = [][]string{{"train", "training"}, {"val", "valid", "validation", "validate"}, {"test", "testing"}}

// guessSplits lists the ways of splitting that the folder suggests, the likeliest first.
func guessSplits(files []string, labelled []*item) (ways [][3]string) {
	byFolder := map[string][3]string{}
	for _, name := range files {
		for split, synonyms := range splitSynonyms {
			if lists := byFolder[path.Dir(name)]; slices.Contains(synonyms, strings.TrimSuffix(strings.ToLower(path.Base(name)), ".txt")) {
				lists[split] = name
				byFolder[path.Dir(name)] = lists
			}
		}
	}
	// Pascal VOC has lists for other tasks beside those for segmentation.
	folders := slices.Sorted(maps.Keys(byFolder))
	slices.SortStableFunc(folders, func(a, b string) int { return labelScore(b) - labelScore(a) })
	for _, folder := range folders {
		ways = append(ways, byFolder[folder])
	}
	var patterns [3]string
	for _, it := range labelled {
		split, pattern := splitFolder(it.match.Written)
		if split < 0 || patterns[split] != "" && patterns[split] != pattern {
			return ways
		}
		patterns[split] = pattern
	}
	return append(ways, patterns)
}

// splitFolder finds a folder in a path that is named after a split, and returns a pattern for all below it.
func splitFolder(name string) (split int, pattern string) {
	folders := strings.Split(path.Dir(name), "/")
	for depth, folder := range folders {
		for split, synonyms := range splitSynonyms {
			if slices.ContainsFunc(words.FindAllString(strings.ToLower(folder), -1), func(word string) bool { return slices.Contains(synonyms, word) }) {
				return split, strings.Repeat("*/", depth) + folder + "/**"
			}
		}
	}
	return -1, ""
}

// chooseSplits takes the first of the folder's own ways of splitting that works.
func (d *Draft) chooseSplits(ways [][3]string) {
	const train, validation, test = 0, 1, 2
	var failure error
	for _, way := range ways {
		tries := [][3]string{way, {way[train], "", way[validation]}} // a test list often names images that have no labels
		for i, splits := range tries {
			if d.splits = splits; splits[train] == "" || splits[test] == "" {
				continue
			}
			if err := d.open(); err != nil {
				failure = cmp.Or(failure, err)
				continue
			}
			if i > 0 {
				d.choose("%s is the test split, since there is no other with labels", splits[test])
			}
			return
		}
	}
	if d.splits = [3]string{}; failure != nil {
		first, _, _ := strings.Cut(failure.Error(), "\n")
		d.choose("the splits are automatic, since the folder's own do not fit: %s", first)
	}
}
