package problem

import (
	"fmt"
	"io"
	"strings"
)

// openUAI reads the structure of a Markov or Bayesian network whose factors have at most two
// variables. Its slices grow only as the file proves to have the words for them.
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

func (s *structure) readScopes(w *words, maxCosts int) {
	factors, total := w.count("the number of factors", 0, maxCosts), 0
	for w.err == nil && len(s.scopes) < factors {
		nodes := scope{absent, absent}
		variables := w.count("a factor's number of variables", 0, MaxNodes)
		if variables > len(nodes) {
			w.fail("factor %d (counting from 0) is over %d variables, and potts solves only factors over one or two; "+
				"replace it by a new variable with a state for each of its entries, joined to each of the %[2]d", len(s.scopes), variables)
			return
		}
		for i := range variables {
			nodes[i] = int32(w.count("a factor's variable", 0, len(s.states)-1))
		}
		s.scopes = append(s.scopes, nodes)
		total += s.tableLength(nodes)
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
