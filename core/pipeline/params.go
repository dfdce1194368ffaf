package pipeline

import (
	"cmp"
	"slices"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

func (r *resolver) params(s *Step, n *yamlfile.Node) {
	var names []string
	for _, declared := range s.Info.Parameters {
		names = append(names, declared.Name)
	}
	pairs, _ := read(r, n, (*yamlfile.Node).Map)
	for _, pair := range pairs {
		i := slices.Index(names, pair.Key.Text)
		if i < 0 {
			r.fail(pair.Key.Place, "%s has no parameter %q; %s", s.Use, pair.Key.Text, suggest.Hint(pair.Key.Text, names))
			continue
		}
		if s.Params == nil {
			s.Params = map[string]Param{}
		}
		s.Params[pair.Key.Text] = r.param(s.Info.Parameters[i], pair.Value)
	}
}

func (r *resolver) param(declared *protocol.Parameter, n *yamlfile.Node) Param {
	var p Param
	start := n
	if n.Kind == yamlfile.Map {
		r.ok(n.CheckKeys("init", "fixed", "min", "max"))
		// Each bound is checked against those before it, so they can only narrow.
		p.Min = r.bound(n.Get("min"), declared.Name+"'s min", declared.Min, declared.Max)
		p.Max = r.bound(n.Get("max"), declared.Name+"'s max", cmp.Or(p.Min, declared.Min), declared.Max)
		start, p.Fixed = r.startOf(n)
	}
	if !start.Absent() && start.Kind == yamlfile.List && (!declared.List || len(start.Items) == 0) {
		r.ok(start.Expected("a number"))
		return p
	}
	for _, item := range start.List() {
		if number, err := bounded(item, declared.Name, cmp.Or(p.Min, declared.Min), cmp.Or(p.Max, declared.Max)); r.ok(err) {
			p.Start = append(p.Start, number)
		}
	}
	return p
}

func (r *resolver) bound(n *yamlfile.Node, name string, low, high *float64) *float64 {
	number, ok := read(r, n, func(n *yamlfile.Node) (float64, error) { return bounded(n, name, low, high) })
	if !ok {
		return nil
	}
	return &number
}

// startOf returns a parameter's starting value, which is under init or fixed, and whether it stays there.
func (r *resolver) startOf(n *yamlfile.Node) (start *yamlfile.Node, isFixed bool) {
	start, fixed := n.Get("init"), n.Get("fixed")
	if fixed.Absent() {
		return start, false
	}
	if isFixed, err := fixed.Bool(); err == nil {
		return start, isFixed
	}
	if !start.Absent() {
		r.fail(fixed.Place, "init and fixed both give a value; keep one")
	}
	return fixed, true
}
