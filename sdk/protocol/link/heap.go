package link

// HeapFloorVariable tells a plugin its heap floor, in bytes.
const HeapFloorVariable = "POTTS_HEAP_FLOOR"

// HeapFloor is how much garbage each process may keep, given the memory budget of
// all, or 0 for none. Six processes then keep at most a tenth of the budget.
func HeapFloor(budget int) int {
	const ample, share = 48 << 20, 64 // a higher floor than ample saves no more time
	if budget <= 0 {
		return ample
	}
	return min(ample, budget/share)
}

// ballast is never touched, so it takes no memory.
var ballast []byte

// RaiseHeapFloor makes the collector wait for that many bytes of garbage. Tensors
// live outside the heap, which is then so small that the messages of a single call
// would start a collection. Only a program's first call has an effect.
func RaiseHeapFloor(bytes int) {
	if ballast == nil && bytes > 0 {
		ballast = make([]byte, bytes)
		preferHugePages(2 * bytes)
	}
}
