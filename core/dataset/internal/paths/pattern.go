// Package paths lists the files below a folder, and matches them against the patterns of a dataset file.
package paths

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

// The named wildcards. Like *, each is any text within a name, but that text need not be the same in an image and its mask.
const (
	Any   = "{any}"
	Class = "{class}" // its text is a label
)

// Wildcards finds the wildcards in a pattern's text.
var Wildcards = regexp.MustCompile(`\*\*/|\*+|\{any\}|\{class\}`)

// A Pattern finds the files of `images` or `masks`. In it * is any text within a name and **/ is any
// number of folders; apart from [Any] and [Class], brackets and all else are literal.
// The extension matches in any case, and .* or none means any image's.
type Pattern struct {
	Text string

	base       string           // the leading folders that are taken as written, with their last slash
	folders    []*regexp.Regexp // the folders after base, up to any **
	deep       bool             // it has **
	stem       *regexp.Regexp   // of the path after base, less the extension
	literals   []string         // the text between the wildcards of stem
	wildcards  []string
	extensions []string // nil for any image
}

// A Match is a file that fits a pattern.
type Match struct {
	Written string   // its path as the pattern would spell it
	Name    string   // the same, less what leads out of the data set's folder
	Texts   []string // of each wildcard
	Stars   []string // of each * and **/
	Class   string   // of {class}
}

// Tidy spells a path from any system with slashes, and with no needless dots.
func Tidy(written string) string {
	written = strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
	if len(written) > 2 && written[:2] == "//" && written[2] != '/' {
		return "/" + path.Clean(written) // a Windows share, //server/share
	}
	return path.Clean(written)
}

// NewPattern compiles a pattern. Any text is one.
func NewPattern(text string) Pattern {
	p := Pattern{Text: Tidy(text)}
	rest, extensions := splitExtension(p.Text)
	p.extensions = extensions
	if rest == "**" || strings.HasSuffix(rest, "/**") {
		rest += "/*"
	}
	literal := Wildcards.Split(rest, 2)
	if len(literal) > 0 {
		p.base = rest[:strings.LastIndex(literal[0], "/")+1]
	}
	rest = strings.ToValidUTF8(Composed(rest[len(p.base):]), "\uFFFD")
	p.stem, p.literals, p.wildcards = compile(rest), Wildcards.Split(rest, -1), Wildcards.FindAllString(rest, -1)
	parts := strings.Split(rest, "/")
	for _, folder := range parts[:len(parts)-1] {
		p.deep = strings.HasSuffix(folder, "**")
		if p.deep {
			break
		}
		p.folders = append(p.folders, compile(folder))
	}
	return p
}

func compile(text string) *regexp.Regexp {
	expression, end := "^", 0
	for _, at := range Wildcards.FindAllStringIndex(text, -1) {
		group := `([^/]*)`
		switch text[at[0]:at[1]] {
		case "**/":
			group = `((?:[^/]+/)*)`
		case Any, Class:
			group = `([^/]*?)` // a star beside it takes all that it can
		}
		expression, end = expression+regexp.QuoteMeta(text[end:at[0]])+group, at[1]
	}
	return regexp.MustCompile(expression + regexp.QuoteMeta(text[end:]) + "$")
}

// splitExtension understands .png, .{jpg,png}, .* and no extension.
func splitExtension(text string) (rest string, extensions []string) {
	written := Ext(text)
	switch {
	case written == ".*":
		return Stem(text), nil
	case written == "" || Wildcards.MatchString(written):
		return text, nil
	}
	for choice := range strings.SplitSeq(strings.Trim(strings.ToLower(written), ".{}"), ",") {
		extensions = append(extensions, "."+strings.TrimSpace(choice))
	}
	for _, synonyms := range [][]string{{".jpg", ".jpeg"}, {".tif", ".tiff"}, {".nii", packedNIfTI}} {
		if slices.Contains(extensions, synonyms[0]) || slices.Contains(extensions, synonyms[1]) {
			extensions = append(extensions, synonyms...)
		}
	}
	return Stem(text), extensions
}

func isStar(wildcard string) bool { return wildcard[0] == '*' }

// Stars counts the wildcards that stand for the same text in an image and its mask.
func (p Pattern) Stars() (n int) {
	for _, wildcard := range p.wildcards {
		if isStar(wildcard) {
			n++
		}
	}
	return n
}

// Has reports whether the pattern has a wildcard.
func (p Pattern) Has(wildcard string) bool { return slices.Contains(p.wildcards, wildcard) }

// MatchStem matches a path that is relative to the dataset file's folder, whatever its extension.
func (p Pattern) MatchStem(written string) (Match, bool) {
	name, ok := strings.CutPrefix(written, p.base)
	if !ok {
		return Match{}, false
	}
	stem := Composed(Stem(name))
	for _, literal := range p.literals { // far quicker than the expression
		if !strings.Contains(stem, literal) && !strings.Contains(literal, "\uFFFD") {
			return Match{}, false
		}
	}
	found := p.stem.FindStringSubmatch(stem)
	if found == nil {
		return Match{}, false
	}
	m := Match{Written: written, Name: written, Texts: found[1:]}
	for i, wildcard := range p.wildcards {
		if isStar(wildcard) {
			m.Stars = append(m.Stars, m.Texts[i])
		} else if wildcard == Class && m.Class == "" {
			m.Class = m.Texts[i]
		}
	}
	return m, true
}

// Takes reports whether the pattern names a file's extension, or takes any image.
func (p Pattern) Takes(name string) bool {
	return p.extensions == nil || slices.Contains(p.extensions, strings.ToLower(Ext(name)))
}

// Find lists the matches below a dataset file's folder, and the images that would match but for their extension.
func (p Pattern) Find(folder string) (matches []Match, near []string, errs []error) {
	root := Resolve(folder, p.base)
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	names, errs := List(root, func(sub string) bool {
		if depth := strings.Count(sub, "/"); depth < len(p.folders) {
			return p.folders[depth].MatchString(Composed(path.Base(sub)))
		}
		return p.deep
	})
	localBase := p.localBase()
	for _, name := range names {
		m, ok := p.MatchStem(p.base + name)
		switch {
		case !ok:
		case p.Takes(name) && (p.extensions != nil || IsImage(filepath.Join(root, name))):
			m.Name = localBase + name
			matches = append(matches, m)
		case IsImageName(name):
			near = append(near, m.Written)
		}
	}
	return matches, near, errs
}

// localBase keeps outputs inside their folder when the images lie outside the data set's.
func (p Pattern) localBase() string {
	if p.base == "" || filepath.IsLocal(p.base) {
		return p.base
	}
	if last := path.Base(p.base); filepath.IsLocal(last) {
		return last + "/"
	}
	return ""
}

// Spell is the pattern with its stars filled in.
func (p Pattern) Spell(stars []string) string {
	stars = stars[:min(len(stars), p.Stars())]
	return Wildcards.ReplaceAllStringFunc(p.Text, func(wildcard string) string {
		if len(stars) == 0 || !isStar(wildcard) {
			return wildcard
		}
		text := stars[0]
		stars = stars[1:]
		return text
	})
}

// Key is what an image and its mask have in common.
func Key(stars []string) string { return strings.Join(stars, "\x00") }

const packedNIfTI = ".nii.gz"

// Ext is a path's extension, with its dot. That of compressed NIfTI has two.
func Ext(name string) string {
	if at := len(name) - len(packedNIfTI); at >= 0 && strings.EqualFold(name[at:], packedNIfTI) {
		return name[at:]
	}
	return path.Ext(name)
}

// Stem is a path without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, Ext(name)) }
