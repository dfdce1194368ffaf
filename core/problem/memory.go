package problem

import (
	"context"
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
)

// A size is what is known of a problem before its costs are read.
type size struct {
	nodes, edges, labels  int
	unaryCosts, pairCosts int
	border                int // the nodes that a solver may put round a grid
	readingBytes          int // what the host holds to read the costs
}

// gridBorder matters for a thin grid, where a border outweighs the nodes.
func gridBorder(cols, rows int) int { return 3 * (cols + rows) }

// The bytes that go into [Problem.memoryNeeded].
const (
	costBytes  = 4
	labelBytes = 4
	edgeBytes  = 8
)

// memoryNeeded is an upper bound on the bytes that the host and the plugin add to solve the problem, whatever its costs are.
func (p *Problem) memoryNeeded(solver *protocol.Traits, settings Settings, threads int) (int, error) {
	z := p.size
	need := z.readingBytes + 2*labelBytes*z.nodes // the labels are in shared memory and in the answer
	copies := 1
	if p.needsRemainders(settings) {
		copies++
	}
	if p.pairForm == energy.EdgeTables {
		// A solver's Scratch leaves out what grows as the tables do: a scaled copy, and two tables for each thread.
		copies++
		need += 2 * costBytes * z.labels * z.labels * threads
	}
	need += copies * costBytes * (z.unaryCosts + z.pairCosts)
	if p.pairForm == energy.EdgeTables || !slices.Contains(solver.GetOffers(), string(sdk.BareGrids)) {
		need += edgeBytes * z.edges
	}

	// Scratch is for each node of a grid, which has two edges.
	nodes, scratch := max(z.nodes+z.border, z.edges/2), solver.GetScratch()
	if scratch == 0 { // a solver that does not say is taken to need as much as its terms
		scratch = float64(costBytes*(z.unaryCosts+z.pairCosts)) / float64(nodes)
	}
	if settings.Dense {
		cells, err := p.image.occupiedCells()
		if err != nil {
			return 0, err
		}
		// A lattice has up to six vertices round a cell, and each takes as much as two nodes.
		const nodesPerCell = 12
		nodes = denseKernels*nodes + nodesPerCell*cells
		need += costBytes*z.nodes*(denseKernels*positionDims+p.image.channels()) + p.image.readingBytes()
	}
	return need + int(scratch*float64(nodes)), nil
}

// admit refuses a problem that could exceed the engine's budget, and otherwise waits until it fits beside other work.
func (p *Problem) admit(ctx context.Context, engine *exec.Engine, solver *protocol.Traits, settings Settings) (release func(), err error) {
	need, err := p.memoryNeeded(solver, settings, engine.Threads)
	if err != nil {
		return nil, err
	}
	if _, err := engine.Spare("this problem", need); err != nil {
		return nil, err
	}
	return engine.Admit(ctx, need)
}
