package flow

import (
	"context"
	"slices"

	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A node gives one value for each piece.
type node struct {
	operation
	inputs []*node
	stage  *stage // nil for the image
	varies bool   // its value depends on parameters that are learned jointly
}

// An operation computes a node's values.
type operation interface {
	// compute returns the value for each of the batch's listed pieces, owned by
	// the scope. The batch holds the inputs' values.
	compute(ctx context.Context, b *batch, n *node, which []int, scope *arena.Scope) ([]wire.Value, error)
}

// A view chooses among the outputs that a stage has.
type view struct {
	joint bool // with jointly learned parameters, not as fitted alone
	truth bool // on the graph that was built with the mask
}

type nodeKey struct {
	stage *stage
	view  view
}

// node returns a fitted stage's output. Views that make no difference to a stage share one node.
func (f *Flow) node(s *stage, v view) *node {
	if s == nil {
		return f.image
	}
	v.joint = v.joint && s.varies()
	v.truth = v.truth && s.Kind >= protocol.Kind_KIND_GRAPH
	if n := f.nodes[nodeKey{s, v}]; n != nil {
		return n
	}
	n := f.callNode(s, s.fitted, v)
	if s.folds != nil {
		n = &node{operation: s.partition, inputs: []*node{n}, stage: s}
		for _, fold := range s.folds {
			n.inputs = append(n.inputs, f.callNode(s, fold, v))
		}
	}
	f.nodes[nodeKey{s, v}] = n
	return n
}

func (f *Flow) callNode(s *stage, as fitted, v view) *node {
	n := &node{
		operation: callStage{as: as.remote, joint: v.joint && s.joint, truth: v.truth && s.Kind == protocol.Kind_KIND_GRAPH},
		inputs:    f.inputNodes(s, v), stage: s, varies: v.joint,
	}
	for i, reads := range as.traits.Reads {
		if i < len(s.In) {
			n.inputs[i] = channelsOf(n.inputs[i], reads.Indices)
		}
	}
	if s.start != nil {
		n.inputs = append(n.inputs, f.node(s.start, view{}))
	}
	return n
}

func (f *Flow) inputNodes(s *stage, v view) []*node {
	inputs := make([]*node, len(s.inputs))
	for i, input := range s.inputs {
		inputs[i] = f.node(input, v)
	}
	return inputs
}

// channelsOf returns a node with some of another's channels. A stage that can
// select them is asked for just those.
func channelsOf(n *node, channels []int32) *node {
	channels = append([]int32{}, channels...) // none at all is not nil
	if len(channels) == 0 {
		return &node{operation: pickChannels(channels), stage: n.stage} // so n need not be computed at all
	}
	if call, ok := n.selector(); ok {
		call.channels = channels
		return &node{operation: call, inputs: n.inputs, stage: n.stage}
	}
	return &node{operation: pickChannels(channels), inputs: []*node{n}, stage: n.stage, varies: n.varies}
}

// selector returns the node's call, if that can compute chosen cells or channels alone.
func (n *node) selector() (callStage, bool) {
	call, ok := n.operation.(callStage)
	return call, ok && call.as.Info.Selects && !n.varies
}

// shape returns the shape of the node's values, once its stage has been probed.
func (f *Flow) shape(n *node) model.Shape {
	shape := model.Shape{Cell: 1, Channels: f.pictures.bands, BytesPerPixel: float64(4 * f.pictures.bands)}
	if n.stage != nil {
		shape = n.stage.shape
	}
	kept := shape.Channels
	switch op := n.operation.(type) {
	case pickChannels:
		kept = len(op)
	case callStage:
		if op.channels != nil {
			kept = len(op.channels)
		}
	}
	if kept != shape.Channels {
		shape.BytesPerPixel *= float64(kept) / float64(shape.Channels)
		shape.Channels = kept
	}
	return shape
}

// inOrder lists the targets and all that they read, each after its inputs.
func inOrder(targets []*node) []*node {
	var order []*node
	var visit func(*node)
	visit = func(n *node) {
		if !slices.Contains(order, n) {
			for _, input := range n.inputs {
				visit(input)
			}
			order = append(order, n)
		}
	}
	for _, target := range targets {
		visit(target)
	}
	return order
}
