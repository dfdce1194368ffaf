package him

import (
	"sync"
	"unique"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Consistency is the potential "consistency".
var Consistency = sdk.Potential[consistency]("consistency").Doc(`E3 of the Hierarchical Image Model: favours a child that paints its pixels as its parent does.
The score is the share of the child's pixels on which the two agree.`)

// consistency is equation 5, for a child a and its parent b:
//
//	ψ₃(a, b) = 1/|R(a)| · Σ_{r ∈ R(a)} [oʳₐ = oʳ_b]
type consistency struct {
	PerLevel bool      `default:"true" doc:"whether each level has its own weight"`
	Weights  []float64 `learn:"init=0.02,min=0" doc:"how much agreement counts, from the root and its children down"`
}

func (s *consistency) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Form: energy.EdgeTables, Needs: needs}
}

func (s *consistency) Fit(_ *sdk.Call, data *sdk.Data) error {
	levels, err := levelsOf(data)
	s.Weights = startWeights(levels-1, s.PerLevel, 0.02)
	return err
}

func (s *consistency) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	return s.linear(g).term(c), nil
}

func (s *consistency) Backward(c *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[consistency]) error {
	s.linear(g).backward(c, grad, into.Parameters.Weights)
	return nil
}

// A piece is one part of one of a child's states.
type piece struct{ state, row int32 }

func (s *consistency) linear(g *energy.Graph) linear {
	templates := unique.Make(string(g.Parts.Templates))
	counts := partCounts(g.Parts)
	return linear{g, energy.EdgeTables, s.Weights, func() scorer {
		// Two parts agree only if they have one class, so the child's are sorted by class.
		pieces := make([][]piece, g.Classes)
		return func(edge int, scores []float32) {
			parent, child := int(g.Edges[edge].From), int(g.Edges[edge].To)
			overlaps := overlapsOf(g.Parts, nestingOf(templates, g.Parts, parent, child))
			for class := range pieces {
				pieces[class] = pieces[class][:0]
			}
			for i, state := range g.StatesOf(child) {
				for part, class := range state.Classes[:counts[state.Template]] {
					pieces[class] = append(pieces[class], piece{int32(i), int32(parts.Row(state.Template, part))})
				}
			}
			for i, state := range g.StatesOf(parent) {
				row := scores[i*g.States(child):]
				for part, class := range state.Classes[:counts[state.Template]] {
					overlap := overlaps.Row(parts.Row(state.Template, part))
					for _, p := range pieces[class] {
						row[p.state] += overlap[p.row]
					}
				}
			}
		}
	}}
}

// partCounts is the number of parts of each template.
func partCounts(p *energy.Parts) []uint8 {
	counts := make([]uint8, p.Count())
	for template := range counts {
		for _, part := range p.Template(uint8(template)) {
			counts[template] = max(counts[template], part+1)
		}
	}
	return counts
}

// A nesting is all that the overlaps between a parent's parts and a child's depend on.
type nesting struct {
	templates     unique.Handle[string]
	side          int
	width, height int32      // of the parent
	child         energy.Box // from the parent's corner
}

func nestingOf(templates unique.Handle[string], p *energy.Parts, parent, child int) nesting {
	outer, inner := p.Boxes[parent], p.Boxes[child]
	return nesting{templates, p.Side, outer.Right - outer.Left, outer.Bottom - outer.Top, energy.Box{
		Left: inner.Left - outer.Left, Top: inner.Top - outer.Top, Right: inner.Right - outer.Left, Bottom: inner.Bottom - outer.Top,
	}}
}

// known has the overlaps of recent nestings. An image has a few dozen, and images of one size share them.
var known = struct {
	sync.Mutex
	overlaps map[nesting]kernel.Matrix
}{overlaps: map[nesting]kernel.Matrix{}}

const knownValues = 1 << 24

// overlapsOf returns the share of the child's pixels that lie in each part of
// the parent, by row, and in each part of the child, by column.
func overlapsOf(p *energy.Parts, n nesting) kernel.Matrix {
	known.Lock()
	defer known.Unlock()
	overlaps, ok := known.overlaps[n]
	if !ok {
		overlaps = n.overlaps(p)
		if len(known.overlaps)*len(overlaps.Data) > knownValues {
			clear(known.overlaps)
		}
		known.overlaps[n] = overlaps
	}
	return overlaps
}

// A stretch is pixels along one axis that share a cell of the parent's templates and one of the child's.
type stretch struct{ outer, inner, pixels int }

func stretches(p *energy.Parts, length, low, high int32) (all []stretch) {
	for at := low; at < high; at++ {
		outer, inner := p.TemplateCell(at, 0, length), p.TemplateCell(at, low, high)
		if last := len(all) - 1; last < 0 || all[last].outer != outer || all[last].inner != inner {
			all = append(all, stretch{outer: outer, inner: inner})
		}
		all[len(all)-1].pixels++
	}
	return all
}

func (n nesting) overlaps(p *energy.Parts) kernel.Matrix {
	across, down := stretches(p, n.width, n.child.Left, n.child.Right), stretches(p, n.height, n.child.Top, n.child.Bottom)
	rows, patches := p.Count()*energy.MaxParts, len(across)*len(down)
	outer, inner := kernel.NewMatrix(patches, rows), kernel.NewMatrix(patches, rows)
	for patch := range patches {
		x, y := across[patch%len(across)], down[patch/len(across)]
		for t := range p.Count() {
			cells := p.Template(uint8(t))
			outer.Row(patch)[parts.Row(uint8(t), int(cells[y.outer*p.Side+x.outer]))] = 1
			inner.Row(patch)[parts.Row(uint8(t), int(cells[y.inner*p.Side+x.inner]))] = float32(x.pixels*y.pixels) / float32(n.child.Area())
		}
	}
	overlaps := kernel.NewMatrix(rows, rows)
	kernel.MulAT(overlaps, outer, inner)
	return overlaps
}
