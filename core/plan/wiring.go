package plan

import (
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

// Upstream lists the steps that a step reads, directly or not. A solver's start is not among them.
func Upstream(p *pipeline.Pipeline, step *pipeline.Step) []*pipeline.Step {
	var found []*pipeline.Step
	var visit func(*pipeline.Step)
	visit = func(reader *pipeline.Step) {
		for _, input := range Inputs(p, reader) {
			if !slices.Contains(found, input) {
				found = append(found, input)
				visit(input)
			}
		}
	}
	visit(step)
	return found
}

// Inputs lists the steps that a step reads directly: fields, and then the graph
// and the potentials if its kind needs them. The image is not a step.
func Inputs(p *pipeline.Pipeline, step *pipeline.Step) []*pipeline.Step {
	var inputs []*pipeline.Step
	for _, name := range step.In {
		if name != pipeline.Image {
			inputs = append(inputs, p.Step(name))
		}
	}
	if step.Kind == protocol.Kind_KIND_POTENTIAL || step.Kind == protocol.Kind_KIND_SOLVER {
		inputs = append(inputs, p.OfKind(protocol.Kind_KIND_GRAPH)...)
	}
	if step.Kind == protocol.Kind_KIND_SOLVER {
		inputs = append(inputs, p.OfKind(protocol.Kind_KIND_POTENTIAL)...)
	}
	return inputs
}
