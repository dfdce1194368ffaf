package pipeline

import (
	"cmp"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/yamlfile"
)

// SplitSeed decides automatic splits and folds.
func (p *Pipeline) SplitSeed() uint64 { return *cmp.Or(p.OwnSplitSeed, &p.Seed) }

// Split returns the splits that the pipeline uses, of a data set that was opened with its [Pipeline.SplitSeed].
func (p *Pipeline) Split(data *dataset.Dataset) (*dataset.Dataset, error) {
	return data.Resplit(p.Resplit, p.SplitSeed())
}

// splits reads the keys that say which images train and which are scored.
func (r *resolver) splits(p *Pipeline, root *yamlfile.Node) {
	seed, given := read(r, root.Get("split_seed"), wholeNumber(0))
	if !given && !r.source.writtenSeed.Absent() {
		seed, _ = wholeNumber(0)(r.source.writtenSeed) // a mistake in it is reported as the seed's
	}
	if uint64(seed) != p.Seed {
		p.OwnSplitSeed = new(uint64(seed))
	}
	p.Resplit.Tuning, _ = read(r, root.Get("tuning"), (*yamlfile.Node).Bool)
	folds, hasFolds := read(r, root.Get("folds"), wholeNumber(2))
	fold, hasFold := read(r, root.Get("fold"), wholeNumber(1))
	switch {
	case hasFold && root.Get("folds").Absent():
		r.fail(root.Get("fold").Place, "fold needs folds, which says how many there are")
	case hasFold && hasFolds && fold > folds:
		r.fail(root.Get("fold").Place, "there is no fold %d of %d", fold, folds)
	}
	p.Resplit.Folds, p.Resplit.Fold = folds, fold
}

// AllFolds is the number of folds if the source asks for a run on each, and else 0.
func (s *Source) AllFolds() int {
	if s.Root.Get("folds").Absent() || !s.Root.Get("fold").Absent() {
		return 0
	}
	folds, _ := wholeNumber(2)(s.Root.Get("folds")) // Resolve reports a mistake
	return folds
}

// asExperiment returns the experiment whose only row is the source.
func (s *Source) asExperiment() *Source {
	scalar := func(text string) *yamlfile.Node {
		return &yamlfile.Node{Place: s.Root.Place, Kind: yamlfile.Scalar, Text: text}
	}
	root := &yamlfile.Node{Place: s.Root.Place, Kind: yamlfile.Map}
	return &Source{Name: s.Name, Root: root.With(scalar("base"), scalar(s.Name)), onlyRow: s}
}
