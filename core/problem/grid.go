package problem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// gridUnits is how many units of a grid's costs make a nat.
const gridUnits = 100

// Grid returns the problem of a Potts grid with four neighbours. Its arrays go row by row.
// unary has height × width × labels costs. right has height × (width−1), each that of
// a label unlike the one to the right, and down has (height−1) × width.
// The arrays are not copied, and must not change while the problem is in use.
func Grid[T npy.Number](width, height, labels int, unary, right, down []T) (*Problem, error) {
	if err := checkGridSize([]int{height, width, labels}, MaxCosts); err != nil {
		return nil, err
	}
	nodes, errUnary := arrayIn("unary", unary, height, width, labels)
	across, errRight := arrayIn("right", right, height, width-1)
	along, errDown := arrayIn("down", down, height-1, width)
	if err := cmp.Or(errUnary, errRight, errDown); err != nil {
		return nil, err
	}
	return newGrid(nodes, across, along), nil
}

func checkGridSize(unary []int, maxCosts int) error {
	if len(unary) != 3 || slices.Min(unary) < 1 {
		return fmt.Errorf("unary has the shape %v; it must be height × width × labels, none of them 0", unary)
	}
	rows, cols, labels := unary[0], unary[1], unary[2]
	if max(rows, cols) > MaxNodes || rows*cols > MaxNodes || labels > MaxStates || rows*cols*labels > maxCosts {
		return fmt.Errorf("unary has the shape %v, past the limits of %d nodes, %d labels and %d costs; cut the grid into pieces",
			unary, MaxNodes, MaxStates, maxCosts)
	}
	return nil
}

// newGrid takes arrays whose shapes have been checked.
func newGrid(unary, right, down array) *Problem {
	rows, cols, labels := unary.Shape[0], unary.Shape[1], unary.Shape[2]
	m := &model{
		Graph: &energy.Graph{Frame: raster.WholeFrame(cols, rows), Nodes: rows * cols, Classes: labels, Cell: 1, Neighbours: 4},
		unary: unary.costs(labels), pair: right.costs(0).followedBy(down.costs(0)),
	}
	return &Problem{
		shape: []int{rows, cols}, pairForm: energy.EdgeWeights, perNat: gridUnits, load: func() (*model, error) { return m, nil },
		size: size{
			nodes: m.Nodes, edges: m.pair.count, labels: labels, unaryCosts: m.unary.count, pairCosts: m.pair.count,
			border: gridBorder(cols, rows), readingBytes: unary.readingBytes() + right.readingBytes() + down.readingBytes(),
		},
	}
}
