package lanes

// A Move offers a label to some nodes of a Potts grid. It is stated one direction at a time.
type Move struct {
	Label   int32
	Labels  []int32 // of each node
	Movable []int32 // all ones for each node that may take the label and lacks it, and otherwise zero
	Gains   []int32 // what each node saves by taking it

	Offset     int     // from a node to its neighbour in the direction
	Weights    []int32 // of the edge to that neighbour; they are even
	Capacities []int32 // what that edge costs more if the node moves and the neighbour does not
}

// State sets the capacities of the chunks' nodes, and adds what is left over to their gains.
func (m *Move) State(chunks []int32) {
	if avx2 {
		stateAVX2(m, chunks)
		return
	}
	for _, node := range chunks {
		labels, others := chunkAt(m.Labels, node), chunkAt(m.Labels, node+int32(m.Offset))
		movable, otherMovable := chunkAt(m.Movable, node), chunkAt(m.Movable, node+int32(m.Offset))
		gains, capacities := chunkAt(m.Gains, node), chunkAt(m.Capacities, node)
		for i, weight := range chunkAt(m.Weights, node) {
			var gain, capacity int32
			switch same := labels[i] == others[i]; {
			case movable[i] == 0:
			case otherMovable[i] != 0 && same: // paid if just one moves
				capacity = weight
			case otherMovable[i] != 0: // saved if both move
				gain, capacity = weight/2, weight/2
			case others[i] == m.Label: // saved if this one moves
				gain = weight
			case same: // paid if this one moves
				gain = -weight
			}
			gains[i], capacities[i] = gains[i]+gain, capacity
		}
	}
}

// AddSavings adds to each sum how much less a cost is than what is paid, or least if that is more.
func AddSavings(sums, paid, costs []int32, least int32) {
	paid, costs, done := paid[:len(sums)], costs[:len(sums)], 0
	if avx2 {
		done = len(sums) &^ (Size - 1)
		addSavingsAVX2(sums[:done], paid, costs, least)
	}
	for i := done; i < len(sums); i++ {
		sums[i] += max(least, paid[i]-costs[i])
	}
}
