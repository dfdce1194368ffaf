package limits

import "fmt"

// What a run needs, as measured on the shipped pipelines, with a margin.
const (
	processes = 7 // the host and the bundled plugins
	// spareThreads is how many threads a Go program has beyond one for each processor.
	spareThreads = 10
	// filesAtRest are the pipes and sockets to the plugins, and the outputs.
	filesAtRest, filesPerProcessor = 48, 4
)

// Check refuses limits on open files and threads under which a run on that many processors could fail.
func Check(processors int) error {
	const fewer = ", or use fewer --threads"
	// Files come first, because the other checks open some.
	if most, limited := openFiles.limit(); limited && most < filesAtRest+filesPerProcessor*processors {
		return openFiles.tooLow(filesAtRest+filesPerProcessor*processors, "")
	}
	most, limited := threads.limit()
	needed := processes * (processors + spareThreads)
	if !limited || most-threadsOfAllUsers() >= needed { // which spares most runs the slower count
		return nil
	}
	needed += threadsOfThisUser()
	switch {
	case most >= needed:
		return nil
	case processors > 1:
		return threads.tooLow(needed, fewer)
	default:
		return threads.tooLow(needed, "")
	}
}

// A limit on address space holds for each process alone, and each has its own
// heap and maps all of the shared memory. Either may come near the whole
// budget, and neither is packed tight, so each gets a quarter more than that.
const spacePerBudget = 2.5

// freeSpace is the address space that the runtime and its threads leave.
func freeSpace(processors int) (bytes int, limited bool) {
	most, limited := addressSpace.limit()
	if !limited {
		return 0, false
	}
	used, running := ownSize()
	return most - used - max(0, processors+spareThreads-running)*threadSpace, true
}

// A Budget is the memory that a run may use.
type Budget struct {
	Bytes, Least int
	Chosen       bool // by the user, so that it must not be lowered
}

// Fit returns the budget's bytes, or fewer if a limit on address space leaves no room for them.
func (b Budget) Fit(processors int) (int, error) {
	free, limited := freeSpace(processors)
	const megabyte = 1_000_000
	room := int(float64(free)/spacePerBudget) / megabyte * megabyte
	switch {
	case !limited || room >= b.Bytes:
		return b.Bytes, nil
	case !b.Chosen && room >= b.Least:
		return room, nil
	case !b.Chosen:
		return 0, addressSpace.tooLow(spaceFor(b.Least, processors), "")
	case room >= b.Least:
		return 0, addressSpace.tooLow(spaceFor(b.Bytes, processors), fmt.Sprintf(", or give --memory %dMB", b.safely(room)/megabyte))
	default:
		return 0, addressSpace.tooLow(spaceFor(b.Bytes, processors), "")
	}
}

// safely is a little less than the room found, which differs from run to run.
func (b Budget) safely(room int) int { return max(room-40<<20, b.Least) }

// spaceFor is a limit on address space that surely leaves room for a budget.
func spaceFor(budget, processors int) int {
	const runtimeSpace = 1400 << 20 // under a lower limit the runtime takes less, so it cannot be measured there
	return runtimeSpace + (processors+spareThreads)*threadSpace + int(spacePerBudget*float64(budget))
}

// SharedSpace is how much address space the shared memory may take, if that is limited.
func SharedSpace(processors int) (bytes int, limited bool) {
	free, limited := freeSpace(processors)
	return free / 2, limited
}

// PluginEnvironment has the variables that keep a plugin's own use of address space small, if that is limited.
func PluginEnvironment() []string {
	if _, limited := addressSpace.limit(); limited {
		return []string{"MALLOC_ARENA_MAX=1"} // glibc otherwise reserves 64 MB for each thread
	}
	return nil
}
