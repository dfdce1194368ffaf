//go:build unix && !linux

package arena

import "os"

func openNameless() (*os.File, error) {
	file, err := os.CreateTemp("", "potts")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func (f mappedFile) back(_ []byte, from, to int) error {
	zeros := make([]byte, growth)
	for ; from < to; from += growth {
		if _, err := f.WriteAt(zeros, int64(from)); err != nil {
			return err
		}
	}
	return nil
}

// discard leaves the pages to the system, which can move them to their file when memory is short.
func discard([]byte) {}
