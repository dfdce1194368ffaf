package trees

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func randomValues(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func TestVectorCodeEqualsPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := lanes; width <= 5*lanes; width += lanes {
		const n = 64
		src, keys, rows := randomValues(random, n*width), make([]uint8, n), make([]int32, n)
		for i := range n {
			keys[i], rows[i] = uint8(random.IntN(Bins)), random.Int32N(n)
		}
		fast, slow := make([]float32, n*width), make([]float32, n*width)
		scatter(&addition{fast, src, width, rows, keys})
		scatterPortable(&addition{slow, src, width, rows, keys})
		gather(&addition{fast, src, width, rows, nil})
		gatherPortable(&addition{slow, src, width, rows, nil})
		gather(&addition{width: width})
		if !slices.Equal(fast, slow) {
			t.Errorf("sums of width %d differ", width)
		}

		e := quantiles(slices.Clone(src[:width*4]))
		src[0], src[1], src[2] = float32(math.NaN()), float32(math.Inf(1)), e[3]
		fastBins, slowBins := make([]uint8, len(src)), make([]uint8, len(src))
		rank(&ranking{fastBins, src, []turnedEdges{e.turned()}, rankedTogether, 0})
		for i, v := range src {
			slowBins[i] = e.bin(v)
		}
		if !slices.Equal(fastBins, slowBins) {
			t.Errorf("bins differ: %v and %v", fastBins, slowBins)
		}
	}
}

func TestALeafOutsideTheValuesPanics(t *testing.T) {
	for _, pick := range []int32{-1, 2} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("row %d of 2 was read", pick)
				}
			}()
			tree := Tree{Nodes: []Node{{Leaf: pick}}, Values: make([]float32, 2*lanes)}
			tree.addLeaves(make([]float32, lanes), lanes, []int32{0})
		}()
	}
}

func TestFewValuesGetABinEach(t *testing.T) {
	values := append(make([]float32, 1000), 1, 1, 5)
	e := quantiles(values)
	if got := []uint8{e.bin(0), e.bin(1), e.bin(5)}; !slices.Equal(got, []uint8{0, 1, 2}) {
		t.Errorf("the bins are %v", got)
	}
}

// fitted grows a tree for the label (x₀ > 0.5) + 2·(x₂ > −0.3), on values in steps of 0.1.
func fitted(threads int) (values []float32, labels []uint8, table *Table, tree Tree) {
	const n, features, classes = 3000, 4, 4
	random := rand.New(rand.NewPCG(2, 2))
	for range n {
		for range features {
			values = append(values, float32(random.IntN(20)-10)/10)
		}
		row := values[len(values)-features:]
		labels = append(labels, uint8(oneIf(row[0] > 0.5)+2*oneIf(row[2] > -0.3)))
	}
	table = NewTable(features, threads)
	table.Add(values[:features*700], labels[:700])
	table.Add(values[features*700:], labels[700:])
	table.Finish(random)
	targets, rows := NewTargets(classes, n), make([]int32, n)
	for i, label := range table.Labels {
		targets.Vector(i)[label], rows[i] = 1, int32(i)
		targets.Weigh(i, 1, 1)
	}
	grower := Grower{Table: table, Threads: threads, Depth: 6, MinLeaf: 1, Tries: features}
	return values, labels, table, grower.Grow(&targets, rows, random, func(value []float32, rows []int32) {
		for class, count := range targets.Sum(rows) {
			value[class] = count / float32(len(rows))
		}
	})
}

func TestATreeFindsAnExactRuleAndStops(t *testing.T) {
	values, labels, table, tree := fitted(1)
	if tree.Depth != 2 || len(tree.Nodes) != 7 {
		t.Errorf("the tree has depth %d and %d nodes", tree.Depth, len(tree.Nodes))
	}
	outputs, scores := make([]float32, 4*len(labels)), make([]float32, lanes*len(labels))
	(&Ensemble{Base: make([]float32, 4), Trees: []Tree{tree}}).Predict(outputs, values, 4, 3)
	tree.AddBinned(scores, lanes, table)
	for i, label := range labels {
		if outputs[4*i+int(label)] != 1 || scores[lanes*i+int(table.Labels[i])] != 1 {
			t.Fatalf("row %d is wrong, as floats or in bins", i)
		}
	}
	if _, _, _, other := fitted(3); !reflect.DeepEqual(tree, other) {
		t.Error("three threads grew another tree")
	}
}

func randomThreshold(random *rand.Rand) float32 { return float32(random.IntN(Bins-1)-Bins/2) / 16 }

func randomTree(random *rand.Rand, depth int, features int32, classes int) Tree {
	tree := Tree{Depth: depth, Values: randomValues(random, Padded(classes)<<depth)}
	for i := range int32(1<<depth - 1) {
		tree.Nodes = append(tree.Nodes, Node{Feature: random.Int32N(features), Threshold: randomThreshold(random), Left: 2*i + 1})
	}
	for leaf := range int32(1 << depth) {
		tree.Nodes = append(tree.Nodes, Node{Threshold: float32(math.Inf(1)), Left: int32(len(tree.Nodes)), Leaf: leaf})
	}
	return tree
}

func TestSweepingEqualsWalking(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for features := 1; features < 40; features += 2 {
		classes, count := 1+features/2, 1+random.IntN(3*sweptRows)
		e := Ensemble{Base: randomValues(random, classes)}
		for depth := range 9 {
			e.Trees = append(e.Trees, randomTree(random, depth, int32(features), classes))
		}
		rows := randomValues(random, count*features)
		for i := 0; i < len(rows); i += 3 {
			rows[i] = []float32{float32(math.NaN()), float32(math.Inf(1)), randomThreshold(random), randomThreshold(random)}[i%4]
		}
		got, want := make([]float32, count*classes), make([]float32, count*classes)
		e.Predict(want, rows, features, 1)
		e.sweep = newSweep(&e) // on the portable path too, which would walk
		e.Predict(got, rows, features, 2)
		if !slices.Equal(got, want) || e.sweep == nil {
			t.Fatalf("%d features and %d rows give other outputs, or were not swept", features, count)
		}
	}
}

func TestATreeKeepsToItsLeaves(t *testing.T) {
	const n, features, most = 500, 3, 21
	random, table := rand.New(rand.NewPCG(4, 4)), NewTable(features, 1)
	table.Add(randomValues(random, n*features), make([]uint8, n))
	table.Finish(random)
	targets, rows := NewTargets(2, n), make([]int32, n)
	for i := range rows {
		targets.Vector(i)[random.IntN(2)], rows[i] = 1, int32(i)
		targets.Weigh(i, 1, 1)
	}
	grower := Grower{Table: table, Depth: 30, Leaves: most, MinLeaf: 1, Tries: features}
	if tree := grower.Grow(&targets, rows, random, func([]float32, []int32) {}); len(tree.Nodes) != 2*most-1 {
		t.Errorf("it has %d nodes", len(tree.Nodes))
	}
}

// BenchmarkPredict has the sizes of the him pipeline: one image's cells, through 500 trees of depth 5.
func BenchmarkPredict(b *testing.B) {
	const rows, features, classes, depth = 4320, 2585, 21, 5
	random, e := rand.New(rand.NewPCG(1, 1)), Ensemble{Base: make([]float32, classes)}
	for range 500 {
		e.Trees = append(e.Trees, randomTree(random, depth, features, classes))
	}
	values, outputs := randomValues(random, rows*features), make([]float32, rows*classes)
	e.Prepare()
	for b.Loop() {
		e.Predict(outputs, values, features, 1)
	}
}
