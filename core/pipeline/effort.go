package pipeline

import (
	"slices"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// Efforts are the values of the key effort, by the protocol's numbers.
var Efforts = []string{
	protocol.Effort_EFFORT_NORMAL: "normal", protocol.Effort_EFFORT_QUICK: "quick", protocol.Effort_EFFORT_THOROUGH: "thorough",
}

func effortOf(n *yamlfile.Node) (protocol.Effort, error) {
	name, err := n.Scalar()
	if err != nil {
		return 0, err
	}
	effort := slices.Index(Efforts, name)
	if effort < 0 {
		return 0, n.Errorf("there is no effort %q; %s", name, suggest.Hint(name, Efforts))
	}
	return protocol.Effort(effort), nil
}
