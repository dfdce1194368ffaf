package wire

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Value is a stage's output, or the gradient for one. One member is set.
type Value struct {
	Field    *raster.Field
	Graph    *energy.Graph
	Term     *energy.Term
	Solution *energy.Solution
}

func (c *Codec) sendValue(v Value) *protocol.Value {
	switch {
	case v.Field != nil:
		return &protocol.Value{Field: c.sendField(*v.Field)}
	case v.Graph != nil:
		return &protocol.Value{Graph: c.sendGraph(v.Graph)}
	case v.Term != nil:
		return &protocol.Value{Term: c.sendTerm(*v.Term)}
	case v.Solution != nil:
		return &protocol.Value{Solution: c.sendSolution(v.Solution)}
	}
	return nil
}

func (c *Codec) receiveValue(v *protocol.Value, frame raster.Frame) Value {
	switch {
	case v.GetField() != nil:
		return Value{Field: new(c.receiveField(v.Field, frame))}
	case v.GetGraph() != nil:
		return Value{Graph: c.receiveGraph(v.Graph, frame)}
	case v.GetTerm() != nil:
		return Value{Term: new(c.receiveTerm(v.Term))}
	case v.GetSolution() != nil:
		return Value{Solution: c.receiveSolution(v.Solution)}
	}
	return Value{}
}

func (c *Codec) sendField(f raster.Field) *protocol.Field {
	return &protocol.Field{Cell: int32(f.Cell), CellDepth: int32(f.CellDepth), Channels: int32(f.Channels), Data: Send(c, f.Data)}
}

func (c *Codec) receiveField(f *protocol.Field, frame raster.Frame) raster.Field {
	return raster.Field{
		Lattice:  raster.Lattice{Frame: frame, Cell: int(f.GetCell()), CellDepth: int(f.GetCellDepth())},
		Channels: int(f.GetChannels()),
		Data:     Receive[float32](c, f.GetData()),
	}
}

func (c *Codec) receiveFields(fields []*protocol.Field, frame raster.Frame) []raster.Field {
	return each(fields, func(f *protocol.Field) raster.Field { return c.receiveField(f, frame) })
}

func (c *Codec) sendGraph(g *energy.Graph) *protocol.Graph {
	if g == nil {
		return nil
	}
	sent := &protocol.Graph{
		Nodes: int32(g.Nodes), Classes: int32(g.Classes), Edges: Send(c, g.Edges), First: Send(c, g.First),
		Cell: int32(g.Cell), CellDepth: int32(g.CellDepth), Neighbours: int32(g.Neighbours), Regions: Send(c, g.Regions),
		Truth: Send(c, g.Truth), Weights: Send(c, g.Weights), Loss: Send(c, g.Loss),
	}
	if p := g.StatePainting(); p != nil {
		sent.Painting = &protocol.Painting{
			Boxes: Send(c, p.Boxes), States: Send(c, p.States), Regions: int32(p.Regions),
			Stencils: Send(c, p.Stencils), Width: int32(p.Width), Height: int32(p.Height), Depth: int32(p.Depth),
		}
	}
	return sent
}

func (c *Codec) receiveGraph(g *protocol.Graph, frame raster.Frame) *energy.Graph {
	if g == nil {
		return nil
	}
	received := &energy.Graph{
		Frame: frame, Nodes: int(g.Nodes), Classes: int(g.Classes),
		Edges: Receive[energy.Edge](c, g.Edges), First: Receive[int32](c, g.First),
		Cell: int(g.Cell), CellDepth: int(g.CellDepth), Neighbours: int(g.Neighbours), Regions: Receive[int32](c, g.Regions),
		Truth: Receive[int32](c, g.Truth), Weights: Receive[float32](c, g.Weights), Loss: Receive[float32](c, g.Loss),
	}
	if p := g.Painting; p != nil {
		received.Painting = &energy.Painting{
			Boxes: Receive[energy.Box](c, p.Boxes), States: Receive[uint8](c, p.States), Regions: int(p.Regions),
			Stencils: Receive[uint8](c, p.Stencils), Width: int(p.Width), Height: int(p.Height), Depth: int(p.Depth),
		}
	}
	return received
}

func (c *Codec) sendTerm(t energy.Term) *protocol.Term {
	sent := &protocol.Term{
		Form: protocol.Form(t.Form), Values: Send(c, t.Values), Matrix: Send(c, t.Matrix),
		Points: Send(c, t.Points), Dims: int32(t.Dims),
	}
	if s := t.Sets; s != nil {
		sent.Sets = &protocol.Sets{First: Send(c, s.First), Nodes: Send(c, s.Nodes), Weights: Send(c, s.Weights)}
	}
	return sent
}

func (c *Codec) receiveTerm(t *protocol.Term) energy.Term {
	received := energy.Term{
		Form: energy.Form(t.Form), Values: Receive[float32](c, t.Values), Matrix: Receive[float32](c, t.Matrix),
		Points: Receive[float32](c, t.Points), Dims: int(t.Dims),
	}
	if s := t.Sets; s != nil {
		received.Sets = &energy.Sets{First: Receive[int32](c, s.First), Nodes: Receive[int32](c, s.Nodes), Weights: Receive[float32](c, s.Weights)}
	}
	return received
}

func (c *Codec) sendSolution(s *energy.Solution) *protocol.Solution {
	return &protocol.Solution{
		States: Send(c, s.States), Energy: s.Energy, Bound: s.Bound, LogZ: s.LogZ,
		Marginals: Send(c, s.Marginals), EdgeMarginals: Send(c, s.EdgeMarginals),
		Persistent: Send(c, s.Persistent), Iterations: int32(s.Iterations), Converged: s.Converged,
	}
}

func (c *Codec) receiveSolution(s *protocol.Solution) *energy.Solution {
	return &energy.Solution{
		States: Receive[int32](c, s.States), Energy: s.Energy, Bound: s.Bound, LogZ: s.LogZ,
		Marginals: Receive[float32](c, s.Marginals), EdgeMarginals: Receive[float32](c, s.EdgeMarginals),
		Persistent: Receive[uint8](c, s.Persistent), Iterations: int(s.Iterations), Converged: s.Converged,
	}
}

// SendBlob encodes the files of an option.
func (c *Codec) SendBlob(option string, files [][]byte) *protocol.Blob {
	return &protocol.Blob{Option: option, Files: each(files, func(file []byte) *protocol.Array { return Send(c, file) })}
}

// ReceiveFiles decodes the files of a blob, without a copy.
func (c *Codec) ReceiveFiles(blob *protocol.Blob) [][]byte {
	return each(blob.GetFiles(), func(file *protocol.Array) []byte { return Receive[byte](c, file) })
}
