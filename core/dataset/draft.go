package dataset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Draft is the dataset file that [Discover] proposes for a folder.
type Draft struct {
	Data             *Dataset // as the file gives it
	Classes, Ignored []DraftClass
	Choices          []string // what was decided where the folder leaves doubt, and why

	folder string
	seed   uint64
	layout
	splits     [3]string // a list file or a pattern for each of splitNames
	unsureTurn error     // set if only the user can tell which way round the masks are
	unreadable []error   // of JSON files that may have been the labels
}

// A DraftClass is values in the labels, with their share of all pixels in percent.
type DraftClass struct {
	Name   string
	Values []string
	Share  float64
}

// Patterns are the file's images and masks, relative to the folder.
func (d *Draft) Patterns() (images, masks string) { return d.images, d.masks }

func (d *Draft) choose(format string, args ...any) {
	d.Choices = append(d.Choices, fmt.Sprintf(format, args...))
}

// Text is the dataset file, to be saved at path.
func (d *Draft) Text(path string) ([]byte, error) {
	from, err := realPath(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	to, err := realPath(d.folder)
	if err != nil || from == to {
		return d.text(""), err
	}
	// A relative path lets the file move with the data, if they are near each other.
	if relative, err := filepath.Rel(from, to); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), "../../") {
		to = relative
	}
	return d.text(strings.TrimSuffix(filepath.ToSlash(to), "/") + "/"), nil
}

// realPath is absolute and follows links, as far as the path exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if exists(path) || filepath.Dir(path) == path {
		return filepath.EvalSymlinks(path)
	}
	parent, err := realPath(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// text puts prefix before every path.
func (d *Draft) text(prefix string) []byte {
	out := []byte("# Drafted by potts init. Check it, and give the classes their real names.\n")
	for _, choice := range d.Choices {
		out = fmt.Appendf(out, "# - %s.\n", strings.Trim(strconv.Quote(choice), `"`))
	}
	out = fmt.Appendf(out, "\n# Each * stands for the same text in both lines.\nimages: %s\nmasks: %s\n", quote(prefix+d.images), quote(prefix+d.masks))
	if d.unsureTurn != nil {
		out = append(out, "\n# Uncomment one.\n# mask_orientation: viewed    # the masks match what a photo viewer shows\n"+
			"# mask_orientation: stored    # they were drawn in a tool that ignores EXIF\n"...)
	}
	if len(d.Classes) > 0 {
		out = append(out, "\n# In label order, with each one's share of the pixels. A list merges values into one class.\nclasses:\n"...)
	}
	for _, class := range d.Classes {
		out = fmt.Appendf(out, "  %-30s # %.2f%%\n", quote(class.Name)+": "+d.spell(class.Values), class.Share)
	}
	out = append(out, "\n# Neither trained on nor scored.\nignore:"...)
	if len(d.Ignored) == 0 {
		out = append(out, " []"...)
	}
	for _, class := range d.Ignored {
		out = fmt.Appendf(out, "\n  - %-28s # %.2f%%", d.spell(class.Values), class.Share)
	}
	if d.splits == [3]string{} {
		return append(out, "\n\n# With no splits, a seeded draw gives about 65% to train, 15% to validation and 20% to test.\n"+
			"# If images come in groups that look alike, such as tiles of one slide, keep each group\n"+
			"# together with a pattern for the start of their paths:\n# group: \"images/*_\"\n"...)
	}
	out = append(out, "\n\nsplits:\n"...)
	for i, split := range d.splits {
		if strings.HasSuffix(split, "**") {
			out = fmt.Appendf(out, "  %s: [%q]\n", splitNames[i], patternSyntax.ReplaceAllString(prefix, "[$0]")+split)
		} else if split != "" {
			out = fmt.Appendf(out, "  %s: %s\n", splitNames[i], quote(prefix+split))
		}
	}
	return out
}

var (
	patternSyntax = regexp.MustCompile(`[\[{?]`)
	plainText     = regexp.MustCompile(`^[A-Za-z_][\w./*-]*$`)
	yamlWords     = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)

// quote keeps text text, for any reader of YAML.
func quote(text string) string {
	if plainText.MatchString(text) && !slices.Contains(yamlWords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

func (d *Draft) spell(values []string) string {
	spelt := make([]string, len(values))
	for i, text := range values {
		if _, err := strconv.Atoi(text); err != nil || isJSON(d.masks) {
			text = quote(text)
		}
		spelt[i] = text
	}
	if len(spelt) == 1 {
		return spelt[0]
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}
