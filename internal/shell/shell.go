// Package shell evens out what differs between the shells of Windows and of other systems.
package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

var (
	plainInPOSIX   = regexp.MustCompile(`^[\w./:@+,-]+$`)
	plainOnWindows = regexp.MustCompile(`^[\w./:+\\-]+$`)
	// PowerShell takes typographic quotes for quotes.
	activeInDoubleQuotes = regexp.MustCompile("[\"“”„$`%]")
	singleQuote          = regexp.MustCompile(`['‘’‚‛]`)
)

// Quote keeps a text one word in this system's shell.
func Quote(text string) string {
	if onWindows {
		return quoteForWindows(text)
	}
	if plainInPOSIX.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// quoteForWindows suits PowerShell, and the Command Prompt too wherever one spelling can serve both.
func quoteForWindows(text string) string {
	switch {
	case plainOnWindows.MatchString(text):
		return text
	case !activeInDoubleQuotes.MatchString(text):
		return `"` + text + `"`
	}
	return "'" + singleQuote.ReplaceAllString(text, "$0$0") + "'"
}

// AllFiles is one word for all of a folder's files that have an extension.
func AllFiles(folder, extension string) string {
	if onWindows {
		return Quote(filepath.Join(folder, "*"+extension))
	}
	return Quote(folder) + "/*" + Quote(extension)
}

// Expand replaces * and ? in a program's arguments on Windows, whose shells leave that to the program.
// An argument that matches no file stays as it is.
func Expand(args []string) []string {
	if !onWindows {
		return args
	}
	var expanded []string
	for _, arg := range args {
		var found []string
		if hasWildcard(arg) {
			found = Glob(arg)
		}
		if len(found) == 0 {
			found = []string{arg}
		}
		expanded = append(expanded, found...)
	}
	return expanded
}

// Glob lists the paths that fit a pattern of * and ?, in any case. Unlike the libraries' globs it takes
// brackets and braces as written. It passes over hidden files, such as those that macOS leaves beside others.
func Glob(pattern string) (paths []string) {
	if !hasWildcard(pattern) {
		if _, err := os.Lstat(pattern); err != nil {
			return nil
		}
		return []string{pattern}
	}
	parent, name := filepath.Split(filepath.Clean(pattern))
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(name, "?")))
	fits := regexp.MustCompile("(?is)^" + expression + "$")
	for _, folder := range Glob(filepath.Clean(parent)) {
		entries, _ := os.ReadDir(folder) // what is no folder holds no match
		for _, entry := range entries {
			hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, ".")
			if !hidden && fits.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

// hasWildcard passes over the volume's name, which may be \\?\C:.
func hasWildcard(path string) bool {
	return strings.ContainsAny(path[len(filepath.VolumeName(path)):], "*?")
}
