package imageio

import (
	"image/color"
	"path/filepath"
	"slices"
	"testing"

	"github.com/potts/potts/internal/testenv"
)

func TestPngSuiteAgreesWithTheStandardLibrary(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "formats/pngsuite"), "*.png"))
	for _, path := range paths {
		want, err := decodeStandard(path)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Read(path, 0)
		if err != nil {
			t.Error(err)
			continue
		}
		for i := range got.Width * got.Height {
			var ours, theirs [3]uint16
			switch c := want.At(i%got.Width, i/got.Width).(type) {
			case color.NRGBA:
				theirs = [3]uint16{257 * uint16(c.R), 257 * uint16(c.G), 257 * uint16(c.B)}
			case color.NRGBA64:
				theirs = [3]uint16{c.R, c.G, c.B}
			default:
				r, g, b, _ := c.RGBA()
				theirs = [3]uint16{uint16(r), uint16(g), uint16(b)}
			}
			for band := range ours {
				if at := i*got.Bands + band%got.Bands; got.Uint16 != nil {
					ours[band] = got.Uint16[at]
				} else {
					ours[band] = 257 * uint16(got.Uint8[at])
				}
			}
			if ours != theirs {
				t.Errorf("%s: pixel %d is %v, want %v", filepath.Base(path), i, ours, theirs)
				break
			}
		}
	}
}

func TestWrittenPicturesReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.png")
	for _, m := range []*Image{
		{Width: 2, Height: 2, Bands: 1, Uint16: []uint16{1, 300, 65535, 7}},
		{Width: 1, Height: 2, Bands: 3, Uint8: []uint8{200, 2, 3, 4, 250, 6}},
	} {
		if err := WritePNG(path, m, ""); err != nil {
			t.Fatal(err)
		}
		if _, err := decodeStandard(path); err != nil {
			t.Error(err)
		}
		if got, err := Read(path, 0); err != nil || !slices.Equal(got.Uint8, m.Uint8) || !slices.Equal(got.Uint16, m.Uint16) {
			t.Errorf("read %v, %v; want %v", got, err, m)
		}
	}
}
