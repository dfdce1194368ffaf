package him

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Sets is the potential "template-sets".
var Sets = sdk.Potential[sets]("template-sets").Doc(`E4 of the Hierarchical Image Model, from counts: limits the classes that a region uses.
A node pays for each class that its parent lacks, and the root pays for each of its classes and for pairs that seldom share an image.
A class costs more the more images are without it, so one that is in every image is free. One that is usually small costs less.`)

// sets is equation 6 with a matrix for each level and each sum, whose entries are weighted counts:
//
//	E₄ = Σₐ αₗ·sizeₗ · Σ_{i ∈ cₐ, i ∉ c_Pa(a)} cost(i) + β·size₀ · Σ_{i < j ∈ c_root} clash(i, j)
//
// for a node a at level l. In the paper's terms, cost(i) lies on the diagonal of the
// matrix within a node, and is given back on the diagonal of the one across an edge.
type sets struct {
	Weights []float64 `learn:"init=1,min=0" doc:"how much a new class costs, from the root down"`
	Clash   float64   `learn:"init=1,min=0" doc:"how much the root pays for classes that seldom share an image"`

	Costs   []float32     `state:""` // for each class
	Clashes kernel.Matrix `state:""` // for each pair
}

// With weights of 1, costs are on the scale of E1 at the leaves, which is a nat for each leaf.
const (
	// A node's costs grow more slowly than its leaves, so a class does best to enter at the top of its region.
	entryScale, entryPower = 1.6, 0.7
	// The root cannot escape its costs, so they are a share of the evidence over the whole image.
	rootShare, clashShare = 0.12, 0.03
	// fullArea is the share of an image below which a class's costs fall with its
	// usual area, as its evidence does. A small class would otherwise be priced out.
	fullArea = 0.1
	// priorImages keeps a pair that was never seen from being impossible.
	priorImages = 0.3
)

func (s *sets) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Form: energy.EdgeTables, Needs: needs}
}

func (s *sets) Fit(c *sdk.Call, data *sdk.Data) error {
	levels, err := levelsOf(data)
	if err != nil {
		return err
	}
	s.Weights = startWeights(levels, true, 1)
	counts := classCounts{together: kernel.NewMatrix(c.Classes, c.Classes), logAreas: make([]float64, c.Classes)}
	err = data.Train.Examples(sdk.Pass{MasksOnly: true}, func(batch []sdk.Example) error {
		for _, e := range batch {
			counts.add(e.Mask)
		}
		return nil
	})
	s.Costs, s.Clashes = counts.costs()
	return err
}

// classCounts has the images that hold each pair of classes, and the summed logs of each class's share of them.
type classCounts struct {
	images   float32
	together kernel.Matrix
	logAreas []float64
}

func (c *classCounts) add(mask raster.Mask) {
	var pixels [raster.Ignored + 1]int
	for _, label := range mask.Labels {
		pixels[label]++
	}
	c.images++
	for i := range c.logAreas {
		if pixels[i] == 0 {
			continue
		}
		c.logAreas[i] += math.Log(float64(pixels[i]) / float64(mask.Pixels()))
		for j := range c.logAreas {
			if pixels[j] > 0 {
				c.together.Row(i)[j]++
			}
		}
	}
}

// costs are the share of images that lack a class. A clash is the log of how much
// more often chance would have put two classes in one image. Both fall for small classes.
func (c *classCounts) costs() (costs []float32, clashes kernel.Matrix) {
	holding := func(class int) float32 { return c.together.Row(class)[class] }
	area := func(class int) float32 {
		return float32(min(1, math.Exp(c.logAreas[class]/float64(max(holding(class), 1)))/fullArea))
	}
	costs, clashes = make([]float32, len(c.logAreas)), kernel.NewMatrix(len(c.logAreas), len(c.logAreas))
	for i := range costs {
		costs[i] = area(i) * (1 - holding(i)/c.images)
		for j, seen := range c.together.Row(i) {
			chance := holding(i) * holding(j) / c.images
			clashes.Row(i)[j] = min(area(i), area(j)) * float32(max(0, math.Log(float64((chance+priorImages)/(seen+priorImages)))))
		}
	}
	return costs, clashes
}

