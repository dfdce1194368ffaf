package problem

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
)

// Evidence gives some nodes their labels. A grid's nodes are numbered row by row, from 0.
type Evidence map[int]int

// ReadEvidence reads a UAI evidence file.
func ReadEvidence(path string) (Evidence, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	evidence, err := decodeEvidence(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return evidence, nil
}

// decodeEvidence reads the number of observed variables, and then each one and its state. In the format
// of 2010 the number of samples comes first, so that one sample has an even number of words, and not an odd one.
func decodeEvidence(r io.Reader) (Evidence, error) {
	var numbers []int
	w := newWords(r)
	for len(numbers) <= 2*MaxNodes+2 && w.more() {
		numbers = append(numbers, w.whole("a count, a variable or a state", 0, MaxNodes))
	}
	if w.err != nil {
		return nil, w.err
	}
	if len(numbers)%2 == 0 && len(numbers) > 0 && numbers[0] == 1 {
		numbers = numbers[1:]
	}
	if len(numbers) == 0 || len(numbers) != 1+2*numbers[0] {
		return nil, fmt.Errorf("its %d numbers are not one sample of evidence: give the number of observed variables, and then each variable and its state", len(numbers))
	}
	evidence := Evidence{}
	for pair := range slices.Chunk(numbers[1:], 2) {
		if earlier, seen := evidence[pair[0]]; seen && earlier != pair[1] {
			return nil, fmt.Errorf("it gives variable %d both state %d and state %d", pair[0], earlier, pair[1])
		}
		evidence[pair[0]] = pair[1]
	}
	return evidence, nil
}

func (e Evidence) check(p *Problem) error {
	for _, node := range slices.Sorted(maps.Keys(e)) {
		if node < 0 || node >= p.size.nodes {
			return fmt.Errorf("the evidence is about node %d, but the nodes are 0 to %d", node, p.size.nodes-1)
		}
		if e[node] < 0 || e[node] >= p.states(node) {
			return fmt.Errorf("the evidence gives node %d the label %d, but its labels are 0 to %d", node, e[node], p.states(node)-1)
		}
	}
	return nil
}

// impose forbids each observed node its other labels.
func (e Evidence) impose(l *loaded) {
	for node, observed := range e {
		for label := range l.States(node) {
			if label != observed {
				l.unary.values[l.Offset(node)+label] = float32(math.Inf(1))
			}
		}
	}
}

func (e Evidence) holdsIn(labels []int32) bool {
	for node, observed := range e {
		if int(labels[node]) != observed {
			return false
		}
	}
	return true
}
