package mlp

import (
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
)

func TestInputsFarFromZeroKeepTheirPrecision(t *testing.T) {
	class := func(x, _ int) int { return x / 16 }
	for offset, want := range map[float64]string{0: half, 1000: full} {
		image := stagetest.Paint(32, 32, 1, 2, func(x, y, _ int) float64 { return offset + float64(class(x, y)) + float64(y)/100 })
		h := stagetest.Fit(t, Stage, `{"hidden": 8}`, stagetest.Example(class, image))
		if got := h.Options(); !strings.Contains(got, `"precision":"`+want) {
			t.Errorf("at an offset of %g: got %s, want %s", offset, got, want)
		}
	}
}
