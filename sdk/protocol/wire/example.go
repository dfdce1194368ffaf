package wire

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// An Example has what one stage needs of one image or tile. See [protocol.Example].
type Example struct {
	Name, Path       string
	Seed             uint64
	Frame            raster.Frame
	Inputs           []raster.Field
	Graph            *energy.Graph
	Terms            []energy.Term
	Start            []int32
	Mask             []uint8
	Valid            []uint8 // 0 for each pixel that has no data; nil if all have data
	Cells            []int32
	Output, Gradient Value
}

// A Result is a stage's answer for one example. See [protocol.Result].
type Result struct {
	Output            Value
	ParameterGradient []float64
	InputGradients    []raster.Field
	TermGradients     []energy.Term
}

// SendExamples encodes examples.
func (c *Codec) SendExamples(examples []Example) []*protocol.Example {
	return each(examples, func(e Example) *protocol.Example {
		return &protocol.Example{
			Name: e.Name, Path: e.Path, Seed: e.Seed, Frame: sendFrame(e.Frame),
			Inputs: each(e.Inputs, c.sendField), Graph: c.sendGraph(e.Graph), Terms: each(e.Terms, c.sendTerm),
			Start: Send(c, e.Start), Mask: Send(c, e.Mask), Valid: Send(c, e.Valid), Cells: Send(c, e.Cells),
			Output: c.sendValue(e.Output), Gradient: c.sendValue(e.Gradient),
		}
	})
}

// ReceiveExamples decodes examples.
func (c *Codec) ReceiveExamples(examples []*protocol.Example) []Example {
	return each(examples, func(e *protocol.Example) Example {
		frame := receiveFrame(e.GetFrame())
		return Example{
			Name: e.Name, Path: e.Path, Seed: e.Seed, Frame: frame,
			Inputs: c.receiveFields(e.Inputs, frame), Graph: c.receiveGraph(e.Graph, frame), Terms: each(e.Terms, c.receiveTerm),
			Start: Receive[int32](c, e.Start), Mask: Receive[uint8](c, e.Mask), Valid: Receive[uint8](c, e.Valid), Cells: Receive[int32](c, e.Cells),
			Output: c.receiveValue(e.Output, frame), Gradient: c.receiveValue(e.Gradient, frame),
		}
	})
}

// SendResult encodes a result.
func (c *Codec) SendResult(r Result) *protocol.Result {
	return &protocol.Result{
		Output: c.sendValue(r.Output), ParameterGradient: Send(c, r.ParameterGradient),
		InputGradients: each(r.InputGradients, c.sendField), TermGradients: each(r.TermGradients, c.sendTerm),
	}
}

// ReceiveResult decodes the result for an example with the given frame.
func (c *Codec) ReceiveResult(r *protocol.Result, frame raster.Frame) Result {
	return Result{
		Output: c.receiveValue(r.GetOutput(), frame), ParameterGradient: Receive[float64](c, r.GetParameterGradient()),
		InputGradients: c.receiveFields(r.GetInputGradients(), frame), TermGradients: each(r.GetTermGradients(), c.receiveTerm),
	}
}
