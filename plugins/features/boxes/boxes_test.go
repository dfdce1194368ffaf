package boxes

import (
	"math"
	"testing"

	"github.com/potts/potts/sdk/sdktest"
)

func TestChannelsAreMeansOverTheBoxes(t *testing.T) {
	image := sdktest.NewScene(1, 23, 17, 3).Image
	options := `{"cell":1,"centred":[0,3],"distances":[5],"radii":[2],"directions":4}`
	out, err := sdktest.New(t, Stage, sdktest.Config{Options: options}).Field(image)
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range []box{{0, 0, 0}, {0, 0, 3}, {5, 0, 2}, {0, 5, 2}, {-5, 0, 2}, {0, -5, 2}} {
		for cell := range out.Cells() {
			x, y := min(max(cell%23+b.dx, 0), 22), min(max(cell/23+b.dy, 0), 16)
			var sum, count float64
			for v := max(y-b.radius, 0); v <= min(y+b.radius, 16); v++ {
				for u := max(x-b.radius, 0); u <= min(x+b.radius, 22); u++ {
					sum, count = sum+float64(image.Vector(v*23 + u)[1]), count+1
				}
			}
			if got := out.Vector(cell)[3*i+1]; math.Abs(float64(got)-sum/count) > 1e-5 {
				t.Fatalf("box %v of cell %d is %g, not %g", b, cell, got, sum/count)
			}
		}
	}
}

func TestThereAre55DifferentBoxes(t *testing.T) {
	out, err := sdktest.New(t, Stage, sdktest.Config{}).Field(sdktest.NewScene(1, 160, 160, 3).Image)
	if err != nil {
		t.Fatal(err)
	}
	values := map[float32]bool{}
	for _, v := range out.Vector(20*out.Cols() + 20) {
		values[v] = true
	}
	if out.Channels != 3*55 || len(values) != 3*55 {
		t.Errorf("%d channels have %d values", out.Channels, len(values))
	}
}
