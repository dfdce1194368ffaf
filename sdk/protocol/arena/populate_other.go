//go:build !linux

package arena

// Populate leaves it to page faults to map a block.
func Populate([]byte, Block) {}
