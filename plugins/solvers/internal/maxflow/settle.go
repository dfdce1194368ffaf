package maxflow

// settle moves flow within the 2×2 block whose left nodes are top and bottom.
//
// If the block clearly belongs to one side, its excess is shared evenly. All four
// nodes are then roots, and no tree has to grow over them. A small excess would
// only be split among more paths, so it is cancelled against deficits and no more.
func (g *Grid[C]) settle(top, bottom int32) {
	upper, lower := (*[2]C)(g.excess[top:]), (*[2]C)(g.excess[bottom:])
	nw, ne := (*[4]C)(g.residual[top*g.degree:]), (*[4]C)(g.residual[(top+1)*g.degree:])
	a, b, c, d := upper[0], upper[1], lower[0], lower[1]
	// The total is clear if it is above a quarter of an edge's weight. The halving keeps it in range.
	halfTotal := (a+b)>>1 + (c+d)>>1
	decided := max(halfTotal, -halfTotal) > 1+(nw[Right]+ne[Left])>>4
	if !decided && !mixed(a, b, c, d) {
		return
	}
	sw, se := (*[4]C)(g.residual[bottom*g.degree:]), (*[4]C)(g.residual[(bottom+1)*g.degree:])

	var north, south, west, east C // the flows along the sides, to the right and down
	if decided {
		north, south = even(a, b, nw[Right], ne[Left]), even(c, d, sw[Right], se[Left])
		west, east = even(a-north, c-south, nw[Down], sw[Up]), even(b+north, d+south, ne[Down], se[Up])
	} else {
		north, south = cancel(a, b, nw[Right], ne[Left]), cancel(c, d, sw[Right], se[Left])
		west, east = cancel(a-north, c-south, nw[Down], sw[Up]), cancel(b+north, d+south, ne[Down], se[Up])
	}
	a, b, c, d = a-north-west, b+north-east, c-south+west, d+south+east
	if !decided && mixed(a, b, c, d) { // between opposite corners, by either way round
		flow := cancel(a, d, min(nw[Right]-north, ne[Down]-east), min(ne[Left]+north, se[Up]+east))
		a, d, north, east = a-flow, d+flow, north+flow, east+flow
		flow = cancel(a, d, min(nw[Down]-west, sw[Right]-south), min(sw[Up]+west, se[Left]+south))
		a, d, west, south = a-flow, d+flow, west+flow, south+flow
		flow = cancel(b, c, min(ne[Left]+north, nw[Down]-west), min(nw[Right]-north, sw[Up]+west))
		b, c, north, west = b-flow, c+flow, north-flow, west+flow
		flow = cancel(b, c, min(ne[Down]-east, se[Left]+south), min(se[Up]+east, sw[Right]-south))
		b, c, east, south = b-flow, c+flow, east+flow, south-flow
	}

	upper[0], upper[1], lower[0], lower[1] = a, b, c, d
	nw[Right], ne[Left] = nw[Right]-north, ne[Left]+north
	sw[Right], se[Left] = sw[Right]-south, se[Left]+south
	nw[Down], sw[Up] = nw[Down]-west, sw[Up]+west
	ne[Down], se[Up] = ne[Down]-east, se[Up]+east
}

// even is the flow from a node with excess a to one with excess b that brings
// them nearest to each other, given the room out and back.
func even[C Capacity](a, b, out, back C) C { return clamp((a-b)>>1, -back, out) }

// cancel is the flow from a node with excess a to one with excess b that brings
// both nearest to zero, given the room out and back.
func cancel[C Capacity](a, b, out, back C) C {
	return max(0, min(a, -b, out)) - max(0, min(-a, b, back))
}

// mixed reports whether some value is negative and some positive.
func mixed[C Capacity](a, b, c, d C) bool { return (a|b|c|d)&(-a|-b|-c|-d) < 0 }
