package mlp

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// margins are those that auto tries, from the boldest.
var margins = []float64{1, 1.5, 2, 3, 4.5}

// What interpolation may change, and what it must save.
const (
	mostLost = 0.001 // of the cells of any one class, which protects thin and small things
	// mostShift bounds the mean probability that moves to other classes. Later stages weigh the
	// classifier against others, and so can be swayed where its own label stays.
	mostShift    = 0.005
	leastSkipped = 0.2 // of the cells; fewer do not pay for picking the others
)

// A marginTrial compares the answers under one margin with those of every cell.
type marginTrial struct {
	skipped int
	shift   float64
	lost    []int // cells of each class
}

// skippedCell is the side of the output's cells, or 0 if that is not known, or if there is only one.
func (m *mlp) skippedCell(inputs []raster.Field) int {
	if len(inputs) == 0 {
		return 0
	}
	on, _ := raster.Finest(inputs[:min(cmp.Or(m.Inputs, len(inputs)), len(inputs))])
	if on.Cell >= raster.WholeImage {
		return 0
	}
	return on.Cell
}

// chooseMargin returns the lowest margin that changes hardly anything, on crops of the validation images if there are any.
func (m *mlp) chooseMargin(c *sdk.Call, data *sdk.Data) (float64, error) {
	const crops, side, megapixels, balance = 48, 32, 1, 0.5 // a crop's side is in cells
	cell := m.skippedCell(data.Inputs)
	if cell == 0 {
		return 0, nil
	}
	split := data.Validation
	if survey.Labelled(split) == 0 {
		split = data.Train
	}
	areas, trials := make([]int, c.Classes), make([]marginTrial, len(margins))
	for i := range trials {
		trials[i].lost = make([]int, c.Classes)
	}
	how := sdk.Cropping{Pass: sdk.Pass{Images: survey.Images(split, megapixels)}, Count: crops, Width: side * cell, Height: side * cell, Balance: balance}
	err := split.Crops(how, func(batch []sdk.Example) error {
		for _, crop := range batch {
			first, err := m.read(crop.Inputs)
			if err != nil {
				return err
			}
			m.tryMargins(first, areas, trials)
		}
		return c.Err()
	})
	if i := slices.IndexFunc(trials, func(t marginTrial) bool { return t.pays(areas) }); i >= 0 {
		return margins[i], err
	}
	return 0, err
}

// tryMargins adds one crop to the trials, and to the classes' areas.
func (m *mlp) tryMargins(first *firstLayer, areas []int, trials []marginTrial) {
	answer := func(margin float64) (probabilities []float32, labels []int32, skipped int) {
		out, labels := raster.NewField(first.on, len(areas)), make([]int32, first.on.Cells())
		skipped = m.classify(out, first, margin, 1)
		kernel.ArgMaxRows(labels, out.Matrix())
		kernel.Exp(out.Data, out.Data)
		return out.Data, labels, skipped
	}
	exact, exactLabels, _ := answer(0)
	for _, label := range exactLabels {
		areas[label]++
	}
	for i, margin := range margins {
		t := &trials[i]
		probabilities, labels, skipped := answer(margin)
		t.skipped += skipped
		for j, p := range probabilities {
			t.shift += math.Abs(float64(p-exact[j])) / 2
		}
		for cell, label := range exactLabels {
			if labels[cell] != label {
				t.lost[label]++
			}
		}
	}
}

func (t marginTrial) pays(areas []int) bool {
	cells := 0.0
	for class, area := range areas {
		if float64(t.lost[class]) > mostLost*float64(area) {
			return false
		}
		cells += float64(area)
	}
	return float64(t.skipped) > leastSkipped*cells && t.shift <= mostShift*cells
}
