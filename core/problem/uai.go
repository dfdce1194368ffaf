package problem

import (
	"fmt"
	"io"
	"strings"
)

// openUAI reads the structure of a Markov or Bayesian network.
// Its slices grow only as the file proves to have the words for them.
func openUAI(r io.Reader, maxCosts int) (*Problem, error) {
	w, s := newWords(r), &structure{}
	if w.next("the word MARKOV") {
		if kind := strings.ToUpper(string(w.word)); kind != "MARKOV" && kind != "BAYES" {
			return nil, fmt.Errorf("it is neither an .npz file nor a UAI model: it starts with %.20q, not MARKOV", w.word)
		}
	}
	s.readVariables(w, maxCosts)
	s.readScopes(w, maxCosts)
	if len(s.scopes) == 0 {
		s.expectEnd(w)
	}
	if w.err != nil {
		return nil, w.err
	}
	return s.problem(func(factor int, table []float64) error {
		s.readTable(w, factor, table)
		return w.err
	}), nil
}

func (s *structure) readVariables(w *words, maxCosts int) {
	variables, total := w.count("the number of variables", 1, MaxNodes), 0
	for w.err == nil && len(s.states) < variables {
		states := w.count("a variable's number of states", 1, MaxStates)
		s.states = append(s.states, int32(states))
		total += states
		if total > maxCosts {
			w.fail("the variables have more than %d states in all, which is the limit", maxCosts)
		}
	}
}

// maxScope is the most variables that a factor may name. Only with variables of one state can a table hold even 30.
const maxScope = 1 << 10

func (s *structure) readScopes(w *words, maxCosts int) {
	factors, total := w.count("the number of factors", 0, maxCosts), 0
	for w.err == nil && len(s.scopes) < factors {
		scope := make([]int32, w.count("a factor's number of variables", 0, maxScope))
		for i := range scope {
			scope[i] = int32(w.count("a factor's variable", 0, len(s.states)-1))
		}
		s.scopes = append(s.scopes, scope)
		total += s.tableLength(scope)
		if total > maxCosts {
			w.fail("the factors have more than %d values in all, which is the limit", maxCosts)
		}
	}
}

func (s *structure) readTable(w *words, factor int, table []float64) {
	if given := w.count("a factor's number of values", 0, MaxCosts); given != len(table) {
		w.fail("factor %d (counting from 0) has %d values, but its variables' states make %d", factor, given, len(table))
	}
	for i := 0; i < len(table) && w.err == nil; i++ {
		table[i] = w.cost()
	}
	if factor == len(s.scopes)-1 {
		s.expectEnd(w)
	}
}

func (s *structure) expectEnd(w *words) {
	if w.more() {
		w.fail("%.40q follows the last of the %d factors; is their number right?", w.word, len(s.scopes))
	}
}
