package sdktest

import (
	"cmp"
	"errors"
	"testing"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A Harness runs one stage as the host would, and with the host's checks of its outputs.
type Harness struct {
	Threads int // 1 at first

	t             testing.TB
	fresh, latest *conform.Driver
}

// New sets a stage up, and fails the test if the stage refuses its options.
func New(t testing.TB, stage sdk.Stage, config Config) *Harness {
	t.Helper()
	plugin := serve(t, stage)
	driver, err := conform.NewDriver(t.Context(), plugin, plugin.info, config.Options, cmp.Or(config.Classes, 2))
	if err != nil {
		t.Fatal(err)
	}
	return &Harness{Threads: 1, t: t, fresh: driver, latest: driver}
}

// Fit fits the stage afresh. Every example needs a Mask, and validation may be
// empty. Unlike the host, it shows each example in one orientation only.
func (h *Harness) Fit(train, validation []sdk.Example) error {
	if len(train) == 0 {
		return errors.New("there are no examples to fit on")
	}
	h.fresh.Threads = h.Threads
	fitted, err := h.fresh.Fit(h.t.Context(), encode(train), encode(validation))
	if err == nil {
		h.latest = fitted
	}
	return err
}

func encode(examples []sdk.Example) (encoded []wire.Example) {
	for _, e := range examples {
		encoded = append(encoded, wire.Example{Name: e.Name, Frame: e.Mask.Frame, Inputs: e.Inputs, Mask: e.Mask.Labels, Valid: e.Valid, Graph: e.Graph})
	}
	return encoded
}

// Options returns the options as a JSON object, with those that Fit derived.
func (h *Harness) Options() string { return h.latest.Stage.Options }

// Parameter returns the values of a parameter, named as in a pipeline. Changing them changes the stage.
func (h *Harness) Parameter(name string) []float64 {
	h.t.Helper()
	for i, parameter := range h.latest.Stage.Info.Parameters {
		if parameter.Name == name {
			return h.latest.Stage.Parameters[i].Values
		}
	}
	h.t.Fatalf("the stage has no parameter %q", name)
	return nil
}

// Field runs a features stage or a classifier, on at least one input.
func (h *Harness) Field(in ...raster.Field) (raster.Field, error) {
	out, err := h.forward(wire.Example{Frame: in[0].Frame, Inputs: in}, energy.WantLabels)
	return *cmp.Or(out.Field, &raster.Field{}), err
}

// Graph runs a graph stage over the mask's frame: as in training, unless its Labels are nil.
func (h *Harness) Graph(truth raster.Mask, in ...raster.Field) (*energy.Graph, error) {
	out, err := h.forward(wire.Example{Frame: truth.Frame, Inputs: in, Mask: truth.Labels}, energy.WantLabels)
	if g := out.Graph; g != nil && g.Painting != nil {
		g.Parts = g.Painting.Parts()
	}
	return out.Graph, err
}

// Term runs a potential.
func (h *Harness) Term(g *energy.Graph, in ...raster.Field) (energy.Term, error) {
	out, err := h.forward(wire.Example{Frame: g.Frame, Graph: g, Inputs: in}, energy.WantLabels)
	return *cmp.Or(out.Term, &energy.Term{}), err
}

// Solve runs a solver.
func (h *Harness) Solve(p *energy.Problem) (energy.Solution, error) {
	out, err := h.forward(wire.Example{Frame: p.Frame, Graph: p.Graph, Terms: p.Terms, Start: p.Start}, p.Want)
	return *cmp.Or(out.Solution, &energy.Solution{}), err
}

func (h *Harness) forward(e wire.Example, want energy.Want) (wire.Value, error) {
	e.Name, h.latest.Threads = "example.png", h.Threads
	results, err := h.latest.Forward(h.t.Context(), remote.Request{Examples: []wire.Example{e}, Want: want})
	if err != nil {
		return wire.Value{}, err
	}
	return results[0].Output, nil
}
