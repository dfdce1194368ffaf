// Package testenv gives tests what lies outside their package.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// root is found before any test can change the working folder.
var root = moduleAbove()

// Root is the module's folder.
func Root() string { return root }

func moduleAbove() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// TinyNetwork is a folder with random weights for the stage dinov2, so that no test downloads any.
func TinyNetwork() string {
	return filepath.Join(Root(), "plugins", "features", "dinov2", "testdata", "tiny")
}

// Shared returns a path below the public data sets, which are kept beside the
// checkout in shared/data and never in it. It skips the test if the path is absent.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		t.Skipf("no public data at %s", full)
	}
	return full
}
