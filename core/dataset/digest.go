package dataset

import (
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/cache"
)

func digestOf(parts ...any) string {
	return fmt.Sprintf("%x", xxh3.HashString128(fmt.Sprintln(parts...)).Bytes())
}

// fileDigest hashes a file at most once, however many pages ask.
func fileDigest(path string) func() (string, error) {
	return sync.OnceValues(func() (string, error) { return cache.File(path) })
}

// derived is a digest of a file's digest and of how the file is read.
func derived(file func() (string, error), how ...any) func() (string, error) {
	return func() (string, error) {
		digest, err := file()
		return digestOf(digest, how), err
	}
}
