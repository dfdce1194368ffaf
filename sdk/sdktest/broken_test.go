package sdktest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// gain is a sound features stage, unless it is given a flaw.
type gain struct {
	Flaw   string
	Gain   float64 `learn:"init=2,min=0"`
	Offset float32 `state:""`
}

func (g *gain) Fit(c *sdk.Call, data *sdk.Data) error {
	samples, err := data.Train.Sample(sdk.Sampling{Count: 10})
	if err != nil {
		if g.Flaw == "deaf" {
			time.Sleep(time.Second)
		}
		return err
	}
	g.Offset = samples.Values[0]
	if g.Flaw == "threaded fit" {
		g.Offset += float32(c.Threads)
	}
	return nil
}

func (g *gain) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out := c.NewField(in[0].Lattice, in[0].Channels)
	for i, v := range in[0].Data {
		out.Data[i] = float32(g.Gain)*v + g.Offset
	}
	switch g.Flaw {
	case "short":
		out.Data = out.Data[1:]
	case "nan":
		out.Data[0] = float32(math.NaN())
	case "unsteady shape":
		out = c.NewField(out.Lattice, c.Frame.Width)
	case "scribbles":
		in[0].Data[0]++
	case "random":
		out.Data[0] = rand.Float32()
	case "threads":
		out.Data[0] = float32(c.Threads)
	case "needs two pixels":
		out.Data[0] += 0 * in[0].Vector(1)[0]
	case "leaves a column unset":
		if out.Cols() == 1 {
			out = c.NewUnsetField(out.Lattice, out.Channels)
		}
	case "far-sighted":
		out.Data[0] += in[0].Data[len(out.Data)-1]
	}
	return out, nil
}

func (g *gain) Select(c *sdk.Call, in []raster.Field, cells, channels []int32) (raster.Field, error) {
	whole, err := g.Extract(c, in)
	part := raster.Field{Lattice: whole.Lattice, Channels: len(channels)}
	for _, cell := range cells {
		for _, channel := range channels {
			part.Data = append(part.Data, whole.Vector(int(cell))[channel])
		}
	}
	if g.Flaw == "selects backwards" {
		slices.Reverse(part.Data)
	}
	return part, err
}

func (g *gain) Backward(_ *sdk.Call, in []raster.Field, _, grad raster.Field, into sdk.Gradient[gain]) error {
	for i, v := range grad.Data {
		into.Parameters.Gain += float64(v * in[0].Data[i])
		if g.Flaw != "no input gradient" {
			into.Inputs[0].Data[i] = v * float32(g.Gain)
		}
	}
	if g.Flaw == "steep" {
		into.Parameters.Gain *= 1.1
	}
	return nil
}

type badDefault struct {
	scores
	Size int `default:"0" min:"1"`
}

type scores struct{}

func (scores) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	return c.NewField(in[0].Lattice, c.Classes), nil
}

type strayEdge struct{}

func (strayEdge) Build(c *sdk.Call, _ []raster.Field, _ *raster.Mask) (*energy.Graph, error) {
	return &energy.Graph{Classes: c.Classes, Nodes: 1, Regions: make([]int32, c.Frame.Pixels()), Edges: []energy.Edge{{To: 1}}}, nil
}

type otherForm struct{}

func (otherForm) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{Form: energy.EdgeWeights} }

func (otherForm) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	return c.NewTerm(g, energy.NodeTable), nil
}

type boaster struct{}

func (boaster) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Accepts: []energy.Form{energy.NodeTable}}
}

func (boaster) Solve(_ *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	return energy.Solution{States: make([]int32, p.Nodes)}, nil
}

// recorder keeps a test's errors, instead of failing it.
type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Errorf(format string, values ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, values...))
}

func wantCaught(t *testing.T, stage sdk.Stage, options, want string) {
	t.Helper()
	r := &recorder{TB: t}
	sdktest.Check(r, stage, sdktest.Config{Options: options})
	if len(r.errors) == 0 || !strings.Contains(r.errors[0], want) {
		t.Errorf("want %q first, got %q", want, r.errors)
	}
}

func TestSoundStagePasses(t *testing.T) {
	sdktest.Check(t, sdk.Features[gain]("gain"), sdktest.Config{})
}

func TestEachFlawIsCaught(t *testing.T) {
	for flaw, want := range map[string]string{
		"short":                 "shapes and values: on synthetic-6-48x40.png: its field has the wrong shape",
		"nan":                   "holds NaN",
		"unsteady shape":        "on another image",
		"scribbles":             "wrote to its inputs",
		"random":                "determinism: its output for synthetic-7-24x32.png differs from call to call",
		"threads":               "differs with the number of threads",
		"threaded fit":          "differs when it is fitted again",
		"needs two pixels":      "odd sizes: on synthetic-8-1x1.png: panic",
		"leaves a column unset": "odd sizes: on synthetic-8-1x1.png: its field holds NaN",
		"far-sighted":           "reach: a cell depends on inputs 128 pixels away",
		"selects backwards":     "selection:",
		"steep":                 "gradients: parameter gain:",
		"no input gradient":     "gradients: input 0:",
	} {
		t.Run(flaw, func(t *testing.T) { wantCaught(t, sdk.Features[gain]("gain"), fmt.Sprintf(`{"flaw": %q}`, flaw), want) })
	}
}

func TestIgnoredCancellationIsCaught(t *testing.T) {
	defer func(usual time.Duration) { conform.Grace = usual }(conform.Grace)
	conform.Grace = 0
	wantCaught(t, sdk.Features[gain]("gain"), `{"flaw": "deaf"}`, "cancellation: it was still working")
}

func TestEachKindIsHeldToItsContract(t *testing.T) {
	wantCaught(t, sdk.Classifier[badDefault]("default"), "", "description: the default of option size, 0, is outside its bounds")
	wantCaught(t, sdk.Classifier[scores]("scores"), "", "not log-probabilities")
	wantCaught(t, sdk.Graph[strayEdge]("stray"), "", "edge 0 joins nodes 0 and 1")
	wantCaught(t, sdk.Potential[otherForm]("form"), "", "its term is node table, but its Traits say edge weights")
	wantCaught(t, sdk.Solver[boaster]("boaster"), "", "it reports an energy of 0")
}
