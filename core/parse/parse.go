// Package parse shows how a hierarchical model explained an image: as a picture
// of each level's templates and labels, and as a tree in JSON. An object's parts
// are found in the tree, since like parts take like templates.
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
	parts         energy.Parts // with one state for each node
	edges         []energy.Edge
}

// New takes a graph that has Parts and edges from parent to child, and a state for each node.
func New(g *energy.Graph, states []int32) *Tree {
	t := &Tree{width: g.Width, height: g.Height, edges: slices.Clone(g.Edges), parts: energy.Parts{
		Boxes: slices.Clone(g.Parts.Boxes), Side: g.Parts.Side, Templates: slices.Clone(g.Parts.Templates),
	}}
	for node, state := range states {
		t.parts.States = append(t.parts.States, g.StatesOf(node)[state])
	}
	return t
}

// Levels is the tree's depth, counting the root.
func (t *Tree) Levels() int { return t.parts.Levels() }

// JSONStart is how every file from [Tree.WriteJSON] begins.
const JSONStart = `{"format":"` + format + `"`

const format = "potts parse"

type document struct {
	Format    string     `json:"format"`
	Width     int        `json:"width"`
	Height    int        `json:"height"`
	Templates [][]string `json:"templates"` // rows of digits, which number the parts
	Roots     []*node    `json:"roots"`
}

type node struct {
	Box      [4]int32 `json:"box"` // left, top, right, bottom; the last two lie outside
	Template uint8    `json:"template"`
	Classes  []string `json:"classes"` // of the template's parts
	Children []*node  `json:"children,omitempty"`
}

// WriteJSON writes the templates, and the nodes nested under their parents.
func (t *Tree) WriteJSON(w io.Writer, classes []string) error {
	d := document{Format: format, Width: t.width, Height: t.height}
	for template := range t.parts.Count() {
		var rows []string
		for cells := range slices.Chunk(t.parts.Template(uint8(template)), t.parts.Side) {
			digits := make([]byte, len(cells))
			for i, part := range cells {
				digits[i] = '0' + part
			}
			rows = append(rows, string(digits))
		}
		d.Templates = append(d.Templates, rows)
	}
	nodes := make([]node, len(t.parts.Boxes))
	for i, box := range t.parts.Boxes {
		state := t.parts.States[i]
		nodes[i] = node{Box: [...]int32{box.Left, box.Top, box.Right, box.Bottom}, Template: state.Template}
		for _, class := range state.Classes[:1+slices.Max(t.parts.Template(state.Template))] {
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
