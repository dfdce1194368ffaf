package imageio

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/sdk/raster"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func testFile(name string) string { return filepath.Join("testdata", name) }

// boxIn draws a box of an image.
func boxIn(r *rapid.T, width, height int) raster.Box {
	left, top := rapid.IntRange(0, width-1).Draw(r, "left"), rapid.IntRange(0, height-1).Draw(r, "top")
	return raster.Rect(left, top, rapid.IntRange(left+1, width).Draw(r, "right"), rapid.IntRange(top+1, height).Draw(r, "bottom"))
}

func samePixels(a, b *Image) bool {
	sameFloat := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	return a.Box() == b.Box() && slices.Equal(a.Uint8, b.Uint8) && slices.Equal(a.Uint16, b.Uint16) &&
		slices.EqualFunc(a.Float, b.Float, sameFloat) && slices.Equal(a.HasData(), b.HasData())
}

func TestABoxIsAPartOfTheWhole(t *testing.T) {
	var sources []Source
	for _, path := range must(filepath.Glob(testFile("*"))) {
		if file, err := Open(path); err == nil {
			sources = append(sources, file.Source(file.Pages()-1))
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		box := boxIn(r, 21, 18)
		for _, source := range sources {
			h := source.Header()
			whole := must(source.Read(h.Box()))
			if !samePixels(must(source.Read(box)), whole.Crop(box)) || h.Deep != (whole.Uint8 == nil) || whole.HasData() != nil && !h.MayLackData {
				r.Fatalf("%s differs from its whole or its header", source.(pageSource).file.path)
			}
		}
	})
}

func TestBlocksCoverTheImageAlongItsTiles(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		size := rapid.IntRange(1, 40)
		h := Header{Width: size.Draw(r, "width"), Height: size.Draw(r, "height"), ByBoxes: true}
		h.Unit.X, h.Unit.Y = size.Draw(r, "across"), size.Draw(r, "down")
		covered := make([]int, h.Width*h.Height)
		for _, block := range h.Blocks(rapid.IntRange(1, 2000).Draw(r, "pixels")) {
			if block.Min.X%h.Unit.X != 0 || block.Min.Y%h.Unit.Y != 0 || !block.In(h.Box()) {
				r.Fatalf("a block is %v", block)
			}
			for i := range block.Pixels() {
				covered[(block.Min.Y+i/block.Width())*h.Width+block.Min.X+i%block.Width()]++
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 {
			r.Fatal("some pixel is not in exactly one block")
		}
	})
}

// Each file has its hole where x and y are both below 16.
func TestNoDataAndTransparency(t *testing.T) {
	var holed []bool
	for i := range 21 * 18 {
		holed = append(holed, i%21 >= 16 || i/21 >= 16)
	}
	for name, want := range map[string]struct{ picture, mask []bool }{
		"hole-uint8.tif": {holed, holed}, "hole-uint16.tif": {holed, holed}, "hole-int16.tif": {holed, holed},
		"hole-float32.tif": {holed, holed}, "hole-sparse.tif": {holed, holed}, "hole-mask.tif": {holed, holed},
		"hole-zeros.tif": {picture: holed}, "hole-alpha.tif": {picture: holed},
		"hole-grey.png": {mask: holed}, "hole-colour.png": {mask: holed}, "hole-palette.png": {mask: holed}, "hole.gif": {mask: holed},
	} {
		file := must(Open(testFile(name)))
		picture := must(file.Image(0))
		if !slices.Equal(picture.HasData(), want.picture) || !slices.Equal(must(file.Stored(0)).Valid, want.mask) {
			t.Errorf("%s lacks data in other places", name)
		}
		if got := picture.Sample(20, 0); got != 60 {
			t.Errorf("%s has %g beside its hole", name, got)
		}
	}
}

func TestAMaskIsItsStoredNumbers(t *testing.T) {
	for name, want := range map[string]func(ramp uint8) uint8{
		"bool.tif":            func(ramp uint8) uint8 { return min(ramp/71, 1) },
		"white-is-zero.tif":   func(ramp uint8) uint8 { return 255 - ramp },
		"imagej-green.tif":    func(ramp uint8) uint8 { return ramp },
		"imagej-inverted.tif": func(ramp uint8) uint8 { return ramp },
	} {
		mask := must(must(Open(testFile(name))).Stored(0))
		for i, v := range mask.Uint8 {
			if v != want(uint8(3*(i%21)+5*(i/21))) || len(mask.Palette) > 2 {
				t.Fatalf("pixel %d of %s is %d, with a palette of %d", i, name, v, len(mask.Palette))
			}
		}
	}
}

func TestDisplayTablesApplyForAModelTrainedSo(t *testing.T) {
	for name, want := range map[string][]uint8{"imagej-green.tif": {0, 0, 0, 0, 3, 0}, "imagej-inverted.tif": {255, 252}} {
		if got := must(must(OpenAs(testFile(name), Reading{AsDisplayed: true})).Image(0)).Uint8[:len(want)]; !slices.Equal(got, want) {
			t.Errorf("%s begins %v, want %v", name, got, want)
		}
	}
}

