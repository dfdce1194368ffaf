package exec

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Store keeps nodes' values from one pass to the next, under the content of the
// image and of the stages that made them. So a value outlasts any change that it
// does not depend on, such as one of labels. What it keeps affects speed alone.
type Store struct {
	arena *arena.Arena
	size  atomic.Int64

	mu      sync.Mutex
	entries map[cache.Key]*entry
}

// An entry holds one node's values.
type entry struct {
	values  map[pieceKey]wire.Value
	scope   *arena.Scope
	size    int
	cost    time.Duration // of computing them
	feature bool
	readers int // batches that may be using its values
}

// Keeping says which values a pass puts in the store.
type Keeping struct {
	Wanted map[cache.Key]Interest // by the nodes' keys
	Limit  int                    // on the store's size, in bytes
	// Features keeps every feature too, for a later training with other labels.
	Features bool
}

// An Interest says whether later passes will read a node.
type Interest int

// Values of less interest make way for those of more.
const (
	NotAgain Interest = iota
	Again             // a few times: worth keeping if it is slow for its size
	Often             // in every step of a learner
)

// touchingCost is about what a byte of memory costs to touch for the first time, in nanoseconds.
const touchingCost = 1.5

func newStore(shared *arena.Arena) *Store {
	return &Store{arena: shared, entries: map[cache.Key]*entry{}}
}

// Size is the bytes that the store's values take.
func (s *Store) Size() int { return int(s.size.Load()) }

// A pieceKey is a hash of a piece's image and view.
type pieceKey [2]uint64

var pieceSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOf(p Piece) (key pieceKey) {
	digest, _ := p.Example.ImageDigest() // an image that cannot be hashed fails when it is read
	content := struct {
		digest, name string // a stage may read a file by the image's name
		view         feed.View
	}{digest, p.Example.Name, p.View}
	for i, seed := range pieceSeeds {
		key[i] = maphash.Comparable(seed, content)
	}
	return key
}

func (s *Store) has(n *Node, piece pieceKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[n.key]
	return e != nil && !n.varies && e.values[piece] != wire.Value{}
}

// A loan is one batch's use of the store. The values that it has touched stay until it ends.
type loan struct {
	store   *Store
	pieces  []pieceKey
	entries []*entry
}

func (s *Store) lend(pieces []Piece) *loan {
	l := &loan{store: s}
	for _, p := range pieces {
		l.pieces = append(l.pieces, keyOf(p))
	}
	return l
}

func (l *loan) get(n *Node, i int) wire.Value {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	e := l.store.entries[n.key]
	if e == nil || n.varies {
		return wire.Value{}
	}
	l.hold(e)
	return e.values[l.pieces[i]]
}

func (l *loan) hold(e *entry) {
	if !slices.Contains(l.entries, e) {
		l.entries = append(l.entries, e)
		e.readers++
	}
}

func (l *loan) end() {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	for _, e := range l.entries {
		e.readers--
	}
}

// computed is a node's new values for some pieces of a batch.
type computed struct {
	which  []int
	values []wire.Value
	scope  *arena.Scope
	cost   time.Duration // of computing them again
}

// offer may keep new values, and then takes their memory from their scope.
func (l *loan) offer(keep *Keeping, n *Node, c computed) (kept bool) {
	size, interest := c.scope.Size(), keep.Wanted[n.key]
	_, isImage := n.operation.(readImage) // the reader keeps it, in a quarter of the space
	switch {
	case n.varies || isImage && interest != Often:
		return false
	case keep.Features && n.feature:
		interest = max(interest, Again)
	case interest == NotAgain, interest == Again && float64(c.cost) < touchingCost*float64(size):
		return false
	}
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.makeRoom(keep, interest, keep.Limit-size) {
		return false
	}
	e := s.entries[n.key]
	if e == nil {
		e = &entry{values: map[pieceKey]wire.Value{}, scope: s.arena.NewScope(), feature: n.feature}
		s.entries[n.key] = e
	}
	l.hold(e)
	for at, i := range c.which {
		e.values[l.pieces[i]] = c.values[at]
	}
	e.scope.Adopt(c.scope)
	e.size, e.cost = e.size+size, e.cost+c.cost
	s.size.Add(int64(size))
	return true
}

// makeRoom frees entries of less than some interest, the quickest to compute for their
// size first, until the store is no larger than size. It reports whether it then is.
func (s *Store) makeRoom(keep *Keeping, below Interest, size int) bool {
	if s.Size() <= size {
		return true
	}
	worth := func(key cache.Key) float64 {
		return float64(s.entries[key].cost) / float64(max(s.entries[key].size, 1))
	}
	lasts := func(key cache.Key) int {
		if keep.Features && s.entries[key].feature {
			return 1
		}
		return 0
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.entries), func(a, b cache.Key) int {
		return cmp.Or(cmp.Compare(keep.Wanted[a], keep.Wanted[b]), cmp.Compare(lasts(a), lasts(b)), cmp.Compare(worth(a), worth(b)))
	}) {
		if s.Size() > size && keep.Wanted[key] < below {
			s.free(key)
		}
	}
	return s.Size() <= size
}

// free drops an entry, unless a batch is using it.
func (s *Store) free(key cache.Key) {
	if e := s.entries[key]; e.readers == 0 {
		e.scope.Release()
		s.size.Add(-int64(e.size))
		delete(s.entries, key)
	}
}

// Shrink frees values until they take no more than size bytes.
func (s *Store) Shrink(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.makeRoom(&Keeping{Features: true}, Again, size)
}

// KeepOnly frees all values but those of the nodes with these keys.
func (s *Store) KeepOnly(keys []cache.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.entries {
		if !slices.Contains(keys, key) {
			s.free(key)
		}
	}
}

// FeatureKeys lists the keys of the program's nodes that are made from the image by features alone.
func (p *Program) FeatureKeys() []cache.Key {
	var keys []cache.Key
	for _, n := range inOrder(slices.Collect(maps.Values(p.outputs)), nil) {
		if n.feature {
			keys = append(keys, n.key)
		}
	}
	return keys
}
