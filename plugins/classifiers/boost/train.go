package boost

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/plugins/internal/trees"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

const (
	blockRows  = 32768 // the most rows that one tree is fitted to
	searchRows = 1024  // the most rows that a node's search looks at
	checkEvery = 25    // trees between looks at the validation rows

	// largestStep bounds a leaf's Newton step, which has no bound where curvature vanishes.
	largestStep = 8
	// smoothing is the share of each label that is spread over all classes.
	smoothing = 0.03
)

// scored is a table with the ensemble's scores so far.
type scored struct {
	*trees.Table
	classes, width int
	scores         []float32
}

func newScored(table *trees.Table, base []float32) scored {
	s := scored{Table: table, classes: len(base), width: trees.Padded(len(base))}
	s.scores = make([]float32, table.Rows()*s.width)
	for row := range table.Rows() {
		copy(s.scores[row*s.width:], base)
	}
	return s
}

func (s *scored) add(tree *trees.Tree) { tree.AddBinned(s.scores, s.width, s.Table) }

// rows copies the scores of rows [from, to) into dst, without their padding.
func (s *scored) rows(dst []float32, from, to int) []float32 {
	dst = dst[:(to-from)*s.classes]
	kernel.View(dst, to-from, s.classes).CopyFrom(kernel.Matrix{Rows: to - from, Cols: s.classes, Stride: s.width, Data: s.scores[from*s.width:]})
	return dst
}

// measure returns the mean negative log-probability of the labels, and the share that score highest.
func (s *scored) measure() (loss, accuracy float64) {
	logs := s.rows(make([]float32, len(s.scores)), 0, s.Rows())
	kernel.LogSoftmax(logs, logs, s.classes)
	for i, label := range s.Labels {
		row := logs[i*s.classes:][:s.classes]
		loss -= float64(row[label])
		if row[label] == slices.Max(row) {
			accuracy++
		}
	}
	return loss / float64(s.Rows()), accuracy / float64(s.Rows())
}

// logPriors are the scores of an ensemble with no trees.
func logPriors(labels []uint8, classes int) []float32 {
	counts := make([]int, classes)
	for _, label := range labels {
		counts[label]++
	}
	logs := make([]float32, classes)
	for class, n := range counts {
		logs[class] = float32(math.Log((float64(n) + 0.5) / float64(len(labels))))
	}
	return logs
}

// train adds trees until validation loss and accuracy have both stopped gaining,
// and keeps those up to the last gain.
func (b *boost) train(c *sdk.Call, train, validation *trees.Table) (trees.Ensemble, error) {
	ensemble := trees.Ensemble{Base: logPriors(train.Labels, c.Classes)}
	seen, held := newScored(train, ensemble.Base), newScored(validation, ensemble.Base)
	step := b.newStepper(c, &seen)
	kept, least, most := 0, math.Inf(1), 0.0
	for n := 1; n <= b.Trees && (b.Patience == 0 || n-kept <= max(b.Patience, checkEvery)); n++ {
		tree := step.next()
		ensemble.Trees = append(ensemble.Trees, tree)
		seen.add(&tree)
		held.add(&tree)
		if n%checkEvery != 0 && n != b.Trees {
			continue
		}
		if held.Rows() == 0 {
			kept = n
		} else {
			loss, accuracy := held.measure()
			c.Record("validation loss", loss)
			c.Record("validation accuracy", 100*accuracy)
			if loss < least || accuracy > most || b.Patience == 0 {
				kept, least, most = n, min(least, loss), max(most, accuracy)
			}
		}
		c.Progress(n, b.Trees)
		if err := c.Err(); err != nil {
			return ensemble, err
		}
	}
	ensemble.Trees = ensemble.Trees[:kept]
	return ensemble, nil
}

// A stepper grows the trees, each a damped Newton step on one block of rows.
type stepper struct {
	*boost
	grower     trees.Grower
	seen       *scored
	rows       []int32
	residuals  trees.Targets // the label's indicator less the probabilities
	curvatures trees.Targets // the diagonal of the loss's Hessian
	random     *rand.Rand
	first      int            // row of the next block
	read       map[int32]bool // the features that the trees split on
}

func (b *boost) newStepper(c *sdk.Call, seen *scored) *stepper {
	block := min(seen.Rows(), blockRows)
	return &stepper{
		boost: b, seen: seen, random: c.Rand(), rows: make([]int32, block), read: map[int32]bool{},
		residuals: trees.NewTargets(c.Classes, block), curvatures: trees.NewTargets(c.Classes, block),
		grower: trees.Grower{
			Table: seen.Table, Threads: c.Threads, Depth: b.Depth, MinLeaf: b.MinLeaf, Ridge: float32(b.Ridge),
			Tries: b.Tries, Cuts: 1, Sample: searchRows, SameTries: true,
		},
	}
}

func (s *stepper) next() trees.Tree {
	s.differentiate(min(s.first, s.seen.Rows()-len(s.rows)))
	s.first += len(s.rows)
	if s.first >= s.seen.Rows() {
		s.first = 0
	}
	tree := s.grower.Grow(&s.residuals, s.rows, s.random, s.fillLeaf)
	for i, node := range tree.Nodes {
		if int(node.Left) != i {
			s.read[node.Feature] = true
		}
	}
	if s.Features > 0 && len(s.read) >= s.Features && s.grower.Features == nil {
		s.grower.Features = slices.Sorted(maps.Keys(s.read))
	}
	return tree
}

// differentiate sets the targets for the block of rows that starts at first.
func (s *stepper) differentiate(first int) {
	const span = 512
	classes := s.seen.classes
	s.residuals.First = first
	scratch := make([]float32, max(s.grower.Threads, 1)*span*classes)
	off := smoothing / float32(classes)
	parallel.Spans(s.grower.Threads, len(s.rows), span, func(worker, from, to int) {
		probabilities := s.seen.rows(scratch[worker*span*classes:], first+from, first+to)
		kernel.Softmax(probabilities, probabilities, classes)
		for i := from; i < to; i++ {
			row := probabilities[(i-from)*classes:][:classes]
			residual, curvature := s.residuals.Vector(i)[:len(row)], s.curvatures.Vector(i)[:len(row)]
			var trace float32
			for class, p := range row {
				residual[class], curvature[class] = off-p, p*(1-p)
				trace += p * (1 - p)
			}
			residual[s.seen.Labels[first+i]] += 1 - smoothing
			s.residuals.Weigh(i, trace, 1)
			s.rows[i] = int32(i)
		}
	})
}

func (s *stepper) fillLeaf(value []float32, rows []int32) {
	residual, curvature := s.residuals.Sum(rows), s.curvatures.Sum(rows)
	for class := range value {
		step := residual[class] / (curvature[class] + float32(s.Ridge))
		value[class] = float32(s.Rate) * min(max(step, -largestStep), largestStep)
	}
}
