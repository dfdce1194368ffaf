package problem

import (
	"context"
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A size is what is known of a problem before its costs are read.
type size struct {
	nodes, edges, labels               int
	unaryCosts, pairCosts, matrixCosts int
	border                             int // the nodes that a solver may put round a grid
	readingBytes                       int // what the host holds to read the costs

	// Of the factors over three nodes or more. A solver may make each a node, and tie that to its members by tables.
	setCosts, setMembers, largestSet, tieCosts int
}

// gridBorder matters for a thin grid, where a border outweighs the nodes.
func gridBorder(f raster.Frame) int {
	if f.Slices() > 1 {
		return 3 * f.Width * f.Height
	}
	return 3 * (f.Width + f.Height)
}

// The bytes that go into [task.memoryNeeded].
const (
	costBytes  = 4
	labelBytes = 4
	edgeBytes  = 8
)

// memoryNeeded is an upper bound on the bytes that the host and the plugin add to solve the problem, whatever its costs are.
func (t task) memoryNeeded(solver *protocol.Traits, threads, budget int) (int, error) {
	z := t.size
	need := z.readingBytes + 2*(labelBytes+1)*z.nodes // the labels and their persistence are in shared memory and in the answer
	if t.Marginals {
		need += costBytes * (z.unaryCosts + z.nodes*z.labels)
	}
	copies := 1
	if t.needsRemainders() {
		copies++
	}
	if t.pairForm == energy.EdgeTables {
		copies++ // a solver's Scratch leaves out what grows as the tables do, such as a scaled copy
	}
	if t.pairForm == energy.EdgeTables || z.matrixCosts > 0 {
		need += 2 * costBytes * z.labels * z.labels * threads // two tables for each thread
	}
	if z.matrixCosts > 0 {
		need += costBytes * z.pairCosts // as Potts weights
	}
	const matrixCopies = 8 // as given, and rounded by the host and by the solver
	need += copies*costBytes*(z.unaryCosts+z.pairCosts) + matrixCopies*costBytes*z.matrixCosts + z.setBytes(threads)
	if !t.bareGrid(solver) {
		need += edgeBytes * z.edges
	}

	// Scratch is for each node of a grid, which has two edges.
	nodes, scratch := max(z.nodes+z.border, (z.edges+z.setMembers)/2), solver.GetScratch()
	if scratch == 0 { // a solver that does not say is taken to need as much as its terms
		scratch = float64(costBytes*(z.unaryCosts+z.pairCosts)) / float64(nodes)
	}
	filters, err := t.kernelBytes(budget)
	return need + filters + int(scratch*float64(nodes)), err
}

// setBytes is for the tables over sets, and for passing messages through them as nodes.
func (z size) setBytes(threads int) int {
	if z.setCosts == 0 {
		return 0
	}
	// An entry has a cost, a belief and their scaled copies. A tie has a scaled copy, and its share of a message.
	const perEntry, perTie, rowsBytes = 32, 12, 32
	return perEntry*z.setCosts + perTie*z.tieCosts + costBytes*(z.unaryCosts+z.pairCosts) + threads*z.largestSet*(rowsBytes+2*costBytes*z.labels)
}

// kernelBytes is for the kernels' points, and for filtering on a permutohedral lattice. That has one more
// vertex round each node, and round each occupied cell, than it has dimensions.
func (t task) kernelBytes(budget int) (bytes int, err error) {
	const (
		cornerBytes = 12 // a node's vertex and its weight
		linkBytes   = 24 // a vertex's key and its neighbours, for each axis of the lattice
		rows        = 4  // of sums at a vertex
		padding     = 8  // of a row's labels
		// Counting the cells takes a fifth as long as solving. It is spared if a cell for each node would take no more than this share of the budget.
		ampleShare = 4
	)
	rowBytes := costBytes * (t.size.labels + padding)
	for _, k := range t.kernels {
		dims, cells := t.image.dims(k), t.size.nodes
		cellBytes := (dims + 1) * (linkBytes*(dims+1) + rows*rowBytes)
		if cells*cellBytes > budget/ampleShare/len(t.kernels) {
			cells, err = t.image.occupiedCells(k)
			if err != nil {
				return 0, err
			}
		}
		bytes += t.size.nodes*(costBytes*dims+cornerBytes*(dims+1)) + cells*cellBytes + t.image.readingBytes()
	}
	return bytes, nil
}

// bareGrid reports whether the solver can be spared the list of edges.
func (t task) bareGrid(solver *protocol.Traits) bool {
	return t.asGrid(solver) && slices.Contains(solver.GetOffers(), string(sdk.BareGrids))
}

// asGrid reports whether the solver is told that the problem is a grid. To one that does not take volumes, a volume is a general graph.
func (t task) asGrid(solver *protocol.Traits) bool {
	return len(t.shape) == 2 || len(t.shape) == 3 && solver.GetVolumes()
}

// admit refuses a problem that could exceed the engine's budget, and otherwise waits until it fits beside other work.
func (t task) admit(ctx context.Context, engine *exec.Engine, solver *protocol.Traits) (release func(), err error) {
	need, err := t.memoryNeeded(solver, engine.Threads, engine.Memory)
	if err != nil {
		return nil, err
	}
	if _, err := engine.Spare("this problem", need); err != nil {
		return nil, err
	}
	return engine.Admit(ctx, need)
}
