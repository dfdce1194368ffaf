package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
)

var temporaryPattern = regexp.MustCompile(`^\.potts-[A-Z2-7]+\.tmp$`)

func temporaryName() string { return ".potts-" + rand.Text() + ".tmp" }

// RemoveLeftovers removes the drafts that killed processes have left in a folder, and
// never one that is still being written. What it cannot remove harms nothing, and stays.
func RemoveLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if temporaryPattern.MatchString(entry.Name()) {
			removeIfAbandoned(filepath.Join(folder, entry.Name()))
		}
	}
}
