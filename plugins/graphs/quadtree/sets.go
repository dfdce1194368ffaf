package quadtree

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// expectedAreas has a row for each node: each class's probability, summed over
// the cells of the evidence that the node's leaves touch.
func expectedAreas(threads int, g *energy.Graph, evidence raster.Field) kernel.Matrix {
	areas, leafLevel := kernel.NewMatrix(g.Nodes, g.Classes), g.Parts.Boxes[g.Nodes-1].Level
	parallel.Spans(threads, g.Nodes, 64, func(_, from, to int) {
		var line []float32
		for node := from; node < to; node++ {
			box := g.Parts.Boxes[node]
			if box.Level != leafLevel {
				continue
			}
			left, right := int(box.Left)/evidence.Cell, int(box.Right-1)/evidence.Cell
			for y := int(box.Top) / evidence.Cell; y <= int(box.Bottom-1)/evidence.Cell; y++ {
				line = append(line[:0], evidence.Row(y)[left*g.Classes:(right+1)*g.Classes]...)
				kernel.Softmax(line, line, g.Classes)
				for cell := range slices.Chunk(line, g.Classes) {
					kernel.Axpy(areas.Row(node), 1, cell)
				}
			}
		}
	})
	for _, edge := range slices.Backward(g.Edges) {
		kernel.Axpy(areas.Row(int(edge.From)), 1, areas.Row(int(edge.To)))
	}
	return areas
}

// likeliest returns the n classes with the largest expected areas.
func likeliest(areas []float32, n int) []uint8 {
	classes := make([]uint8, len(areas))
	for class := range classes {
		classes[class] = uint8(class)
	}
	slices.SortStableFunc(classes, func(a, b uint8) int { return cmp.Compare(areas[b], areas[a]) })
	return classes[:min(n, len(classes))]
}

// setsOf is the number of pairs and triples of n classes.
func setsOf(n int) int { return n*(n-1)/2 + n*(n-1)*(n-2)/6 }

// setStates returns, for each pair and triple of the classes, the state with the
// best evidence among those that hold exactly that set. However badly it paints a
// small object, such a state lets the nodes below it use the object's class.
func setStates(patterns []pattern, sums parts.Sums, classes []uint8) (states []energy.State) {
	if len(classes) < 2 {
		return nil
	}
	groups := kernel.NewMatrix(energy.MaxParts, len(classes))
	best := slices.Repeat([]candidate{{score: -math.MaxFloat32}}, 1<<len(classes)) // by the set's bits
	for i := range patterns {
		p := &patterns[i]
		p.groupSums(groups, sums, classes)
		first, second, third := groups.Row(0), groups.Row(1), groups.Row(2)
		for a, classA := range classes {
			for b, classB := range classes {
				if a == b {
					continue
				}
				set, evidence := 1<<a|1<<b, first[a]+second[b]
				if p.groups == 2 {
					if evidence > best[set].score {
						best[set] = candidate{p.state([...]uint8{classA, classB, classA}), evidence}
					}
					continue
				}
				for c, classC := range classes {
					if c != a && c != b && evidence+third[c] > best[set|1<<c].score {
						best[set|1<<c] = candidate{p.state([...]uint8{classA, classB, classC}), evidence + third[c]}
					}
				}
			}
		}
	}
	for _, c := range best {
		if c.score > -math.MaxFloat32 {
			states = append(states, c.State)
		}
	}
	return states
}
