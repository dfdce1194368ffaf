package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Grid has the arrays of a problem on pixels or voxels. Those that are not given stay zero.
type Grid struct {
	// Unary is height × width × labels, or depth × height × width × labels: the cost of each label.
	Unary Array
	// Right is the weight of the edge from each node to the next in its row, so it has the shape of
	// the nodes with one column less. Down leads to the next row, and Back to the next slice.
	// Each may also be one number for all its edges. With Kernels, all three may be left out.
	Right, Down, Back Array
	// Matrix is labels × labels. An edge costs its weight times the entry whose row is the
	// label of its first node. Without it, an edge costs its weight if its labels differ.
	Matrix Array
	// Kernels has a row of weight, distance and difference for each Gaussian kernel over all pairs of nodes.
	// Distance is its width in nodes, and difference its width in Image's values, or 0 if those do not count.
	Kernels Array
	// Image has the shape of the nodes, and perhaps a further axis of channels.
	Image Array
	// Spacing is the size of a node along each axis, in the order of the nodes' shape. With it a kernel is
	// equally wide in all directions, and its distance counts columns. It does not change the weights of edges.
	Spacing Array
}

var arrayNames = []string{"unary", "right", "down", "back", "matrix", "kernels", "image", "spacing"}

func (g *Grid) arrays() []*Array {
	return []*Array{&g.Unary, &g.Right, &g.Down, &g.Back, &g.Matrix, &g.Kernels, &g.Image, &g.Spacing}
}

// Set gives an array by its name in an .npz file, which is its field's in lower case.
func (g *Grid) Set(name string, a Array) error {
	at := slices.Index(arrayNames, name)
	switch {
	case at < 0:
		return fmt.Errorf("a grid has no array named %.40q; %s", name, suggest.Hint(name, arrayNames))
	case g.arrays()[at].given():
		return fmt.Errorf("there are two arrays named %s", name)
	}
	*g.arrays()[at] = a
	return nil
}

// FromGrid returns a grid's problem. The arrays are not copied, and must not change while it is in use.
func FromGrid(g Grid) (*Problem, error) { return g.problem(MaxCosts) }

func (g Grid) problem(maxCosts int) (*Problem, error) {
	for i, a := range g.arrays() {
		a.name = arrayNames[i]
	}
	if err := checkGridSize(g.Unary, maxCosts); err != nil {
		return nil, err
	}
	shape, labels := g.Unary.header.Shape[:len(g.Unary.header.Shape)-1], g.Unary.header.Shape[len(g.Unary.header.Shape)-1]
	weights, weighted, errWeights := g.weights(shape)
	kernels, errKernels := readKernels(g.Kernels)
	steps, errSpacing := readSpacing(g.Spacing, len(shape))
	if err := cmp.Or(errWeights, errKernels, errSpacing, checkMatrix(g.Matrix, labels)); err != nil {
		return nil, err
	}
	m := model{Graph: gridGraph(shape, labels), grid: shape, unary: g.Unary.costs(labels), pair: weights}
	p := &Problem{
		shape: shape, states: m.States, pairForm: energy.EdgeWeights, unweighted: !weighted, kernels: kernels, image: picture{g.Image, shape, steps},
		size: size{nodes: m.Nodes, edges: weights.count, labels: labels, unaryCosts: m.unary.count, pairCosts: weights.count},
	}
	p.size.border = gridBorder(m.Frame)
	if g.Matrix.given() {
		p.size.matrixCosts = labels * labels
	}
	for _, a := range []Array{g.Unary, g.Right, g.Down, g.Back, g.Matrix} {
		if err := a.checkLength(); err != nil {
			return nil, err
		}
		p.size.readingBytes += a.readingBytes()
	}
	p.load = sync.OnceValues(func() (_ *model, err error) {
		m.matrix, err = g.Matrix.allCosts()
		return &m, err
	})
	return p, nil
}

func checkGridSize(unary Array, maxCosts int) error {
	shape := unary.header.Shape
	if !unary.given() {
		return errors.New("it has no array named unary; " + gridRecipe)
	}
	if len(shape) != 3 && len(shape) != 4 || slices.Min(shape) < 1 {
		return fmt.Errorf("unary has the shape %v; it must be height × width × labels, or depth × height × width × labels, none of them 0", shape)
	}
	nodes, labels := 1.0, shape[len(shape)-1]
	for _, side := range shape[:len(shape)-1] {
		nodes *= float64(side)
	}
	if nodes > MaxNodes || labels > MaxStates || nodes*float64(labels) > float64(maxCosts) {
		return fmt.Errorf("unary has the shape %v, past the limits of %d nodes, %d labels and %d costs; cut the grid into pieces",
			shape, MaxNodes, MaxStates, maxCosts)
	}
	return nil
}

// weights joins those of all directions, in the order of a grid's edges. weighted is false if there are edges, and none has a weight.
func (g Grid) weights(shape []int) (all costs, weighted bool, err error) {
	if len(shape) == 2 && g.Back.given() {
		return all, false, fmt.Errorf("back joins slices, but unary has the shape %v, which is of one slice", g.Unary.header.Shape)
	}
	directions := []Array{g.Right, g.Down, g.Back}[:len(shape)]
	weighted = slices.ContainsFunc(directions, Array.given)
	all = repeated(0, 0)
	for i, a := range directions {
		edges := slices.Clone(shape)
		edges[len(shape)-1-i]--
		switch count := product(edges); {
		case !a.given() && (count == 0 || !weighted):
			all = all.followedBy(repeated(0, count))
		case !a.given():
			return all, false, fmt.Errorf("it has no array named %s; give one of the shape %v, or one number for all those edges, which may be 0", a.name, edges)
		case slices.Equal(a.header.Shape, edges):
			all = all.followedBy(a.costs(0))
		case a.header.Len() == 1:
			weight, err := a.allCosts()
			if err != nil {
				return all, false, err
			}
			all = all.followedBy(repeated(weight[0], count))
		default:
			return all, false, fmt.Errorf("%s has the shape %v, but unary has %v (with the labels last), so it must have %v or be one number",
				a.name, a.header.Shape, g.Unary.header.Shape, edges)
		}
	}
	return all, weighted || all.count == 0, nil
}

func checkMatrix(matrix Array, labels int) error {
	if matrix.given() && !slices.Equal(matrix.header.Shape, []int{labels, labels}) {
		return fmt.Errorf("matrix has the shape %v, but unary has %d labels, so it must have [%[2]d %[2]d]", matrix.header.Shape, labels)
	}
	return nil
}

func product(sides []int) int {
	count := 1
	for _, side := range sides {
		count *= side
	}
	return count
}

// gridGraph does not list the edges.
func gridGraph(shape []int, labels int) *energy.Graph {
	g := &energy.Graph{Frame: raster.WholeFrame(shape[1], shape[0]), Nodes: product(shape), Classes: labels, Cell: 1, Neighbours: 4}
	if len(shape) == 3 {
		g.Frame, g.Neighbours = raster.WholeVolume(shape[2], shape[1], shape[0]), 6
	}
	return g
}
