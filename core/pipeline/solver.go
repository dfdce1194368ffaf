package pipeline

import (
	"errors"

	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// ResolveSolver checks a solver that stands outside any pipeline: a name, or a map of use and options.
func ResolveSolver(c Catalog, n *yamlfile.Node) (*Step, error) {
	r := &resolver{catalog: c, written: map[*Step]*yamlfile.Node{}}
	r.step("solver", n.Place, protocol.Kind_KIND_SOLVER, n)
	for _, key := range []string{"start", "params"} {
		if given := n.Get(key); given != nil {
			r.fail(given.Place, "%s has a meaning only in a pipeline; leave it out", key)
		}
	}
	return r.steps[0], errors.Join(r.findings...)
}
