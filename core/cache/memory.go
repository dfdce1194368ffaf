package cache

import (
	"slices"
	"sync"
)

// Memory is a cache that lasts as long as the process. It is safe for concurrent use.
type Memory struct {
	Limit int // the entries used longest ago are removed to stay below it

	mu      sync.Mutex
	entries []memoryEntry // the most recently used last
	size    int
}

type memoryEntry struct {
	key     Key
	content []byte
}

// Get returns an entry's content, if the cache has it. Do not write to it.
func (m *Memory) Get(key Key) ([]byte, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	content, found := m.take(key)
	if found {
		m.add(key, content)
	}
	return content, found
}

// Put keeps an entry, and makes room for it.
func (m *Memory) Put(key Key, content []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.take(key)
	m.add(key, content)
	for m.size > m.Limit {
		m.take(m.entries[0].key)
	}
}

func (m *Memory) add(key Key, content []byte) {
	m.entries, m.size = append(m.entries, memoryEntry{key, content}), m.size+len(content)
}

func (m *Memory) take(key Key) ([]byte, bool) {
	i := slices.IndexFunc(m.entries, func(e memoryEntry) bool { return e.key == key })
	if i < 0 {
		return nil, false
	}
	content := m.entries[i].content
	m.entries, m.size = slices.Delete(m.entries, i, i+1), m.size-len(content)
	return content, true
}
