package dataset

import (
	"fmt"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/protocol/arena"
)

func digestOf(parts ...any) string {
	return fmt.Sprintf("%x", xxh3.HashString128(fmt.Sprintln(parts...)).Bytes())
}

func digestOfPixels(m *imageio.Image) string {
	var missing []byte
	for _, valid := range m.Valid {
		if valid {
			missing = append(missing, 0)
		} else {
			missing = append(missing, 1)
		}
	}
	return digestOf(m.Box(), m.Bands, xxh3.Hash(m.Uint8), xxh3.Hash(arena.Bytes(m.Uint16)), xxh3.Hash(arena.Bytes(m.Float)), xxh3.Hash(missing))
}

// fileDigest hashes files at most once, however many pages ask.
func fileDigest(paths ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		digests := make([]string, len(paths))
		for i, path := range paths {
			digest, err := cache.File(path)
			if err != nil {
				return "", err
			}
			digests[i] = digest
		}
		return strings.Join(digests, ""), nil
	})
}

// derived is a digest of a file's digest and of how the file is read.
func derived(file func() (string, error), how ...any) func() (string, error) {
	return func() (string, error) {
		digest, err := file()
		return digestOf(digest, how), err
	}
}
