package bridge

import (
	"slices"
	"sync"
	"time"
)

type progress struct {
	Task  string `json:"task"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// reportEvery spares the client a message for each step, and a quick call any at all.
const reportEvery = 200 * time.Millisecond

// watchers are the calls that can take long. An engine does not say whose task it reports,
// so the oldest is told: trainings take turns, and that is the one whose turn it is.
type watchers struct {
	send func(reply) error

	mu    sync.Mutex
	calls []*watcher
}

type watcher struct {
	id     int64
	told   time.Time
	prefix string // of each task
}

// add has a call told of progress until stop is called. It can put words before each task with setPrefix.
func (w *watchers) add(c *call) (setPrefix func(string), stop func()) {
	own := &watcher{id: c.id, told: time.Now()}
	w.locked(func() { w.calls = append(w.calls, own) })
	setPrefix = func(prefix string) { w.locked(func() { own.prefix = prefix }) }
	return setPrefix, func() {
		w.locked(func() { w.calls = slices.DeleteFunc(w.calls, func(other *watcher) bool { return other == own }) })
	}
}

func (w *watchers) report(task string, done, total int) {
	w.locked(func() {
		if len(w.calls) == 0 || time.Since(w.calls[0].told) < reportEvery {
			return
		}
		oldest := w.calls[0]
		oldest.told = time.Now()
		_ = w.send(reply{ID: oldest.id, Progress: &progress{oldest.prefix + task, done, total}}) // the call's end will fail too
	})
}

func (w *watchers) locked(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	work()
}
