package sdk

import (
	"math"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
)

// Traits let the host check a pipeline before it runs, and tile large images.
type Traits struct {
	NoInputs  bool // it reads no field, not even the image
	MaxInputs int  // 0 for any number

	// Reach is how many pixels away from a cell its inputs can matter, or
	// [raster.WholeImage].
	Reach int

	// Needs and Offers match stages to each other: whatever one needs, the graph
	// or the solver must offer.
	Needs, Offers []Property

	// Form is the form of a potential's term, and Accepts the forms that a solver takes.
	Form    energy.Form
	Accepts []energy.Form

	// Repels is set by a potential whose term, within the parameters' bounds, can
	// favour unequal labels. It says how to prevent that: "set params: {k: {min: 0.5}}".
	Repels string

	// Reads lists, for each input, the only channels that a fitted stage needs,
	// ascending. Its inputs then have just those. Nil means all.
	Reads [][]int32

	// Files are the paths that the stage reads for an example, with {name} for
	// the example's name less its extension.
	Files []string
}

// A Property is something that one stage needs and another offers.
type Property string

// The properties that the bundled stages use. Plugins can agree on more.
const (
	LabelStates   Property = "states that are labels" // of a graph
	PartStates    Property = "states that are templates"
	Grid          Property = "a grid"
	Forest        Property = "a graph without cycles"
	TwoLabels     Property = "two labels"       // of the data
	Submodular    Property = "submodular terms" // holds unless a potential Repels
	NodeMarginals Property = "node marginals"   // of a solver
	EdgeMarginals Property = "edge marginals"
	LowerBound    Property = "a lower bound"
	// BareGrids is offered by a solver that can be given a grid whose Edges are nil.
	BareGrids Property = "grids without an edge list"
)

// Setup is what traits may depend on, beside options and state.
type Setup struct {
	Classes int
	bounds  map[string]*protocol.Values
}

// Bounds returns the range that the pipeline allows a parameter.
func (s Setup) Bounds(parameter string) (low, high float64) { return boundsOf(s.bounds[parameter]) }

func boundsOf(v *protocol.Values) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if v != nil && v.Min != nil {
		low = *v.Min
	}
	if v != nil && v.Max != nil {
		high = *v.Max
	}
	return low, high
}

func (t Traits) message() *protocol.Traits {
	m := &protocol.Traits{
		NoInputs: t.NoInputs, MaxInputs: int32(t.MaxInputs), Reach: int32(t.Reach),
		Form: protocol.Form(t.Form), Repels: t.Repels, Files: t.Files,
	}
	for _, form := range t.Accepts {
		m.Accepts = append(m.Accepts, protocol.Form(form))
	}
	for _, property := range t.Needs {
		m.Needs = append(m.Needs, string(property))
	}
	for _, property := range t.Offers {
		m.Offers = append(m.Offers, string(property))
	}
	for _, channels := range t.Reads {
		m.Reads = append(m.Reads, &protocol.Channels{Indices: channels})
	}
	return m
}
