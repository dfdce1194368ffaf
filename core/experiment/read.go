package experiment

import (
	"cmp"
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
)

type reader struct {
	findings
	source  *pipeline.Source
	catalog pipeline.Catalog
	rows    *yamlfile.Node

	combinations, splitSeeds, seeds grid // of the matrix

	planned int                       // pipelines, so far
	trials  map[string][]*Trial       // each row's, in one order
	matches map[string]*yamlfile.Node // the row that a row is scored beside
}

// Read expands an experiment and resolves every trial's pipeline. It reports the mistakes of all the rows.
func Read(source *pipeline.Source, catalog pipeline.Catalog) (*Experiment, error) {
	root := source.Root
	if root.Get("base").Absent() {
		return nil, root.Errorf("an experiment needs a base: the pipeline that its rows change")
	}
	r := &reader{source: source, catalog: catalog, trials: map[string][]*Trial{}, matches: map[string]*yamlfile.Node{}}
	r.rows = root.Get("rows")
	if r.rows.Absent() {
		r.rows = &yamlfile.Node{Kind: yamlfile.Map, Pairs: []yamlfile.Pair{{Key: root.Get("base"), Value: &yamlfile.Node{}}}}
	}
	if len(r.rows.Pairs) == 0 {
		return nil, r.rows.Expected("each row's name, with its overrides")
	}
	e := &Experiment{Name: source.Name, Note: r.text(root.Get("note")), Metric: r.metric(root.Get("metric"))}
	var err error
	e.Axes, err = r.matrix(root.Get("matrix"))
	if err != nil {
		return nil, err
	}
	published := root.Get("published")
	r.add("", published.CheckKeys(r.rows.Keys()...))
	for _, row := range r.rows.Pairs {
		e.Lines = append(e.Lines, r.row(row.Key.Text, row.Value, r.figures(published.Get(row.Key.Text)))...)
	}
	if r.planned > MaxTrials {
		return nil, tooMany(root)
	}
	e.Baseline = cmp.Or(r.text(root.Get("baseline")), r.rows.Keys()[0])
	if r.rows.Get(e.Baseline) == nil {
		r.add("", root.Get("baseline").Errorf("there is no row %q; %s", e.Baseline, suggest.Hint(e.Baseline, r.rows.Keys())))
	}
	r.match()
	e.nameFolders()
	return e, r.err()
}

func (r *reader) text(n *yamlfile.Node) string {
	if n.Absent() {
		return ""
	}
	text, err := n.Scalar()
	r.add("", err)
	return text
}

// metric reads the name of a measure of which more is better.
func (r *reader) metric(n *yamlfile.Node) score.Measure {
	key := r.text(n)
	var keys []string
	for _, m := range score.Measures {
		if m.Unit != "%" {
			continue
		}
		if key == "" || key == m.Key {
			return m
		}
		keys = append(keys, m.Key)
	}
	r.add("", n.Errorf("%q is no metric to choose by; %s", key, suggest.Hint(key, keys)))
	return score.Measures[0]
}

func (r *reader) matrix(n *yamlfile.Node) (axes []string, err error) {
	pairs, err := readAxes(n, len(r.rows.Pairs))
	r.combinations, r.splitSeeds, r.seeds = grid{nil}, grid{nil}, grid{nil}
	for _, axis := range pairs {
		switch axis.Key.Text {
		case "seed":
			r.seeds = r.seeds.crossed(axis)
		case "split_seed":
			r.splitSeeds = r.splitSeeds.crossed(axis)
		default:
			r.combinations, axes = r.combinations.crossed(axis), append(axes, axis.Key.Text)
		}
	}
	return axes, err
}

// notSearched are the keys that change what a candidate is scored on, or only its luck.
var notSearched = []string{"data", "seed", "split_seed", "folds", "fold", "tuning", "refit"}

// search reads the combinations that a search tries. It returns nil if there is no search.
func search(n *yamlfile.Node) (candidates grid, err error) {
	pairs, err := readAxes(n, 1)
	if len(pairs) == 0 {
		return nil, err
	}
	candidates = grid{nil}
	for _, axis := range pairs {
		if slices.Contains(notSearched, axis.Key.Text) {
			return nil, axis.Key.Errorf("%s is no option to choose; put it in the matrix to see its effect", axis.Key.Text)
		}
		candidates = candidates.crossed(axis)
	}
	return candidates, nil
}

func (r *reader) figures(n *yamlfile.Node) map[string]float64 {
	var keys []string
	figures := map[string]float64{}
	for _, m := range score.Measures {
		keys = append(keys, m.Key)
		if figure := n.Get(m.Key); !figure.Absent() {
			var err error
			figures[m.Key], err = figure.Float()
			r.add("", err)
		}
	}
	r.add("", n.CheckKeys(keys...))
	return figures
}

func (r *reader) row(name string, n *yamlfile.Node, published map[string]float64) []*Line {
	source, err := r.rowSource(name, n)
	candidates, unreadable := search(cmp.Or(n.Get("search"), r.source.Root.Get("search")))
	if err != nil || unreadable != nil {
		r.add(name, err)
		r.add(name, unreadable)
		return nil
	}
	var lines []*Line
	for _, combination := range r.combinations {
		line := &Line{Row: name, Published: published}
		for _, o := range combination {
			line.Values = append(line.Values, o.Value.Flow())
		}
		changed, err := source.With(combination...)
		if err != nil {
			r.add(name, err)
			return nil
		}
		r.expand(line, changed, candidates)
		lines, r.trials[name] = append(lines, line), append(r.trials[name], line.Trials()...)
	}
	return lines
}

// rowSource applies a row's overrides to its base.
func (r *reader) rowSource(name string, n *yamlfile.Node) (*pipeline.Source, error) {
	if _, err := n.Map(); err != nil {
		return nil, err
	}
	base, err := r.source.Base(cmp.Or(n.Get("base"), r.source.Root.Get("base")))
	if err != nil {
		return nil, err
	}
	overrides := pipeline.Overrides(n, "base", "search")
	for i, o := range overrides {
		_, notNumber := o.Value.Float()
		if o.Path.Text == "score.false_positives" && o.Value.Kind == yamlfile.Scalar && notNumber != nil {
			// The rate is not known until the other row has run.
			r.matches[name] = o.Value
			overrides[i].Value = scalar(o.Value.Place, "0")
		}
	}
	return base.With(overrides...)
}

// match joins each trial that is scored at another row's false positives to that row's trial of the same settings.
func (r *reader) match() {
	for _, name := range r.rows.Keys() {
		switch other := r.matches[name]; {
		case other == nil:
		case r.rows.Get(other.Text) == nil:
			r.add(name, other.Errorf("there is no row %q; %s", other.Text, suggest.Hint(other.Text, r.rows.Keys())))
		case r.matches[other.Text] != nil:
			r.add(name, other.Errorf("%q takes its own false positives from a row; name one that does not", other.Text))
		case r.trials[name] == nil || r.trials[other.Text] == nil: // they have mistakes of their own
		case len(r.trials[name]) != len(r.trials[other.Text]):
			r.add(name, other.Errorf("%q has another number of folds; give both rows the same", other.Text))
		default:
			for i, trial := range r.trials[name] {
				trial.Match = r.trials[other.Text][i]
			}
		}
	}
}
