// Package cache keeps results on disk under a hash of all that they depend on.
//
// An entry is one checksummed file that is written atomically, so runs can
// share the cache with no lock, and a kill leaves no half entry. The cache is
// only ever a shortcut: an entry that cannot be read or written is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"github.com/potts/potts/internal/atomicfile"
)

// DefaultLimit is the cache's size, in bytes, unless users set another.
const DefaultLimit = 2 << 30

// A Cache is a folder of entries. A nil Cache holds nothing and keeps nothing.
type Cache struct {
	Folder string
	Limit  int64 // the entries used longest ago are removed to stay below it
}

// InFolder returns the cache below potts' folder for such things, or nil if there is none.
// POTTS_CACHE_SIZE may set its limit.
func InFolder(folder string) (*Cache, error) {
	if folder == "" {
		return nil, nil
	}
	c := &Cache{Folder: filepath.Join(folder, "results"), Limit: DefaultLimit}
	if text := os.Getenv("POTTS_CACHE_SIZE"); text != "" {
		limit, err := humanize.ParseBytes(text)
		if err != nil {
			return nil, fmt.Errorf("POTTS_CACHE_SIZE is %q; give a size such as 10GB", text)
		}
		c.Limit = int64(min(limit, 1<<60))
	}
	return c, nil
}

// A Key names an entry.
type Key string

// KeyOf hashes a list of texts.
func KeyOf(parts ...string) Key {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash never fails
	}
	return Key(hex.EncodeToString(hash.Sum(nil)))
}

const (
	suffix       = ".entry"
	checksumSize = 16
)

func (c *Cache) path(key Key) string { return filepath.Join(c.Folder, string(key)+suffix) }

// Get returns an entry's content, if the cache has it whole.
func (c *Cache) Get(key Key) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	content, err := os.ReadFile(c.path(key))
	if err != nil || len(content) < checksumSize {
		return nil, false
	}
	if checksum := xxh3.Hash128(content[checksumSize:]).Bytes(); !bytes.Equal(checksum[:], content[:checksumSize]) {
		return nil, false
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // at worst it is removed sooner
	return content[checksumSize:], true
}

// Put keeps an entry if it can, and makes room for it.
func (c *Cache) Put(key Key, content []byte) {
	if c == nil || int64(len(content)) > c.Limit {
		return
	}
	// Entries hold what was learned from the user's images, so they are private.
	if os.MkdirAll(c.Folder, 0o700) != nil {
		return
	}
	checksum := xxh3.Hash128(content).Bytes()
	_ = atomicfile.Write(c.path(key), func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(checksum[:]), bytes.NewReader(content)))
		return err
	})
	_ = c.shrink(c.Limit)
}

// Usage returns the number of entries and their bytes.
func (c *Cache) Usage() (entries int, size int64, err error) {
	files, err := c.entries()
	for _, file := range files {
		size += file.Size()
	}
	return len(files), size, err
}

// Clear removes every entry, and nothing else in the folder.
func (c *Cache) Clear() error { return c.shrink(-1) }

func (c *Cache) shrink(limit int64) error {
	atomicfile.RemoveLeftovers(c.Folder)
	files, err := c.entries()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		size += file.Size()
		if size > limit {
			if failed := os.Remove(filepath.Join(c.Folder, file.Name())); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

func (c *Cache) entries() ([]fs.FileInfo, error) {
	listed, err := os.ReadDir(c.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []fs.FileInfo
	for _, entry := range listed {
		// Another run may have removed it since the listing.
		if info, gone := entry.Info(); gone == nil && strings.HasSuffix(entry.Name(), suffix) {
			files = append(files, info)
		}
	}
	return files, err
}
