// Package quadtree is the graph of the Hierarchical Image Model (Zhu et al.,
// NIPS 2008, 2.1): each node is a box of the image with four children, and each
// state is a template with a class for each of its parts.
//
// Thirty templates and 21 classes make some 100,000 states a node, and an edge's
// table is the square of that. So each node keeps a short list of candidates,
// over which a solver for trees is exact.
package quadtree

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the graph "quadtree".
var Stage = sdk.Graph[quadtree]("quadtree").Doc(`The Hierarchical Image Model's tree of boxes, whose states are templates with a class for each part.
The root is the image, each box is halved on both axes, and the deepest level gives the pixels' labels.
Its inputs are classifiers. A node's candidate states are every class alone, and the best mixed state for each set of the classes that the classifiers together find likely in its box.
In training, a node's true state is the one that agrees with the mask on most pixels, and is added to its candidates.`)

type quadtree struct {
	Levels    int      `default:"auto" min:"1" max:"10" doc:"depth of the tree, counting the root; auto is the depth that gives the median image leaves of the size of leaf"`
	Leaf      int      `default:"auto" min:"1" doc:"about how many pixels a leaf has on a side; auto is 16, or less if leaves of that size cannot draw the masks"`
	Likely    int      `default:"auto" min:"1" max:"8" doc:"a leaf has a candidate for each pair and triple of this many likely classes, and each level above adds a class, up to 8; auto is 4"`
	Width     int      `default:"8" min:"0" doc:"a node with fewer mixed candidates than this adds those with the best evidence; 0 keeps all"`
	Templates sdk.File `doc:"a file of templates to use in place of the 30 shipped ones"`
	Balance   float64  `default:"0.25" min:"0" max:"1" doc:"in a learner's loss, 0 counts all pixels alike and 1 all classes alike"`

	ClassWeights []float32 `state:""`

	templates energy.Parts
}

const (
	largestTables = 1 << 28 // entries in one term's edge tables
	usualLikely   = 4
	mostLikely    = 8 // which make 84 sets
)

func (q *quadtree) Traits(setup sdk.Setup) sdk.Traits {
	side := min(cmp.Or(q.Leaf, usualLeaf), usualLeaf)
	nodeArea := max(1, side*side*3/4) // three quarters of a quadtree's nodes are leaves
	traits := sdk.Traits{Reach: raster.WholeImage, NodeArea: nodeArea, Offers: []sdk.Property{sdk.PartStates, sdk.Forest}}
	for _, in := range setup.Inputs {
		traits.Scratch = max(traits.Scratch, 2*in.BytesPerPixel()) // the sum of the evidence, and a finite copy of one input
	}
	return traits
}

func (q *quadtree) Prepare() (err error) {
	text := shippedTemplates
	if q.Templates != nil {
		text = string(q.Templates)
	}
	q.templates, err = parseTemplates(text)
	return err
}

func (q *quadtree) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	q.Likely = cmp.Or(q.Likely, usualLikely)
	q.ClassWeights = classWeights(data.Train.Labelled, q.Balance)
	switch {
	case q.Levels > 0:
	case q.Leaf > 0:
		q.Levels = levelsWith(q.Leaf, data.Train)
	default:
		q.Levels, err = q.levelsForMasks(c, data.Train)
	}
	q.Leaf = cmp.Or(q.Leaf, leafAt(q.Levels, data.Train))
	return err
}

// classWeights fall with a class's pixels, and average 1 over all pixels.
func classWeights(pixels []int64, balance float64) []float32 {
	weights := make([]float32, len(pixels))
	var all, weighted float64
	for class, n := range pixels {
		if n > 0 {
			weight := math.Pow(float64(n), -balance)
			weights[class], all, weighted = float32(weight), all+float64(n), weighted+weight*float64(n)
		}
	}
	kernel.Scale(weights, float32(all/max(weighted, 1)), weights)
	return weights
}

