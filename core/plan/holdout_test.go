package plan

import (
	"slices"
	"testing"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

func TestEachRowOfTheHoldOutTable(t *testing.T) {
	plain, folded := frozenClassifier{}, frozenClassifier{asksForFolds: true}
	elsewhere, onValidation := frozenClassifier{trainedElsewhere: true}, frozenClassifier{asksForFolds: true, split: Validation}
	above := func(frozen ...frozenClassifier) situation { return situation{frozen: frozen, hasValidation: true} }
	joint := func(s situation) situation {
		s.movesClassifier = true
		return s
	}
	tests := []struct {
		name      string
		situation situation
		row       int
		split     Split
	}{
		{"on features alone", above(), 0, Train},
		{"with only training images", situation{frozen: []frozenClassifier{plain, elsewhere}}, 1, Train},
		{"a joint classifier", joint(above(plain)), 2, Train},
		{"above folds", above(folded, folded), 3, Train},
		{"above a classifier", above(plain), 4, Validation},
		{"above folds and a classifier", above(folded, plain), 4, Validation},
		{"above folds of the validation split", above(onValidation), 4, Validation},
		{"a joint classifier above another tool's", joint(above(plain, elsewhere)), 4, Validation},
	}
	tried := make([]bool, len(holdOutTable))
	for _, test := range tests {
		row := test.situation.row()
		tried[row] = true
		if row != test.row || holdOutTable[row].split != test.split {
			t.Errorf("%s: trains on %v because %s, want row %d and %v", test.name, holdOutTable[row].split, holdOutTable[row].name, test.row, test.split)
		}
	}
	if row := slices.Index(tried, false); row >= 0 {
		t.Errorf("nothing tests the row %q", holdOutTable[row].name)
	}
}

// chain is three classifiers, each reading the one before.
func chain() Facts {
	facts, input := Facts{Pipeline: &pipeline.Pipeline{}, Steps: map[*pipeline.Step]StepFacts{}}, pipeline.Image
	for _, name := range []string{"first", "second", "third"} {
		step := &pipeline.Step{Name: name, Kind: protocol.Kind_KIND_CLASSIFIER, In: []string{input}}
		facts.Pipeline.Steps, facts.Steps[step], input = append(facts.Pipeline.Steps, step), StepFacts{Fits: true}, name
	}
	return facts
}

func TestClassifiersGetFoldsWhereTheirSplitIsUsedAgain(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Facts)
		want   []Role
	}{
		"no validation":   {func(*Facts) {}, []Role{{Folds: 3}, {Folds: 3}, {}}},
		"a score too":     {func(f *Facts) { f.ScoreOnFolds = true }, []Role{{Folds: 3}, {Folds: 3}, {Folds: 3}}},
		"validation":      {func(f *Facts) { f.HasValidation = true }, []Role{{}, {Split: Validation, Folds: 3}, {Split: Validation}}},
		"five on request": {func(f *Facts) { f.HasValidation, f.Pipeline.Steps[0].Folds = true, 5 }, []Role{{Folds: 5}, {}, {Split: Validation}}},
		"trained elsewhere": {
			func(f *Facts) { f.Steps[f.Pipeline.Steps[0]] = StepFacts{Fits: true, TrainedElsewhere: true} }, []Role{{}, {Folds: 3}, {}},
		},
	} {
		facts := chain()
		test.change(&facts)
		plan := New(facts)
		for i, step := range facts.Pipeline.Steps {
			if got := plan.Role(step); got != test.want[i] {
				t.Errorf("%s: %s has %+v, want %+v", name, step.Name, got, test.want[i])
			}
		}
	}
}
