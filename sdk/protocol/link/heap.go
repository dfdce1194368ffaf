package link

import "runtime/debug"

// BudgetVariable tells a plugin the memory budget of all processes together, in bytes.
const BudgetVariable = "POTTS_BUDGET"

// garbagePercent is how far a heap outgrows what it holds. It is mostly large
// arrays without pointers, which are cheap to collect and dear to keep.
const garbagePercent = 25

// ballast is never touched, so it takes no memory.
var ballast []byte

// TuneHeap sets the collector for one process of a job with that budget. Only a program's first call has an effect.
//
// Tensors live outside the heap, which can be so small that the messages of a single call would start
// a collection. So it may always hold some garbage: in all processes together, under a tenth of the budget.
func TuneHeap(budget int) {
	const ample, share = 32 << 20, 96 // more than ample saves no more time
	if ballast != nil {
		return
	}
	garbage := min(ample, budget/share)
	debug.SetGCPercent(-1) // each of these allocations would start a collection, and so delay the program's start
	defer debug.SetGCPercent(garbagePercent)
	ballast = make([]byte, garbage*100/garbagePercent)
	preferHugePages(2 * garbage)
}
