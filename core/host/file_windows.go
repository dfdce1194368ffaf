package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func isProgram(file os.FileInfo) bool {
	return file.Mode().IsRegular() && slices.Contains([]string{".exe", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(file.Name())))
}

// identify returns a text that changes whenever the file does.
func identify(path string) (string, error) {
	file, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(file.Size(), file.ModTime().UnixNano()), nil
}
