package dinov2

import (
	"fmt"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

func TestTheCellFollowsTheMasksAndTheImagesSize(t *testing.T) {
	for _, c := range []struct{ side, stripe, cell int }{{512, 256, 32}, {512, 16, 16}, {512, 3, 8}, {80, 40, 6}, {8, 1, 1}} {
		example := stagetest.Example(func(x, _ int) int { return x / c.stripe % 2 }, raster.NewField(raster.Lattice{Frame: raster.WholeFrame(c.side, c.side), Cell: 1}, 1))
		if got := stagetest.Fit(t, Stage, "{"+tiny+"}", example).Options(); !strings.Contains(got, fmt.Sprintf(`"cell":%d,`, c.cell)) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestMuchDataGetsCoarserCells(t *testing.T) {
	for _, c := range []struct {
		pixels int64
		effort sdk.Effort
		cell   int
	}{{1e6, sdk.Normal, 8}, {20e6, sdk.Normal, 12}, {20e6, sdk.Thorough, 8}, {20e6, sdk.Quick, 16}, {1e12, sdk.Normal, 16}} {
		got, err := workingCell(&sdk.Data{Train: sdk.Split{Width: 300, Height: 200, Pixels: c.pixels}, Effort: c.effort})
		if got != c.cell {
			t.Errorf("%+v gives %d, %v", c, got, err)
		}
	}
}
