package exec

import (
	"hash/maphash"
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
	values  map[pieceKey]stored
	lots    []*lot
	size    int           // of all that it was given
	cost    time.Duration // of computing those
	feature bool
}

type stored struct {
	value wire.Value
	lot   *lot
}

// A lot is the values that one batch gave to an entry. They share their memory, and so leave together.
type lot struct {
	node    cache.Key
	pieces  []pieceKey
	scope   *arena.Scope
	used    time.Time
	readers int // batches that may be using its values
}

// Keeping says which values a pass puts in the store.
type Keeping struct {
	Wanted map[cache.Key]Interest // by the nodes' keys
	Limit  int                    // on the store's size, in bytes
	// Features keeps every feature too, for a later model with other labels.
	Features bool
	// Since is when the job began. Its features may take the place of those that it has not used.
	Since time.Time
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
		digest, path string // a stage may read a file that goes with the image's
		view         feed.View
	}{digest, p.Example.Path, p.View}
	for i, seed := range pieceSeeds {
		key[i] = maphash.Comparable(seed, content)
	}
	return key
}

func (s *Store) has(n *Node, piece pieceKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[n.key]
	return e != nil && !n.varies && e.values[piece].lot != nil
}

// A loan is one batch's use of the store. The values that it has touched stay until it ends.
type loan struct {
	store  *Store
	pieces []pieceKey
	lots   []*lot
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
	found := e.values[l.pieces[i]]
	if found.lot != nil {
		l.hold(found.lot)
	}
	return found.value
}

func (l *loan) hold(held *lot) {
	if !slices.Contains(l.lots, held) {
		l.lots = append(l.lots, held)
		held.readers, held.used = held.readers+1, time.Now()
	}
}

func (l *loan) end() {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	for _, held := range l.lots {
		held.readers--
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
	if !s.makeRoom(keep, interest, n.feature, keep.Limit-size) {
		return false
	}
	e := s.entries[n.key]
	if e == nil {
		e = &entry{values: map[pieceKey]stored{}, feature: n.feature}
		s.entries[n.key] = e
	}
	added := &lot{node: n.key, scope: s.arena.NewScope()}
	added.scope.Adopt(c.scope)
	l.hold(added)
	for at, i := range c.which {
		e.values[l.pieces[i]], added.pieces = stored{c.values[at], added}, append(added.pieces, l.pieces[i])
	}
	e.lots, e.size, e.cost = append(e.lots, added), e.size+size, e.cost+c.cost
	s.size.Add(int64(size))
	return true
}
