package pairwise

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/energy"
)

// An Arc is an edge as one of its nodes sees it.
type Arc struct {
	Node int32 // the neighbour
	// ID is twice the edge's number, plus one if the arc runs from the edge's To
	// node to its From node. The opposite arc has ID^1.
	ID int32
}

// Edge is the number of the arc's edge.
func (a Arc) Edge() int { return int(a.ID >> 1) }

// Forward reports whether the arc leaves its edge's From node.
func (a Arc) Forward() bool { return a.ID&1 == 0 }

// An Adjacency lists the arcs that leave each node, in the order of the edges.
type Adjacency struct {
	First []int32 // node i's arcs are Arcs[First[i]:First[i+1]]
	Arcs  []Arc
}

// NewAdjacency lists a graph's arcs.
func NewAdjacency(g *energy.Graph) Adjacency {
	// first[i+1] is node i's cursor while filling, and so ends as node i+1's start.
	first := pages.Make[int32](g.Nodes + 2)
	for _, e := range g.Edges {
		first[e.From+2]++
		first[e.To+2]++
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	arcs := pages.Make[Arc](2 * len(g.Edges))
	for i, e := range g.Edges {
		arcs[first[e.From+1]] = Arc{e.To, int32(2 * i)}
		first[e.From+1]++
		arcs[first[e.To+1]] = Arc{e.From, int32(2*i + 1)}
		first[e.To+1]++
	}
	return Adjacency{first[:g.Nodes+1], arcs}
}

// Of returns the arcs that leave a node.
func (a Adjacency) Of(node int) []Arc { return a.Arcs[a.First[node]:a.First[node+1]] }

// IndependentSets divides the nodes into sets with no edge inside, whose nodes can
// therefore change all at once. On a grid of 4 neighbours they are a chessboard.
func (a Adjacency) IndependentSets() [][]int32 {
	nodes := len(a.First) - 1
	var barred []int // for each set, the last node that has a neighbour in it
	setOf := pages.Make[int32](nodes)
	for node := range nodes {
		for _, arc := range a.Of(node) {
			if int(arc.Node) < node {
				barred[setOf[arc.Node]] = node
			}
		}
		set := 0
		for set < len(barred) && barred[set] == node {
			set++
		}
		if set == len(barred) {
			barred = append(barred, -1)
		}
		setOf[node] = int32(set)
	}
	return Groups(setOf, len(barred))
}

// Groups lists the nodes of each of count groups, ascending, given each node's group.
func Groups(groupOf []int32, count int) [][]int32 {
	sizes := make([]int32, count)
	for _, group := range groupOf {
		sizes[group]++
	}
	groups, room := make([][]int32, count), pages.Make[int32](len(groupOf))
	for group, size := range sizes {
		groups[group], room = room[:0:size], room[size:]
	}
	for node, group := range groupOf {
		groups[group] = append(groups[group], int32(node))
	}
	return groups
}
