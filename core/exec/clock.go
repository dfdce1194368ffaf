package exec

import (
	"sync"
	"time"

	"github.com/potts/potts/core/host/remote"
)

// The host's own work, which is timed beside the stages.
const (
	ReadingImages = "reading images"
	WritingLabels = "writing labels"
	Learning      = "learner"
)

// A Clock adds up where the time goes, over all threads. The zero value is ready.
type Clock struct {
	mu       sync.Mutex
	spent    map[string]time.Duration
	overhead time.Duration
}

// Add counts a call to a stage.
func (c *Clock) Add(name string, timing remote.Timing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spent == nil {
		c.spent = map[string]time.Duration{}
	}
	c.spent[name] += timing.Stage
	c.overhead += timing.Overhead
}

// Start times some of the host's own work, until stop is called.
func (c *Clock) Start(name string) (stop func()) {
	started := time.Now()
	return func() { c.Add(name, remote.Timing{Stage: time.Since(started)}) }
}

// Times is where a program's time has gone, summed over the threads.
type Times struct {
	// Stages has the time in each stage's own code by its name, and in the
	// host's "reading images", "learner" and "writing labels".
	Stages map[string]time.Duration
	// Calls is each call's time in the host, less its time in the stage.
	Calls time.Duration
}

// Times returns the times since it was last called.
func (c *Clock) Times() Times {
	c.mu.Lock()
	defer c.mu.Unlock()
	times := Times{c.spent, c.overhead}
	c.spent, c.overhead = nil, 0
	return times
}