// size scales the costs of a level's nodes.
func size(level, levels int) float32 {
	leaves := math.Pow(4, float64(levels-1-level))
	if level == 0 {
		return float32(leaves)
	}
	return float32(entryScale * math.Pow(leaves, entryPower))
}

// weightAt says which weight a level has.
func (s *sets) weightAt(level int32) int { return min(int(level), len(s.Weights)-1) }

// entering is the cost of the child's classes that are not the parent's.
func (s *sets) entering(parent, child *set) (cost float32) {
	for _, class := range child.classes() {
		if !slices.Contains(parent.classes(), class) {
			cost += s.Costs[class]
		}
	}
	return cost
}

// atRoot returns the two costs of the root's classes, before their weights.
func (s *sets) atRoot(root *set, levels int) (classes, clashes float32) {
	for k, i := range root.classes() {
		for _, j := range root.all[:k] {
			clashes += s.Clashes.Row(int(i))[j]
		}
	}
	return size(0, levels) * rootShare * s.entering(&set{}, root), size(0, levels) * clashShare * clashes
}

func (s *sets) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	t, term, levels := newTabled(g), c.NewTerm(g, energy.EdgeTables), g.Parts.Levels()
	// A table is parents · byClass. A parent's row marks its classes, has a 1, and has
	// its own cost. A child's column has what each class gives back, their sum, and a 1.
	all, own := g.Classes, g.Classes+1
	parallel.Spans(c.Threads, len(g.Edges), 32, func(_, from, to int) {
		var rows kernel.Sparse
		var scratch []float32
		for edge := from; edge < to; edge++ {
			parents, children, carriesParent, _ := t.ends(edge)
			level := g.Parts.Boxes[g.Edges[edge].To].Level
			weight := float32(s.Weights[s.weightAt(level)]) * size(int(level), levels)
			scratch = append(scratch[:0], make([]float32, (own+1)*len(children))...)
			byClass := kernel.View(scratch, own+1, len(children))
			for i := range children {
				for _, class := range children[i].classes() {
					byClass.Row(int(class))[i] = -weight * s.Costs[class]
					byClass.Row(all)[i] += weight * s.Costs[class]
				}
				byClass.Row(own)[i] = 1
			}
			rows.Reset()
			for i := range parents {
				for _, class := range parents[i].classes() {
					rows.Add(int(class), 1)
				}
				rows.Add(all, 1)
				if level == 1 && carriesParent {
					classes, clashes := s.atRoot(&parents[i], levels)
					rows.Add(own, float32(s.Weights[0])*classes+float32(s.Clash)*clashes)
				}
				rows.EndRow()
			}
			rows.Mul(kernel.View(term.Values[t.offsets[edge]:], len(parents), len(children)), byClass)
		}
	})
	return term, nil
}

func (s *sets) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[sets]) error {
	t, levels := newTabled(g), g.Parts.Levels()
	for edge, e := range g.Edges {
		table := grad.Values[t.offsets[edge]:t.offsets[edge+1]]
		if allZero(table) {
			continue
		}
		parents, children, carriesParent, _ := t.ends(edge)
		level := g.Parts.Boxes[e.To].Level
		scale := size(int(level), levels)
		for at, gradient := range table {
			if gradient == 0 {
				continue
			}
			parent, child := &parents[at/len(children)], &children[at%len(children)]
			into.Parameters.Weights[s.weightAt(level)] += float64(gradient * scale * s.entering(parent, child))
			if level == 1 && carriesParent {
				classes, clashes := s.atRoot(parent, levels)
				into.Parameters.Weights[0] += float64(gradient * classes)
				into.Parameters.Clash += float64(gradient * clashes)
			}
		}
	}
	return nil
}
