package remote

import (
	"math"
	"sync/atomic"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// rooms are the blocks that one call may write its answer to.
type rooms struct {
	scope  *arena.Scope
	blocks []arena.Block
	used   []int // bytes of each, up to the end of the last array seen there
	total  int

	poisoned []byte // the arena's memory, if rooms are to be filled with NaN
}

// mostSpare bounds the room given beyond what was asked for.
const mostSpare = 32 << 20

// grant adds a room of size bytes.
func (r *rooms) grant(size int) (*protocol.Array, error) {
	block, err := r.scope.Allocate(size)
	if err != nil {
		return nil, err
	}
	if r.poisoned != nil {
		for i := block.Offset; i < block.End(); i++ {
			r.poisoned[i] = 0xff // in floats of any width
		}
	}
	r.blocks, r.used, r.total = append(r.blocks, block), append(r.used, 0), r.total+block.Size
	return &protocol.Array{Offset: uint64(block.Offset), Length: uint64(block.Size)}, nil
}

// answer grants what a plugin needs, and enough more that it seldom asks again.
func (r *rooms) answer(need uint64, examples int) (*protocol.Array, error) {
	size := int(min(need, math.MaxInt64>>16))
	return r.grant(size + min(max(size*(examples-1), min(r.total, size*examples)), mostSpare))
}

// hold reports whether an array of the reply lies in a room, and marks it used.
func (r *rooms) hold(array arena.Block) bool {
	for i, room := range r.blocks {
		if room.Holds(array) {
			r.used[i] = max(r.used[i], array.End()-room.Offset)
			return true
		}
	}
	return false
}

// trim gives back what the reply does not use, and returns the bytes that it does.
func (r *rooms) trim() (used int) {
	for i, room := range r.blocks {
		r.scope.Shrink(room, r.used[i])
		used += arena.Round(r.used[i])
	}
	return used
}

// A roomGuess remembers the bytes that a stage last wrote for each pixel, so
// that most calls start with room enough.
type roomGuess struct{ perPixel atomic.Uint64 }

func (g *roomGuess) size(pixels, examples int) int {
	return int(math.Float64frombits(g.perPixel.Load())*float64(pixels)*1.05) + 4096*examples
}

func (g *roomGuess) learn(used, pixels int) {
	g.perPixel.Store(math.Float64bits(float64(used) / float64(max(pixels, 1))))
}

type roomGuesses struct{ forward, backward roomGuess }
