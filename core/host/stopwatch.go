package host

import (
	"sync"
	"time"
)

// A stopwatch measures the time covered by spans that may overlap.
type stopwatch struct {
	mu      sync.Mutex
	open    int
	since   time.Time
	elapsed time.Duration
}

func (s *stopwatch) start() (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == 0 {
		s.since = time.Now()
	}
	s.open++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open--
		if s.open == 0 {
			s.elapsed += time.Since(s.since)
		}
	}
}

func (s *stopwatch) total() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.elapsed
}
