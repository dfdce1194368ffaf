package compare

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// images have 1,000 pixels each, of which the given numbers are right.
func images(right []int64) []score.Image {
	all := make([]score.Image, len(right))
	for i, n := range right {
		all[i] = score.Image{Name: fmt.Sprint(i), Pixels: []score.Entry{{Count: n}, {Predicted: 1, Count: 1000 - n}}}
	}
	return all
}

func TestTheIntervalIsThatOfThePairedDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var first, other []int64
	var differences []float64
	for range 200 {
		level, gain := 100+random.Int64N(700), random.Int64N(100)-30 // images vary far more than the runs do
		first, other, differences = append(first, level), append(other, level+gain), append(differences, float64(gain)/10)
	}
	mean, deviation := stat.MeanStdDev(differences, nil)
	margin := 1.96 * deviation / math.Sqrt(200)
	classes := []dataset.Class{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	found, err := Paired([][]Pair{{{&result.Result{Classes: classes, Images: images(first)}, &result.Result{Classes: classes, Images: images(other)}}}}, 0)
	if got := found.Of["global_accuracy"]; err != nil || math.Abs(got.Mean-mean) > 1e-9 || math.Abs(*got.Margin-margin) > 0.05 {
		t.Errorf("got %v, and theory gives %.2f ± %.2f: %v", got, mean, margin, err)
	}
}

func folder(t *testing.T, name, pipeline string, scored []score.Image) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	record, err := json.Marshal(result.Result{
		Classes: []dataset.Class{{Name: "a"}, {Name: "b"}, {Name: "c"}}, Images: scored,
	})
	if err != nil {
		t.Fatal(err)
	}
	if os.Mkdir(path, 0o700) != nil || os.WriteFile(filepath.Join(path, result.ResultsFile), record, 0o600) != nil ||
		os.WriteFile(filepath.Join(path, result.PipelineFile), []byte(pipeline), 0o600) != nil {
		t.Fatal("cannot write the run")
	}
	return path
}

func TestOnlyWhatDiffersIsShown(t *testing.T) {
	low, high := images([]int64{500, 500, 500, 500, 500}), images([]int64{600, 600, 600, 600, 600})
	text, err := Folders([]string{
		folder(t, "x", "seed: 1\nfeatures: {f: {use: a, cell: 4, size: 3}}\nsolver: {use: icm, rounds: 3}", low),
		folder(t, "y", "seed: 1\nfeatures: {f: {use: a, cell: 8, size: 3}}\nsolver: {use: bp, damping: 1}", high),
		folder(t, "z", "seed: 1\nfeatures: {f: {use: a, cell: 8, size: 3}}", high[:4]),
	}, 200)
	if err != nil {
		t.Fatal(err)
	}
	want := "features.f.cell 4 8 8 solver icm bp - mean IoU % 50.00 60.00 60.00 difference +10.00 [+10.00, +10.00] * mean Dice"
	if flat := strings.Join(strings.Fields(text), " "); !strings.Contains(flat, want) || strings.Contains(flat, "seed 1") || !strings.Contains(flat, "WARNING for x; y; z") || !strings.Contains(flat, "z has no intervals") {
		t.Error(text)
	}
}

func TestADamagedRunIsNamed(t *testing.T) {
	damaged := images([]int64{1})
	damaged[0].Pixels[0].Truth = 7
	if _, err := Folders([]string{folder(t, "x", "", damaged)}, 80); err == nil || !strings.Contains(err.Error(), "results.json is damaged") {
		t.Error(err)
	}
}
