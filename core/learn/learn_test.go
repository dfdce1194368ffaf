package learn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/sdk/energy"
)

func train(t *testing.T, name, options string, m Model) []float64 {
	t.Helper()
	learner, err := New(name, options)
	if err != nil {
		t.Fatal(err)
	}
	values, err := learner.Learn(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func scoreOf(t *testing.T, m Model, values ...float64) float64 {
	t.Helper()
	v, err := newValidator(m, "mean_iou", 0).try(t.Context(), values)
	if err != nil {
		t.Fatal(err)
	}
	return v.Score
}

func TestProbabilisticLearnersRecoverTheTrueWeights(t *testing.T) {
	truth := []float64{2, 1.5, 0.3}
	m := newChains(600, truth...)
	if got := train(t, "pseudolikelihood", "", m); !floats.EqualApprox(got, truth, 0.15) {
		t.Errorf("pseudolikelihood found %v, want %v", got, truth)
	}
	for i, example := range m.examples {
		example.Truth[i%5], example.Truth[i%3] = energy.Unknown, energy.Unknown
	}
	if got := train(t, "likelihood", `{"epochs": 2}`, m); !floats.EqualApprox(got, truth, 0.15) {
		t.Errorf("likelihood found %v from partial labels, want %v", got, truth)
	}
}

func TestEveryLearnerComesNearTheTrueWeightsScore(t *testing.T) {
	m := newChains(200, 3, 3, 0)
	best := scoreOf(t, m, 3, 3, 0)
	if start := scoreOf(t, m, 1, 0, 1); start > best-15 {
		t.Fatalf("the start scores %.1f, too near %.1f to test anything", start, best)
	}
	for _, info := range Infos() {
		values := train(t, info.Name, "", m)
		if got := scoreOf(t, m, values...); got < best-2.5 {
			t.Errorf("%s found %v, which scores %.1f; the true weights score %.1f", info.Name, values, got, best)
		}
		if again := train(t, info.Name, "", m); !slices.Equal(values, again) {
			t.Errorf("%s found %v, then %v", info.Name, values, again)
		}
	}
}

func TestEveryLearnerKeepsToTheBounds(t *testing.T) {
	m := newChains(60, 3, 3, 0)
	m.parameters[1].High, m.parameters[2].Low = 0.4, 0.7
	for _, info := range Infos() {
		if values := train(t, info.Name, "", m); values[0] < 0 || values[1] > 0.4 || values[2] < 0.7 {
			t.Errorf("%s found %v", info.Name, values)
		}
	}
}

func TestThePriorPullsOnlyWhatAsksForIt(t *testing.T) {
	m := newChains(100, 2, 1, 2)
	m.parameters[2].Prior = true
	if values := train(t, "pseudolikelihood", `{"prior": 10000}`, m); values[2] > 0.1 || values[0] < 0.4 {
		t.Errorf("found %v", values)
	}
}

func TestAGoodStartIsNeverLost(t *testing.T) {
	m := newChains(40, 3, 3, 0)
	m.parameters[0].Start, m.parameters[1].Start, m.parameters[2].Start = 3, 3, 0
	for name, options := range map[string]string{"perceptron": `{"rate": 50}`, "likelihood": `{"rate": 3}`, "search": `{"caution": 0}`} {
		if got, start := scoreOf(t, m, train(t, name, options, m)...), scoreOf(t, m, 3, 3, 0); got < start {
			t.Errorf("%s went from %.2f to %.2f", name, start, got)
		}
	}
}

func TestSearchZeroesAUselessTermWithinItsBudget(t *testing.T) {
	m := newChains(200, 3, 3, 0)
	if values := train(t, "search", `{"evaluations": 15}`, m); values[2] != 0 || m.confusions > 15 {
		t.Errorf("found %v in %d evaluations", values, m.confusions)
	}
}

func TestSearchMovesALongListAsAWhole(t *testing.T) {
	parameters := slices.Repeat([]Parameter{{Name: "v", Start: -2, Low: math.Inf(-1), High: math.Inf(1)}}, 20)
	axes := axesOf(parameters)
	if got := axes[0].moved(startOf(parameters)); len(axes) != 1 || got[0] != -6 || got[19] != -6 {
		t.Errorf("%d axes, and the first moves to %v", len(axes), got)
	}
}

func TestABudgetTakesJustEnoughExamples(t *testing.T) {
	pixels := slices.Repeat([]int{400_000}, 10)
	if some, all := randomSubset(1, pixels, 1), randomSubset(0, pixels, 1); len(some) != 3 || len(all) != 10 || !slices.IsSorted(some) {
		t.Errorf("took %v and %v", some, all)
	}
}

func TestAMistypedLearnerGetsASuggestion(t *testing.T) {
	if _, err := New("perceptrn", ""); err == nil || !strings.Contains(err.Error(), `did you mean "perceptron"`) {
		t.Errorf("got error %v", err)
	}
}
