package sdktest_test

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// counter counts its samples, and then passes on the one channel that it says it reads.
type counter struct {
	Count   int `default:"auto"`
	Balance float64
	Seen    []float64 `learn:""`
	Fitted  bool      `state:""`
}

func (s *counter) Fit(c *sdk.Call, data *sdk.Data) error {
	samples, err := data.Train.Sample(sdk.Sampling{Count: 100, Balance: s.Balance})
	s.Count, s.Seen, s.Fitted = len(samples.Labels), make([]float64, c.Classes), true
	for _, label := range samples.Labels {
		s.Seen[label]++
	}
	return err
}

func (s *counter) Traits(sdk.Setup) (traits sdk.Traits) {
	if s.Fitted {
		traits.Reads = [][]int32{{2}}
	}
	return traits
}

func (*counter) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) { return in[0], nil }

func TestHarnessSamplesAndNarrowsAsTheHostDoes(t *testing.T) {
	scene := sdktest.NewScene(1, 100, 100, 2)
	for pixel := range scene.Mask.Labels {
		scene.Mask.Labels[pixel] = uint8(min(pixel/500, 1)) // one in twenty has the first class
	}
	for balance, rare := range map[string][2]float64{"0": {0, 15}, "1": {35, 65}} {
		h := sdktest.New(t, sdk.Features[counter]("counter"), sdktest.Config{Options: `{"balance":` + balance + `}`})
		if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{scene.Image}, Mask: scene.Mask}}, nil); err != nil {
			t.Fatal(err)
		}
		if seen := h.Parameter("seen")[0]; seen < rare[0] || seen > rare[1] || h.Options() != `{"balance":`+balance+`,"count":100}` {
			t.Errorf("options %s gave %v samples of the rare class", h.Options(), seen)
		}
		out, err := h.Field(scene.Image)
		if err != nil || !slices.Equal(out.Vector(7), scene.Image.Vector(7)[2:]) {
			t.Errorf("got %d channels, and %v", out.Channels, err)
		}
	}
}

// cropper records how many crops it got, and whether each was cut from the same place in its input and its mask.
type cropper struct {
	Seen []float64 `learn:""`
}

func (s *cropper) Fit(_ *sdk.Call, data *sdk.Data) error {
	var crops, faults float64
	err := data.Train.Crops(sdk.Cropping{Count: 20, Width: 8, Height: 6, Depth: 2}, func(batch []sdk.Example) error {
		for _, e := range batch {
			crops++
			for pixel, label := range e.Mask.Labels {
				if e.Inputs[0].Data[pixel] != float32(label) || e.Valid[pixel] != label || e.Mask.Pixels() != 8*6*2 {
					faults++
				}
			}
		}
		return nil
	})
	s.Seen = []float64{crops, faults}
	return err
}

func (*cropper) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) { return in[0], nil }

func TestCropsOfAVolumeKeepInputsMaskAndValidityTogether(t *testing.T) {
	mask := sdktest.NewVolume(1, 30, 20, 5, 2).Mask
	in := raster.NewField(raster.Lattice{Frame: mask.Frame, Cell: 1}, 1)
	for pixel, label := range mask.Labels {
		in.Data[pixel] = float32(label)
	}
	h := sdktest.New(t, sdk.Features[cropper]("cropper"), sdktest.Config{})
	if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{in}, Mask: mask, Valid: mask.Labels}}, nil); err != nil {
		t.Fatal(err)
	}
	if seen := h.Parameter("seen"); seen[0] < 18 || seen[0] > 20 || seen[1] != 0 {
		t.Errorf("got %v crops, with %v wrong pixels", seen[0], seen[1])
	}
}
