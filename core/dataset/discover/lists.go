package discover

import (
	"cmp"
	"maps"
	"slices"
)

func groupBy[T any](all []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, element := range all {
		k := key(element)
		groups[k] = append(groups[k], element)
	}
	return groups
}

func inOrder[K cmp.Ordered, T any](groups map[K]T) (ordered []T) {
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[key])
	}
	return ordered
}

// spaced takes at most n elements from all over a list.
func spaced[T any](all []T, n int) (taken []T) {
	n = min(n, len(all))
	for i := range n {
		taken = append(taken, all[(2*i+1)*len(all)/(2*n)])
	}
	return taken
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !test(element) })
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
