package reader

import (
	"runtime"
	"sync"
	"weak"

	"github.com/potts/potts/core/dataset"
)

// decoded reads something of an example once, however many ask at a time. It
// keeps the first that fit its budget, which serves passes that cycle through
// them all, and the latest, which serves its tiles. It finds any other for as
// long as someone else holds it.
type decoded[T any] struct {
	read func(*dataset.Example) (value *T, size int, err error)

	mu      sync.Mutex
	reading map[*dataset.Example]func() (*T, error)
	// Both sides are weak, so that a model in long use holds on to no caller's image.
	known  map[weak.Pointer[dataset.Example]]weak.Pointer[T]
	kept   []*T
	latest *T
	room   *room
}

// A room is the bytes that may still be kept.
type room struct {
	mu   sync.Mutex
	left int
}

func newRoom(bytes int) *room { return &room{left: bytes} }

func (r *room) take(bytes int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if bytes > r.left {
		return false
	}
	r.left -= bytes
	return true
}

func newDecoded[T any](budget *room, read func(*dataset.Example) (*T, int, error)) *decoded[T] {
	return &decoded[T]{
		read: read, room: budget,
		reading: map[*dataset.Example]func() (*T, error){}, known: map[weak.Pointer[dataset.Example]]weak.Pointer[T]{},
	}
}

func (d *decoded[T]) get(e *dataset.Example) (*T, error) {
	d.mu.Lock()
	if value := d.known[weak.Make(e)].Value(); value != nil {
		d.mu.Unlock()
		return value, nil
	}
	await := d.reading[e]
	if await == nil {
		await = sync.OnceValues(func() (*T, error) { return d.admit(e) })
		d.reading[e], d.latest = await, nil
	}
	d.mu.Unlock()
	return await()
}

func (d *decoded[T]) admit(e *dataset.Example) (*T, error) {
	value, size, err := d.read(e)
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.reading, e)
	if err != nil {
		return nil, err
	}
	key := weak.Make(e)
	if _, seen := d.known[key]; !seen {
		// The example outlives its readers, and must not keep them and their images alive.
		runtime.AddCleanup(e, func(self weak.Pointer[decoded[T]]) { self.Value().forget(key) }, weak.Make(d))
	}
	d.known[key], d.latest = weak.Make(value), value
	if 0 < size && d.room.take(size) {
		d.kept = append(d.kept, value)
	}
	return value, nil
}

func (d *decoded[T]) forget(key weak.Pointer[dataset.Example]) {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.known, key)
	}
}
