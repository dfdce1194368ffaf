package boost

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/trees"
	"github.com/potts/potts/sdk"
)

// rings are rows of six features. Their class is which ring the first two lie
// in, or with the given chance is drawn at random.
func rings(random *rand.Rand, table *trees.Table, noise float64) (values []float32, labels []uint8) {
	for range 4000 {
		for range 6 {
			values = append(values, 2*random.Float32()-1)
		}
		row := values[len(values)-6:]
		label := min(2, uint8(2.5*(row[0]*row[0]+row[1]*row[1])))
		if random.Float64() < noise {
			label = uint8(random.IntN(3))
		}
		labels = append(labels, label)
	}
	table.Add(values, labels)
	table.Finish(random)
	return values, labels
}

func fitRings(t *testing.T, noise float64) (kept int, accuracy float64) {
	random, train := rand.New(rand.NewPCG(1, 1)), trees.NewTable(6, 2)
	rings(random, train, noise)
	validation := train.Sibling()
	rings(random, validation, noise)
	b := boost{Trees: 400, Depth: 4, Rate: 0.1, Tries: 6, MinLeaf: 10, Ridge: 0.2, Patience: 50}
	ensemble, err := b.train(&sdk.Call{Classes: 3, Threads: 2}, train, validation)
	if err != nil {
		t.Fatal(err)
	}
	values, labels := rings(random, train.Sibling(), 0)
	return len(ensemble.Trees), accuracyOf(&ensemble, values, labels, 2)
}

func accuracyOf(e *trees.Ensemble, values []float32, labels []uint8, threads int) (accuracy float64) {
	classes := len(e.Base)
	scores := make([]float32, classes*len(labels))
	e.Predict(scores, values, len(values)/len(labels), threads)
	for i, label := range labels {
		if row := scores[i*classes:][:classes]; row[label] == slices.Max(row) {
			accuracy += 100 / float64(len(labels))
		}
	}
	return accuracy
}

func TestItLearnsCurvedBoundaries(t *testing.T) {
	if _, accuracy := fitRings(t, 0.1); accuracy < 93 {
		t.Errorf("accuracy is %.1f%%", accuracy)
	}
}

func TestItStopsEarlyOnNoise(t *testing.T) {
	if kept, _ := fitRings(t, 1); kept > 200 {
		t.Errorf("it kept %d trees", kept)
	}
}

func TestLaterTreesReadNoFurtherFeatures(t *testing.T) {
	random, train := rand.New(rand.NewPCG(1, 1)), trees.NewTable(6, 2)
	rings(random, train, 0.1)
	b := boost{Trees: 50, Depth: 1, Rate: 0.1, Tries: 2, Features: 3, MinLeaf: 10, Ridge: 0.2}
	ensemble, err := b.train(&sdk.Call{Classes: 3, Threads: 2}, train, train.Sibling())
	read := map[int32]bool{}
	for _, tree := range ensemble.Trees {
		if len(tree.Nodes) > 1 {
			read[tree.Nodes[0].Feature] = true
		}
	}
	if err != nil || len(read) != b.Features {
		t.Errorf("the stumps read %d features, with error %v", len(read), err)
	}
}
