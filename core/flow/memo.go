package flow

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A memo keeps values from one pass to the next, as far as its budget goes.
// What it keeps affects speed alone. A nil memo keeps nothing.
type memo struct {
	arena  *arena.Arena
	budget int

	mu      sync.RWMutex
	shelves map[*node]*shelf
	wanted  map[*node]interest
	size    int
}

// An interest says whether later passes will read a node.
type interest int

const (
	notAgain interest = iota
	again             // a few times: worth keeping if it is slow for its size
	often             // in every step of a learner
)

// keepingCost is about what a byte of memory costs to touch for the first time.
const keepingCost = 1.5 // nanoseconds

// A shelf holds one node's values.
type shelf struct {
	values map[piece]wire.Value
	scope  *arena.Scope
	size   int
	cost   time.Duration // of computing them
}

func (s *shelf) worth() float64 { return float64(s.cost) / float64(max(s.size, 1)) }

func newMemo(shared *arena.Arena, budget int) *memo {
	return &memo{arena: shared, budget: budget, shelves: map[*node]*shelf{}}
}

func (m *memo) get(n *node, p piece) wire.Value {
	if m == nil {
		return wire.Value{}
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s := m.shelves[n]; s != nil {
		return s.values[p]
	}
	return wire.Value{}
}

// offer may keep newly computed values, and then takes their memory from the
// scope. cost is what it would take to compute them again.
func (m *memo) offer(n *node, pieces []piece, values []wire.Value, scope *arena.Scope, cost time.Duration) (kept bool) {
	if m == nil || n.varies {
		return false
	}
	size := scope.Size()
	m.mu.Lock()
	defer m.mu.Unlock()
	interest := m.wanted[n]
	if interest == notAgain || interest == again && float64(cost) < keepingCost*float64(size) || m.size+size > m.room(interest) {
		return false
	}
	s := m.shelve(n)
	for i, p := range pieces {
		s.values[p] = values[i]
	}
	s.scope.Adopt(scope)
	s.size, s.cost, m.size = s.size+size, s.cost+cost, m.size+size
	return true
}

// room is how full the memo may get for values of some interest. Those that only
// fits read again get less, because a stage that is fitting holds its samples too.
func (m *memo) room(in interest) int {
	if in == again {
		return m.budget / 2
	}
	return m.budget
}

func (m *memo) shelve(n *node) *shelf {
	if m.shelves[n] == nil {
		m.shelves[n] = &shelf{values: map[piece]wire.Value{}, scope: m.arena.NewScope()}
	}
	return m.shelves[n]
}

// put keeps a value that lives on the heap.
func (m *memo) put(n *node, p piece, value wire.Value) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shelve(n).values[p] = value
}

// expect says which nodes to keep from now on. It frees values of less interest,
// the least valuable first, until a share of the room is free. No pass may be running.
func (m *memo) expect(wanted map[*node]interest, in interest, freeShare float64) {
	m.wanted = wanted
	byWorth := slices.SortedFunc(maps.Keys(m.shelves), func(a, b *node) int {
		return cmp.Or(cmp.Compare(wanted[a], wanted[b]), cmp.Compare(m.shelves[a].worth(), m.shelves[b].worth()))
	})
	for _, n := range byWorth {
		if wanted[n] >= in || float64(m.size) <= (1-freeShare)*float64(m.room(in)) {
			return
		}
		m.forget(n)
	}
}

func (m *memo) forget(n *node) {
	m.shelves[n].scope.Release()
	m.size -= m.shelves[n].size
	delete(m.shelves, n)
}

// clear frees everything. No pass may be running.
func (m *memo) clear() {
	for n := range m.shelves {
		m.forget(n)
	}
}
