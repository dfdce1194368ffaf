package pipeline

import (
	"errors"
	"regexp"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// MaxSteps is the most stages that a pipeline may have.
const MaxSteps = 1000

// A resolver carries on past a mistake, so that a user sees them all at once.
type resolver struct {
	catalog  Catalog
	source   *Source
	steps    []*Step // as written
	written  map[*Step]*yamlfile.Node
	findings []error
}

// ofInstallation reports whether a catalog blames the installed plugins for a missing stage. That is worth saying only once.
func ofInstallation(err error) bool {
	var blame interface{ OfInstallation() }
	return errors.As(err, &blame)
}

// ok notes an error, and reports whether there was none.
func (r *resolver) ok(err error) bool {
	if err != nil {
		r.findings = append(r.findings, err)
	}
	return err == nil
}

func (r *resolver) fail(at yamlfile.Place, format string, args ...any) {
	r.ok(at.Errorf(format, args...))
}

// read converts a value that may be absent, and notes any error.
func read[T any](r *resolver, n *yamlfile.Node, convert func(*yamlfile.Node) (T, error)) (value T, ok bool) {
	if n.Absent() {
		return value, false
	}
	value, err := convert(n)
	return value, r.ok(err)
}

// wholeNumber converts a whole number that is at least low.
func wholeNumber(low int) func(*yamlfile.Node) (int, error) {
	return func(n *yamlfile.Node) (int, error) {
		number, err := n.Int()
		if err == nil && number < low {
			return 0, n.Errorf("this must be at least %d, not %d", low, number)
		}
		return number, err
	}
}

// Resolve checks the source against the installed stages and fills in all that it leaves implicit.
func (s *Source) Resolve(c Catalog) (*Pipeline, error) {
	if s.IsExperiment() {
		return nil, s.Root.Errorf("this is an experiment, and one pipeline is needed here")
	}
	r := &resolver{catalog: c, source: s, written: map[*Step]*yamlfile.Node{}}
	r.ok(s.Root.CheckKeys(topKeys...))
	p := r.settings(s.Root)
	for _, section := range Sections {
		r.section(section, s.Root.Get(section.Key))
	}
	if len(r.steps) > MaxSteps {
		return nil, s.Root.Errorf("it has %d stages, and the limit is %d", len(r.steps), MaxSteps)
	}
	r.connect(p)
	if len(r.findings) == 0 {
		p.Branches = r.branches(p)
	}
	if err := errors.Join(r.findings...); err != nil {
		return nil, err
	}
	return p, nil
}

func (r *resolver) settings(root *yamlfile.Node) *Pipeline {
	p := &Pipeline{Name: r.source.Name, Score: r.score(root.Get("score"))}
	if version, ok := read(r, root.Get("version"), (*yamlfile.Node).Int); ok && version != 1 {
		r.fail(root.Get("version").Place, "this potts reads version 1, not %d", version)
	}
	p.Data, _ = read(r, root.Get("data"), dataOf)
	p.Refit, _ = read(r, root.Get("refit"), (*yamlfile.Node).Bool)
	p.Effort, _ = read(r, root.Get("effort"), effortOf)
	seed, _ := read(r, root.Get("seed"), wholeNumber(0))
	p.Seed = uint64(seed)
	r.splits(p, root)
	for _, item := range root.Get("plugins").List() {
		if folder, ok := read(r, item, folderOf); ok {
			p.Plugins = append(p.Plugins, folder)
		}
	}
	return p
}

// dataOf reads a path, or the name of generated scenes.
func dataOf(n *yamlfile.Node) (string, error) {
	if n.Kind == yamlfile.Scalar && dataset.IsSynthetic(n.Text) {
		return n.Text, nil
	}
	return absolute(n)
}

func (r *resolver) score(n *yamlfile.Node) score.Options {
	o := score.Options{Cell: 1}
	r.ok(n.CheckKeys("cell", "false_positives"))
	if cell, ok := read(r, n.Get("cell"), wholeNumber(1)); ok {
		o.Cell = min(cell, raster.WholeImage)
	}
	if rate, ok := read(r, n.Get("false_positives"), (*yamlfile.Node).Float); ok {
		o.FalsePositives = &rate
		if rate < 0 {
			r.fail(n.Get("false_positives").Place, "false_positives cannot be negative")
		}
	}
	return o
}

var (
	stepName      = regexp.MustCompile(`^[\pL\pN_-]+$`)
	reservedNames = []string{Image, "graph", "solver", "learner"}
)

func (r *resolver) section(section Section, n *yamlfile.Node) {
	if !section.Named {
		if !n.Absent() {
			r.step(section.Key, n.Place, section.Kind, n)
		}
		return
	}
	pairs, _ := read(r, n, (*yamlfile.Node).Map)
	for _, pair := range pairs {
		switch name, at := pair.Key.Text, pair.Key.Place; {
		case len(r.steps) > MaxSteps:
			return
		case name == "use":
			r.fail(at, "each stage under %s needs a name, as in mine: {use: %s}", section.Key, pair.Value.Flow())
			return
		case slices.Contains(reservedNames, name):
			r.fail(at, "the name %q is reserved; choose another", name)
		case !stepName.MatchString(name):
			r.fail(at, "the name %q may have only letters, digits, _ and -", name)
		case r.named(name) != nil:
			r.fail(at, "the name %q is already taken, at %s", name, r.named(name).Position())
		default:
			r.step(name, at, section.Kind, pair.Value)
		}
	}
}

func (r *resolver) named(name string) *Step { return (&Pipeline{Steps: r.steps}).Step(name) }

// HostKeys are the keys of a stage that the host reads; the others are its options.
func HostKeys(kind protocol.Kind) []string {
	switch kind {
	case protocol.Kind_KIND_CLASSIFIER:
		return []string{"use", "in", "params", "folds"}
	case protocol.Kind_KIND_SOLVER:
		return []string{"use", "params", "start", "optional"}
	case protocol.Kind_KIND_POTENTIAL:
		return []string{"use", "in", "params", "optional"}
	case protocol.Kind_KIND_LEARNER:
		return []string{"use"}
	}
	return []string{"use", "in", "params"}
}

// step adds a step even if it is faulty, so that its readers are not faulted too.
func (r *resolver) step(name string, at yamlfile.Place, kind protocol.Kind, n *yamlfile.Node) {
	n = spelledOut(n)
	s := &Step{Name: name, Kind: kind, Place: at}
	r.steps, r.written[s] = append(r.steps, s), n

	use := n.Get("use")
	if use == nil {
		r.fail(at, "%s needs a use key that names a %s stage; `potts plugin list` shows them", name, kind.Word())
		return
	}
	var err error
	s.Use, err = use.Scalar()
	if !r.ok(err) {
		return
	}
	s.Place = use.Place
	if use.Line > 0 && at.File == use.File {
		s.Place = at
	}
	s.Info, err = r.catalog.Info(kind, s.Use)
	if err != nil {
		if !ofInstallation(err) || !slices.ContainsFunc(r.findings, ofInstallation) {
			r.fail(use.Place, "%w", err)
		}
		return
	}
	keys := HostKeys(kind)
	for _, option := range s.Info.Options {
		keys = append(keys, option.Name)
	}
	r.ok(n.CheckKeys(keys...))
	s.Folds, _ = read(r, n.Get("folds"), wholeNumber(2))
	if !slices.ContainsFunc(s.Info.Options, func(o *protocol.Option) bool { return o.Name == "optional" }) {
		s.Optional, _ = read(r, n.Get("optional"), (*yamlfile.Node).Bool)
	}
	r.options(s, n)
	r.params(s, n.Get("params"))
}
