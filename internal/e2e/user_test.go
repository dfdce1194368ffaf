package e2e

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/testenv"
)

// A user has a working folder, a cache, and a small synthetic data set in data/.
type user struct {
	*testing.T
	bin, home string
}

const data = "data/dataset.yaml"

func newUser(t *testing.T, scenes string) user {
	t.Helper()
	t.Parallel()
	u := user{t, testenv.Binaries(t), t.TempDir()}
	_, err := dataset.WriteSynthetic(u.path("data"), "synthetic:"+scenes)
	u.check(err)
	return u
}

func (u user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) path(name string) string { return filepath.Join(u.home, filepath.FromSlash(name)) }

func (u user) read(name string) []byte {
	u.Helper()
	content, err := os.ReadFile(u.path(name))
	u.check(err)
	return content
}

func (u user) write(name string, content []byte) {
	u.Helper()
	u.check(errors.Join(os.MkdirAll(filepath.Dir(u.path(name)), 0o700), os.WriteFile(u.path(name), content, 0o700)))
}

func (u user) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(u.bin, "potts"), args...)
	command.Dir, command.Env = u.home, append(os.Environ(), "POTTS_CACHE_DIR="+u.path("cache"), "POTTS_PLUGIN_PATH=")
	return command
}

// exits runs potts, checks its status, and returns all that it printed.
func (u user) exits(status int, args ...string) string {
	u.Helper()
	command := u.command(args...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		u.Fatalf("potts %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, output)
	}
	return string(output)
}

func (u user) potts(args ...string) string {
	u.Helper()
	return u.exits(0, args...)
}

func (u user) says(output string, phrases ...string) {
	u.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, filepath.FromSlash(phrase)) && !strings.Contains(output, phrase) {
			u.Errorf("%q is not in:\n%s", phrase, output)
		}
	}
}

func (u user) metrics(folder string) result.Metrics {
	u.Helper()
	found, err := result.Read(u.path(folder))
	u.check(err)
	return found.Metrics
}

// files returns the content of every file below a folder.
func (u user) files(folder string) map[string][]byte {
	u.Helper()
	all := map[string][]byte{}
	u.check(fs.WalkDir(os.DirFS(u.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = u.read(folder + "/" + name)
		}
		return err
	}))
	return all
}

func (u user) sameFiles(a, b string) {
	u.Helper()
	if first, second := u.files(a), u.files(b); len(first) == 0 || !maps.EqualFunc(first, second, bytes.Equal) {
		u.Errorf("%s and %s differ: %v and %v", a, b, slices.Sorted(maps.Keys(first)), slices.Sorted(maps.Keys(second)))
	}
}

// named returns the name of the i-th image of a split.
func (u user) named(split string, i int) string {
	return strings.Fields(string(u.read("data/splits/" + split + ".txt")))[i]
}
