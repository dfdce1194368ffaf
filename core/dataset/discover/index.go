package discover

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// An index finds the files whose paths share the rarest words.
type index struct {
	names, outlines []string
	files           map[string][]int // that have each folded word
}

func newIndex(names []string) *index {
	x := &index{names: names, outlines: every.Map(names, outline), files: map[string][]int{}}
	for i, name := range names {
		for _, token := range tokens(paths.Composed(paths.Stem(name))) {
			word := folded(token)
			if files := x.files[word]; isWord(word) && (files == nil || files[len(files)-1] != i) {
				x.files[word] = append(files, i)
			}
		}
	}
	return x
}

// rarity is a word's inverse document frequency, and 0 for a separator.
func (x *index) rarity(token string) float64 {
	if files := x.files[folded(token)]; files != nil {
		return math.Log(float64(len(x.names)+1) / float64(len(files)))
	}
	return 0
}

// partners are the files that are most like one, apart from those that differ from it only in their numbers.
func (x *index) partners(name string) (partners []string) {
	const most, fewFiles = 24, 12
	likeness := make([]float64, len(x.names))
	words := every.Map(tokens(paths.Composed(paths.Stem(name))), folded)
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		rarity := x.rarity(word)
		for _, file := range x.files[word] {
			likeness[file] += rarity
		}
	}
	own, best := outline(name), 0.0
	for file := range likeness {
		if x.outlines[file] == own {
			likeness[file] = -1
		}
		best = max(best, likeness[file])
	}
	var near []int
	for file, like := range likeness {
		if like > best/2 || like >= 0 && len(x.names) <= fewFiles {
			near = append(near, file)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	taken := map[string]int{}
	for _, file := range near {
		taken[x.outlines[file]]++
		if taken[x.outlines[file]] <= 2 && len(partners) < most {
			partners = append(partners, x.names[file])
		}
	}
	return partners
}
