// Package phrase words the counts and lists in messages.
package phrase

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few names.
func Some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Shell spells a path for a command that the user may paste.
func Shell(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
	}
	switch {
	case !strings.ContainsFunc(path, special):
		return path
	case !strings.ContainsAny(path, "\"$`!") && !strings.Contains(path+`\`, `\\`):
		return `"` + path + `"` // which Windows takes too
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// FirstFew joins errors, but not so many that the first scrolls out of sight.
func FirstFew(errs []error) error {
	const shown = 5
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > shown {
		errs = append(errs[:shown], fmt.Errorf("and %d more", len(errs)-shown))
	}
	return errors.Join(errs...)
}