func TestOMEPartsKnowEachOther(t *testing.T) {
	first, second := testFile("ome-part-0.tif"), testFile("ome-part-1.tif")
	if file := must(Open(second)); file.FirstFile() != first || !slices.Equal(file.Companions(), []string{first}) {
		t.Errorf("the first file is %s, and the companions are %v", file.FirstFile(), file.Companions())
	}
	alone := filepath.Join(t.TempDir(), "renamed.tif")
	if err := os.WriteFile(alone, must(os.ReadFile(first)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(alone); err == nil || !strings.Contains(err.Error(), "ome-part-1.tif") || !strings.Contains(err.Error(), "axes: ZYX") {
		t.Errorf("a part on its own gives %v", err)
	}
	if file, err := OpenAs(alone, Reading{Axes: "ZYX"}); err != nil || file.Pages() != 3 {
		t.Errorf("the remedy gives %v", err)
	}
}

func TestAxesThatAMaskImplies(t *testing.T) {
	for _, c := range []struct {
		image, mask, axes string
		sure              bool
	}{
		{"channels-first.tif", "packbits-big.tif", "CYX", true},
		{"three-slices.tif", "stack.tif", "ZYX", true},
		{"stack.tif", "three-slices.tif", "ZYX", true},
		{"three-slices.tif", "three-slices.tif", "ZYX", false},
		{"three-slices.tif", "packbits-big.tif", "", true},
		{"stack.tif", "stack.tif", "", true},
		{"imagej-channels.tif", "stack.tif", "", true},
		{"lzw-predictor.tif", "plain.bmp", "", true},
	} {
		if axes, sure := ImpliedAxes(must(Open(testFile(c.image))), must(Open(testFile(c.mask)))); axes != c.axes || sure != c.sure {
			t.Errorf("%s with %s gives %q, %v", c.image, c.mask, axes, sure)
		}
	}
	for _, axes := range []string{"XY", "ZZYX", "CYXC", "zyx"} {
		if CheckAxes(axes) == nil {
			t.Errorf("%s is taken for axes", axes)
		}
	}
	if _, err := OpenAs(testFile("stack.tif"), Reading{Axes: "CZYX"}); err == nil || !strings.Contains(err.Error(), "how many are channels") {
		t.Errorf("axes that the file cannot have give %v", err)
	}
}

func TestFilesJoinAsBands(t *testing.T) {
	bytes := InMemory(&Image{Width: 2, Height: 1, Bands: 2, Uint8: []uint8{1, 2, 3, 4}})
	words := InMemory(&Image{Width: 2, Height: 1, Bands: 1, Uint16: []uint16{500, 600}, Valid: []bool{false, true}})
	joined := must(JoinBands(bytes, words))
	want := &Image{Width: 2, Height: 1, Bands: 3, Float: []float32{1, 2, 500, 3, 4, 600}, Valid: []bool{false, true}}
	if got := must(joined.Read(want.Box())); !reflect.DeepEqual(got, want) || joined.Header() != InMemory(want).Header() {
		t.Errorf("got %+v under %+v", got, joined.Header())
	}
	if _, err := JoinBands(bytes, must(Open(testFile("stack.tif"))).Source(0)); err == nil {
		t.Error("images of two sizes are joined")
	}
}

func TestImagesAreToldByContent(t *testing.T) {
	for content, want := range map[string]bool{string(must(os.ReadFile(testFile("plain.bmp")))): true, "BMI,age,height,weight\n": false, "": false} {
		path := filepath.Join(t.TempDir(), "a.dat")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil || IsImage(path) != want {
			t.Errorf("%.8q is an image: %v; %v", content, !want, err)
		}
	}
}

func TestPreviews(t *testing.T) {
	m := &Image{Width: 4, Height: 2, Bands: 1, Uint8: []uint8{0, 10, 20, 30, 40, 50, 51, 255}}
	if got := m.Preview(2).Pix; !slices.Equal(got, []uint8{25, 25, 25, 255, 89, 89, 89, 255}) {
		t.Errorf("the preview is %v", got)
	}
	m = &Image{Width: 3, Height: 1, Bands: 1, Uint16: []uint16{300, 400, 65535}, Valid: []bool{true, true, false}}
	if got := m.Preview(9).Pix; got[0] != 0 || got[4] != 255 || got[8] != 0 {
		t.Errorf("the preview with no-data is %v", got)
	}
	// Quarters of 0, 1, 2 and 3, in more than one block.
	m = &Image{Width: 2400, Height: 1800, Bands: 1, Uint8: make([]uint8, 2400*1800)}
	for i := range m.Uint8 {
		m.Uint8[i] = uint8(i%2400/1200 + i/2400/900*2)
	}
	if got := must(Preview(InMemory(m), 4)).Pix; got[0] != 0 || got[4*3] != 1 || got[4*8] != 2 || got[4*11] != 3 {
		t.Errorf("the preview by blocks is %v", got)
	}
}
