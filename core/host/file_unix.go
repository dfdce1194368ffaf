//go:build unix

package host

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// isProgram passes over sources and archives. A file that looks like a program
// counts even without the permission to run, so that its owner is told.
func isProgram(file os.FileInfo) bool {
	extension := filepath.Ext(file.Name())
	return file.Mode().IsRegular() && (file.Mode()&0o111 != 0 || extension == "" || extension == ".py")
}

// identify returns a text that changes whenever the file does, even if its time is set back.
func identify(path string) (string, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), err
}
