package experiment

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/result"
)

// No stage says whether it uses its seed, and one that does may still come to the same
// answer. So a line's first two seeds are run, and their outcome decides about the others.

// probes are the trials that show whether the line's seeds matter.
func (l *Line) probes() []*Trial {
	first := l.Splits[0].Trials
	return first[:min(len(first), 2)]
}

// skipIdleSeeds lets each split's first trial stand for its other seeds, if the probes came out the same.
func (l *Line) skipIdleSeeds() {
	probes := l.probes()
	if len(probes) < 2 || !sameCounts(probes[0].Result, probes[1].Result) || !sameModel(probes[0].Result, probes[1].Result) {
		return
	}
	for _, split := range l.Splits {
		first := split.Trials[0]
		for _, t := range split.Trials[1:] {
			// Other options may draw random numbers, and so may the row that sets the threshold.
			if !slices.Contains(probes, t) && t.choice() == probes[0].choice() && (t.Match == nil || sameCounts(t.Match.Result, first.Match.Result)) {
				t.Same = first
			}
		}
	}
}

func sameCounts(a, b *result.Result) bool {
	return a != nil && b != nil && reflect.DeepEqual(a.Images, b.Images)
}

// sameModel reports whether two runs' stages learned the same, to the bit. Equal labels alone could be chance.
func sameModel(a, b *result.Result) bool {
	first, err := model.Load(filepath.Join(a.Folder, result.ModelFile))
	if err != nil {
		return false
	}
	second, err := model.Load(filepath.Join(b.Folder, result.ModelFile))
	return err == nil && reflect.DeepEqual(first.Stages, second.Stages)
}

// seedsAreIdle reports whether the line has several seeds, and they changed no count.
func (l *Line) seedsAreIdle() bool {
	return !slices.ContainsFunc(l.Splits, func(s *Split) bool {
		return len(s.Trials) < 2 || slices.ContainsFunc(s.Trials, func(t *Trial) bool { return !sameCounts(t.Result, s.Trials[0].Result) })
	})
}
