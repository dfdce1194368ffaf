package launch

// ballast is never touched, so it takes no memory.
var ballast []byte

// RaiseHeapFloor makes the collector wait for some tens of megabytes of garbage.
// Tensors live outside the heap, which is then so small that the messages of a
// single call would start a collection.
func RaiseHeapFloor() {
	if ballast == nil {
		ballast = make([]byte, 48<<20)
		preferHugePages(2 * len(ballast))
	}
}
