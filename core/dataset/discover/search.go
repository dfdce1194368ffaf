package discover

import (
	"slices"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A search finds the layouts that pair files.
type search struct {
	folder *folder
	index  *index
	tried  map[layout]int // the number of pairs of each
	found  []*pairs

	// The largest of the pairs that are certain, and the key of each of their files.
	surest *pairs
	keyIn  map[string]string
}

// probe tries the layouts that some of the files and their partners suggest.
func (s *search) probe(names []string) {
	const probes = 48
	chosen := spaced(names, probes/4)
	for _, family := range spaced(inOrder(groupBy(names, outline)), probes) {
		chosen = append(chosen, spaced(family, 2)...)
	}
	for _, name := range chosen {
		for _, partner := range s.index.partners(name) {
			own, ownKnown := s.keyIn[name]
			if other, known := s.keyIn[partner]; ownKnown && known && own != other {
				continue // each belongs to another pair
			}
			s.try(name, partner)
			s.try(partner, name)
		}
	}
}

func (s *search) try(image, labels string) {
	if annotation.IsFileName(image) {
		return
	}
	most := 0
	for i, l := range s.index.layouts(image, labels) {
		if _, known := s.tried[l]; !known && (i < 2 || most == 0) && paths.NewPattern(l.images).Stars() == paths.NewPattern(l.masks).Stars() {
			p := s.folder.pair(l)
			s.tried[l] = len(p.keys)
			if len(p.keys) > most {
				s.add(s.folder.separate(p))
			}
		}
		most = max(most, s.tried[l])
	}
}

func (s *search) add(found []*pairs) {
	s.found = append(s.found, found...)
	for _, p := range found {
		if s.surest != nil && len(p.keys) <= len(s.surest.keys) || s.folder.judge(p) < certain {
			continue
		}
		s.surest, s.keyIn = p, map[string]string{}
		for _, key := range p.keys {
			for _, m := range slices.Concat(p.imagesOf[key], p.labelsOf[key]) {
				s.keyIn[m.Written] = key
			}
		}
	}
}
