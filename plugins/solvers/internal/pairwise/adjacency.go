package pairwise

import "github.com/potts/potts/sdk/energy"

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
	first := make([]int32, g.Nodes+2)
	for _, e := range g.Edges {
		first[e.From+2]++
		first[e.To+2]++
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	arcs := make([]Arc, 2*len(g.Edges))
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
	var sets [][]int32
	var barred []int // for each set, the last node that has a neighbour in it
	setOf := make([]int32, nodes)
	for node := range nodes {
		for _, arc := range a.Of(node) {
			if int(arc.Node) < node {
				barred[setOf[arc.Node]] = node
			}
		}
		set := 0
		for set < len(sets) && barred[set] == node {
			set++
		}
		if set == len(sets) {
			sets, barred = append(sets, nil), append(barred, -1)
		}
		sets[set], setOf[node] = append(sets[set], int32(node)), int32(set)
	}
	return sets
}
