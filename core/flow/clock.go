package flow

import (
	"sync"
	"time"

	"github.com/potts/potts/core/host/remote"
)

// The host's own work, which is timed beside the stages.
const (
	ReadingImages = "reading images"
	WritingLabels = "writing labels"
	learning      = "learner"
)

// A clock adds up where the time goes, over all threads.
type clock struct {
	mu       sync.Mutex
	spent    map[string]time.Duration
	overhead time.Duration
}

func (c *clock) add(name string, timing remote.Timing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spent == nil {
		c.spent = map[string]time.Duration{}
	}
	c.spent[name] += timing.Stage
	c.overhead += timing.Overhead
}

// start times some of the host's own work, until stop is called.
func (c *clock) start(name string) (stop func()) {
	started := time.Now()
	return func() { c.add(name, remote.Timing{Stage: time.Since(started)}) }
}

// Times is where a flow's time has gone, summed over the threads.
type Times struct {
	// Stages has the time in each stage's own code by its name, and in the
	// host's "reading images", "learner" and "writing labels".
	Stages map[string]time.Duration
	// Calls is each call's time in the host, less its time in the stage.
	Calls time.Duration
}

// Times returns the times since it was last called.
func (f *Flow) Times() Times {
	c := &f.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	times := Times{c.spent, c.overhead}
	c.spent, c.overhead = nil, 0
	return times
}
