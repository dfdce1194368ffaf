package exec

import (
	"cmp"
	"maps"
	"slices"

	"github.com/potts/potts/core/cache"
)

// This file decides what leaves the store.

// makeRoom frees values of less than some interest until the store is no larger than size, and reports whether
// it then is. For a feature, it also frees those that only earlier jobs used. A job never frees what
// it wants as much as the new value: one that cycles through more than fits would then find nothing.
func (s *Store) makeRoom(keep *Keeping, below Interest, forFeature bool, size int) bool {
	if s.Size() <= size {
		return true
	}
	lasts := func(e *entry) bool { return keep.Features && e.feature }
	// Passing values leave by how quick they are to compute for their size, and then lasting ones by their age.
	var passing, lasting []*lot
	for key, e := range s.entries {
		switch interest := keep.Wanted[key]; {
		case !lasts(e) && interest < below:
			passing = append(passing, e.lots...)
		case lasts(e):
			for _, l := range e.lots {
				if interest < below || forFeature && l.used.Before(keep.Since) {
					lasting = append(lasting, l)
				}
			}
		}
	}
	worth := func(l *lot) float64 { return float64(s.entries[l.node].cost) / float64(max(s.entries[l.node].size, 1)) }
	slices.SortFunc(passing, func(a, b *lot) int { return cmp.Compare(worth(a), worth(b)) })
	slices.SortFunc(lasting, func(a, b *lot) int { return a.used.Compare(b.used) })
	leaving := append(passing, lasting...)
	slices.SortStableFunc(leaving, func(a, b *lot) int { return cmp.Compare(keep.Wanted[a.node], keep.Wanted[b.node]) })
	for ; len(leaving) > 0 && s.Size() > size; leaving = leaving[1:] {
		s.free(leaving[0])
	}
	return s.Size() <= size
}

// free drops a lot, unless a batch is using it.
func (s *Store) free(l *lot) {
	if l.readers > 0 {
		return
	}
	e := s.entries[l.node]
	for _, piece := range l.pieces {
		if e.values[piece].lot == l { // another batch may have computed it at the same time
			delete(e.values, piece)
		}
	}
	e.lots = slices.DeleteFunc(e.lots, func(other *lot) bool { return other == l })
	if len(e.lots) == 0 {
		delete(s.entries, l.node)
	}
	s.size.Add(-int64(l.scope.Size()))
	l.scope.Release()
}

// Shrink frees values until they take no more than size bytes.
func (s *Store) Shrink(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.makeRoom(&Keeping{Features: true}, Again, false, size)
}

// KeepOnly frees all values but those of the nodes with these keys.
func (s *Store) KeepOnly(keys []cache.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, e := range s.entries {
		if !slices.Contains(keys, key) {
			for _, l := range slices.Clone(e.lots) {
				s.free(l)
			}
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
