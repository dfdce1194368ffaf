package trees

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/parallel"
)

// Targets are what a tree is fitted to: for each row from First on, a vector of
// Outputs numbers, then a weight, then a count.
//
// A split is chosen to maximise |Σ vector|² / (Σ weight + ridge), summed over
// its two sides. For one-hot vectors that is the Gini criterion, and for
// gradients weighted by their curvature it is the gain of a Newton step.
type Targets struct {
	Outputs int
	First   int
	Values  []float32

	zeros []uint8 // a key for each row
}

// NewTargets returns zeroed targets for a number of rows.
func NewTargets(outputs, rows int) Targets {
	return Targets{Outputs: outputs, Values: make([]float32, rows*Padded(outputs+2)), zeros: make([]uint8, rows)}
}

// Width is the distance between the targets of consecutive rows.
func (t *Targets) Width() int { return Padded(t.Outputs + 2) }

// Vector is the vector of the i-th row from First.
func (t *Targets) Vector(i int) []float32 { return t.Values[i*t.Width():][:t.Outputs] }

// Weigh sets the weight and the count of the i-th row from First.
func (t *Targets) Weigh(i int, weight, count float32) {
	row := t.Values[i*t.Width()+t.Outputs:]
	row[0], row[1] = weight, count
}

// Sum adds up the vectors of the listed rows.
func (t *Targets) Sum(rows []int32) []float32 {
	sum := make([]float32, t.Width())
	scatter(&addition{sum, t.Values, len(sum), rows, t.zeros})
	return sum[:t.Outputs]
}

// A Grower grows trees on a table, level by level.
type Grower struct {
	Table   *Table
	Threads int

	Depth   int     // the most splits above a leaf
	Leaves  int     // the most in a tree; 0 for any number
	MinLeaf int     // the least count of a leaf
	Ridge   float32 // see [Targets]
	Tries   int     // features drawn for each node
	Cuts    int     // thresholds drawn for each of those; 0 tries all
	Sample  int     // the most rows that a node's search looks at; 0 for all

	// SameTries makes the nodes of a level draw the same features, whose
	// columns then stay in the cache.
	SameTries bool
	// Features are those that are drawn from; nil for all.
	Features []int32
}

// A pending node has its rows, counted from the targets' first, and as yet no split.
type pending struct {
	node int
	rows []int32
}

// Grow fits a tree to the listed rows, which are counted from the targets' first
// and get reordered. fill sets the Outputs values of a leaf from its rows.
func (g *Grower) Grow(targets *Targets, rows []int32, random *rand.Rand, fill func(value []float32, rows []int32)) Tree {
	tree := Tree{Nodes: make([]Node, 1)}
	searches := make([]search, max(g.Threads, 1))
	for i := range searches {
		searches[i] = newSearch(g, targets)
	}
	var leaves []pending
	level := []pending{{0, rows}}
	for tree.Depth < g.Depth {
		splits := g.chooseSplits(level, searches, random)
		if g.Leaves > 0 {
			keepBest(splits, g.Leaves-len(leaves)-len(level))
		}
		lefts := make([]int, len(level))
		parallel.For(g.Threads, len(level), func(worker, i int) {
			if splits[i].gain > 0 {
				lefts[i] = searches[worker].partition(level[i].rows, splits[i])
			}
		})
		var next []pending
		for i, p := range level {
			if splits[i].gain <= 0 {
				leaves = append(leaves, p)
				continue
			}
			s, left := splits[i], len(tree.Nodes)
			tree.Nodes[p.node] = Node{Feature: s.feature, Threshold: g.Table.edges[s.feature][s.bin], Left: int32(left)}
			tree.Nodes = append(tree.Nodes, Node{}, Node{})
			next = append(next, pending{left, p.rows[:lefts[i]]}, pending{left + 1, p.rows[lefts[i]:]})
		}
		level = next
		if len(level) == 0 {
			break
		}
		tree.Depth++
	}
	leaves = append(leaves, level...)
	width := Padded(targets.Outputs)
	tree.Values = make([]float32, len(leaves)*width)
	parallel.For(g.Threads, len(leaves), func(_, i int) {
		p := leaves[i]
		tree.Nodes[p.node] = Node{Threshold: float32(math.Inf(1)), Left: int32(p.node), Leaf: int32(i)}
		fill(tree.Values[i*width:][:targets.Outputs], p.rows)
	})
	return tree
}

// keepBest cancels all but the count splits that gain most.
func keepBest(splits []split, count int) {
	order := make([]*split, len(splits))
	for i := range splits {
		order[i] = &splits[i]
	}
	slices.SortStableFunc(order, func(a, b *split) int { return cmp.Compare(b.gain, a.gain) })
	for _, s := range order[min(count, len(order)):] {
		s.gain = 0
	}
}

// chooseSplits finds the best split of each node. A level of few nodes is cut
// into more jobs, each with a share of the features, to keep the threads busy.
func (g *Grower) chooseSplits(level []pending, searches []search, random *rand.Rand) []split {
	const leastJobs = 16
	features := slices.Clone(g.Features)
	if features == nil {
		features = make([]int32, g.Table.Features())
		for f := range features {
			features[f] = int32(f)
		}
	}
	tries := min(g.Tries, len(features))
	shares := min(tries, (leastJobs+len(level)-1)/len(level))
	drawn := make([]int32, 0, len(level)*tries)
	for i := range level {
		if i == 0 || !g.SameTries {
			for j := range tries {
				other := j + random.IntN(len(features)-j)
				features[j], features[other] = features[other], features[j]
			}
		}
		drawn = append(drawn, features[:tries]...)
	}
	seed := random.Uint64()
	found := make([]split, len(level)*shares)
	parallel.For(g.Threads, len(found), func(worker, job int) {
		i, share := job/shares, job%shares
		mine := drawn[i*tries:][share*tries/shares : (share+1)*tries/shares]
		found[job] = searches[worker].best(level[i].rows, mine, rand.NewPCG(seed, uint64(job)))
	})
	best := make([]split, len(level))
	for job, s := range found {
		if s.gain > best[job/shares].gain {
			best[job/shares] = s
		}
	}
	return best
}
