package sdk

import (
	"math"
	"reflect"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/raster"
)

// differences is the backward pass of a node or edge function, in float64.
type differences[T any] struct {
	self  *T
	value localFunction[T]
	nodes *nodeMeans
	form  energy.Form
	grad  []float32 // the loss's gradient for the term
}

// straddle returns two points close around x, and within the bounds, where alone
// the function need be defined.
func straddle(x, low, high float64) (below, above float64) {
	// The step shrinks with x, which may be a small scale, but not so far that rounding takes over.
	step := 1e-6 * max(1e-3, math.Abs(x))
	return max(x-step, low), min(x+step, high)
}

func (d differences[T]) parameters(c *Call, fields *schema.Schema, into *T) {
	moved := func(parameter, element int, to float64) *T {
		values := slices.Clone(c.bounds)
		values[parameter] = &protocol.Values{Values: slices.Clone(values[parameter].Values)}
		values[parameter].Values[element] = to
		twin := new(*d.self)
		_ = fields.SetParameters(reflect.ValueOf(twin).Elem(), values) // the same shapes were set before
		return twin
	}
	for p, parameter := range c.bounds {
		low, high := boundsOf(parameter)
		for element, x := range parameter.Values {
			if below, above := straddle(x, low, high); below < above {
				change := d.change(c.Threads, moved(p, element, below), moved(p, element, above))
				fields.Parameter(reflect.ValueOf(into).Elem(), p)[element] = change / (above - below)
			}
		}
	}
}

// change is how much the loss differs between two settings of the parameters.
func (d differences[T]) change(threads int, before, after *T) float64 {
	sums := make([]float64, (len(d.grad)+localSpan-1)/localSpan)
	parallel.Spans(threads, len(d.grad), localSpan, func(_, from, to int) {
		var sum float64
		for i := from; i < to; i++ {
			if d.grad[i] != 0 {
				// A cost that stays infinite has no slope.
				if a, b := d.value(after, d.nodes, i), d.value(before, d.nodes, i); a != b {
					sum += float64(d.grad[i]) * (a - b)
				}
			}
		}
		sums[from/localSpan] = sum
	})
	var total float64
	for _, sum := range sums {
		total += sum
	}
	return total
}

func (d differences[T]) inputs(into []raster.Field) {
	first := 0
	for _, in := range into {
		if in.Data != nil {
			d.nodes.Unpool(in, d.channels(first, in.Channels))
		}
		first += in.Channels
	}
}

// channels returns the gradient for count channels of every node's vector.
func (d differences[T]) channels(first, count int) []float32 {
	gradient := make([]float32, d.nodes.Nodes*count)
	vary := func(i, node int) {
		vector := d.nodes.at(node)[first:][:count]
		for channel, x := range vector {
			below, above := straddle(x, math.Inf(-1), math.Inf(1))
			vector[channel] = above
			change := d.value(d.self, d.nodes, i)
			vector[channel] = below
			change -= d.value(d.self, d.nodes, i)
			vector[channel] = x
			if !math.IsNaN(change) { // an infinite input or cost has no slope
				gradient[node*count+channel] += d.grad[i] * float32(change/(above-below))
			}
		}
	}
	for i, grad := range d.grad {
		switch {
		case grad == 0:
		case d.form == energy.NodeTable:
			vary(i, i/d.nodes.Classes)
		default:
			vary(i, int(d.nodes.Edges[i].From))
			vary(i, int(d.nodes.Edges[i].To))
		}
	}
	return gradient
}
