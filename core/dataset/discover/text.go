package discover

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
)

// Text is the dataset file, to be saved at path.
func (d *Draft) Text(path string) ([]byte, error) {
	from, err := realPath(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	to, err := realPath(d.folder.root)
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
	write := func(format string, args ...any) { out = fmt.Appendf(out, format, args...) }
	for _, remark := range slices.Concat(d.Choices, d.LeftOut) {
		write("# - %s.\n", strings.Trim(strconv.Quote(remark), `"`))
	}
	if !d.shared {
		write("\n# Each * stands for the same text in images and masks.")
	}
	write("\nimages:")
	for _, pattern := range d.images {
		if len(d.images) > 1 {
			write("\n  -")
		}
		write(" %s", quote(prefix+pattern))
	}
	write("\nmasks:")
	for i, pattern := range d.masks {
		if d.labels != nil {
			write("\n  %s:", quote(d.labels[i]))
		}
		write(" %s", quote(prefix+pattern))
	}
	write("\n%s", d.mapKeys.text())
	patterns := func(list []string) string {
		return "[" + strings.Join(every.Map(list, func(pattern string) string { return strconv.Quote(escape(prefix) + pattern) }), ", ") + "]"
	}
	for _, key := range [][2]string{
		{"axes", d.axes}, {"dimensions", d.dimensions}, {"mask_names", d.maskNames}, {"foreground", d.foreground}, {"blank_masks", d.blankMasks},
		{"all_background", patterns(d.allBackground)}, {"leave_out", patterns(d.leaveOut)},
	} {
		if key[1] != "" && key[1] != "[]" {
			write("%s: %s\n", key[0], key[1])
		}
	}
	if d.blankMasks != "" {
		write("# Slices with a blank mask are left out if blank_masks is unlabelled, and are truly empty if it is background.\n")
	}
	write("%s", d.volumeText())
	if d.unsureTurn != nil {
		write("\n# Uncomment one.\n# mask_orientation: viewed    # the masks match what a photo viewer shows\n" +
			"# mask_orientation: stored    # they were drawn in a tool that ignores EXIF\n")
	}
	if len(d.Classes) > 0 {
		write("\n# In label order, with each one's share of the pixels. A list merges values into one class.\nclasses:\n")
	}
	for _, class := range d.Classes {
		write("  %-30s # %.2f%%\n", quote(class.Name)+": "+d.spell(class.Values), class.Share)
	}
	write("\n# Neither trained on nor scored.\nignore:")
	if len(d.Ignored) == 0 {
		write(" []")
	}
	for _, class := range d.Ignored {
		for _, value := range class.Values {
			write("\n  - %-28s # %.2f%%", d.spell([]string{value}), class.Share)
		}
	}
	if d.shared {
		write("\n\n# With no splits, whole polygons are held out in turn for scoring, and the model is trained on all of them.\n")
		return out
	}
	if d.splits[train] == nil {
		write("\n\n# With no splits, a seeded draw gives about 65%% to train, 15%% to validation and 20%% to test.\n" +
			"# If images come in groups that look alike, such as tiles of one slide, keep each group\n" +
			"# together with a pattern for the start of their paths:\n# group: \"images/*_\"\n")
		return out
	}
	write("\n\nsplits:\n")
	for i, split := range d.splits {
		if split != nil && isPattern(split[0]) {
			write("  %s: %s\n", dataset.SplitChoices()[i], patterns(split))
		} else if split != nil {
			write("  %s: %s\n", dataset.SplitChoices()[i], quote(prefix+split[0]))
		}
	}
	return out
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z_][\w./*-]*$`)
	yamlWords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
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
		if strings.Trim(text, "-.0123456789") != "" || d.named {
			text = quote(text)
		}
		spelt[i] = text
	}
	if len(spelt) == 1 {
		return spelt[0]
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}
