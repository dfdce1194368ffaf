package him

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Ancestors is the potential "ancestor-evidence".
var Ancestors = sdk.Potential[ancestors]("ancestor-evidence").Doc(`Scores a leaf's classes by a classifier's evidence over each of the leaf's ancestors.
It is not in the Hierarchical Image Model's paper. A positive weight smooths. A negative one favours what stands out from
its surroundings, and so takes back the context that a local classifier and a whole-image one have both counted.`)

// ancestors is, for a leaf a and its ancestor b at each level,
//
//	ψ(a, b) = 1/|R(a)| · Σ_{r ∈ R(a)} 1/|R(b)| · Σ_{q ∈ R(b)} log p(oʳ | x_q)
type ancestors struct {
	Weights []float64 `learn:"init=-0.05" doc:"how much the evidence over each ancestor counts, from the root down"`
}

func (a *ancestors) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{MaxInputs: 1, Form: energy.NodeTable, Needs: needs}
}

func (a *ancestors) Fit(_ *sdk.Call, data *sdk.Data) error {
	levels, err := levelsOf(data)
	a.Weights = startWeights(levels-1, true, -0.05)
	return err
}

func (a *ancestors) levelOf(g *energy.Graph, node int32) int {
	return min(int(g.Parts.Boxes[node].Level), len(a.Weights)-1)
}

// parentMeans has a row for each node, which for a parent is the field's mean over its box.
func parentMeans(g *energy.Graph, f raster.Field) kernel.Matrix {
	means, pooler := kernel.NewMatrix(g.Nodes, f.Channels), parts.NewPooler(g.Parts, parts.Finite(f))
	done := make([]bool, g.Nodes)
	for _, e := range g.Edges {
		if node := int(e.From); !done[node] {
			sums := pooler.Sums(node)
			for part := range energy.MaxParts {
				kernel.Axpy(means.Row(node), 1, sums.Row(parts.Row(0, part)))
			}
			done[node] = true
		}
	}
	return means
}

// eachLeafPart visits the parts of the leaves' states, with the state's place in
// a node table and the part's share of the leaf.
func eachLeafPart(g *energy.Graph, visit func(node, at int, class uint8, area float32)) {
	deepest, areas := int32(g.Parts.Levels()-1), map[[2]int32][]float32{}
	for node, box := range g.Parts.Boxes {
		if box.Level != deepest {
			continue
		}
		size := [2]int32{box.Right - box.Left, box.Bottom - box.Top}
		if areas[size] == nil {
			areas[size] = parts.Areas(g.Parts, box)
		}
		area := areas[size]
		for i, state := range g.StatesOf(node) {
			for part, class := range state.Classes {
				visit(node, g.Offset(node)+i, class, area[parts.Row(state.Template, part)])
			}
		}
	}
}

func (a *ancestors) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	if err := checkClassifier(g, in[0]); err != nil {
		return energy.Term{}, err
	}
	means, inherited := parentMeans(g, in[0]), kernel.NewMatrix(g.Nodes, g.Classes)
	for _, e := range g.Edges {
		child := inherited.Row(int(e.To))
		copy(child, inherited.Row(int(e.From)))
		kernel.Axpy(child, float32(a.Weights[a.levelOf(g, e.From)]), means.Row(int(e.From)))
	}
	term := c.NewTerm(g, energy.NodeTable)
	eachLeafPart(g, func(node, at int, class uint8, area float32) {
		term.Values[at] -= area * inherited.Data[node*g.Classes+int(class)]
	})
	return term, nil
}

func (a *ancestors) Backward(_ *sdk.Call, g *energy.Graph, in []raster.Field, _, grad energy.Term, into sdk.Gradient[ancestors]) error {
	below := kernel.NewMatrix(g.Nodes, g.Classes) // the gradient for what each node hands down
	eachLeafPart(g, func(node, at int, class uint8, area float32) {
		below.Data[node*g.Classes+int(class)] -= area * grad.Values[at]
	})
	for edge := len(g.Edges) - 1; edge >= 0; edge-- {
		kernel.Axpy(below.Row(int(g.Edges[edge].From)), 1, below.Row(int(g.Edges[edge].To)))
	}
	means := parentMeans(g, in[0])
	for node := range g.Nodes {
		into.Parameters.Weights[a.levelOf(g, int32(node))] += float64(kernel.Dot(below.Row(node), means.Row(node)))
	}
	if into.Inputs[0].Data == nil {
		return nil
	}
	pooler := parts.NewPooler(g.Parts, into.Inputs[0])
	for _, e := range g.Edges {
		pooler.Spread(int(e.From), func(sums parts.Sums) {
			for part := range energy.MaxParts {
				kernel.Scale(sums.Row(parts.Row(0, part)), float32(a.Weights[a.levelOf(g, e.From)]), below.Row(int(e.To)))
			}
		})
	}
	return nil
}
