package trees

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
)

const (
	// sweptLeaves is the most leaves that a tree may have for its ensemble to be swept, which is several times as fast as walking it.
	sweptLeaves = 256
	// sweptRows is how many rows are swept at once.
	sweptRows = 256
)

// A sweep is an ensemble of small trees, laid out to try every split on many rows at once. That is more comparisons
// than walking makes, but values are first replaced by their bins, so 16 or 32 go in an instruction, and none waits for another.
//
// A tree's leaves are numbered from the left. Each row holds the first leaf below the node that it is at.
type sweep struct {
	edges  []turnedEdges // for each feature, the thresholds that the trees use
	splits [][]sweptSplit
	// values has, for each group of lanes outputs, the base and then the leaves of every tree, each tree taking stride numbers.
	values [][]float32
	stride int
}

// A sweptSplit moves the rows that are at leaf from, and whose bin is above bin, on to leaf to.
// Those three are repeated in every byte. A split comes before those below it.
type sweptSplit struct{ column, bin, from, to uint32 }

const everyByte = 0x01010101

// newSweep returns nil if some tree is too large, or if a feature has more thresholds than a table's bins give.
func newSweep(e *Ensemble) *sweep {
	var thresholds [][]float32
	s := &sweep{}
	for _, tree := range e.Trees {
		if len(tree.Nodes) >= 2*sweptLeaves {
			return nil
		}
		s.stride = max(s.stride, (len(tree.Nodes)+1)/2*lanes)
		for i, n := range tree.Nodes {
			if int(n.Left) != i {
				thresholds = append(thresholds, make([][]float32, max(int(n.Feature)+1-len(thresholds), 0))...)
				thresholds[n.Feature] = append(thresholds[n.Feature], n.Threshold)
			}
		}
	}
	sorted := make([]edges, len(thresholds))
	for feature, own := range thresholds {
		slices.Sort(own)
		own = slices.Compact(own)
		if len(own) >= Bins {
			return nil
		}
		copy(sorted[feature][:], append(own, slices.Repeat([]float32{float32(math.Inf(1))}, Bins-len(own))...))
		s.edges = append(s.edges, sorted[feature].turned())
	}
	for base := range slices.Chunk(e.Base, lanes) {
		values := make([]float32, lanes+len(e.Trees)*s.stride)
		copy(values, base)
		s.values = append(s.values, values)
	}
	for _, tree := range e.Trees {
		s.add(tree, sorted)
	}
	return s
}

// add appends a tree. Its nodes may come from a damaged file, and then this panics before the vector code can read astray.
func (s *sweep) add(tree Tree, sorted []edges) {
	var splits []sweptSplit
	first, leaves := lanes+len(s.splits)*s.stride, 0
	var visit func(node int32)
	visit = func(node int32) {
		n := tree.Nodes[node]
		if n.Left < node {
			panic("trees: a node comes after its children")
		}
		if n.Left == node {
			for group, values := range s.values {
				copy(values[first:][:s.stride:s.stride][leaves*lanes:][:lanes], tree.Values[(int(n.Leaf)*len(s.values)+group)*lanes:])
			}
			leaves++
			return
		}
		at, bin := len(splits), uint32(sorted[n.Feature].bin(n.Threshold))
		splits = append(splits, sweptSplit{column: uint32(n.Feature) * sweptRows, bin: bin * everyByte, from: uint32(leaves) * everyByte})
		visit(n.Left)
		splits[at].to = uint32(leaves) * everyByte
		visit(n.Left + 1)
	}
	visit(0)
	s.splits = append(s.splits, splits)
}

// A sweeper is one thread's scratch for a sweep.
type sweeper struct {
	columns      []float32 // rankedTogether for each feature
	bins, leaves []uint8   // sweptRows for each feature, and for each tree
	scores       [sweptRows * lanes]float32
}

// sweep writes the outputs for up to sweptRows rows.
func (w *sweeper) sweep(s *sweep, outputs, rows []float32, features int) {
	count := len(rows) / features
	width := len(outputs) / count
	if w.leaves == nil {
		w.columns = kernel.Aligned(len(s.edges) * rankedTogether)
		w.bins, w.leaves = make([]uint8, len(s.edges)*sweptRows), make([]uint8, len(s.splits)*sweptRows)
	}
	used := kernel.View(rows, count, features).ColSpan(0, len(s.edges))
	for first := 0; first < count && used.Cols > 0; first += rankedTogether {
		some := used.RowSpan(first, min(first+rankedTogether, count))
		kernel.Transpose(kernel.View(w.columns, used.Cols, rankedTogether).ColSpan(0, some.Rows), some)
		rank(&ranking{w.bins[first:], w.columns, s.edges, sweptRows, 1})
	}
	for tree, splits := range s.splits {
		sweepTree(&treeSweep{(*[sweptRows]uint8)(w.leaves[tree*sweptRows:]), splits, w.bins})
	}
	for group, values := range s.values {
		vote(&ballot{w.scores[:Padded(count)*lanes], values, s.stride, w.leaves})
		for row := range count {
			own := outputs[row*width+group*lanes : min(row*width+(group+1)*lanes, (row+1)*width)]
			for i := range own {
				own[i] = w.scores[row*lanes+i]
			}
		}
	}
}

// A treeSweep is the argument of sweepTree, which writes each row's leaf in one tree.
type treeSweep struct {
	leaves *[sweptRows]uint8
	splits []sweptSplit
	bins   []uint8
}

func sweepTreePortable(p *treeSweep) {
	clear(p.leaves[:])
	for _, split := range p.splits {
		for row, bin := range p.bins[split.column:][:sweptRows] {
			if p.leaves[row] == uint8(split.from) && bin > uint8(split.bin) {
				p.leaves[row] = uint8(split.to)
			}
		}
	}
}

// A ballot is the argument of vote, which sums for each row the base and its leaf in each tree. The rows are a multiple of lanes.
type ballot struct {
	scores, values []float32
	stride         int
	leaves         []uint8
}

func votePortable(p *ballot) {
	for row := range len(p.scores) / lanes {
		sum := p.scores[row*lanes:][:lanes]
		copy(sum, p.values)
		for tree := range len(p.leaves) / sweptRows {
			add(sum, p.values[lanes+tree*p.stride+int(p.leaves[tree*sweptRows+row])*lanes:])
		}
	}
}
