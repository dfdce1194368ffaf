package tiff

import (
	"container/list"
	"image"
	"io"
	"sync"
	"unsafe"
)

// The cache has room for the tiles around a few boxes. Strips get more, because
// every box in a row of boxes needs the same ones, at their full width.
const (
	tileCacheBytes  = 32 << 20
	stripCacheBytes = 256 << 20
)

// decoded holds the chunks that were used last, of all files together.
var decoded = chunkCache{entries: map[chunkKey]*list.Element{}}

type chunkCache struct {
	mu      sync.Mutex
	entries map[chunkKey]*list.Element
	order   list.List // of *cacheEntry, the latest first
	bytes   int
}

type chunkKey struct {
	page   *Page
	corner image.Point
	band   int
}

type cacheEntry struct {
	key   chunkKey
	bytes int

	once   sync.Once
	values any // a slice of the page's Sample
	err    error
}

// cachedChunk decodes a chunk once, however many ask at a time. Do not write to the result.
func cachedChunk[T Sample](p *Page, src *io.SectionReader, c chunk) ([]T, error) {
	limit := tileCacheBytes
	if p.offsetsTag == tagStripOffsets {
		limit = stripCacheBytes
	}
	bytes := c.area.Dx() * c.area.Dy() * p.chunkSamples() * int(unsafe.Sizeof(T(0)))
	e := decoded.entry(chunkKey{p, c.area.Min, c.band}, bytes, limit)
	e.once.Do(func() { e.values, e.err = decodeChunk[T](p, src, c) })
	return e.values.([]T), e.err
}

// entry finds or adds a chunk's entry, and drops the oldest beyond the limit.
func (cache *chunkCache) entry(key chunkKey, bytes, limit int) *cacheEntry {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if element, found := cache.entries[key]; found {
		cache.order.MoveToFront(element)
		return element.Value.(*cacheEntry)
	}
	e := &cacheEntry{key: key, bytes: bytes}
	cache.entries[key] = cache.order.PushFront(e)
	cache.bytes += bytes
	for cache.bytes > limit {
		oldest := cache.order.Remove(cache.order.Back()).(*cacheEntry)
		delete(cache.entries, oldest.key)
		cache.bytes -= oldest.bytes
	}
	return e
}
