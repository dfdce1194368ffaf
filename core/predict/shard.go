package predict

import (
	"errors"
	"fmt"

	"github.com/potts/potts/core/dataset"
)

// A Shard is the Index-th of Count equal shares of the inputs, from 1. The zero Shard is all of them.
type Shard struct{ Index, Count int }

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set reads a shard from a flag such as 3/10.
func (s *Shard) Set(text string) error {
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count); err != nil || s.String() != text || !s.isInRange() {
		return errors.New("write I/N with I from 1 to N, such as 3/10")
	}
	return nil
}

func (s Shard) isInRange() bool { return 1 <= s.Index && s.Index <= s.Count }

// Type names the flag's value in usage messages.
func (*Shard) Type() string { return "I/N" }

// of deals the examples out in turn, which balances folders of unlike images.
func (s Shard) of(examples []*dataset.Example) []*dataset.Example {
	if s.Count == 0 {
		return examples
	}
	var share []*dataset.Example
	for i := s.Index - 1; i < len(examples); i += s.Count {
		share = append(share, examples[i])
	}
	return share
}
