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

	combinations [][]pipeline.Override // of the axes' values
	seeds        [][]pipeline.Override
	trials       map[string][]*Trial       // each row's, in one order
	matches      map[string]*yamlfile.Node // the row that a row is scored beside
}

// Read expands an experiment and resolves every trial's pipeline. It reports the mistakes of all the rows.
func Read(source *pipeline.Source, catalog pipeline.Catalog) (*Experiment, error) {
	root := source.Root
	if root.Get("base").Absent() {
		return nil, root.Errorf("an experiment needs a base: the pipeline that its rows change")
	}
	r := &reader{source: source, catalog: catalog, trials: map[string][]*Trial{}, matches: map[string]*yamlfile.Node{}}
	e := &Experiment{Name: source.Name}
	if note := root.Get("note"); !note.Absent() {
		var err error
		e.Note, err = note.Scalar()
		r.add("", err)
	}
	r.rows = root.Get("rows")
	if r.rows.Absent() {
		r.rows = &yamlfile.Node{Kind: yamlfile.Map, Pairs: []yamlfile.Pair{{Key: root.Get("base"), Value: &yamlfile.Node{}}}}
	}
	if len(r.rows.Pairs) == 0 {
		return nil, r.rows.Expected("each row's name, with its overrides")
	}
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
	r.match()
	e.nameFolders()
	return e, r.err()
}

func (r *reader) matrix(n *yamlfile.Node) (axes []string, err error) {
	pairs, err := n.Map()
	if err != nil {
		return nil, err
	}
	r.combinations, r.seeds = [][]pipeline.Override{nil}, [][]pipeline.Override{nil}
	count := len(r.rows.Pairs)
	for _, axis := range pairs {
		if len(axis.Value.Items) == 0 {
			return nil, axis.Value.Expected("a list of the values to try")
		}
		count *= len(axis.Value.Items)
		if count > MaxTrials {
			break
		}
		for i, value := range axis.Value.Items {
			if slices.ContainsFunc(axis.Value.Items[:i], func(v *yamlfile.Node) bool { return v.Flow() == value.Flow() }) {
				return nil, value.Errorf("%s is in this list twice", value.Flow())
			}
		}
		if axis.Key.Text == "seed" {
			r.seeds = crossed(r.seeds, axis)
		} else {
			r.combinations, axes = crossed(r.combinations, axis), append(axes, axis.Key.Text)
		}
	}
	if count > MaxTrials {
		return nil, cmp.Or(n, r.rows).Errorf("this makes more than %d runs, the limit for one experiment", MaxTrials)
	}
	return axes, nil
}

func crossed(combinations [][]pipeline.Override, axis yamlfile.Pair) [][]pipeline.Override {
	var all [][]pipeline.Override
	for _, earlier := range combinations {
		for _, value := range axis.Value.Items {
			all = append(all, append(slices.Clone(earlier), pipeline.Override{Path: axis.Key, Value: value}))
		}
	}
	return all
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
	if err != nil {
		r.add(name, err)
		return nil
	}
	var lines []*Line
	for _, combination := range r.combinations {
		line := &Line{Row: name, Published: published}
		for _, o := range combination {
			line.Values = append(line.Values, o.Value.Flow())
		}
		for _, seed := range r.seeds {
			trial := &Trial{Name: line.Name()}
			for _, o := range seed {
				trial.Name += ", seed " + o.Value.Flow()
			}
			changed, err := source.With(slices.Concat(combination, seed)...)
			if err == nil {
				changed.Name = trial.Name
				trial.Pipeline, err = changed.Resolve(r.catalog)
			}
			r.add(name, err)
			line.Trials = append(line.Trials, trial)
		}
		lines, r.trials[name] = append(lines, line), append(r.trials[name], line.Trials...)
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
	overrides := pipeline.Overrides(n, "base")
	for i, o := range overrides {
		_, notNumber := o.Value.Float()
		if o.Path.Text == "score.false_positives" && o.Value.Kind == yamlfile.Scalar && notNumber != nil {
			// The rate is not known until the other row has run.
			r.matches[name] = o.Value
			overrides[i].Value = &yamlfile.Node{Place: o.Value.Place, Kind: yamlfile.Scalar, Text: "0"}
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
		case r.trials[other.Text] != nil:
			for i, trial := range r.trials[name] {
				trial.Match = r.trials[other.Text][i]
			}
		}
	}
}
