package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/dataset/internal/paths"
)

// The shares of automatic splits; training gets the rest.
const (
	testShare       = 0.2
	validationShare = 0.15
)

// divideAtRandom splits by a seeded hash of each image's or group's name, so
// that adding images does not move those that are there.
func (d *Dataset) divideAtRandom(f *file, items []*item, seed uint64) error {
	groups := map[*Example]string{}
	draws := map[string]float64{}
	// The shortest start of the path that fits the pattern names the group.
	start := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(paths.Composed(strings.TrimPrefix(f.group.text, "./"))), `\*`, `([^/]*?)`))
	for _, it := range items {
		for page, e := range it.pages {
			group := fmt.Sprint(paths.Key(it.match.Stars), "#", page)
			if f.group.text != "" {
				found := start.FindStringSubmatch(paths.Composed(it.match.Written))
				if len(found) < 2 || strings.HasSuffix(f.group.text, "*") {
					return f.group.Errorf("group must fit the start of every image's path, with a * for the group's name "+
						"and the text that ends it, such as \"%s/*_\"; %s does not fit %s", path.Dir(it.match.Written), f.group.text, it.match.Written)
				}
				group = paths.Key(found[1:])
			}
			groups[e] = group
			draws[group] = float64(xxh3.HashStringSeed(group, seed)>>11) / (1 << 53)
		}
	}
	splitOf := drawSplits(draws)
	for _, it := range items {
		for _, e := range it.pages {
			split := d.splits()[splitOf[groups[e]]]
			*split = append(*split, e)
		}
	}
	return nil
}

// drawSplits gives the lowest draws to test and the next to validation. Only in
// a small set, where chance would starve a split, are the borders moved.
func drawSplits(draws map[string]float64) map[string]int {
	order := slices.SortedFunc(maps.Keys(draws), func(a, b string) int {
		return cmp.Or(cmp.Compare(draws[a], draws[b]), cmp.Compare(a, b))
	})
	below := func(limit float64) int {
		at, _ := slices.BinarySearchFunc(order, limit, func(name string, limit float64) int { return cmp.Compare(draws[name], limit) })
		return at
	}
	n := len(order)
	test := min(max(below(testShare), 1), (n+1)/3)
	validation := min(max(below(testShare+validationShare)-test, 1), (n-1)/4)
	if n >= 5 {
		test = min(test, n/2-1)
		validation = min(validation, n/2-test)
	}
	splits := make(map[string]int, n)
	for i, name := range order[:test+validation] {
		splits[name] = 1
		if i < test {
			splits[name] = 2
		}
	}
	return splits
}
