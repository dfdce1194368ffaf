package problem

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/potts/potts/sdk/energy"
)

// A scope is a factor's variables, the second of which varies faster in its table.
type scope [2]int32

// absent fills the scope of a factor over fewer than two variables, from the end.
const absent = -1

// A uaiModel is a UAI file as written. Its slices grow only as the file proves to
// have the words for them.
type uaiModel struct {
	states []int32
	scopes []scope
	costs  []float64 // table after table
}

// readUAI reads a Markov or Bayesian network whose factors have at most two variables.
func readUAI(r io.Reader, maxCosts int) (*File, error) {
	w, m := newWords(r), &uaiModel{}
	if w.next("the word MARKOV") {
		if kind := strings.ToUpper(string(w.word)); kind != "MARKOV" && kind != "BAYES" {
			return nil, fmt.Errorf("it is neither an .npz file nor a UAI model: it starts with %.20q, not MARKOV", w.word)
		}
	}
	m.readVariables(w, maxCosts)
	m.readScopes(w, maxCosts)
	m.readTables(w)
	if w.more() {
		w.fail("%.40q follows the last of the %d factors; is their number right?", w.word, len(m.scopes))
	}
	if w.err != nil {
		return nil, w.err
	}
	return m.assemble(), nil
}

func (m *uaiModel) readVariables(w *words, maxCosts int) {
	variables, total := w.count("the number of variables", 1, MaxNodes), 0
	for w.err == nil && len(m.states) < variables {
		states := w.count("a variable's number of states", 1, MaxStates)
		m.states = append(m.states, int32(states))
		if total += states; total > maxCosts {
			w.fail("the variables have more than %d states in all, which is the limit", maxCosts)
		}
	}
}

func (m *uaiModel) readScopes(w *words, maxCosts int) {
	factors, total := w.count("the number of factors", 0, maxCosts), 0
	for w.err == nil && len(m.scopes) < factors {
		s := scope{absent, absent}
		size := w.count("a factor's number of variables", 0, MaxNodes)
		if size > len(s) {
			w.fail("factor %d (counting from 0) is over %d variables, and potts solves only factors over one or two; "+
				"replace it by a new variable with a state for each of its entries, joined to each of the %[2]d", len(m.scopes), size)
			return
		}
		for i := range size {
			s[i] = int32(w.count("a factor's variable", 0, len(m.states)-1))
		}
		m.scopes = append(m.scopes, s)
		if total += m.size(s[0]) * m.size(s[1]); total > maxCosts {
			w.fail("the factors have more than %d values in all, which is the limit", maxCosts)
		}
	}
}

func (m *uaiModel) size(variable int32) int {
	if variable == absent {
		return 1
	}
	return int(m.states[variable])
}

func (m *uaiModel) readTables(w *words) {
	for i, s := range m.scopes {
		size := m.size(s[0]) * m.size(s[1])
		if given := w.count("a factor's number of values", 0, MaxCosts); given != size {
			w.fail("factor %d (counting from 0) has %d values, but its variables' states make %d", i, given, size)
		}
		for ; size > 0 && w.err == nil; size-- {
			m.costs = append(m.costs, w.cost())
		}
		if w.err != nil {
			return
		}
	}
}

// assemble sums the factors into one table for each variable and each joined pair.
func (m *uaiModel) assemble() *File {
	g := m.graph()
	f := &File{Graph: g, Shape: []int{g.Nodes}, pairForm: energy.EdgeTables, perNat: 1}
	edgeOf := map[energy.Edge]int{}
	for _, s := range m.scopes {
		if e := s.edge(); s[1] != absent && e.From != e.To {
			if _, known := edgeOf[e]; !known {
				edgeOf[e], g.Edges = len(g.Edges), append(g.Edges, e)
			}
		}
	}
	offsets := g.EdgeOffsets()
	unary, pair := make([]float64, g.Offset(g.Nodes)), make([]float64, offsets[len(g.Edges)])
	rest := m.costs
	for _, s := range m.scopes {
		rows, cols := m.size(s[0]), m.size(s[1])
		for i, cost := range rest[:rows*cols] {
			switch row, col := i/cols, i%cols; {
			case s[0] == absent:
				f.constant += cost
			case s[1] == absent || s[0] == s[1] && row == col:
				unary[g.Offset(int(s[0]))+row] += cost
			case s[0] < s[1]:
				pair[offsets[edgeOf[s.edge()]]+i] += cost
			case s[0] > s[1]:
				pair[offsets[edgeOf[s.edge()]]+col*rows+row] += cost
			}
		}
		rest = rest[rows*cols:]
	}
	f.unary = lowerTables(unary, g.Nodes, g.Offset)
	f.pair = lowerTables(pair, len(g.Edges), func(edge int) int { return offsets[edge] })
	return f
}

func (s scope) edge() energy.Edge { return energy.Edge{From: min(s[0], s[1]), To: max(s[0], s[1])} }

// graph has the variables, and as yet no edges.
func (m *uaiModel) graph() *energy.Graph {
	g := &energy.Graph{Nodes: len(m.states), Classes: int(slices.Max(m.states))}
	if int(slices.Min(m.states)) < g.Classes {
		g.First = make([]int32, g.Nodes+1)
		for node, states := range m.states {
			g.First[node+1] = g.First[node] + states
		}
	}
	return g
}

func lowerTables(values []float64, tables int, start func(table int) int) costs {
	var offset float64
	for i := range tables {
		table := values[start(i):start(i+1)]
		offset += lower(table, table)
	}
	return newCosts(values, offset)
}
