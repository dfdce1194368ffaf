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
	if vectors {
		stateVector(m, chunks)
		return
	}
	for _, node := range chunks {
		other := node + int32(m.Offset)
		movable, capacities := chunkAt(m.Movable, node), chunkAt(m.Capacities, node)
		if *movable == [Chunk]int32{} {
			clear(capacities[:])
			continue
		}
		stateChunk(m.Label, chunkAt(m.Labels, node), chunkAt(m.Labels, other), movable, chunkAt(m.Movable, other), chunkAt(m.Weights, node), chunkAt(m.Gains, node), capacities)
	}
}

func stateChunk(label int32, labels, others, movable, otherMovable, weights, gains, capacities *[Chunk]int32) {
	*capacities = [Chunk]int32{}
	_, _, _, _, _ = labels[0], others[0], movable[0], otherMovable[0], gains[0] // checked once, and not in the loop
	for i, weight := range weights {
		switch {
		case movable[i] == 0:
		case otherMovable[i] != 0 && labels[i] == others[i]: // paid if just one moves
			capacities[i] = weight
		case otherMovable[i] != 0: // saved if both move
			gains[i] += weight >> 1
			capacities[i] = weight >> 1
		case others[i] == label: // saved if this one moves
			gains[i] += weight
		case labels[i] == others[i]: // paid if this one moves
			gains[i] -= weight
		}
	}
}

// AddSavings adds to each sum how much less a cost is than what is paid, or least if that is more.
func AddSavings(sums, paid, costs []int32, least int32) {
	paid, costs, done := paid[:len(sums)], costs[:len(sums)], 0
	if vectors {
		done = len(sums) &^ (Size - 1)
		addSavingsVector(sums[:done], paid, costs, least)
	}
	for i := done; i < len(sums); i++ {
		sums[i] += max(least, paid[i]-costs[i])
	}
}
