package bridge

import (
	"cmp"
	"context"

	"github.com/potts/potts"
)

// A solveCall has the Arrays of a grid or, if they include edges, of an edge list.
type solveCall struct {
	Arrays map[string]array
	Solver string
	Dense  bool
	// Fixed is a row of a node and its label for each node that has no choice.
	Fixed *array

	Labels                *array
	Marginals, Persistent *array // nil if they are not wanted
}

type solveAnswer struct {
	*potts.Solution
	HasPersistent bool `json:"persistent"`
}

func (s *server) solve(ctx context.Context, c *call, r *solveCall) (*solveAnswer, error) {
	engine, err := s.engines.with(nil)
	if err != nil {
		return nil, err
	}
	problem, errProblem := r.problem(c.memory)
	evidence, errEvidence := r.evidence(c.memory)
	if err := cmp.Or(errProblem, errEvidence); err != nil {
		return nil, err
	}
	solution, err := engine.Solve(ctx, problem, potts.SolveOptions{Solver: r.Solver, Dense: r.Dense, Evidence: evidence, Marginals: r.Marginals != nil})
	if err != nil {
		return nil, err
	}
	answer := &solveAnswer{solution, solution.Persistent != nil}
	err = cmp.Or(fill(c.memory, r.Labels, solution.Labels), fill(c.memory, r.Marginals, solution.Marginals))
	if err == nil && answer.HasPersistent {
		err = fill(c.memory, r.Persistent, solution.Persistent)
	}
	return answer, err
}

func (r *solveCall) problem(memory region) (_ *potts.Problem, err error) {
	arrays := map[string]potts.Array{}
	for name, a := range r.Arrays {
		arrays[name], err = memory.costs(a)
		if err != nil {
			return nil, err
		}
	}
	if edges, listed := arrays["edges"]; listed {
		return potts.NewEdgeList(potts.EdgeList{
			Unary: arrays["unary"], Edges: edges, Weights: arrays["weights"], Matrix: arrays["matrix"], Tables: arrays["tables"],
		})
	}
	var grid potts.Grid
	for name, a := range arrays {
		if err := grid.Set(name, a); err != nil {
			return nil, err
		}
	}
	return potts.NewGrid(grid)
}

func (r *solveCall) evidence(memory region) (potts.Evidence, error) {
	if r.Fixed == nil {
		return nil, nil
	}
	rows, err := view[int64](memory, *r.Fixed)
	evidence := make(potts.Evidence, len(rows)/2)
	for ; len(rows) >= 2; rows = rows[2:] {
		evidence[int(rows[0])] = int(rows[1])
	}
	return evidence, err
}
