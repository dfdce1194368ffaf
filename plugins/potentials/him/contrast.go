package him

import (
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Contrast is the potential "template-contrast".
var Contrast = sdk.Potential[contrast]("template-contrast").Doc(`E2 of the Hierarchical Image Model: favours states whose boundaries follow edges in the image.
The score is the mean, over a node's pairs of adjacent pixels, of exp(−colour distance² / 2γ²) where the state gives both one class.`)

// contrast is equation 4, over four neighbours, which all lie at a distance of 1:
//
//	ψ₂(a) = 1/|E(a)| · Σ_{(q,r) ∈ E(a)} [oʳ = oᑫ] · exp(−|xʳ − xᑫ|² / 2γ²)
type contrast struct {
	Gamma    float64   `default:"1" min:"0.001" doc:"γ, as a multiple of the image's root-mean-square distance between adjacent pixels"`
	PerLevel bool      `default:"true" doc:"whether each level has its own weight"`
	Weights  []float64 `learn:"init=0.02,min=0" doc:"how much contrast counts, from the root down"`
}

func (s *contrast) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Form: energy.NodeTable, Needs: needs, Reach: raster.WholeImage}
}

func (s *contrast) Fit(_ *sdk.Call, data *sdk.Data) error {
	levels, err := levelsOf(data)
	s.Weights = startWeights(levels, s.PerLevel, 0.02)
	return err
}

func (s *contrast) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	return s.linear(g, in).term(c), nil
}

func (s *contrast) Backward(c *sdk.Call, g *energy.Graph, in []raster.Field, _, grad energy.Term, into sdk.Gradient[contrast]) error {
	l := s.linear(g, in)
	l.backward(c, grad, into.Parameters.Weights)
	if !slices.ContainsFunc(into.Inputs, func(f raster.Field) bool { return f.Data != nil }) {
		return nil
	}
	pairs, labels := newLikeness(in, s.Gamma), make([]uint8, g.Pixels())
	slopes := make([]float32, len(pairs.values))
	for node, box := range g.Parts.Boxes {
		for i, state := range g.StatesOf(node) {
			slope := -grad.Values[g.Offset(node)+i] * float32(s.Weights[l.weightOf(node)]) / pairsIn(box)
			if slope == 0 {
				continue
			}
			g.Parts.PaintBox(labels, g.Width, node, state)
			pairs.each(box, func(pair, from, to int) {
				if labels[from] == labels[to] {
					slopes[pair] += slope
				}
			})
		}
	}
	pairs.backward(slopes, into.Inputs)
	return nil
}

func (s *contrast) linear(g *energy.Graph, in []raster.Field) linear {
	pairs := newLikeness(in, s.Gamma)
	across, down := pairs.halves(pairs.values)
	return linear{g, energy.NodeTable, s.Weights, func() scorer {
		seams := &seams{Parts: g.Parts, width: g.Width, across: across, down: down, crossings: map[[2]int][][]crossing{}}
		between := make([][energy.MaxParts]float32, g.Parts.Count()*energy.MaxParts)
		summed := make([]bool, g.Parts.Count())
		return func(node int, scores []float32) {
			box := g.Parts.Boxes[node]
			all := seams.measure(box)
			clear(summed)
			for i, state := range g.StatesOf(node) {
				ofTemplate := between[parts.Row(state.Template, 0):][:energy.MaxParts]
				if !summed[state.Template] {
					seams.sumBetweenParts(ofTemplate, state.Template)
					summed[state.Template] = true
				}
				kept := all
				for p, class := range state.Classes {
					for q, other := range state.Classes {
						if class != other {
							kept -= ofTemplate[p][q]
						}
					}
				}
				scores[i] = kept / pairsIn(box)
			}
		}
	}}
}

// seams are where two of the templates' cells meet within a box: the only pairs
// of pixels that a state can part.
type seams struct {
	*energy.Parts
	width        int
	across, down []float32

	columns []run
	rows    []run
	list    []seam
	// crossings has, for boxes with so many columns and rows, those of each template.
	crossings map[[2]int][][]crossing
}

// A crossing is a seam between two parts of a template.
type crossing struct {
	seam     int32
	from, to uint8 // parts
}

type seam struct {
	from, to int32 // cells
	likeness float32
}

// A run is the pixels [low, high) of one of the templates' columns or rows.
type run struct{ cell, low, high int }

func (s *seams) runs(runs []run, low, high int32) []run {
	for at := low; at < high; at++ {
		if cell := s.TemplateCell(at, low, high); len(runs) == 0 || runs[len(runs)-1].cell != cell {
			runs = append(runs, run{cell: cell, low: int(at)})
		}
		runs[len(runs)-1].high = int(at) + 1
	}
	return runs
}

// measure lists a box's seams, and returns the likeness of all its pairs of pixels.
func (s *seams) measure(box energy.Box) (all float32) {
	for y := box.Top; y < box.Bottom; y++ {
		all += kernel.Sum(s.across[int(y)*s.width:][box.Left : box.Right-1])
		if y+1 < box.Bottom {
			all += kernel.Sum(s.down[int(y)*s.width:][box.Left:box.Right])
		}
	}
	s.columns, s.rows = s.runs(s.columns[:0], box.Left, box.Right), s.runs(s.rows[:0], box.Top, box.Bottom)
	s.list = s.list[:0]
	for j, row := range s.rows {
		for i, column := range s.columns {
			cell := int32(row.cell*s.Side + column.cell)
			if i+1 < len(s.columns) {
				right := seam{from: cell, to: int32(row.cell*s.Side + s.columns[i+1].cell)}
				for y := row.low; y < row.high; y++ {
					right.likeness += s.across[y*s.width+column.high-1]
				}
				s.list = append(s.list, right)
			}
			if j+1 < len(s.rows) {
				below := seam{from: cell, to: int32(s.rows[j+1].cell*s.Side + column.cell)}
				for _, likeness := range s.down[(row.high-1)*s.width:][column.low:column.high] {
					below.likeness += likeness
				}
				s.list = append(s.list, below)
			}
		}
	}
	return all
}

// sumBetweenParts sets sums[p][q] to the likeness across the seams from part p to another part q.
func (s *seams) sumBetweenParts(sums [][energy.MaxParts]float32, template uint8) {
	clear(sums)
	for _, c := range s.crossingsOf(template) {
		sums[c.from][c.to] += s.list[c.seam].likeness
	}
}

// crossingsOf is for the box last measured.
func (s *seams) crossingsOf(template uint8) []crossing {
	shape := [2]int{len(s.columns), len(s.rows)}
	all := s.crossings[shape]
	if all == nil {
		all = make([][]crossing, s.Count())
		for t := range all {
			cells := s.Template(uint8(t))
			for i, seam := range s.list {
				if p, q := cells[seam.from], cells[seam.to]; p != q {
					all[t] = append(all[t], crossing{int32(i), p, q})
				}
			}
		}
		s.crossings[shape] = all
	}
	return all[template]
}
