package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/filelock"
)

// unfinished marks a folder that a run is writing, or was when it was killed.
// A live run holds a lock on it.
const unfinished = "UNFINISHED"

// CheckFolder refuses a folder that holds anything but an unfinished run.
func CheckFolder(path string) error {
	if path == "" {
		return nil
	}
	entries, err := os.ReadDir(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot use --out: %w", err)
	case len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == unfinished }):
		return fmt.Errorf("%s is not empty, and a run never overwrites anything; choose another --out", path)
	}
	return nil
}

// checkWritable finds out before training, and without making it, whether a run's folder can be written.
func checkWritable(path string) error {
	existing := cmp.Or(path, "runs")
	for _, err := os.Stat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	draft, err := atomicfile.Create(filepath.Join(existing, result.ModelFile))
	if err != nil {
		return fmt.Errorf("cannot write below %s (%w); name another place with --out", existing, errors.Unwrap(err))
	}
	draft.Discard()
	return nil
}

// NewFolder makes runs/NAME-N, for the first N that is free.
func NewFolder(name string) (string, error) {
	if err := os.MkdirAll("runs", 0o777); err != nil {
		return "", fmt.Errorf("%w; name another place with --out", err)
	}
	for n := 1; ; n++ {
		path := filepath.Join("runs", fmt.Sprintf("%s-%d", name, n))
		if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// ErrBusy says that a live run holds a folder.
var ErrBusy = errors.New("another run is writing")

// A Folder is the folder of a run or an experiment, held against other runs.
type Folder struct {
	Path string
	lock filelock.Lock
}

// ClaimFolder makes and holds the folder at path or, if that is empty, a new one below ./runs.
func ClaimFolder(path, name string) (*Folder, error) {
	var err error
	if path == "" {
		path, err = NewFolder(name)
	}
	if err == nil {
		err = errors.Join(CheckFolder(path), os.MkdirAll(path, 0o777))
	}
	if err != nil {
		return nil, err
	}
	lock, err := filelock.Try(filepath.Join(path, unfinished))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%w to %s; choose another --out", ErrBusy, path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", path, err)
	}
	f := &Folder{path, lock}
	atomicfile.RemoveLeftovers(path)
	// A killed run may have had other images than this one.
	if err := os.RemoveAll(filepath.Join(path, result.Predictions)); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// Release lets go of the folder, which stays unfinished.
func (f *Folder) Release() { f.lock.Release() }

// Finish marks the folder as complete, so that no run will write to it again.
func (f *Folder) Finish() error { return f.lock.Remove() }

// Reopen lets a run write again to the folder of a finished one. It is for
// the rows of an experiment that was itself left unfinished.
func Reopen(path string) error {
	if _, err := os.Stat(filepath.Join(path, result.ResultsFile)); err != nil {
		return nil
	}
	return os.WriteFile(filepath.Join(path, unfinished), nil, 0o666)
}
