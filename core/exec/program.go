package exec

import (
	"errors"
	"slices"

	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Program is a pipeline's fitted steps as nodes. Steps are added in order, while
// no pass runs. Once the last is there it does not change, and is safe for concurrent use.
type Program struct {
	*Engine
	Pipeline *pipeline.Pipeline
	Reader   *reader.Reader
	Clock    *Clock

	image   *Node
	steps   map[*pipeline.Step]*Fitted
	outputs map[output]*Node
	// graphTakesVolumes is set if the graph, the potentials and the solver all do.
	graphTakesVolumes bool
}

// Fitted is what training found for one step.
type Fitted struct {
	Instance // as fitted alone, on its whole split
	// Folds has it as fitted without each fold, and HeldOut says which pixels those are.
	Folds   []Instance
	HeldOut Folding
	// Joint is set if a pass may give it other parameters.
	Joint bool
	// Truth, for a graph in training, gives the mask that it is built with.
	Truth func(Piece) (raster.Mask, error)
	// Shape is that of its output. If it is not known, [Probe.Measure] sets it.
	Shape model.Shape
}

// A Variant chooses among the outputs that a step has.
type Variant struct {
	Joint bool // with the pass's parameters, and not those that it was fitted with
	Truth bool // on the graph that is built with the mask
}

type output struct {
	step    *pipeline.Step
	variant Variant
}

// NewProgram returns a program with no steps yet. instances are the pipeline's.
func (e *Engine) NewProgram(p *pipeline.Pipeline, instances []Instance, images *reader.Reader) *Program {
	image := &Node{operation: readImage{}, key: images.Key(), feature: true}
	image.shape = &model.Shape{Cell: 1, Channels: images.Bands(), BytesPerPixel: float64(4 * images.Bands())}
	return &Program{
		Engine: e, Pipeline: p, Reader: images, Clock: new(Clock), image: image, steps: map[*pipeline.Step]*Fitted{}, outputs: map[output]*Node{},
		graphTakesVolumes: !slices.ContainsFunc(instances, func(in Instance) bool { return !isField(in.Step) && !in.Traits.Volumes }),
	}
}

// Narrow returns a program of some of this one's steps, whose nodes have the same keys. joint says which of them a pass may give other parameters.
func (p *Program) Narrow(narrower *pipeline.Pipeline, instances []Instance, joint func(*pipeline.Step) bool) (*Program, error) {
	part := p.NewProgram(narrower, instances, p.Reader)
	part.Clock = p.Clock
	for _, step := range narrower.Steps {
		fitted := *p.Step(step)
		fitted.Joint = joint(step)
		if err := part.Add(fitted); err != nil {
			return nil, err
		}
	}
	return part, nil
}

func isField(step *pipeline.Step) bool {
	return step.Kind == protocol.Kind_KIND_FEATURES || step.Kind == protocol.Kind_KIND_CLASSIFIER
}

// Step returns what was added for a step.
func (p *Program) Step(step *pipeline.Step) *Fitted { return p.steps[step] }

// Output returns a step's output, or nil if the step has not been added.
func (p *Program) Output(step *pipeline.Step, v Variant) *Node { return p.outputs[output{step, v}] }

// Add makes the nodes of the next step. Variants that make no difference to it share one node.
func (p *Program) Add(step Fitted) error {
	for _, in := range append([]Instance{step.Instance}, step.Folds...) {
		if err := p.checkReads(in); err != nil {
			return err
		}
	}
	varies := step.Joint || slices.ContainsFunc(plan.Inputs(p.Pipeline, step.Step), func(input *pipeline.Step) bool {
		return p.Output(input, Variant{Joint: true}).varies
	})
	p.steps[step.Step] = &step
	for _, v := range []Variant{{}, {Joint: true}, {Truth: true}, {Joint: true, Truth: true}} {
		n := p.Output(step.Step, Variant{Joint: v.Joint && varies, Truth: v.Truth && !isField(step.Step)})
		if n == nil {
			n = p.newOutput(&step, v)
		}
		p.outputs[output{step.Step, v}] = n
	}
	return nil
}

func (p *Program) newOutput(step *Fitted, v Variant) *Node {
	whole := p.newCall(step, step.Instance, v)
	if step.Folds == nil {
		return whole
	}
	inputs := []*Node{whole}
	for _, without := range step.Folds {
		inputs = append(inputs, p.newCall(step, without, v))
	}
	return newNode(heldOut{step.HeldOut}, &step.Shape, "held out", inputs...)
}

func (p *Program) newCall(step *Fitted, in Instance, v Variant) *Node {
	c := call{Instance: in, sources: p.Sources(in.Step, v), joint: v.Joint && step.Joint}
	for i, reads := range in.Traits.Reads {
		c.sources.Fields[i] = c.sources.Fields[i].channels(reads.Indices)
	}
	if v.Truth {
		c.truth = step.Truth
	}
	if in.Step.Start != "" {
		c.sources.start = p.Output(p.Pipeline.Step(in.Step.Start), Variant{})
	}
	return c.node(&step.Shape)
}

// Sources are the nodes that a step reads.
type Sources struct {
	Fields []*Node
	Graph  *Node   // for a potential or a solver
	Terms  []*Node // for a solver
	start  *Node   // the classifier that a solver starts from
	// OneSlice is set if the step sees only the slice that is a piece's core: the graph's
	// steps cannot be run on each slice and stacked, as fields' can.
	OneSlice bool
}

// Sources returns what a step reads, once all before it have been added.
func (p *Program) Sources(step *pipeline.Step, v Variant) Sources {
	s := Sources{OneSlice: !isField(step) && !p.graphTakesVolumes}
	for _, name := range step.In {
		field := p.image
		if name != pipeline.Image {
			field = p.Output(p.Pipeline.Step(name), v)
		}
		s.Fields = append(s.Fields, field)
	}
	for _, input := range plan.Inputs(p.Pipeline, step) {
		switch input.Kind {
		case protocol.Kind_KIND_GRAPH:
			s.Graph = p.Output(input, v)
		case protocol.Kind_KIND_POTENTIAL:
			s.Terms = append(s.Terms, p.Output(input, v))
		}
	}
	return s
}

// Nodes lists them all.
func (s Sources) Nodes() []*Node {
	all := slices.Concat(s.Fields, []*Node{s.Graph}, s.Terms, []*Node{s.start})
	return slices.DeleteFunc(all, func(n *Node) bool { return n == nil })
}

// Shapes has the cells and channels of the fields, without a frame or data.
func (s Sources) Shapes() []raster.Field {
	shapes := make([]raster.Field, len(s.Fields))
	for i, n := range s.Fields {
		shapes[i] = n.Shape().Field()
	}
	return shapes
}

// checkReads makes sure that the channels which a fitted stage asks for exist.
func (p *Program) checkReads(in Instance) error {
	if len(in.Traits.Reads) == 0 {
		return nil
	}
	inputs := p.Sources(in.Step, Variant{}).Shapes()
	if !slices.EqualFunc(in.Traits.Reads, inputs, func(reads *protocol.Channels, input raster.Field) bool {
		read := reads.Indices
		return len(read) == 0 || slices.IsSorted(read) && read[0] >= 0 && int(read[len(read)-1]) < input.Channels
	}) {
		return in.blame(errors.New("its traits must list, for each input, ascending channels that the input has"))
	}
	return nil
}

// Parameters has the values that a pass uses for the parameters of each joint step.
type Parameters map[*pipeline.Step][][]float64
