package paint

import (
	"context"
	"image"
	"sync"
)

// A state is all that changes while a folder is painted, but for the masks. What it points to is never changed.
type state struct {
	revision         int // counts the changes of masks and classes
	classes          classes
	canUndo, canRedo bool
	last             touch
	presses          int // counts the signs that a stroke is being drawn

	recipe *recipe
	setup  *setup // nil until the first recipe has been read

	sketch, full attempt
	shown        *trained // the model whose labels the page shows
	models       int      // counts those that have been shown
	scores       []float64
	training     progress // of the user's pipeline
	job          *job
	labelling    progress // of the job
}

// A touch is where a stroke was made.
type touch struct {
	picture *picture
	area    image.Rectangle
}

// An attempt is the outcome of a training.
type attempt struct {
	revision int
	setup    *setup
	model    *trained // nil if it failed, or if there is nothing to learn from
	err      error
}

type progress struct {
	Task  string `json:"task"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

func (s state) sketchIsCurrent() bool { return s.sketch.revision == s.revision }

func (s state) fullIsCurrent() bool {
	return s.setup != nil && s.setup.recipe == s.recipe && s.full.setup == s.setup && s.full.revision == s.revision
}

// A board holds the state, for any number of goroutines to read, change and wait on.
type board struct {
	mu      sync.Mutex
	state   state
	changed chan struct{} // closed by the next change
}

func newBoard(first state) *board { return &board{state: first, changed: make(chan struct{})} }

func (b *board) watch() (state, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state, b.changed
}

func (b *board) read() state {
	s, _ := b.watch()
	return s
}

func (b *board) update(change func(*state)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.state)
	close(b.changed)
	b.changed = make(chan struct{})
}

// await returns the first state that is as wanted.
func (b *board) await(ctx context.Context, wanted func(state) bool) (state, error) {
	for {
		s, changed := b.watch()
		if wanted(s) {
			return s, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return s, ctx.Err()
		}
	}
}

// follow does work for the present state, and again whenever that has become stale, until ctx ends.
// Stale work is cancelled.
func (b *board) follow(ctx context.Context, stale func(then, now state) bool, work func(context.Context, state)) {
	for ctx.Err() == nil {
		round, cancel := context.WithCancel(ctx)
		then := b.read()
		go func() {
			defer cancel()
			_, _ = b.await(round, func(now state) bool { return stale(then, now) }) // either way the round is over
		}()
		work(round, then)
		<-round.Done()
	}
}
