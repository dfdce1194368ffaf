package dataset

import (
	"cmp"
	"fmt"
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

// SplitRule numbers the way in which automatic splits are drawn. A model keeps it, so that
// it is never scored on its own training images. Rule 0 drew each page of a file by itself,
// did not look at classes, and kept blank slices.
const SplitRule = 1

// A draw is what automatic splits are made from.
type draw struct {
	items []*item
	names []string // of each item's group, if the file has `group`
	seed  uint64
	blank map[*Example]bool
	index *classIndex

	guessed bool // the file does not say that blank masks are unlabelled
}

// A group is examples that stay in one split.
type group struct {
	name     string
	number   float64 // from 0 to 1, by a seeded hash of the name, so that adding images moves no other
	examples []*Example
	split    int
	classes  classSet
}

func (d *Dataset) divideAtRandom(f *file, dr *draw) error {
	if f.group.text != "" {
		// The shortest start of the path that fits the pattern names the group.
		quoted := regexp.QuoteMeta(paths.Composed(strings.TrimPrefix(f.group.text, "./")))
		start := regexp.MustCompile("^" + strings.ReplaceAll(quoted, `\*`, `([^/]*?)`))
		for _, it := range dr.items {
			found := start.FindStringSubmatch(paths.Composed(it.match.Written))
			if len(found) < 2 || strings.HasSuffix(f.group.text, "*") {
				return f.group.Errorf("group must fit the start of every image's path, with a * for the group's name "+
					"and the text that ends it, such as \"%s/*_\"; %s does not fit %s", path.Dir(it.match.Written), f.group.text, it.match.Written)
			}
			dr.names = append(dr.names, paths.Key(found[1:]))
		}
	}
	d.draw = dr
	d.Train, d.Validation, d.Test = dr.splits(SplitRule)
	if len(d.Train) > 0 && len(d.Test) == 0 && dr.names != nil {
		return f.group.Errorf("group puts all images into the one group %q, so none is left to test on; "+
			"make its * stand for the part of the path that differs between groups, or remove it", strings.ReplaceAll(dr.names[0], "\x00", " "))
	}
	return nil
}

// SplitBy returns the data set with its automatic splits as a [SplitRule] draws them. Other splits stay as they are.
func (d *Dataset) SplitBy(rule int) *Dataset {
	if d.draw == nil || rule == SplitRule {
		return d
	}
	other := *d
	other.Train, other.Validation, other.Test = d.draw.splits(rule)
	other.noteMissingClasses()
	if !slices.Equal(other.Test, d.Test) {
		other.Note("the automatic splits are those that this older model was trained with; a new run would test on other images")
	}
	return &other
}

func (dr *draw) splits(rule int) (train, validation, test []*Example) {
	groups := dr.groups(rule)
	assignByNumber(groups)
	if rule > 0 {
		coverClasses(groups, dr.index)
	}
	splitOf := map[*Example]int{}
	for _, g := range groups {
		for _, e := range g.examples {
			splitOf[e] = g.split
		}
	}
	var splits [3][]*Example
	for _, it := range dr.items {
		for _, e := range it.pages {
			if split, ok := splitOf[e]; ok {
				splits[split] = append(splits[split], e)
			}
		}
	}
	return splits[trainSplit], splits[validationSplit], splits[testSplit]
}

// groups returns the groups in the order of their numbers. The pages of a file are one
// group, since they show one specimen, unless there is no other file to test on.
func (dr *draw) groups(rule int) (groups []*group) {
	several := rule > 0 && slices.ContainsFunc(dr.items, func(it *item) bool { return it.subject != dr.items[0].subject })
	byName := map[string]*group{}
	for i, it := range dr.items {
		for page, e := range it.pages {
			name := fmt.Sprint(it.subject, "#", page)
			if dr.names != nil {
				name = dr.names[i]
			} else if several {
				name = it.subject + "#0"
			}
			if dr.blank[e] && (rule > 0 || !dr.guessed) {
				continue
			}
			if byName[name] == nil {
				byName[name] = &group{name: name, number: float64(xxh3.HashStringSeed(name, dr.seed)>>11) / (1 << 53)}
				groups = append(groups, byName[name])
			}
			byName[name].examples = append(byName[name].examples, e)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.name, b.name)) })
	return groups
}

// assignByNumber gives the lowest numbers to test and the next to validation. Only in
// a small set, where chance would starve a split, are the borders moved.
func assignByNumber(groups []*group) {
	below := func(limit float64) int {
		at, _ := slices.BinarySearchFunc(groups, limit, func(g *group, limit float64) int { return cmp.Compare(g.number, limit) })
		return at
	}
	n := len(groups)
	test := min(max(below(testShare), 1), (n+1)/3)
	validation := min(max(below(testShare+validationShare)-test, 1), (n-1)/4)
	if n >= 5 {
		test = min(test, n/2-1)
		validation = min(validation, n/2-test)
	}
	for i, g := range groups[:test+validation] {
		g.split = validationSplit
		if i < test {
			g.split = testSplit
		}
	}
}

// coverClasses moves as few groups as it can, so that training has every class, and then test has too.
func coverClasses(groups []*group, index *classIndex) {
	var examples [3][]*Example
	for _, g := range groups {
		examples[g.split] = append(examples[g.split], g.examples...)
	}
	if min(index.in(examples[trainSplit]).count(), index.in(examples[testSplit]).count()) == index.classes {
		return
	}
	index.read(slices.Concat(examples[:]...))
	c := &coverage{groups: groups}
	for _, g := range groups {
		for _, e := range g.examples {
			g.classes = g.classes.with(index.of[e])
		}
		c.count(g, 1)
	}
	for _, split := range []int{trainSplit, testSplit} {
		for label := range index.classes {
			if c.holders[split][label] == 0 && c.sizes[split] > 0 {
				c.fetch(label, split)
			}
		}
	}
}

// coverage counts the groups in each split, and those among them that hold each class.
type coverage struct {
	groups  []*group
	sizes   [3]int
	holders [3][MaxClasses]int
}

func (c *coverage) count(g *group, change int) {
	c.sizes[g.split] += change
	for label := range MaxClasses {
		if g.classes.has(label) {
			c.holders[g.split][label] += change
		}
	}
}

func (c *coverage) move(g *group, split int) {
	c.count(g, -1)
	g.split = split
	c.count(g, 1)
}

// isSpare reports whether a group's split would keep all its classes without it.
func (c *coverage) isSpare(g *group) bool {
	for label := range MaxClasses {
		if g.classes.has(label) && c.holders[g.split][label] == 1 {
			return false
		}
	}
	return true
}

// fetch brings a group that holds a class into a split, in exchange for a spare one if there is any.
// It prefers a group that is not missed. Training gives up no class, and keeps half of the groups.
func (c *coverage) fetch(label, split int) {
	for _, mayGive := range []func(*group) bool{
		c.isSpare,
		func(g *group) bool { return g.split == validationSplit },
		func(g *group) bool { return g.split == testSplit },
	} {
		for _, g := range c.groups {
			if !g.classes.has(label) || !mayGive(g) {
				continue
			}
			from := g.split
			c.move(g, split)
			if at := slices.IndexFunc(c.groups, func(other *group) bool { return other.split == split && c.isSpare(other) }); at >= 0 {
				c.move(c.groups[at], from)
			}
			if c.sizes[testSplit] > 0 && 2*c.sizes[trainSplit] >= len(c.groups) {
				return
			}
			c.move(g, from)
		}
	}
}
