package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

// A pairing finds the files of one pattern that go with each image: its labels, or one of its bands.
type pairing struct {
	folder  string
	pattern paths.Pattern
	byClass bool // {class} is in both patterns, and so stands for the same text
	shared  bool // several images may have the same file

	matches  []paths.Match
	byKey    map[string][]paths.Match // by the folded key
	byNumber map[string][]paths.Match // those whose key no image has, by that key without leading zeros
	written  map[string]bool
}

func newPairing(f *file, images paths.Pattern, items []*item, text entry) (*pairing, error) {
	p := &pairing{folder: f.folder, pattern: paths.NewPattern(text.text), byKey: map[string][]paths.Match{}, written: map[string]bool{}}
	if images.Stars() != p.pattern.Stars() {
		return nil, text.Errorf("%s and %s must have as many * as each other, since each stands for the same text in both; "+
			"they have %d and %d. Write %s for text that only one of them has", images.Text, p.pattern.Text, images.Stars(), p.pattern.Stars(), paths.Any)
	}
	p.byClass, p.shared = images.Has(paths.Class) && p.pattern.Has(paths.Class), images.Has(paths.Any)
	var errs []error
	p.matches, _, errs = p.pattern.Find(f.folder)
	taken := map[string]bool{}
	for _, it := range items {
		taken[paths.Fold(p.key(it.match))] = true
	}
	p.byNumber = map[string][]paths.Match{}
	for _, m := range p.matches {
		key := paths.Fold(p.key(m))
		p.written[m.Written], p.byKey[key] = true, append(p.byKey[key], m)
		if !taken[key] {
			p.byNumber[paths.Unpadded(key)] = append(p.byNumber[paths.Unpadded(key)], m)
		}
	}
	return p, phrase.FirstFew(errs)
}

func (p *pairing) key(m paths.Match) string {
	if p.byClass {
		return m.Class + "\x00" + paths.Key(m.Stars)
	}
	return paths.Key(m.Stars)
}

// takesSeveral reports whether an image may have several of the files.
func (p *pairing) takesSeveral() bool {
	return p.pattern.Has(paths.Any) || p.pattern.Has(paths.Class) && !p.byClass
}

// partners are an item's files: those named after its stem or after its whole name.
// Case, leading zeros and extension are looked at only to choose between several.
func (p *pairing) partners(it *item) []paths.Match {
	exact, extension := p.key(it.match), paths.Ext(it.name)
	found := p.byKey[paths.Fold(exact+extension)]
	if len(found) == 0 {
		found = p.byKey[paths.Fold(exact)]
	}
	if len(found) == 0 {
		found = p.byNumber[paths.Unpadded(paths.Fold(exact))]
	}
	for _, unlike := range []func(paths.Match) bool{
		func(m paths.Match) bool { return p.key(m) != exact },
		func(m paths.Match) bool {
			return !p.takesSeveral() && !strings.EqualFold(paths.Ext(m.Written), extension)
		},
	} {
		if len(found) < 2 {
			break
		}
		if fewer := slices.DeleteFunc(slices.Clone(found), unlike); len(fewer) > 0 {
			found = fewer
		}
	}
	return found
}

// lacks returns an error that says where an item's file was looked for, if it has none.
func (p *pairing) lacks(it *item, what string) error {
	if len(p.partners(it)) > 0 {
		return nil
	}
	return fmt.Errorf("%s has no %s: there is no %s", it.path, what, paths.Resolve(p.folder, p.pattern.Spell(it.match.Stars)))
}

// pair returns each item's files.
func (p *pairing) pair(items []*item) ([][]paths.Match, error) {
	all := make([][]paths.Match, len(items))
	owners := map[string]*item{}
	for i, it := range items {
		all[i] = p.partners(it)
		if len(all[i]) > 1 && !p.takesSeveral() {
			return nil, fmt.Errorf("%s has several masks (%s); remove all but one, or name its extension in masks", it.path, phrase.Some(writtenOf(all[i])))
		}
		for _, m := range all[i] {
			if other := owners[m.Written]; other != nil && !p.shared {
				return nil, fmt.Errorf("%s and %s would share the mask %s; rename or remove one", other.path, it.path, p.path(m))
			}
			owners[m.Written] = it
		}
	}
	return all, nil
}

func (p *pairing) path(m paths.Match) string { return paths.Resolve(p.folder, m.Written) }

func writtenOf(matches []paths.Match) []string {
	return every.Map(matches, func(m paths.Match) string { return m.Written })
}
