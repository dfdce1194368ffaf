package wire

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// An Example has what one stage needs of one image or tile. See potts.proto.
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

// A Result is a stage's answer for one example. See potts.proto.
type Result struct {
	Output            Value
	ParameterGradient []float64
	InputGradients    []raster.Field
	TermGradients     []energy.Term
}

// SendExamples encodes examples.
func (c *Codec) SendExamples(examples []Example) [][]byte {
	encoded := make([][]byte, len(examples))
	for i := range examples {
		m := c.begin(len(examples) - i)
		m.example(&examples[i])
		encoded[i] = c.encoded[m.start:]
	}
	return encoded
}

// ReceiveExample decodes an example into e, and reuses the structs and lists that e has.
func (c *Codec) ReceiveExample(encoded []byte, e *Example) {
	var m message
	m.read(c, encoded)
	m.example(e)
}

// ReceiveExamples decodes examples.
func (c *Codec) ReceiveExamples(encoded [][]byte) []Example {
	examples := make([]Example, len(encoded))
	for i := range examples {
		c.ReceiveExample(encoded[i], &examples[i])
	}
	return examples
}

// SendResult encodes a result. left counts it and those that will follow it.
func (c *Codec) SendResult(r *Result, left int) []byte {
	m := c.begin(left)
	m.result(r)
	return c.encoded[m.start:]
}

// ReceiveResult decodes into r the result for an example with the given frame.
func (c *Codec) ReceiveResult(encoded []byte, frame raster.Frame, r *Result) {
	var m message
	c.frame = frame
	m.read(c, encoded)
	m.result(r)
}

// begin starts writing one of several like messages. The first shows how much room the others need.
func (c *Codec) begin(left int) message {
	const usual = 512 // bytes, which hold most examples
	if size := len(c.encoded) - c.last; size == 0 || size > cap(c.encoded)-len(c.encoded) {
		c.encoded = make([]byte, 0, usual+left*(size+size/8))
	}
	c.last = len(c.encoded)
	return message{codec: c, start: c.last}
}

func (m *message) example(e *Example) {
	m.string(1, &e.Name)
	m.string(2, &e.Path)
	m.uint64(3, &e.Seed)
	m.frame(4, &e.Frame)
	m.codec.frame = e.Frame
	repeated(m, 5, &e.Inputs, (*message).field)
	m.graph(6, &e.Graph)
	repeated(m, 7, &e.Terms, (*message).term)
	array(m, 8, &e.Start)
	array(m, 9, &e.Mask)
	array(m, 10, &e.Cells)
	m.value(11, &e.Output)
	m.value(12, &e.Gradient)
	array(m, 13, &e.Valid)
}

func (m *message) result(r *Result) {
	m.value(1, &r.Output)
	array(m, 2, &r.ParameterGradient)
	repeated(m, 3, &r.InputGradients, (*message).field)
	repeated(m, 4, &r.TermGradients, (*message).term)
}
