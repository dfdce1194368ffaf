package dinov2

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

const tiny = `"folder": "testdata/tiny"`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func features(t *testing.T, options string, image raster.Field) raster.Field {
	t.Helper()
	return stagetest.Run(t, stagetest.FitOn(t, Stage, "{"+options+"}", image), image)
}

func TestConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{` + tiny + `, "cell": 3, "window": 8, "layers": [1, 2]}`})
}

// testdata/generate.py made the networks, and ran them on this image.
func TestMatchesTransformers(t *testing.T) {
	image := stagetest.Paint(28, 12, 1, 3, func(x, y, band int) float64 { return float64((x*x+7*y+5*band*x)%17) / 16 })
	for _, network := range []string{"tiny", "swiglu"} {
		text, err := os.ReadFile(filepath.Join("testdata", network, "features.json"))
		must(t, err)
		var want []float32
		must(t, json.Unmarshal(text, &want))
		for precision, tolerance := range map[string]float64{"float32": 1e-4, "fast": 1e-2} {
			options := fmt.Sprintf(`"folder": "testdata/%s", "precision": %q, "cell": 4, "layers": [2, 1]`, network, precision)
			stagetest.Near(t, network+" in "+precision, features(t, options, image).Data, want, tolerance)
		}
	}
}

func TestGreyIsReadAsColour(t *testing.T) {
	ramp := func(x, y, _ int) float64 { return float64(x*y) / 600 }
	grey, colour := features(t, tiny, stagetest.Paint(30, 20, 1, 1, ramp)), features(t, tiny, stagetest.Paint(30, 20, 1, 3, ramp))
	stagetest.Near(t, "features", grey.Data, colour.Data, 1e-3)
}

func TestManyBandsAreReadWhateverTheirOrderAndUnits(t *testing.T) {
	for _, bands := range []int{2, 8} {
		value := func(x, y, band int) float64 {
			return math.Sin(float64(x)/5)*float64(band+1)/9 + math.Cos(float64(y*band)/9)/9
		}
		plain := features(t, tiny, stagetest.Paint(30, 20, 1, bands, value))
		other := features(t, tiny, stagetest.Paint(30, 20, 1, bands, func(x, y, band int) float64 { return 3*value(x, y, bands-1-band) + 1 }))
		stagetest.Near(t, "features", other.Data, plain.Data, 1e-2)
	}
}

func TestWindowsCoverEachCellOnceAndFadeAtSeams(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells, window := rapid.IntRange(1, 500).Draw(t, "cells"), rapid.IntRange(2, 128).Draw(t, "window")
		totals, all := make([]float64, cells), spans(cells, window)
		for i, s := range all {
			if len(s.shares) > window || cells <= window && len(all) > 1 {
				t.Fatalf("%d windows of %d cells", len(all), len(s.shares))
			}
			if step := 1.01 / float32(max(window/windowsPerOverlap, 1)); i > 0 && s.shares[0] > step {
				t.Fatalf("window %d starts with a share of %g", i, s.shares[0])
			}
			for j, share := range s.shares {
				totals[s.first+j] += float64(share)
			}
		}
		for cell, total := range totals {
			if math.Abs(total-1) > 1e-5 {
				t.Fatalf("the shares of cell %d add up to %g", cell, total)
			}
		}
	})
}

// Two windows of 8 cells cover 15, and share the middle one.
func TestEachWindowLandsInItsPlace(t *testing.T) {
	const options = tiny + `, "cell": 4, "window": 8`
	from := func(left, width int) raster.Field {
		return features(t, options, stagetest.Paint(width, 4, 1, 3, func(x, y, band int) float64 { return math.Sin(float64((x + left) * (y + band))) }))
	}
	whole, left, right := from(0, 60), from(0, 32), from(28, 32)
	n := whole.Channels
	stagetest.Near(t, "the left", whole.Data[:7*n], left.Data[:7*n], 1e-5)
	stagetest.Near(t, "the right", whole.Data[8*n:], right.Data[n:], 1e-5)
	for i, blended := range whole.Vector(7) {
		stagetest.Near(t, "the middle", []float32{blended}, []float32{(left.Vector(7)[i] + right.Vector(0)[i]) / 2}, 1e-5)
	}
}

func TestATileHasTheWholeImagesFeaturesBeyondTheReachOfItsEdges(t *testing.T) {
	const width, height, cell = 203, 150, 3
	image := stagetest.Noise(1, width, height, 1, 3)
	h := stagetest.FitOn(t, Stage, `{`+tiny+`, "cell": 3, "window": 8}`, image)
	whole, reach := stagetest.Run(t, h, image), (&dinov2{Cell: cell, Window: 8}).Traits(sdk.Setup{}).Reach
	for _, core := range []raster.Box{raster.Rect(0, 0, 30, 33), raster.Rect(57, 42, 99, 81), raster.Rect(171, 111, width, height)} {
		frame := image.WithBox(core.Grow(raster.Point{X: reach, Y: reach}).Intersect(image.Box()))
		tile := stagetest.Paint(frame.Width, frame.Height, 1, 3, func(x, y, band int) float64 {
			return float64(image.Vector((frame.Y+y)*width + frame.X + x)[band])
		})
		tile.Frame = frame
		got := stagetest.Run(t, h, tile)
		for y := core.Min.Y; y < core.Max.Y; y += cell {
			for x := core.Min.X; x < core.Max.X; x += cell {
				stagetest.Near(t, fmt.Sprint("the cell at ", x, y), got.Grid().Line((y-frame.Y)/cell).Row((x-frame.X)/cell), whole.Grid().Line(y/cell).Row(x/cell), 1e-5)
			}
		}
	}
}

func TestScratchCountsTheImagesColoursWhateverTheCell(t *testing.T) {
	d := dinov2{Folder: "testdata/tiny", Cell: 64}
	must(t, d.load(nil))
	if got := d.Traits(sdk.Setup{}).Scratch; got < 12 {
		t.Errorf("%g bytes a pixel cannot hold three floats", got)
	}
}

func TestTheWeightsAreForetoldBeforeTheyAreRead(t *testing.T) {
	const smallWeights = 22_056_576 // as transformers counts them
	small := (&dinov2{Model: "facebook/dinov2-small", Precision: "float32"}).Traits(sdk.Setup{})
	if small.StateSize < 4*smallWeights || small.StateSize > 5*smallWeights || small.Resident < 4*smallWeights {
		t.Errorf("a state of %d bytes, and %d in the plugin", small.StateSize, small.Resident)
	}
	d := dinov2{Folder: "testdata/tiny", Window: 32}
	before := d.Traits(sdk.Setup{}).Resident
	must(t, d.load(nil))
	if after := d.Traits(sdk.Setup{}).Resident; before == 0 || after != before {
		t.Errorf("it foretells %d bytes, and then keeps %d", before, after)
	}
}

func fitError(t *testing.T, options string) string {
	t.Helper()
	example := stagetest.Example(func(_, _ int) int { return 0 }, stagetest.Noise(1, 8, 8, 1, 3))
	return fmt.Sprint(sdktest.New(t, Stage, sdktest.Config{Options: options}).Fit([]sdk.Example{example}, nil))
}

func TestWrongFilesAreRefusedWithTheCause(t *testing.T) {
	config, err := os.ReadFile("testdata/tiny/config.json")
	must(t, err)
	weights, err := os.ReadFile("testdata/tiny/model.safetensors")
	must(t, err)
	edited := func(old, with string) string { return strings.Replace(string(config), old, with, 1) }
	for want, files := range map[string][]string{
		"has no model.safetensors": {string(config)},
		"only dinov2":              {edited(`"dinov2"`, `"vit"`)},
		"do not make a network":    {edited(`"num_attention_heads": 2`, `"num_attention_heads": 5`)},
		"too much for a model":     {edited(`"hidden_size": 12`, `"hidden_size": 1200000`)},
		"where [24] is needed":     {edited(`"hidden_size": 12`, `"hidden_size": 24`), string(weights)},
		"cut short":                {string(config), string(weights[:len(weights)-1])},
		"git lfs pull":             {string(config), "version https://git-lfs.github.com/spec/v1\n"},
		"not a finite number":      {string(config), string(weights[:len(weights)-4]) + "\xff\xff\xff\xff"},
	} {
		folder := t.TempDir()
		for i, content := range files {
			must(t, os.WriteFile(filepath.Join(folder, []string{configFile, weightsFile}[i]), []byte(content), 0o600))
		}
		if got := fitError(t, fmt.Sprintf(`{"folder": %q}`, folder)); !strings.Contains(got, want) {
			t.Errorf("want %q in: %s", want, got)
		}
	}
	if got := fitError(t, `{`+tiny+`, "layers": [3]}`); !strings.Contains(got, "only 2 blocks") {
		t.Error(got)
	}
}

func TestWithoutTheHubItSaysWhatToFetchAndWhereToPutIt(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	for offline, cause := range map[string]string{"0": "cannot be reached", "1": "HF_HUB_OFFLINE is set"} {
		t.Setenv("HF_HUB_OFFLINE", offline)
		got := fitError(t, "{}")
		for _, want := range []string{cause, server.URL + "/facebook/dinov2-small/resolve/main/model.safetensors", "folder=FOLDER"} {
			if !strings.Contains(got, want) {
				t.Errorf("want %q in: %s", want, got)
			}
		}
	}
}
