package arena

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// populated is the end of the highest block that this process has populated.
var populated atomic.Int64

// Populate maps a block's pages in one call if they may be new to this process,
// which is cheaper than a fault for each.
func Populate(memory []byte, block Block) {
	if from := max(int(populated.Load()), block.Offset); from < block.End() {
		populated.Store(int64(block.End()))
		_ = unix.Madvise(memory[from&^(os.Getpagesize()-1):block.End()], unix.MADV_POPULATE_WRITE) // before Linux 5.14 the faults do it
	}
}
