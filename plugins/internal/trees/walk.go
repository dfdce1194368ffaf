package trees

// together is how many rows walk through each tree before the next is read.
const together = 32

// walk writes the padded outputs for a few rows by following each one's path through each tree.
// The rows go in step, to hide each other's waits for memory.
func (e *Ensemble) walk(scores, rows []float32, features int) {
	var reached [together]int32
	at, width := reached[:len(rows)/features], Padded(len(e.Base))
	for i := range at {
		copy(scores[i*width:], e.Base)
	}
	for i := range e.Trees {
		tree := &e.Trees[i]
		clear(at)
		for range tree.Depth {
			descend(at, tree.Nodes, rows, features)
		}
		tree.addLeaves(scores, width, at)
	}
}

// descend moves each row one step down from the node that it is at.
//
//go:noinline
func descend(at []int32, nodes []Node, rows []float32, features int) {
	row := 0
	for i, node := range at {
		n := &nodes[node]
		at[i] = n.Left + int32(oneIf(rows[row+int(n.Feature)] > n.Threshold))
		row += features
	}
}
