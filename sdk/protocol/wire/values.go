package wire

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// The numbers in this file and in example.go are those of the fields in potts.proto.

// A Value is a stage's output, or the gradient for one. One member is set.
type Value struct {
	Field    *raster.Field
	Graph    *energy.Graph
	Term     *energy.Term
	Solution *energy.Solution
}

func (m *message) value(number int, v *Value) {
	if !m.carries(number, *v != Value{}) {
		if m.reading {
			*v = Value{}
		}
		return
	}
	var inner, member message
	m.open(number, &inner)
	if optional(&inner, 1, &v.Field) {
		inner.open(1, &member)
		member.field(v.Field)
		member.close()
	}
	inner.graph(2, &v.Graph)
	if optional(&inner, 3, &v.Term) {
		member = message{}
		inner.open(3, &member)
		member.term(v.Term)
		member.close()
	}
	if optional(&inner, 4, &v.Solution) {
		inner.solution(4, v.Solution)
	}
	inner.close()
}

func (m *message) frame(number int, f *raster.Frame) {
	var inner message
	m.open(number, &inner)
	inner.int32(1, &f.X)
	inner.int32(2, &f.Y)
	inner.int32(3, &f.Width)
	inner.int32(4, &f.Height)
	inner.int32(5, &f.ImageWidth)
	inner.int32(6, &f.ImageHeight)
	inner.int32(7, &f.Z)
	inner.int32(8, &f.Depth)
	inner.int32(9, &f.ImageDepth)
	if inner.carries(10, f.Spacing != raster.Spacing{}) {
		inner.spacing(10, &f.Spacing)
	} else if m.reading {
		f.Spacing = raster.Spacing{}
	}
	inner.close()
}

func (m *message) spacing(number int, s *raster.Spacing) {
	var inner message
	m.open(number, &inner)
	inner.double(1, &s.X)
	inner.double(2, &s.Y)
	inner.double(3, &s.Z)
	inner.string(4, &s.Unit)
	inner.close()
}

func (m *message) field(f *raster.Field) {
	if m.reading {
		f.Frame = m.codec.frame
	}
	m.int32(1, &f.Cell)
	m.int32(2, &f.Channels)
	array(m, 3, &f.Data)
	m.int32(4, &f.CellDepth)
}

func (m *message) graph(number int, graph **energy.Graph) {
	if !optional(m, number, graph) {
		return
	}
	var inner message
	m.open(number, &inner)
	g := *graph
	if m.reading {
		g.Frame, g.Parts, g.Painting = m.codec.frame, nil, nil
	}
	inner.int32(1, &g.Nodes)
	inner.int32(2, &g.Classes)
	array(&inner, 3, &g.Edges)
	array(&inner, 4, &g.First)
	inner.int32(5, &g.Cell)
	inner.int32(6, &g.Neighbours)
	array(&inner, 7, &g.Regions)
	if painting := g.StatePainting(); optional(&inner, 8, &painting) {
		inner.painting(8, painting)
		if m.reading {
			g.Painting = painting
		}
	}
	array(&inner, 9, &g.Truth)
	array(&inner, 10, &g.Weights)
	array(&inner, 11, &g.Loss)
	inner.int32(12, &g.CellDepth)
	inner.close()
}

func (m *message) painting(number int, p *energy.Painting) {
	var inner message
	m.open(number, &inner)
	array(&inner, 1, &p.Boxes)
	array(&inner, 2, &p.States)
	inner.int32(3, &p.Regions)
	array(&inner, 4, &p.Stencils)
	inner.int32(5, &p.Width)
	inner.int32(6, &p.Height)
	inner.int32(7, &p.Depth)
	inner.close()
}

func (m *message) term(t *energy.Term) {
	form := int(t.Form)
	m.int32(1, &form)
	if m.reading {
		t.Form = energy.Form(form)
	}
	array(m, 2, &t.Values)
	array(m, 3, &t.Matrix)
	array(m, 4, &t.Points)
	m.int32(5, &t.Dims)
	if optional(m, 6, &t.Sets) {
		m.sets(6, t.Sets)
	}
}

func (m *message) sets(number int, s *energy.Sets) {
	var inner message
	m.open(number, &inner)
	array(&inner, 1, &s.First)
	array(&inner, 2, &s.Nodes)
	array(&inner, 3, &s.Weights)
	inner.close()
}

func (m *message) solution(number int, s *energy.Solution) {
	var inner message
	m.open(number, &inner)
	array(&inner, 1, &s.States)
	inner.double(2, &s.Energy)
	if optional(&inner, 3, &s.Bound) {
		inner.double(3, s.Bound)
	}
	if optional(&inner, 4, &s.LogZ) {
		inner.double(4, s.LogZ)
	}
	array(&inner, 5, &s.Marginals)
	array(&inner, 6, &s.EdgeMarginals)
	inner.int32(7, &s.Iterations)
	inner.bool(8, &s.Converged)
	array(&inner, 9, &s.Persistent)
	inner.close()
}
