// Package parse shows how a hierarchical model explained an image: as a picture
// of what each level's nodes paint, and as a tree in JSON.
package parse

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// A Tree is a solved hierarchy. It shares no memory with the graph that it came from.
type Tree struct {
	width, height int
	painting      energy.Painting // with one state for each node
	edges         []energy.Edge
}

// New takes a graph that has a Painting and edges from parent to child, and a state for each node.
func New(g *energy.Graph, states []int32) *Tree {
	all := g.StatePainting()
	t := &Tree{width: g.Width, height: g.Height, edges: slices.Clone(g.Edges), painting: *all}
	t.painting.Boxes, t.painting.Stencils, t.painting.States = slices.Clone(all.Boxes), slices.Clone(all.Stencils), nil
	for node, state := range states {
		stencil, classes := all.State(g.Offset(node) + int(state))
		t.painting.States = append(append(t.painting.States, stencil), classes...)
	}
	return t
}

// Levels is the tree's depth, counting the root.
func (t *Tree) Levels() int { return t.painting.Levels() }

// JSONStart is how every file from [Tree.WriteJSON] begins.
const JSONStart = `{"format":"` + format + `"`

const format = "potts parse"

type document struct {
	Format   string     `json:"format"`
	Width    int        `json:"width"`
	Height   int        `json:"height"`
	Stencils [][]string `json:"templates"` // rows of digits, which number the regions
	Roots    []*node    `json:"roots"`
}

type node struct {
	Box      [4]int32 `json:"box"` // left, top, right, bottom; the last two lie outside
	Stencil  uint8    `json:"template"`
	Classes  []string `json:"classes"` // of the stencil's regions
	Children []*node  `json:"children,omitempty"`
}

// WriteJSON writes the stencils, and the nodes nested under their parents.
func (t *Tree) WriteJSON(w io.Writer, classes []string) error {
	d := document{Format: format, Width: t.width, Height: t.height}
	for stencil := range t.painting.Count() {
		var rows []string
		for cells := range slices.Chunk(t.painting.Stencil(uint8(stencil)), t.painting.Width) {
			digits := make([]byte, len(cells))
			for i, region := range cells {
				digits[i] = '0' + region
			}
			rows = append(rows, string(digits))
		}
		d.Stencils = append(d.Stencils, rows)
	}
	nodes := make([]node, len(t.painting.Boxes))
	for i, box := range t.painting.Boxes {
		stencil, painted := t.painting.State(i)
		nodes[i] = node{Box: [...]int32{box.Left, box.Top, box.Right, box.Bottom}, Stencil: stencil}
		for _, class := range painted[:1+int(slices.Max(t.painting.Stencil(stencil)))] {
			nodes[i].Classes = append(nodes[i].Classes, classes[class])
		}
		if box.Level == 0 {
			d.Roots = append(d.Roots, &nodes[i])
		}
	}
	for _, e := range t.edges {
		nodes[e.From].Children = append(nodes[e.From].Children, &nodes[e.To])
	}
	return json.NewEncoder(w).Encode(d)
}
