// Package infer labels images with a model: it turns the outputs of a pipeline's
// stages into labels and probabilities, tile by tile.
package infer

import (
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Decoder reads labels and probabilities from the output of a program whose steps are all there.
type Decoder struct {
	Program *exec.Program
	Classes int
	// InverseTemperature multiplies log-probabilities to calibrate them.
	InverseTemperature float64
	// ClassBias, if set, is then added to them.
	ClassBias []float32
	// Threshold, if set, is the log-odds above which a plain two-class classifier gives the second class.
	Threshold *float32
	// Truth gives a piece's mask, for [Tile.Truth].
	Truth func(exec.Piece) (raster.Mask, error)
}

// Output is the solver, or else the classifier that gives the labels.
func (d *Decoder) Output() *exec.Node {
	return d.Program.Output(d.Program.Pipeline.Output(), exec.Variant{Joint: true})
}

func (d *Decoder) solves() bool { return d.Program.Pipeline.Output().Kind == protocol.Kind_KIND_SOLVER }

// Pass returns a pass, without pieces, that computes what a [Tile] needs for
// its labels and, if asked, for its beliefs too.
func (d *Decoder) Pass(beliefs bool) exec.Pass {
	output := d.Output()
	if !d.solves() {
		return exec.Pass{Targets: []*exec.Node{output}}
	}
	pass := exec.Pass{Targets: []*exec.Node{output.Sources().Graph, output}}
	if !beliefs {
		return pass
	}
	switch d.evidence() {
	case fromClassifier:
		pass.Targets = append(pass.Targets, d.finestClassifier())
	case fromMarginals:
		pass.Want = energy.WantNodeMarginals
		if d.hasLabelSets() {
			pass.Targets = append(pass.Targets, output.Sources().Terms...)
		}
	case fromConditionals:
		pass.Targets = append(pass.Targets, output.Sources().Terms...)
	}
	return pass
}

// evidence is where the beliefs of a pipeline with a solver come from.
type evidence int

const (
	fromClassifier   evidence = iota // states are not labels, so a classifier stands in
	fromLabels                       // and if there is none, the labels are all that is known
	fromMarginals                    // the solver's
	fromConditionals                 // each node's, given its neighbours' labels
)

func (d *Decoder) evidence() evidence {
	switch {
	case !d.statesAreLabels() && d.finestClassifier() != nil:
		return fromClassifier
	case !d.statesAreLabels():
		return fromLabels
	case d.offers(protocol.Kind_KIND_SOLVER, sdk.NodeMarginals):
		return fromMarginals
	}
	return fromConditionals
}

func (d *Decoder) statesAreLabels() bool { return d.offers(protocol.Kind_KIND_GRAPH, sdk.LabelStates) }

// offers reports whether the graph, or the solver, has a property.
func (d *Decoder) offers(kind protocol.Kind, property sdk.Property) bool {
	step := d.Program.Pipeline.OfKind(kind)[0]
	return slices.Contains(d.Program.Step(step).Traits.Offers, string(property))
}

func (d *Decoder) finestClassifier() (finest *exec.Node) {
	for _, step := range d.Program.Pipeline.OfKind(protocol.Kind_KIND_CLASSIFIER) {
		n := d.Program.Output(step, exec.Variant{Joint: true})
		if finest == nil || n.Shape().Cell <= finest.Shape().Cell {
			finest = n
		}
	}
	return finest
}

// scoredCell is the side of the cells that are scored, in pixels.
func (d *Decoder) scoredCell() int { return max(d.Program.Pipeline.Score.Cell, 1) }
