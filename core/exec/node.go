package exec

import (
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A Node gives one value for each piece.
type Node struct {
	operation operation
	inputs    []*Node
	shape     *model.Shape // shared with its step, which may not have been measured yet
	picked    []int32      // the step's channels that it has; nil for all

	// key is a hash of how it is computed from the image. Equal keys give equal values in any program.
	key     cache.Key
	varies  bool // its value depends on a pass's parameters
	feature bool // it is made from the image by features alone
	deep    bool // it, or something that it reads, takes several slices at once
}

// An operation computes a node's values.
type operation interface {
	// compute returns the value for each of the batch's listed pieces, owned by
	// the scope. The batch holds the inputs' values.
	compute(ctx context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error)
}

// newNode returns a node that is like its inputs. name tells it from others that have the same.
func newNode(op operation, shape *model.Shape, name string, inputs ...*Node) *Node {
	n, parts := &Node{operation: op, inputs: inputs, shape: shape, feature: true}, []string{name}
	for _, input := range inputs {
		n.varies, n.feature, n.deep = n.varies || input.varies, n.feature && input.feature, n.deep || input.deep
		parts = append(parts, string(input.key))
	}
	n.key = cache.KeyOf(parts...)
	return n
}

// Key is a hash of how the node is computed from an image.
func (n *Node) Key() cache.Key { return n.key }

// IsFeature reports whether the node is made from the image by features alone.
func (n *Node) IsFeature() bool { return n.feature }

// Sources is what the node's stage reads, if the node calls one.
func (n *Node) Sources() Sources {
	c, _ := n.operation.(call)
	return c.sources
}

// Shape is that of the node's values.
func (n *Node) Shape() model.Shape {
	shape := *n.shape
	if n.picked != nil && len(n.picked) != shape.Channels {
		shape.BytesPerPixel *= float64(len(n.picked)) / float64(shape.Channels)
		shape.Channels = len(n.picked)
	}
	return shape
}

func (n *Node) coversImage() bool { return n.shape.Cell == raster.WholeImage }

// channels returns a node with some of this one's channels. A stage that can select them is asked for just those.
func (n *Node) channels(indices []int32) *Node {
	if len(indices) > 0 && len(indices) == n.Shape().Channels { // they ascend, so they are all
		return n
	}
	indices = append([]int32{}, indices...) // none at all is not nil
	var part *Node
	switch c, selects := n.selector(); {
	case len(indices) == 0: // so n need not be computed at all
		part = newNode(pickChannels{}, n.shape, fmt.Sprint("none of ", n.key))
	case len(indices) == n.Shape().Channels:
		return n
	case selects:
		part = newNode(c, n.shape, fmt.Sprint(n.key, indices), n.inputs...)
		part.feature, part.deep = n.feature, n.deep
	default:
		part = newNode(pickChannels{}, n.shape, fmt.Sprint(indices), n)
	}
	part.picked = indices
	return part
}

// selector returns the node's call, if that can compute chosen cells or channels alone.
func (n *Node) selector() (call, bool) {
	c, ok := n.operation.(call)
	return c, ok && c.Plugin.Info.Selects && !n.varies
}

// inOrder lists the targets and all that they read, each after its inputs.
// It does not look past a node for which known is true; known may be nil.
func inOrder(targets []*Node, known func(*Node) bool) []*Node {
	var order []*Node
	var visit func([]*Node)
	visit = func(nodes []*Node) {
		for _, n := range nodes {
			if !slices.Contains(order, n) && (known == nil || !known(n)) {
				visit(n.inputs)
				order = append(order, n)
			}
		}
	}
	visit(targets)
	return order
}

// Frontier lists the nodes beneath the targets that no parameter changes, and that one which varies reads.
func Frontier(targets ...*Node) []*Node {
	var frontier []*Node
	for _, n := range inOrder(targets, nil) {
		for _, input := range n.inputs {
			if n.varies && !input.varies {
				frontier = append(frontier, input)
			}
		}
	}
	return frontier
}
