package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/yamlfile"
)

// A grid has the overrides for each combination of some axes' values. With no axis it has one, which is empty.
type grid [][]pipeline.Override

func (g grid) crossed(axis yamlfile.Pair) (all grid) {
	for _, earlier := range g {
		for _, value := range axis.Value.Items {
			all = append(all, append(slices.Clone(earlier), pipeline.Override{Path: axis.Key, Value: value}))
		}
	}
	return all
}

// readAxes reads paths with lists of values, whose combinations are each run so many times.
func readAxes(n *yamlfile.Node, times int) ([]yamlfile.Pair, error) {
	axes, err := n.Map()
	for _, axis := range axes {
		if len(axis.Value.Items) == 0 {
			return nil, axis.Value.Expected("a list of the values to try")
		}
		times *= len(axis.Value.Items)
		if times > MaxTrials {
			return nil, tooMany(n)
		}
		for i, value := range axis.Value.Items {
			if slices.ContainsFunc(axis.Value.Items[:i], func(v *yamlfile.Node) bool { return v.Flow() == value.Flow() }) {
				return nil, value.Errorf("%s is in this list twice", value.Flow())
			}
		}
	}
	return axes, err
}

func tooMany(n *yamlfile.Node) error {
	return n.Errorf("this makes more than %d runs, the limit for one experiment", MaxTrials)
}

// expand gives a line its trials: one for each split and seed, and with candidates a search for each split.
func (r *reader) expand(line *Line, source *pipeline.Source, candidates grid) {
	splits, folds := r.splitSeeds, min(source.AllFolds(), MaxTrials+1)
	r.planned += len(splits) * max(folds, 1) * len(r.seeds) * max(len(candidates), 1)
	if r.planned > MaxTrials {
		return
	}
	if folds > 0 {
		line.folds, splits = folds, splits.crossed(foldAxis(source.Root.Get("folds").Place, folds))
	}
	for _, split := range splits {
		s := &Split{}
		if candidates != nil {
			s.Search = r.newSearch(line, source, split, candidates)
		}
		for _, seed := range r.seeds {
			repeat := slices.Concat(split, seed)
			t := &Trial{Name: line.Name() + suffix(repeat), search: s.Search}
			if s.Search == nil {
				t.Pipeline = r.resolve(line, t.Name, source, repeat)
			} else {
				t.variants = map[*Candidate]*variant{}
				for i, c := range s.Search.Candidates {
					t.variants[c] = &variant{pipeline: r.resolve(line, t.Name, source, slices.Concat(candidates[i], repeat))}
				}
				t.Pipeline = t.variants[s.Search.Candidates[0]].pipeline
			}
			s.Trials = append(s.Trials, t)
		}
		line.Splits = append(line.Splits, s)
	}
}

func (r *reader) newSearch(line *Line, source *pipeline.Source, split []pipeline.Override, candidates grid) *Search {
	s := &Search{Name: line.Name() + suffix(split)}
	place := source.Root.Place
	tuning := []pipeline.Override{{Path: scalar(place, "tuning"), Value: scalar(place, "true")}, {Path: scalar(place, "refit"), Value: scalar(place, "false")}}
	if r.matches[line.Row] != nil { // the other row's false positives are counted on the test images
		tuning = append(tuning, pipeline.Override{Path: scalar(place, "score.false_positives"), Value: &yamlfile.Node{Kind: yamlfile.Null, Text: "null"}})
	}
	for i, overrides := range candidates {
		c := &Candidate{Trial: &Trial{Name: s.Name + candidateInfix + strconv.Itoa(i+1)}}
		for _, o := range overrides {
			c.Settings = append(c.Settings, o.Path.Text+"="+o.Value.Flow())
		}
		c.Pipeline = r.resolve(line, c.Name, source, slices.Concat(overrides, split, r.seeds[0], tuning))
		s.Candidates = append(s.Candidates, c)
	}
	return s
}

// resolve returns nil after a mistake.
func (r *reader) resolve(line *Line, name string, source *pipeline.Source, overrides []pipeline.Override) *pipeline.Pipeline {
	changed, err := source.With(overrides...)
	if err != nil {
		r.add(line.Row, err)
		return nil
	}
	changed.Name = name
	p, err := changed.Resolve(r.catalog)
	r.add(line.Row, err)
	return p
}

func scalar(place yamlfile.Place, text string) *yamlfile.Node {
	return &yamlfile.Node{Place: place, Kind: yamlfile.Scalar, Text: text}
}

func foldAxis(place yamlfile.Place, folds int) yamlfile.Pair {
	axis := yamlfile.Pair{Key: scalar(place, "fold"), Value: &yamlfile.Node{}}
	for fold := range folds {
		axis.Value.Items = append(axis.Value.Items, scalar(place, strconv.Itoa(fold+1)))
	}
	return axis
}

// suffix tells a line's trials apart, as in ", fold 2, seed 1".
func suffix(overrides []pipeline.Override) (text string) {
	for _, o := range overrides {
		text += ", " + strings.ReplaceAll(o.Path.Text, "_", " ") + " " + o.Value.Flow()
	}
	return text
}
