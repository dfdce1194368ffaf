package intensity

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

func filled(m *imageio.Image, bands int, levels Levels) ([]float32, error) {
	field := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(m.Width, m.Height), Cell: 1}, bands)
	return field.Data, fillLevels(field, m, levels)
}

func wordRamp(from, step int) *imageio.Image {
	m := &imageio.Image{Width: 200, Height: 10, Bands: 1, Uint16: make([]uint16, 2000)}
	for i := range m.Uint16 {
		m.Uint16[i] = uint16(from + i%200*step)
	}
	return m
}

func TestNarrowDataIsSpreadAndKeepsEveryStep(t *testing.T) {
	m := wordRamp(30000, 1)
	m.Uint16[1999] = 65535 // a hot pixel
	saved, _ := json.Marshal(measureLevels([]*imageio.Image{m}))
	var levels Levels
	if err := json.Unmarshal(saved, &levels); err != nil {
		t.Fatal(err)
	}
	got, err := filled(m, 1, levels)
	if row := got[:200]; err != nil || row[199]-row[0] < 0.5 || !slices.IsSorted(row) || len(slices.Compact(row)) != 200 || got[1999] != 1 {
		t.Errorf("the ramp runs from %g to %g; %v", got[0], got[199], err)
	}
}

func TestDepthsMixOnlyWhereTheirScalesAgree(t *testing.T) {
	bytes := &imageio.Image{Width: 1, Height: 1, Bands: 1, Uint8: []uint8{199}}
	wide, narrow := wordRamp(0, 257), wordRamp(100, 3)
	for _, c := range []struct {
		name           string
		trained, given *imageio.Image
		fits           bool
	}{
		{"8 bits after wide 16", wide, bytes, true}, {"wide 16 after 8", bytes, wide, true},
		{"8 bits after narrow 16", narrow, bytes, false}, {"narrow 16 after 8", bytes, narrow, false},
	} {
		got, err := filled(c.given, 1, measureLevels([]*imageio.Image{c.trained}))
		if (err == nil) != c.fits || c.fits && math.Abs(float64(got[len(got)-1])-199.0/255) > 1e-6 {
			t.Errorf("%s: got %g, %v", c.name, got[len(got)-1], err)
		}
	}
}

func TestMissingDataIsZeroAndSetsNoLevel(t *testing.T) {
	m := &imageio.Image{Width: 4, Height: 1, Bands: 1, Float: []float32{float32(math.NaN()), -math.MaxFloat32, 500, 900}}
	if got, err := filled(m, 1, measureLevels([]*imageio.Image{m})); err != nil || got[0] != 0 || got[1] != 0 || got[3]-got[2] < 0.8 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBandsMustFitTheModel(t *testing.T) {
	pixel := func(samples ...uint8) *imageio.Image {
		return &imageio.Image{Width: 1, Height: 1, Bands: len(samples), Uint8: samples}
	}
	if got, err := filled(pixel(51), 3, Levels{}); err != nil || !slices.Equal(got, []float32{0.2, 0.2, 0.2}) {
		t.Errorf("grey for a colour model: %v, %v", got, err)
	}
	if got, err := filled(pixel(51, 51, 51), 1, Levels{}); err != nil || got[0] != 0.2 {
		t.Errorf("grey saved as colour: %v, %v", got, err)
	}
	for bands, m := range map[int]*imageio.Image{1: pixel(1, 2, 3), 3: pixel(1, 2, 3, 4), 5: pixel(1)} {
		if _, err := filled(m, bands, Levels{}); err == nil || !strings.Contains(err.Error(), "the model takes") {
			t.Errorf("%d bands for a model of %d: %v", m.Bands, bands, err)
		}
	}
}

func TestTilesAndPreviews(t *testing.T) {
	m := &imageio.Image{Width: 4, Height: 2, Bands: 1, Uint8: []uint8{0, 10, 20, 30, 40, 50, 51, 255}}
	tile := raster.NewField(raster.Lattice{Frame: raster.Frame{X: 2, Y: 1, Width: 2, Height: 1}, Cell: 1}, 1)
	if err := fillLevels(tile, m, Levels{}); err != nil || !slices.Equal(tile.Data, []float32{0.2, 1}) {
		t.Errorf("the tile is %v, %v", tile.Data, err)
	}
	if got := m.Preview(2).Pix; !slices.Equal(got, []uint8{25, 25, 25, 255, 89, 89, 89, 255}) {
		t.Errorf("the preview is %v", got)
	}
}
