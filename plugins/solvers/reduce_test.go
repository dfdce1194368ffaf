package solvers

import (
	"testing"

	"github.com/potts/potts/sdk/energy"
)

// A chain that hangs from one set has no cycle once the set is a node, so passing messages is exact.
func TestMessagesThroughATableOverASetAreExact(t *testing.T) {
	for _, edges := range []string{"potts", "tables"} {
		f := family{"forest", "several", edges, "plain"}
		for seed := range uint64(seeds) {
			p := f.problem(seed)
			leaves := &energy.Sets{}
			leaves.Add(int32(p.Nodes), 0, int32(p.Nodes+1))
			p.Nodes += 2
			p.Terms[0].Values = append(p.Terms[0].Values, make([]float32, 2*p.Classes)...)
			table := make([]float32, leaves.Length(p.Graph, energy.SetTables))
			for i := range table {
				table[i] = float32(i*i%11) / 4
			}
			p.Terms = append(p.Terms, energy.Term{Form: energy.SetTables, Sets: leaves, Values: table})
			want := bruteForce(p, p.Energy)
			for _, e := range entrants {
				if e.name != "bp" {
					continue
				}
				if fault := e.fault(f, p, want); fault != "" {
					t.Errorf("%v, seed %d: %s", f, seed, fault)
				}
			}
		}
	}
}
