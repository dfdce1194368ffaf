package vote

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestSummaries(t *testing.T) {
	scores := stagetest.Paint(2, 1, 1, 2, func(x, _, class int) float64 { return math.Log([2][2]float64{{0.2, 0.8}, {0.8, 0.2}}[x][class]) })
	got := stagetest.Run(t, sdktest.New(t, Stage, sdktest.Config{}), scores).Data
	kernel.Exp(got, got)
	stagetest.Near(t, "arithmetic and geometric means", got, []float32{0.5 + floor, 0.5 + floor, 0.4, 0.4}, 1e-4)
}
