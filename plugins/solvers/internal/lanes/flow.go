package lanes

import "unsafe"

// A Flow is a type that flows are counted in.
type Flow interface{ int32 | int64 }

// Chunk is how many consecutive nodes the functions on [Arcs] take at once. A chunk is named by its first node.
const Chunk = 16

// Arcs join each node i of a network to the node i+Offset.
type Arcs[F Flow] struct {
	Excess    []F // of each node
	Out, Back []F // the room from each node to the one Offset after it, and to the one Offset before it
	Offset    int
}

// Level sends flow along the arcs of the chunks' nodes, from the greater excess to the lesser. It sends
// their difference less a 2⁻ˢʰⁱᶠᵗ part, or as much as there is room for. So a shift of 1 makes
// the two equal, and a greater one overshoots. The Offset must be positive.
//
// With an Offset of 1 it takes only the nodes of one parity, so that no two arcs of a vector share a node.
func (a *Arcs[F]) Level(chunks []int32, parity int, shift uint) {
	first, step := 0, 1
	if a.Offset == 1 {
		first, step = parity, 2
	}
	tails, heads, out, back := a.Excess[first:], a.Excess[first+a.Offset:], a.Out[first:], a.Back[first+a.Offset:]
	if vectors && (step == 2 || a.Offset >= Size) {
		form := forSize[F](level32Vector, level64Vector)
		if step == 2 {
			form = forSize[F](levelPairs32Vector, levelPairs64Vector)
		}
		form(address(tails), address(heads), address(out), address(back), chunks, shift)
		return
	}
	for i := 0; i < len(chunks); {
		from, to := chunks[i], chunks[i]
		for ; i < len(chunks) && chunks[i] == to; i++ {
			to += Chunk
		}
		levelRun(step, shift, tails[from:to], heads[from:to], out[from:to], back[from:to])
	}
}

// levelRun stands apart so that its loop has all the registers.
//
//go:noinline
func levelRun[F Flow](step int, shift uint, tails, heads, out, back []F) {
	heads, out, back = heads[:len(tails)], out[:len(tails)], back[:len(tails)]
	for i := uint(0); i < uint(len(tails)); i += uint(step) {
		gap := tails[i] - heads[i]
		flow := max(min(gap-gap>>(shift&31), out[i]), -back[i])
		tails[i] -= flow
		heads[i] += flow
		out[i] -= flow
		back[i] += flow
	}
}

func chunkAt[F Flow](values []F, node int32) *[Chunk]F { return (*[Chunk]F)(values[node:]) }

func address[F Flow](values []F) unsafe.Pointer { return unsafe.Pointer(&values[0]) }

// forSize chooses between the forms for 32 and for 64 bits.
func forSize[F Flow, Form any](narrow, wide Form) Form {
	if unsafe.Sizeof(F(0)) == 4 {
		return narrow
	}
	return wide
}

// AddToBlocks adds every other value of a line, from the first and shifted right, to the values of blocks.
func AddToBlocks[F Flow](blocks, line []F, shift uint) {
	blocks, done := blocks[:(len(line)+1)/2], 0
	if vectors && len(line) >= Chunk {
		done = len(line) &^ (Chunk - 1)
		forSize[F](addToBlocks32Vector, addToBlocks64Vector)(address(blocks), address(line), done, shift)
	}
	for i := uint(done); i < uint(len(line)); i += 2 {
		blocks[i/2] += line[i] >> (shift & 31)
	}
}

// Share sends flow along the arcs of every other node of count nodes, from the first. Each sends what a value
// has lost from before to after, shifted right, or as much as there is room for. The Offset must be positive.
func (a *Arcs[F]) Share(first, count int, before, after []F, shift uint) {
	tails, heads := a.Excess[first:][:count], a.Excess[first+a.Offset:][:count]
	out, back := a.Out[first:][:count], a.Back[first+a.Offset:][:count]
	before, after, done := before[:(count+1)/2], after[:(count+1)/2], 0
	if vectors && count >= Size && (a.Offset == 1 || a.Offset >= Size) {
		form := forSize[F](share32Vector, share64Vector)
		if a.Offset == 1 {
			form = forSize[F](sharePairs32Vector, sharePairs64Vector)
		}
		done = count &^ (Size - 1)
		form(address(tails), address(heads), address(out), address(back), address(before), address(after), done, shift)
	}
	shareRest(uint(done), shift, tails, heads, out, back, before, after)
}

// shareRest stands apart for the same reason as levelRun.
//
//go:noinline
func shareRest[F Flow](from, shift uint, tails, heads, out, back, before, after []F) {
	heads, out, back, after = heads[:len(tails)], out[:len(tails)], back[:len(tails)], after[:len(before)]
	for i := from; i < uint(len(tails)); i += 2 {
		flow := max(min((before[i/2]-after[i/2])>>(shift&31), out[i]), -back[i])
		tails[i] -= flow
		heads[i] += flow
		out[i] -= flow
		back[i] += flow
	}
}
