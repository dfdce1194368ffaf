package launch

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	keptBytes = 1 << 16
	keptLines = 20
	lineWidth = 300
)

// A tail keeps the end of what a plugin prints, in bounded memory.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*keptBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-keptBytes:]...)
	}
	return len(p), nil
}

// crash matches the first line of the Go runtime's report, which says more than its last.
var crash = regexp.MustCompile(`(?m)^(panic: |fatal error: |runtime(/cgo)?: )`)

// lines returns the last few lines, safe to show on a terminal.
func (t *tail) lines() []string {
	t.mu.Lock()
	text := strings.TrimSpace(string(t.kept))
	t.mu.Unlock()
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	first := max(0, len(lines)-keptLines)
	if at := crash.FindStringIndex(text); at != nil {
		first = min(first, strings.Count(text[:at[0]], "\n"))
	}
	lines = lines[first:min(first+keptLines, len(lines))]
	for i, line := range lines {
		lines[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\t' {
				return -1
			}
			return r
		}, line[:min(len(line), lineWidth)])
	}
	return lines
}

// handshakeLine matches go-plugin's handshake line, and captures the protocol's version.
var handshakeLine = regexp.MustCompile(`1\|(\d+)\|(?:unix|tcp)\|.*\n`)

// A handshakeFilter picks the handshake out of a plugin's output, so that it
// does not matter what else is printed, or when.
type handshakeFilter struct {
	found   func(handshake []byte, version string) // nil once it has been called
	rest    io.Writer
	partial []byte
}

func (s *handshakeFilter) Write(p []byte) (int, error) {
	if s.found == nil {
		return s.rest.Write(p)
	}
	text := append(s.partial, p...)
	if at := handshakeLine.FindSubmatchIndex(text); at != nil {
		s.found(text[at[0]:at[1]], string(text[at[2]:at[3]]))
		s.found, s.partial = nil, nil
		_, err := s.rest.Write(append(text[:at[0]:at[0]], text[at[1]:]...))
		return len(p), err
	}
	settled := max(bytes.LastIndexByte(text, '\n')+1, len(text)-keptBytes)
	s.partial = text[settled:]
	_, err := s.rest.Write(text[:settled])
	return len(p), err
}
