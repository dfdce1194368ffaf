package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

// A rule is one pattern of a split, or one line of its list.
type rule struct {
	split       int
	text, place string
	used        bool
}

// splitRules say which split the dataset file puts an image in.
type splitRules struct {
	patterns []*rule
	listed   map[string][]*rule // by the folded name, with and without any extension
	all      []*rule
}

func (d *Dataset) readRules(f *file) (splitRules, error) {
	rules := splitRules{listed: map[string][]*rule{}}
	for split, name := range splitNames {
		for _, p := range f.splits[name].patterns {
			r := &rule{split: split, text: paths.Composed(paths.Tidy(p.text)), place: p.Position()}
			rules.patterns, rules.all = append(rules.patterns, r), append(rules.all, r)
		}
		if list := f.splits[name].list; list.text != "" {
			d.accounted[paths.Resolve(f.folder, paths.Tidy(list.text))] = true
			if err := rules.readList(paths.Resolve(f.folder, paths.Tidy(list.text)), split); errors.Is(err, fs.ErrNotExist) {
				return rules, list.Errorf("there is no list of names %s; patterns go in brackets, such as [\"images/a*\"]", list.text)
			} else if err != nil {
				return rules, err
			}
		}
	}
	return rules, nil
}

func (s *splitRules) readList(path string, split int) error {
	lines, err := paths.ReadLines(path)
	for _, l := range lines {
		r := &rule{split: split, text: l.Text, place: l.Place}
		name := strings.TrimPrefix(paths.Fold(paths.Tidy(l.Text)), "/")
		if first := firstColumn.FindStringSubmatch(name); first != nil {
			name = first[1]
		}
		// What follows the last dot may be an extension or part of the name.
		if extension.MatchString(name) {
			s.listed[paths.Stem(name)] = append(s.listed[paths.Stem(name)], r)
		}
		s.listed[name], s.all = append(s.listed[name], r), append(s.all, r)
	}
	return err
}

var (
	extension = regexp.MustCompile(`\.[a-z][a-z0-9]{1,4}$`)
	// Some lists give each image's mask after it.
	firstColumn = regexp.MustCompile(`^(.+?\.(?:png|jpe?g|bmp|tiff?|webp|nii(?:\.gz)?))"?[\s,;]`)
)

// matching returns the rules that name a path. A list may leave leading folders out.
func (s *splitRules) matching(name string) (found []*rule) {
	for _, r := range s.patterns {
		if fits(r.text, name) {
			found = append(found, r)
		}
	}
	for tail, more := paths.Fold(paths.Stem(name)), len(s.listed) > 0; more; _, tail, more = strings.Cut(tail, "/") {
		found = append(found, s.listed[tail]...)
	}
	return found
}

// fits matches an image's path. As in `images`, the extension's case does not matter, and it may be left out.
func fits(pattern, name string) bool {
	name = paths.Composed(name)
	spellings := slices.Compact([]string{name, paths.Stem(name) + strings.ToLower(paths.Ext(name)), paths.Stem(name)})
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		return spelling == pattern || doublestar.MatchUnvalidated(pattern, spelling)
	})
}

func matchesAny(patterns []entry, name string) bool {
	return slices.ContainsFunc(patterns, func(p entry) bool { return fits(paths.Composed(paths.Tidy(p.text)), name) })
}

func (s *splitRules) names(it *item) bool { return len(s.matching(it.match.Written)) > 0 }

// splitOf returns the split of one page of an item, or -1.
func (s *splitRules) splitOf(it *item, e *Example) (int, error) {
	found := s.matching(it.match.Written)
	if e.Name != it.name {
		found = append(found, s.matching(path.Join(path.Dir(it.match.Written), path.Base(e.Name)))...)
	}
	for _, r := range found {
		r.used = true
		if r.split != found[0].split {
			return 0, fmt.Errorf("%s is in two splits: %s (%s: %s) and %s (%s: %s)", e.Name,
				splitNames[found[0].split], found[0].place, found[0].text, splitNames[r.split], r.place, r.text)
		}
	}
	if len(found) == 0 {
		return -1, nil
	}
	return found[0].split, nil
}

// divide puts each page into its split.
func (d *Dataset) divide(f *file, rules splitRules, dr *draw) error {
	d.grouping = dr
	if f.splits == nil {
		return d.divideAtRandom(f, dr)
	}
	if f.group.text != "" {
		return f.group.Errorf("group applies to automatic splits only; remove it or splits")
	}
	_, hasTrain := f.splits["train"]
	var (
		unnamed []string
		errs    []error
	)
	for _, it := range dr.items {
		for _, e := range it.pages {
			switch split, err := rules.splitOf(it, e); {
			case err != nil:
				errs = append(errs, err)
			case dr.blank[e]:
			case split >= 0:
				*d.splits()[split] = append(*d.splits()[split], e)
			case hasTrain:
				unnamed = append(unnamed, e.Name)
			default:
				d.Train = append(d.Train, e)
			}
		}
	}
	if len(errs) > 0 {
		return phrase.FirstFew(errs)
	}
	for _, r := range rules.all {
		switch {
		case r.used || strings.HasPrefix(r.text, "#"):
		case slices.Contains(rules.patterns, r) && len(*d.splits()[r.split]) > 0:
			d.notef("%s: no image matches %s", r.place, r.text)
		default:
			errs = append(errs, fmt.Errorf("%s: %q names none of the images in %s, such as %s", r.place, r.text, f.images.text, dr.items[0].match.Written))
		}
	}
	if len(unnamed) > 0 {
		d.notef("left out %s that no split names (%s)", phrase.Count(len(unnamed), "image"), phrase.Some(unnamed))
	}
	return phrase.FirstFew(errs)
}
