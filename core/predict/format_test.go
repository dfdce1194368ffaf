package predict

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnImageThatCanBeReadWholeKeepsItsPNG(t *testing.T) {
	for e, want := range map[*dataset.Example]format{
		{Width: 32768, Height: 32768, Bands: 4}: pngFormat,
		{Width: 32769, Height: 32768, Bands: 1}: tiffFormat,
		{Width: 32768, Height: 32768, Bands: 5}: tiffFormat,
	} {
		if got := formatOf(e); got != want {
			t.Errorf("%d×%d×%d gets %v", e.Width, e.Height, e.Bands, got)
		}
	}
}

func TestProbabilitiesPastTheLimitAreRefused(t *testing.T) {
	_, err := newProbabilityFile(filepath.Join(t.TempDir(), "a.npy"), &dataset.Example{Width: 50000, Height: 50000}, 21)
	if err == nil || !strings.Contains(err.Error(), "leave out --probabilities") {
		t.Error(err)
	}
}

func TestTIFFLabelsAreThoseOfThePNGAndResumeAlike(t *testing.T) {
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h := must(host.Open(t.Context(), host.Config{Folders: []string{testenv.Binaries(t)}}))
	defer h.Close()
	engine := exec.NewEngine(exec.Config{Host: h, Threads: 2, Memory: exec.DefaultMemory})
	released, folder := filepath.Join(testenv.Root(), "internal/e2e/testdata/released"), t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "a.png"), must(os.ReadFile(released+"/data/images/test00.png")), 0o600); err != nil {
		t.Fatal(err)
	}
	o := Options{Model: must(model.Load(released + "/drf/model.potts")), Out: filepath.Join(folder, "out"), Extras: Extras{Masks: true, Areas: true, Probabilities: true}}
	predict := func(labelled int, files ...string) Area {
		t.Helper()
		inputs, _ := Inputs(o.Model, []string{folder})
		summary := must(Run(t.Context(), engine, o, inputs))
		var names []string
		for _, entry := range must(os.ReadDir(o.Out)) {
			names = append(names, entry.Name())
		}
		if len(inputs) != 1 || summary.Labelled != labelled || summary.Failures != nil || !slices.Equal(names, files) {
			t.Fatalf("%d inputs gave %+v and %v", len(inputs), summary, names)
		}
		return summary.Areas[0]
	}
	stored := func(name string) []uint8 { return must(must(imageio.Open(filepath.Join(o.Out, name))).Stored(0)).Uint8 }
	area := predict(1, "a.mask.png", "a.npy", "a.png", "areas.csv")
	want := stored("a.png")

	defer func(before int) { mostPNGPixels = before }(mostPNGPixels)
	mostPNGPixels = 1
	files := []string{"a.mask.tif", "a.npy", "a.tif", "areas.csv"}
	predict(1, files...)
	resumed := predict(0, files...)
	if !bytes.Equal(stored("a.tif"), want) || !bytes.Equal(stored("a.mask.tif"), want) || !slices.Equal(resumed.Pixels, area.Pixels) {
		t.Errorf("the TIFF differs from the PNG; its areas are %v, not %v", resumed.Pixels, area.Pixels)
	}
	if err := os.Truncate(filepath.Join(o.Out, "a.tif"), must(os.Stat(filepath.Join(o.Out, "a.tif"))).Size()-10); err != nil {
		t.Fatal(err)
	}
	predict(1, files...)
}
