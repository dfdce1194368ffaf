// Package atomicfile writes files that are either whole or absent.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write makes path's folder, lets fill write the content, and only then gives
// the file its name. On failure an earlier file at path is untouched.
func Write(path string, fill func(io.Writer) error) error { return write(path, fill, false) }

// WriteDurably is [Write] for a file that must also survive a power cut.
func WriteDurably(path string, fill func(io.Writer) error) error { return write(path, fill, true) }

// WriteBytes is [Write] for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func write(path string, fill func(io.Writer) error, durably bool) error {
	draft, err := Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(draft.file)
	err = fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil && durably {
		err = draft.file.Sync()
	}
	if err != nil {
		draft.Discard()
		return failure(path, err)
	}
	return draft.Commit()
}

// A Draft is a file that is written in any order, and has no place until it is committed.
type Draft struct {
	file            *os.File
	path, temporary string
	name            func() error // gives the file its temporary name, if it has none yet
	release         func()       // ends the protection from [RemoveLeftovers]
}

// Create makes path's folder and starts a draft for it.
func Create(path string) (*Draft, error) { return start(path, create) }

func start(path string, create func(string) (*os.File, func() error, error)) (*Draft, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, failure(path, err)
	}
	for {
		d := &Draft{path: path, temporary: filepath.Join(folder, temporaryName()), release: func() {}}
		var err error
		d.file, d.name, err = create(d.temporary)
		if err != nil {
			return nil, failure(path, err)
		}
		release, err := hold(d.file)
		if err != nil {
			d.Discard()
			return nil, failure(path, err)
		}
		d.release = sync.OnceFunc(release)
		// Before it was held, another process may have taken it for a leftover.
		if _, err := os.Lstat(d.file.Name()); !errors.Is(err, fs.ErrNotExist) {
			return d, nil
		}
		d.Discard()
	}
}

// WriteAt is safe for concurrent use.
func (d *Draft) WriteAt(content []byte, offset int64) (int, error) {
	n, err := d.file.WriteAt(content, offset)
	return n, failure(d.path, err)
}

// Commit puts the file in its place.
func (d *Draft) Commit() error {
	defer d.release()
	err := errors.Join(d.name(), d.file.Close())
	if err == nil {
		// Windows replaces no file that is open, as it may be for a moment in a reader or a virus scanner.
		err = robustio.Rename(d.temporary, d.path)
	}
	if err != nil {
		d.Discard()
	}
	return failure(d.path, err)
}

// Discard drops the draft. It does nothing after Commit.
func (d *Draft) Discard() {
	_, _ = d.file.Close(), os.Remove(d.temporary) // whatever led here is the failure to report
	d.release()
}

func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // its path is the draft's, which the user never sees
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		err = failed.Err
		if runtime.GOOS == "windows" && robustio.IsEphemeralError(err) {
			return fmt.Errorf("cannot write %s (%w); close any program that has it open", path, err)
		}
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// createNamed opens a draft that has its name from the start.
func createNamed(draft string) (file *os.File, name func() error, err error) {
	file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return file, func() error { return nil }, err
}
