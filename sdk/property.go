package sdk

import "cmp"

// A Property is the identifier of something that one stage needs and another offers.
type Property string

// The properties that the bundled stages use. Plugins can agree on more.
const (
	LabelStates Property = "label-states" // of a graph
	PartStates  Property = "part-states"  // it has [energy.Parts]
	Grid        Property = "grid"
	Forest      Property = "forest"

	TwoLabels  Property = "two-labels" // of the data
	Submodular Property = "submodular" // holds unless a potential Repels
	// Differentiable holds if every term has a form through which a learner can pass gradients without the solver's Backward.
	Differentiable Property = "differentiable"

	NodeMarginals Property = "node-marginals" // of a solver
	EdgeMarginals Property = "edge-marginals"
	LowerBound    Property = "lower-bound"
	// BareGrids is offered by a solver that can be given a grid whose Edges are nil.
	BareGrids Property = "bare-grids"
)

var propertyWords = map[Property]string{
	LabelStates:    "states that are labels",
	PartStates:     "states that are templates",
	Grid:           "a grid",
	Forest:         "a graph without cycles",
	TwoLabels:      "two labels",
	Submodular:     "submodular terms",
	Differentiable: "terms with gradients",
	NodeMarginals:  "node marginals",
	EdgeMarginals:  "edge marginals",
	LowerBound:     "a lower bound",
	BareGrids:      "grids without an edge list",
}

// Words is the property as messages name it. A plugin's own is named by its identifier.
func (p Property) Words() string { return cmp.Or(propertyWords[p], string(p)) }
