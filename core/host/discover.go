package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	prefix       = "potts-plugin-"
	pathVariable = "POTTS_PLUGIN_PATH"
)

// discover returns the absolute path of each plugin, once however many ways lead to it.
func discover(named []string) ([]string, error) {
	for _, folder := range named {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot look for plugins in %s: there is no such folder", folder)
		}
	}
	folders := slices.Concat(ownFolders(), named, filepath.SplitList(os.Getenv(pathVariable)))
	var (
		paths []string
		files []os.FileInfo
	)
	for _, folder := range withBundled(folders) {
		entries, _ := os.ReadDir(folder) // like PATH, the variable may name folders that are gone
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), prefix) {
				continue
			}
			path, err := filepath.Abs(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			file, err := os.Stat(path)
			if err != nil || !isProgram(file) || slices.ContainsFunc(files, func(seen os.FileInfo) bool { return os.SameFile(seen, file) }) {
				continue
			}
			paths, files = append(paths, path), append(files, file)
		}
	}
	return paths, nil
}

// withBundled adds the folder of the PATH that has the bundled plugins, unless one
// of the folders has them. That is for programs other than potts, which lie elsewhere.
func withBundled(folders []string) []string {
	const bundled = prefix + "features"
	for _, folder := range folders {
		if _, err := exec.LookPath(folder + string(filepath.Separator) + bundled); err == nil {
			return folders
		}
	}
	if path, err := exec.LookPath(bundled); err == nil {
		return append(folders, filepath.Dir(path))
	}
	return folders
}

// ownFolders is the folder that this program really lies in, if that can be known.
func ownFolders() []string {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil
	}
	return []string{filepath.Dir(path)}
}
