package dataset

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A pattern finds the files of `images` or `masks`. In it * is any text within
// a name and **/ is any number of folders; brackets and all else are literal.
// The extension matches in any case, and .* or none means any image's.
type pattern struct {
	text       string
	base       string           // the leading folders that are taken as written, with their last slash
	folders    []*regexp.Regexp // the folders after base, up to any **
	deep       bool             // it has **
	stem       *regexp.Regexp   // of the path after base, less the extension
	extensions []string
}

// A match is a file that fits a pattern.
type match struct {
	written string   // its path as the pattern would spell it
	name    string   // the same, less what leads out of the data set's folder
	stars   []string // the text of each wildcard
}

// tidy spells a path from any system with slashes, and with no needless dots.
func tidy(written string) string {
	return path.Clean(strings.ReplaceAll(strings.TrimSpace(written), `\`, "/"))
}

func newPattern(text string) pattern {
	p := pattern{text: tidy(text)}
	rest, extensions := splitExtension(p.text)
	p.extensions = extensions
	if rest == "**" || strings.HasSuffix(rest, "/**") {
		rest += "/*"
	}
	literal, _, _ := strings.Cut(rest, "*")
	p.base = literal[:strings.LastIndex(literal, "/")+1]
	rest = composed(rest[len(p.base):])

	toRegexp := strings.NewReplacer(`\*\*/`, `((?:[^/]+/)*)`, `\*\*`, `([^/]*)`, `\*`, `([^/]*)`)
	compile := func(text string) *regexp.Regexp {
		return regexp.MustCompile("^" + toRegexp.Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))) + "$")
	}
	p.stem = compile(rest)
	parts := strings.Split(rest, "/")
	for _, folder := range parts[:len(parts)-1] {
		if p.deep = strings.HasSuffix(folder, "**"); p.deep {
			break
		}
		p.folders = append(p.folders, compile(folder))
	}
	return p
}

// splitExtension understands .png, .{jpg,png}, .* and no extension.
func splitExtension(text string) (rest string, extensions []string) {
	written := path.Ext(text)
	choices := strings.Split(strings.Trim(strings.ToLower(written), ".{}"), ",")
	switch {
	case written == ".*":
		return stem(text), imageExtensions
	case written == "" || strings.Contains(written, "*"):
		return text, imageExtensions
	}
	for _, choice := range choices {
		extensions = append(extensions, "."+strings.TrimSpace(choice))
	}
	for _, synonyms := range [][]string{{".jpg", ".jpeg"}, {".tif", ".tiff"}} {
		if slices.Contains(extensions, synonyms[0]) || slices.Contains(extensions, synonyms[1]) {
			extensions = append(extensions, synonyms...)
		}
	}
	return stem(text), extensions
}

func (p pattern) stars() int { return p.stem.NumSubexp() }

// find lists the matches below a dataset file's folder, and the images that
// would match but for their extension.
func (p pattern) find(folder string) (matches []match, near []string, err error) {
	root := resolve(folder, p.base)
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	names, errs := list(root, func(sub string) bool {
		if depth := strings.Count(sub, "/"); depth < len(p.folders) {
			return p.folders[depth].MatchString(composed(path.Base(sub)))
		}
		return p.deep
	})
	for _, name := range names {
		found := p.stem.FindStringSubmatch(composed(stem(name)))
		switch {
		case found == nil:
		case slices.Contains(p.extensions, strings.ToLower(path.Ext(name))):
			matches = append(matches, match{p.base + name, p.localBase() + name, found[1:]})
		case isImageName(name):
			near = append(near, p.base+name)
		}
	}
	return matches, near, firstFew(errs)
}

// localBase keeps outputs inside their folder when the images lie outside the data set's.
func (p pattern) localBase() string {
	if p.base == "" || filepath.IsLocal(p.base) {
		return p.base
	}
	if last := path.Base(p.base); filepath.IsLocal(last) {
		return last + "/"
	}
	return ""
}

var wildcards = regexp.MustCompile(`\*\*/|\*+`)

// spell is the pattern with its wildcards filled in.
func (p pattern) spell(stars []string) string {
	next := 0
	return wildcards.ReplaceAllStringFunc(p.text, func(wildcard string) string {
		if next++; next > min(len(stars), p.stars()) {
			return wildcard
		}
		return stars[next-1]
	})
}

// key is what an image and its mask have in common.
func key(stars []string) string { return strings.Join(stars, "\x00") }
