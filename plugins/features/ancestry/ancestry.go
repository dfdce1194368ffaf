// Package ancestry describes each leaf of a quad-tree by what lies in its own
// box and in those of its ancestors.
package ancestry

import (
	"cmp"
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "ancestry".
var Stage = sdk.Features[ancestry]("ancestry").Doc(`Histograms over the quad-tree's boxes that hold each cell: its leaf, the leaf's parent, and so on up.
The boxes are those of the quadtree graph, and a cell lies where its centre does. Give it the output of codebook.
The output has the square roots of the input's means over the leaf, then those over the parent.`)

type ancestry struct {
	Levels int `default:"auto" min:"1" max:"10" doc:"depth of the tree, counting the root; auto is as for quadtree"`
	Boxes  int `default:"3" min:"1" max:"10" doc:"how many boxes describe a cell, from its leaf up; the root is its own parent"`
}

func (a *ancestry) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{MaxInputs: 1, Reach: raster.WholeImage}
}

func (a *ancestry) Fit(_ *sdk.Call, data *sdk.Data) error {
	a.Levels = cmp.Or(a.Levels, parts.Levels(data.Train.Width, data.Train.Height))
	return nil
}

func (a *ancestry) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	histograms := in[0]
	boxes, edges := parts.Quadtree(histograms.Frame, a.Levels)
	parents := make([]int32, len(boxes))
	for _, e := range edges {
		parents[e.To] = e.From
	}
	leaves := leavesOf(histograms.Lattice, boxes)
	roots := rootMeans(histograms, leaves, parents)
	out := c.NewField(histograms.Lattice, a.Boxes*histograms.Channels)
	for cell, node := range leaves {
		for rest := out.Vector(cell); len(rest) > 0; node = parents[node] {
			rest = rest[copy(rest, roots.Row(int(node))):]
		}
	}
	return out, nil
}

// leavesOf returns, for each cell, the last of the boxes that hold its centre.
func leavesOf(on raster.Lattice, boxes []energy.Box) []int32 {
	// before counts the cells whose centres come before a pixel. The last cell may be cut short.
	before := func(pixel int32, length int) int {
		cell := int(pixel) / on.Cell
		if start := cell * on.Cell; (start+min(start+on.Cell, length))/2 < int(pixel) {
			cell++
		}
		return cell
	}
	leaves := make([]int32, on.Cells())
	for node, box := range boxes {
		for y := before(box.Top, on.Height); y < before(box.Bottom, on.Height); y++ {
			for x := before(box.Left, on.Width); x < before(box.Right, on.Width); x++ {
				leaves[y*on.Cols()+x] = int32(node)
			}
		}
	}
	return leaves
}

// rootMeans has a row for each node: the square root of the mean of its cells.
func rootMeans(f raster.Field, leaves, parents []int32) kernel.Matrix {
	sums, counts := kernel.NewMatrix(len(parents), f.Channels), make([]float32, len(parents))
	for cell, leaf := range leaves {
		kernel.Axpy(sums.Row(int(leaf)), 1, f.Vector(cell))
		counts[leaf]++
	}
	for node := len(parents) - 1; node >= 0; node-- {
		row := sums.Row(node)
		if node > 0 {
			kernel.Axpy(sums.Row(int(parents[node])), 1, row)
			counts[parents[node]] += counts[node]
		}
		kernel.Scale(row, 1/max(counts[node], 1), row)
		kernel.Clamp(row, row, 0, math.MaxFloat32)
		kernel.Sqrt(row, row)
	}
	return sums
}
