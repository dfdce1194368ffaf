package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/internal/filekind"
)

func isProgram(file os.FileInfo) bool {
	return filekind.IsFile(file.Mode()) && slices.Contains([]string{".exe", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(file.Name())))
}

// identify returns a text that changes whenever the file does.
func identify(path string) (string, error) {
	file, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(file.Size(), file.ModTime().UnixNano()), nil
}
