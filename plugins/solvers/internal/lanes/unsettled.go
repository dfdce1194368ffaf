package lanes

import "math/bits"

// Signs has a word for each chunk of a network, and one more. Bit i says that the chunk's node i is
// known to have an excess, and bit deficits+i that it is known to have a deficit. With nothing known, all are zero.
//
// Most nodes have the sign of all their neighbours, and so are settled. Without vectors it pays to look at each sign only once.
type Signs []uint64

const deficits = 32

// NewSigns returns those of a network, with nothing known. It is nil if vectors are in use, which need none.
func NewSigns(nodes int) Signs {
	if vectors {
		return nil
	}
	return make(Signs, nodes/Chunk+2)
}

// NoteSigns records the signs of some chunks. They must be forgotten before any excess changes.
func NoteSigns[F Flow](s Signs, excess []F, chunks []int32) {
	for _, node := range chunks {
		var positive, negative uint64
		values := chunkAt(excess, node)
		for i := Chunk - 4; i >= 0; i -= 4 {
			a, b, c, d := int64(values[i]), int64(values[i+1]), int64(values[i+2]), int64(values[i+3])
			positive, negative = positive<<4|signBits(-a, -b, -c, -d), negative<<4|signBits(a, b, c, d)
		}
		s[node/Chunk] = positive | negative<<deficits
	}
}

func signBits(a, b, c, d int64) uint64 { return uint64(-(a>>63 + 2*(b>>63) + 4*(c>>63+2*(d>>63)))) }

// Forget undoes [NoteSigns].
func (s Signs) Forget(chunks []int32) {
	for _, node := range chunks {
		s[node/Chunk] = 0
	}
}

// unlike has the bit of each of a chunk's nodes that has a sign which the node at an offset is not known to share.
func (s Signs) unlike(node int32, offset int) uint16 {
	head := uint(int(node) + offset)
	differ := s[uint(node)/Chunk] &^ ((s[head/Chunk] | s[head/Chunk+1]<<Chunk) >> (head % Chunk))
	return uint16(differ | differ>>deficits)
}

// Doubtful is like [Arcs.Unsettled], but takes every arc to have room. That is much quicker, and nearly right before levelling.
func (s Signs) Doubtful(masks []uint16, chunks []int32, offset int) {
	masks = masks[:len(chunks)]
	for at, node := range chunks {
		masks[at] |= s.unlike(node, offset)
	}
}

// Unsettled sets, in a mask for each chunk, the bit of each node that has an excess and room to send it
// to a head that has none, or has a deficit and room to be sent flow by a head that has none.
// The signs of these chunks must have been noted.
func (a *Arcs[F]) Unsettled(masks []uint16, chunks []int32, signs Signs) {
	masks = masks[:len(chunks)]
	if vectors {
		forSize[F](unsettled32Vector, unsettled64Vector)(masks, address(a.Excess), address(a.Out), address(a.Back), chunks, a.Offset)
		return
	}
	for at, node := range chunks {
		if doubtful := signs.unlike(node, a.Offset) &^ masks[at]; doubtful != 0 {
			masks[at] |= a.unsettledAmong(node, doubtful)
		}
	}
}

func (a *Arcs[F]) unsettledAmong(node int32, doubtful uint16) (mask uint16) {
	head := node + int32(a.Offset)
	tails, heads, out, back := chunkAt(a.Excess, node), chunkAt(a.Excess, head), chunkAt(a.Out, node), chunkAt(a.Back, head)
	for ; doubtful != 0; doubtful &= doubtful - 1 {
		i := bits.TrailingZeros16(doubtful) % Chunk
		signs := -tails[i]&^-heads[i]&-out[i] | tails[i]&^heads[i]&-back[i]
		mask |= doubtful & -doubtful & uint16(int64(signs)>>63)
	}
	return mask
}
