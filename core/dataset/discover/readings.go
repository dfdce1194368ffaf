package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A reading is one way to understand a folder.
type reading struct {
	images []string // a pattern for each band
	masks  []string // a pattern, or one for each of labels
	labels []string
	axes   string

	imageFiles, labelFiles [][]paths.Match // that are paired, for each pattern
	listed                 bool            // its label files list their images, so its patterns are final

	weight  float64 // the number of images that it labels, times the belief in it
	meaning string  // what sets it apart from readings of the same files
}

// nearTie is the part of the best reading's weight that makes another about as good.
const nearTie = 0.8

// readings returns the best reading of the folder, and then any that are about as good.
func (f *folder) readings() ([]reading, []error) {
	const rounds = 3
	listed, errs := f.listedReadings()
	s := &search{folder: f, index: newIndex(slices.Concat(f.images, f.shapes)), tried: map[layout]int{}}
	best, unexplained := f.weigh(nil, listed), s.index.names
	for range rounds {
		before := len(s.found)
		s.probe(unexplained)
		if len(s.found) == before {
			break
		}
		best = f.weigh(s.found, listed)
		if len(best) > 0 {
			unexplained = best[0].unused(s.index.names)
		}
	}
	return best, errs
}

func (r reading) files() []string {
	return written(slices.Concat(slices.Concat(r.imageFiles...), slices.Concat(r.labelFiles...)))
}

// unused are those of the files that the reading does not pair.
func (r reading) unused(files []string) []string {
	used := setOf(r.files())
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return used[name] })
}

// weigh grows each of the pairs into readings, and keeps the heaviest.
func (f *folder) weigh(found []*pairs, readings []reading) (best []reading) {
	found = slices.Clone(found)
	slices.SortStableFunc(found, func(a, b *pairs) int {
		return cmp.Or(len(b.keys)-len(a.keys), strings.Count(a.images+a.masks, "{")-strings.Count(b.images+b.masks, "{"), len(a.masks)-len(b.masks),
			cmp.Compare(a.masks, b.masks), cmp.Compare(a.images, b.images))
	})
	ofImages, ofMasks := groupBy(found, func(p *pairs) string { return p.images }), groupBy(found, func(p *pairs) string { return p.masks })
	heaviest := 0.0
	for _, r := range readings {
		heaviest = max(heaviest, r.weight)
	}
	grown, explained := map[*pairs]bool{}, map[string]bool{}
	for _, p := range found {
		if float64(len(p.keys)) < nearTie*heaviest && all(p.files(), func(name string) bool { return explained[name] }) {
			continue // it is a part of a heavier reading, or pairs that one's files by chance
		}
		reach := 0 // the most that growing could add
		for _, kin := range slices.Concat(ofImages[p.images], ofMasks[p.masks]) {
			if kin != p {
				reach += len(kin.keys)
			}
		}
		if grown[p] || float64(len(p.keys)+reach) < nearTie*heaviest || f.judge(p) == 0 {
			continue
		}
		for _, r := range f.grow(p, ofImages[p.images], ofMasks[p.masks], grown) {
			if f.isChance(r) {
				continue
			}
			readings = append(readings, r)
			if r.weight > heaviest {
				heaviest, explained = r.weight, setOf(r.files())
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b reading) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), slices.Compare(b.merits(), a.merits()))
	})
	used := map[string]bool{}
	for _, r := range readings {
		if r.weight >= nearTie*heaviest && (best == nil || r.differsFrom(best, used)) {
			best = append(best, r)
			maps.Copy(used, setOf(r.files()))
		}
	}
	return best
}

// merits settle ties. Shapes come before masks, which were probably made from them; then come masks
// that are named as such; and a mask that is named after one channel is taken to be for all of them.
func (r reading) merits() []int {
	return []int{oneIf(r.hasShapes()), oneIf(labelWords.in(r.masks[0])), oneIf(passesOver(r.masks[0], beforeChannel))}
}

// differsFrom reports whether a reading is a choice beside better ones, which use certain files.
func (r reading) differsFrom(better []reading, used map[string]bool) bool {
	own, best := r.labelFiles[0][0], better[0].labelFiles[0][0]
	if own.Written == best.Written && len(keyOf(own)) < len(keyOf(best)) {
		return false // it finds other images for the same labels, by less of their names
	}
	if !all(r.files(), func(name string) bool { return used[name] }) {
		return true
	}
	return r.meaning != "" && better[0].meaning != "" && slices.Equal(r.masks, better[0].masks) &&
		!slices.ContainsFunc(better, func(other reading) bool { return slices.Equal(r.images, other.images) })
}

func (r reading) hasShapes() bool { return annotation.IsFileName(r.masks[0]) }

// isChance recognises a reading with a pattern that pairs nothing, or with a lone pair from two folders of files that do not pair.
func (f *folder) isChance(r reading) bool {
	if slices.ContainsFunc(slices.Concat(r.imageFiles, r.labelFiles), func(files []paths.Match) bool { return len(files) == 0 }) {
		return true
	}
	if len(r.labelFiles[0]) > 1 {
		return false
	}
	others := groupBy(r.unused(f.images), path.Dir)
	images, masks := path.Dir(r.imageFiles[0][0].Written), path.Dir(r.labelFiles[0][0].Written)
	return images != masks && min(len(others[images]), len(others[masks])) > 1
}