func (q *quadtree) Build(c *sdk.Call, in []raster.Field, truth *raster.Mask) (*energy.Graph, error) {
	evidence, err := sumEvidence(in, c.Classes)
	if err != nil {
		return nil, err
	}
	g := &energy.Graph{Frame: evidence.Frame, Classes: c.Classes, Parts: new(q.templates)}
	g.Parts.Boxes, g.Edges = split(g.Frame, q.Levels)
	g.Nodes = len(g.Parts.Boxes)
	shapes := newShapes(g.Parts)
	if states := q.mostStates(shapes, c.Classes); float64(max(len(g.Edges), 1))*states*states > largestTables {
		return nil, fmt.Errorf("%d nodes of %.0f states need over 1 GB for each term; lower width or levels", g.Nodes, states)
	}

	areas := expectedAreas(c.Threads, g, evidence)
	lists := make([][]energy.State, g.Nodes)
	pruners := make([]*pruner, max(c.Threads, 1))
	parallel.For(c.Threads, g.Nodes, func(worker, node int) {
		if pruners[worker] == nil {
			pruners[worker] = newPruner(g.Parts, evidence, q.Width)
		}
		box := g.Parts.Boxes[node]
		lists[node] = pruners[worker].candidates(node, shapes.of(box), likeliest(areas.Row(node), q.likelyAt(int(box.Level))))
	})
	if truth != nil {
		q.addTruth(c, g, shapes, *truth, lists)
	}
	g.First = make([]int32, g.Nodes+1)
	for node, list := range lists {
		g.First[node+1] = g.First[node] + int32(len(list))
	}
	g.Parts.States = slices.Concat(lists...)
	return g, nil
}

// mostStates bounds the lists of the two deepest levels, which have nearly all the edges. It leaves out the true state.
func (q *quadtree) mostStates(shapes shapes, classes int) float64 {
	var most float64
	for _, shape := range shapes {
		var mixed float64
		for _, p := range shape.patterns[1:] {
			orders := 1.0
			for group := range p.groups {
				orders *= float64(classes - group)
			}
			mixed += orders
		}
		most = max(most, mixed)
	}
	if q.Width > 0 {
		most = min(most, float64(max(q.Width, setsOf(min(q.likelyAt(q.Levels-2), classes)))))
	}
	return most + float64(classes)
}

// likelyAt is the number of classes whose sets the nodes of a level list. A model
// that was saved without the option lists none.
func (q *quadtree) likelyAt(level int) int {
	if q.Likely == 0 {
		return 0
	}
	return min(q.Likely+q.Levels-1-level, mostLikely)
}

// sumEvidence adds up classifiers' log-probabilities on the finest of their lattices.
func sumEvidence(in []raster.Field, classes int) (raster.Field, error) {
	on, _ := raster.Finest(in)
	sum := raster.NewField(on, classes)
	for _, f := range in {
		if f.Channels != classes {
			return sum, fmt.Errorf("an input has %d channels for %d classes; its inputs must be classifiers", f.Channels, classes)
		}
		sum.AddResampled(parts.Finite(f), 0)
	}
	return sum, nil
}

// split lists the boxes level by level, with an edge from each parent to each
// child. A side of one pixel is not halved, so a small image has fewer children.
func split(frame raster.Frame, levels int) (boxes []energy.Box, edges []energy.Edge) {
	boxes = []energy.Box{{Right: int32(frame.Width), Bottom: int32(frame.Height)}}
	for parent := 0; int(boxes[parent].Level) < levels-1; parent++ {
		b := boxes[parent]
		xs, ys := [...]int32{b.Left, (b.Left + b.Right) / 2, b.Right}, [...]int32{b.Top, (b.Top + b.Bottom) / 2, b.Bottom}
		for quarter := range 4 {
			x, y := quarter%2, quarter/2
			if child := (energy.Box{Left: xs[x], Top: ys[y], Right: xs[x+1], Bottom: ys[y+1], Level: b.Level + 1}); child.Area() > 0 {
				edges = append(edges, energy.Edge{From: int32(parent), To: int32(len(boxes))})
				boxes = append(boxes, child)
			}
		}
	}
	return boxes, edges
}
