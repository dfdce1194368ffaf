// Package filekind tells files from folders as users do. On Windows, Go calls junctions and the files
// of services such as OneDrive irregular, though they open like any other.
package filekind

import (
	"io/fs"
	"os"
)

// IsFile reports whether a mode is that of a file with content: no folder, link, pipe or device.
func IsFile(mode fs.FileMode) bool { return mode.Type()&^fs.ModeIrregular == 0 }

// Follow returns the mode of what an entry at a path leads to. A broken link is a file that will fail to open.
func Follow(path string, entry fs.DirEntry) fs.FileMode {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return entry.Type()
	}
	target, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return target.Mode()
}
