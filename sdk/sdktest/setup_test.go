package sdktest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// witness reports in its output and its traits what it was given.
type witness struct {
	Weights sdk.File
	Extras  []sdk.File
	Reads   string
	View    int
	Dropout sdk.Auto[float64]
	Zero    sdk.Auto[int]
}

func (w *witness) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Files: []string{w.Reads}, View: sdk.View(w.View)}
	if setup.Data != nil {
		traits.FitMemory = setup.Data.Train.Pixels * int64(setup.Data.Channels()*setup.Inputs[0].Cell)
	}
	return traits
}

func (w *witness) Fit(*sdk.Call, *sdk.Data) error {
	w.Dropout.Derive(0.5)
	w.Zero.Derive(0)
	if len(w.Extras) > 0 {
		w.Extras = append(w.Extras, sdk.File("fitted"))
	}
	return nil
}

func (w *witness) Classify(c *sdk.Call, _ []raster.Field) (raster.Field, error) {
	out := c.NewField(raster.Lattice{Frame: c.Frame, Cell: raster.WholeImage}, 2)
	out.Data[0], out.Data[1] = float32(bytes.Count(w.Weights, []byte("w"))), float32(len(slices.Concat(w.Extras...)))
	return out, nil
}

func fittedWitness(t *testing.T, options string) (*Harness, Scene) {
	h, scene := New(t, sdk.Classifier[witness]("witness"), Config{Options: options}), NewScene(1, 10, 8, 2)
	if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{scene.Image.Resample(2)}, Mask: scene.Mask}}, nil); err != nil {
		t.Fatal(err)
	}
	return h, scene
}

func TestSetupHasTheInputsAndTheProfile(t *testing.T) {
	h, _ := fittedWitness(t, "")
	if before, after := h.fresh.Traits.FitMemory, h.latest.Traits.FitMemory; before != 0 || after != 80*3*2 {
		t.Errorf("got %d without data and %d with", before, after)
	}
}

func TestZeroIsNotAuto(t *testing.T) {
	for options, want := range map[string]float64{`{}`: 0.5, `{"dropout": 0}`: 0, `{"dropout": 0.25}`: 0.25} {
		h, _ := fittedWitness(t, options)
		if want := fmt.Sprintf(`{"dropout":%g,"reads":"","view":0,"zero":0}`, want); h.Options() != want {
			t.Errorf("%s became %s, want %s", options, h.Options(), want)
		}
	}
}

// The harness's connection refuses any message over 4 MB, so this file cannot be travelling in them.
func TestALargeFileLiesOnceInSharedMemory(t *testing.T) {
	const size = 5 << 20
	type files struct {
		Weights []byte   `json:"weights"`
		Extras  [][]byte `json:"extras"`
	}
	given := files{bytes.Repeat([]byte("w"), size), [][]byte{[]byte("ab"), {}}}
	options, _ := json.Marshal(given)
	h, scene := fittedWitness(t, string(options))
	for range 3 {
		if out, err := h.Field(scene.Image); err != nil || !slices.Equal(out.Data, []float32{size, float32(len("abfitted"))}) {
			t.Fatalf("got %v and %v", out.Data, err)
		}
	}
	if _, peak := h.latest.Plugin.(*local).conn.Arena.Usage(); peak < size || peak > size*3/2 {
		t.Errorf("%d bytes were shared for a file of %d", peak, size)
	}
	var kept files
	if err := json.Unmarshal([]byte(h.Options()), &kept); err != nil || !bytes.Equal(kept.Weights, given.Weights) || len(kept.Extras) != 3 {
		t.Errorf("the fitted options have %d bytes and the extras %q: %v", len(kept.Weights), kept.Extras, err)
	}
}

func TestAFileForEachImageOnlyChangesTheDefaultView(t *testing.T) {
	for options, stored := range map[string]bool{
		`{"reads": "weights.bin"}`: false,
		`{"reads": "{name}.npy"}`:  true,
		fmt.Sprintf(`{"reads": "{name}.json", "view": %d}`, sdk.AnyView): false,
	} {
		traits := New(t, sdk.Classifier[witness]("witness"), Config{Options: options}).fresh.Traits
		if traits.StoredView != stored || traits.TrainedElsewhere {
			t.Errorf("%s gives %v", options, traits)
		}
	}
}
