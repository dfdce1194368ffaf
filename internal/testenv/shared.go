// Package testenv gives tests what lies outside their package.
package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the module's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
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
