package testenv

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/internal/filelock"
)

const hostPackage = "./cmd/potts"

// Binaries returns a folder that holds potts and its bundled plugins, built from the source as it is.
// When the tests run under the race detector so does potts, which then fails if it has a race.
func Binaries(t testing.TB) string {
	t.Helper()
	folder, err := BuildBinaries()
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// BuildBinaries is [Binaries] for a TestMain.
func BuildBinaries() (string, error) {
	commands, err := os.ReadDir(filepath.Join(Root(), "cmd"))
	if err != nil {
		return "", err
	}
	var packages []string
	for _, command := range commands {
		if "./cmd/"+command.Name() == hostPackage || strings.HasPrefix(command.Name(), "potts-plugin-") {
			packages = append(packages, "./cmd/"+command.Name())
		}
	}
	folder := sharedFolder("bundled")
	if Race {
		folder += "-race"
	}
	return folder, build(folder, packages)
}

// Build builds main packages, named from the module's root, into the folder of
// that name which all tests share, and returns it. Tests must not write there.
func Build(t testing.TB, name string, packages ...string) string {
	t.Helper()
	folder := sharedFolder(name)
	if err := build(folder, packages); err != nil {
		t.Fatal(err)
	}
	return folder
}

// prebuilt takes the place of bin/test for tests that cannot call Go, as under Wine. Nothing is then built.
var prebuilt = os.Getenv("POTTS_TEST_PROGRAMS")

func sharedFolder(name string) string {
	return filepath.Join(cmp.Or(prebuilt, filepath.Join(Root(), "bin", "test")), name)
}

func build(folder string, packages []string) error {
	if prebuilt != "" {
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	lock, err := filelock.Wait(folder + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	stamp, err := sourceStamp(packages)
	if err != nil {
		return err
	}
	stampPath := filepath.Join(folder, "stamp")
	if built, _ := os.ReadFile(stampPath); string(built) == stamp {
		return nil
	}
	if err := goBuild(folder, packages...); err != nil {
		return err
	}
	// Plugins stay as they are: the detector would slow their arithmetic tenfold.
	if Race && slices.Contains(packages, hostPackage) {
		if err := goBuild(folder, "-race", hostPackage); err != nil {
			return err
		}
	}
	return os.WriteFile(stampPath, []byte(stamp), 0o666)
}

func goBuild(folder string, args ...string) error {
	// Leaving out debugging information halves the time to link.
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", folder + string(filepath.Separator)}, args...)...)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// sourceStamp changes with any file that a build could read. Looking at them
// also tells `go test` that a cached result depends on them.
func sourceStamp(packages []string) (string, error) {
	listing := fmt.Append(nil, runtime.Version(), packages)
	err := filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == Root() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		if entry.IsDir() {
			if name := entry.Name(); strings.HasPrefix(name, ".") || name == "bin" || name == "runs" || name == "docs" || name == "__pycache__" || name == "node_modules" {
				return filepath.SkipDir
			}
			return nil
		}
		if file, err := os.Stat(path); err == nil {
			listing = fmt.Appendln(listing, path, file.Size(), file.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprint(xxh3.Hash(listing)), err
}
