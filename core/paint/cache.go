package paint

import (
	"container/list"
	"context"
	"sync"
)

// A cache keeps the values that were used last, within a size in bytes. It always keeps the newest.
type cache[K comparable, V interface{ Bytes() int }] struct {
	limit int

	mu      sync.Mutex
	size    int
	order   list.List // of keys, the newest first
	entries map[K]cached[V]
	making  map[K]chan struct{}
}

type cached[V any] struct {
	value V
	place *list.Element
}

func newCache[K comparable, V interface{ Bytes() int }](limit int) *cache[K, V] {
	return &cache[K, V]{limit: limit, entries: map[K]cached[V]{}, making: map[K]chan struct{}{}}
}

// get returns a key's value. Of those who find it missing, one makes it and the others wait.
func (c *cache[K, V]) get(ctx context.Context, key K, compute func() (V, error)) (value V, err error) {
	for {
		c.mu.Lock()
		entry, found := c.entries[key]
		made, isBeingMade := c.making[key]
		switch {
		case found:
			c.order.MoveToFront(entry.place)
			c.mu.Unlock()
			return entry.value, nil
		case !isBeingMade:
			c.making[key] = make(chan struct{})
			c.mu.Unlock()
			return c.make(key, compute)
		}
		c.mu.Unlock()
		select {
		case <-made:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *cache[K, V]) make(key K, compute func() (V, error)) (V, error) {
	value, err := compute()
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.making[key])
	delete(c.making, key)
	if err != nil {
		return value, err
	}
	c.entries[key] = cached[V]{value, c.order.PushFront(key)}
	c.size += value.Bytes()
	for c.size > c.limit && c.order.Len() > 1 {
		oldest := c.order.Remove(c.order.Back()).(K)
		c.size -= c.entries[oldest].value.Bytes()
		delete(c.entries, oldest)
	}
	return value, nil
}
