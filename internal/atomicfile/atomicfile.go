// Package atomicfile writes files that are either whole or absent.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

func write(path string, fill func(io.Writer) error, durably bool) (err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err // its path is the draft's, which the user never sees
		}
		if err != nil {
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(folder, ".potts-"+rand.Text()+".tmp")
	file, name, err := create(draft)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && durably {
		err = file.Sync()
	}
	if err == nil {
		err = name()
	}
	if closed := file.Close(); err == nil {
		err = closed
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first failure is the one to report
	}
	return err
}

// createNamed opens a draft that has its name from the start.
func createNamed(draft string) (file *os.File, name func() error, err error) {
	file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return file, func() error { return nil }, err
}
