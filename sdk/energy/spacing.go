package energy

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// WeighBySpacing scales a value for each edge of a volume's grid by the area of the border that the edge
// stands for, so that a surface costs the same whichever way it faces: where slices are four times as far
// apart as columns, an edge between slices counts a quarter. It changes nothing in a flat image or another graph.
func (g *Graph) WeighBySpacing(values []float32) {
	if g.Cell == 0 || g.ImageDepth <= 1 {
		return
	}
	on := g.Lattice()
	down, deep := g.Spacing.Ratios()
	deep *= float64(on.CellSlices()) / float64(on.Cell)
	for _, step := range gridSteps[g.Neighbours] {
		x, y, z := float64(step.X*step.X), float64(step.Y*step.Y), float64(step.Z)
		group := values[:groupSize(on, step)]
		kernel.Scale(group, float32(math.Sqrt((x+y+z)/(x+y*down*down+z*deep*deep))), group)
		values = values[len(group):]
	}
}
