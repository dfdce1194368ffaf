package imageio

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

func (m *Image) sample(i int) float64 {
	switch {
	case m.Uint8 != nil:
		return float64(m.Uint8[i])
	case m.Uint16 != nil:
		return float64(m.Uint16[i])
	}
	return float64(m.Float[i])
}

// The files come from testdata/make.py, which gives the formula.
func TestReadsWhatOtherProgramsWrite(t *testing.T) {
	const lossy = 8
	for name, want := range map[string]struct {
		pages, bands     int
		scale, tolerance float64
	}{
		"lzw-predictor.tif": {1, 3, 1, 0}, "packbits-big.tif": {1, 1, 1, 0}, "tiles-motorola.tif": {1, 3, 300, 0},
		"planar.tif": {1, 5, 300, 0}, "float.tif": {1, 5, 0.25, 0}, "signed.tif": {1, 1, -1, 0},
		"twelve-bit.tif": {1, 1, 16, 0}, "white-is-zero.tif": {1, 1, 1, 0}, "opaque-alpha.tif": {1, 3, 1, 0},
		"fourth-band.tif": {1, 4, 1, 0}, "rows-as-pages.tif": {1, 5, 1, 0}, "stack.tif": {3, 1, 1, 0},
		"one-directory.tif": {3, 1, 1, 0}, "overview.tif": {1, 1, 1, 0}, "jpeg.tif": {1, 3, 1, 2 * lossy}, "cmyk.tif": {1, 3, 1, 0},
		"imagej-channels.tif": {3, 2, 1, 0}, "ome-channels.tif": {3, 2, 1, 0},
		"imagej-zct.tif": {3, 2, 1, 0}, "ome-backwards.tif": {3, 2, 1, 0}, "ome-part-0.tif": {3, 2, 1, 0}, "ome-part-1.tif": {3, 2, 1, 0},
		"imagej-green.tif": {1, 1, 1, 0}, "imagej-inverted.tif": {1, 1, 1, 0}, "imagej-indexed.tif": {1, 3, 1, 0},
		"cmyk-16.tif": {1, 3, 300, 0}, "jpeg-bands.tif": {1, 3, 1, lossy},
		"three-slices.tif ZYX": {3, 1, 1, 0}, "channels-first.tif CYX": {1, 5, 1, 0}, "czyx.tif CZYX": {3, 2, 1, 0},
		"slices-last.npy YXZ": {3, 1, 1, 0}, "czyx.npy CZYX": {3, 2, 1, 0}, "rows-as-pages.tif YXC": {1, 5, 1, 0},
		"imagej-channels.tif CYX": {3, 2, 1, 0}, "planar.tif CYX": {1, 5, 300, 0}, "lzw-predictor.tif ZYX": {1, 3, 1, 0},
		"bands-first.npy": {1, 3, 300, 0}, "stack.npy": {3, 1, 1, 0},
		"progressive.jpg": {1, 3, 1, lossy}, "cmyk.jpg": {1, 3, 1, lossy}, "lossy.webp": {1, 3, 1, lossy},
		"plain.bmp": {1, 3, 1, 0}, "alpha.png": {1, 3, 1, 0}, "grey.gif": {1, 1, 1, 0},
		"exif-2.png": {1, 3, 1, 0}, "exif-3.webp": {1, 3, 1, 0}, "exif-4.png": {1, 3, 1, 0}, "exif-5.tif": {1, 3, 1, 0},
		"exif-6.jpg": {1, 3, 1, lossy}, "exif-7.png": {1, 3, 1, 0}, "exif-8.webp": {1, 3, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			name, axes, _ := strings.Cut(name, " ")
			file, err := OpenAs(filepath.Join("testdata", name), Reading{Axes: axes, Bands: want.bands})
			if err != nil || len(file.Headers()) != want.pages {
				t.Fatalf("got %v, %v; want %d pages", file, err, want.pages)
			}
			for page, h := range file.Headers() {
				m, err := file.Image(page)
				if err != nil {
					t.Fatal(err)
				}
				if size := [3]int{21, 18, want.bands}; size != [3]int{h.Width, h.Height, h.Bands} || size != [3]int{m.Width, m.Height, m.Bands} {
					t.Fatalf("header %v and image %d×%d×%d, want %v", h, m.Width, m.Height, m.Bands, size)
				}
				for i := range 21 * 18 * m.Bands {
					x, y, band := i/m.Bands%21, i/m.Bands/21, i%m.Bands
					if v := want.scale * float64(3*x+5*y+11*band+17*page); math.Abs(m.sample(i)-v) > want.tolerance {
						t.Fatalf("page %d has %g at (%d, %d, %d), want %g", page, m.sample(i), x, y, band, v)
					}
				}
			}
		})
	}
}

func mustRead(t *testing.T, path string) *Image {
	t.Helper()
	m, err := Read(path, 0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestFaxIsBlackAndWhite(t *testing.T) {
	for _, name := range []string{"fax.tif", "fax-3.tif", "fax-padded.tif", "fax-runs.tif"} {
		for i, v := range mustRead(t, "testdata/"+name).Uint8 {
			if white := 3*(i%21)+5*(i/21) > 70; white != (v == 255) || !white && v != 0 {
				t.Fatalf("pixel %d of %s is %d", i, name, v)
			}
		}
	}
}

func TestRestartMarkersChangeNoPixel(t *testing.T) {
	want := mustRead(t, "testdata/restart-none.jpg")
	for _, name := range []string{"restart-rows.jpg", "restart-blocks.jpg"} {
		if !slices.Equal(mustRead(t, "testdata/"+name).Uint8, want.Uint8) {
			t.Errorf("%s differs from the same picture without markers", name)
		}
	}
}

// Each BMP is 3×2 pixels, stored from the bottom up.
func TestRareKindsOfBMP(t *testing.T) {
	const greys = "\x00\x00\x00\x00\x0a\x0a\x0a\x00\x14\x14\x14\x00"
	primaries := []uint8{0, 0, 0, 255, 255, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255}
	for name, c := range map[string]struct {
		depth, compression uint32
		table, pixels      string
		want               []uint8
	}{
		"runs of bytes":   {8, bmpRuns8, greys, "\x00\x03\x01\x02\x01\x00\x00\x00\x00\x02\x01\x00\x02\x02\x00\x01", []uint8{0, 20, 20, 10, 20, 10}},
		"runs of nibbles": {4, bmpRuns4, greys, "\x03\x12\x00\x00\x00\x03\x02\x20\x00\x01", []uint8{0, 20, 20, 10, 20, 10}},
		"5-5-5":           {16, bmpPlain, "", "\x00\x7c\xe0\x03\x1f\x00..\x00\x00\xff\x7f\x00\x00..", primaries},
		"5-6-5": {
			16, bmpBitFields, "\x00\xf8\x00\x00\xe0\x07\x00\x00\x1f\x00\x00\x00",
			"\x00\xf8\xe0\x07\x1f\x00..\x00\x00\xff\xff\x00\x00..", primaries,
		},
	} {
		header := []uint32{0, 0, uint32(54 + len(c.table)), 40, 3, 2, 1 | c.depth<<16, c.compression, 0, 0, 0, 3, 0}
		content, _ := binary.Append([]byte("BM"), binary.LittleEndian, header)
		path := filepath.Join(t.TempDir(), "a.bmp")
		if err := os.WriteFile(path, append(content, c.table+c.pixels...), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := mustRead(t, path).Uint8; !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v, want %v", name, got, c.want)
		}
	}
}

func TestPublicFilesAreRead(t *testing.T) {
	root := testenv.Shared(t, "formats")
	read := func(name string) *Image { return mustRead(t, filepath.Join(root, name)) }
	for _, name := range []string{"tiff/shapes_lzw_planar.tif", "tiff/shapes_lzw_tiled.tif", "tiff/shapes_tiled_multi.tif"} {
		if !slices.Equal(read(name).Uint8, read("tiff/shapes_lzw.tif").Uint8) {
			t.Errorf("%s differs from the same picture in strips", name)
		}
	}
	upright := read("exif/Portrait_1.jpg")
	for _, name := range []string{"exif/Portrait_6.jpg", "exif/Portrait_7.jpg"} {
		turned, gap := read(name), 0.0
		for i := range upright.Uint8 {
			gap += math.Abs(turned.sample(i)-upright.sample(i)) / float64(len(upright.Uint8))
		}
		if gap > 5 {
			t.Errorf("%s differs from the upright photograph by %.1f on average", name, gap)
		}
	}
}

// claimingPNG has the header of a large image and the pixels of a tiny one.
func claimingPNG(width, height uint32) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1)))
	header := file.Bytes()[12:33]
	binary.BigEndian.PutUint32(header[4:], width)
	binary.BigEndian.PutUint32(header[8:], height)
	binary.BigEndian.PutUint32(header[17:], crc32.ChecksumIEEE(header[:17]))
	return file.Bytes()
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	load := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	flipped := load("alpha.png")
	flipped[len(flipped)-20] ^= 1
	path := filepath.Join(t.TempDir(), "bad.png")
	check := func(content []byte, want string) {
		t.Helper()
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path, 0); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%.8q gives %v, want %q", content, err, want)
		}
	}
	check(nil, "empty")
	check([]byte("<html>"), "no PNG, JPEG")
	check([]byte("version https://git-lfs"), "Git LFS")
	check(flipped, "checksum")
	check(claimingPNG(100_000, 100_000), "past the limit")
	check(claimingPNG(30_000, 30_000), "cut short")
	check(load("ambiguous.npy"), "several ways")
	check(load("lab.tif"), "Lab")
	check(load("jpeg-four-bands.tif"), "one or three bands")
	for _, name := range []string{"alpha.png", "plain.bmp", "stack.npy", "stack.tif", "planar.tif", "cmyk.jpg", "restart-rows.jpg", "lossy.webp"} {
		check(load(name)[:len(load(name))*3/5], "cut short")
	}
}

func TestLabelsKeepTheirIndicesAndColours(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.png")
	colours := []color.RGBA{{9, 8, 7, 255}, {9, 8, 7, 255}, {1, 2, 3, 255}}
	for _, labels := range [][]uint8{{0, 1, 2, 1, 0, 0}, {2, raster.Ignored, 0, 0, 1, 1}} {
		if err := WriteLabels(path, raster.Mask{Frame: raster.WholeFrame(3, 2), Labels: labels}, colours, ""); err != nil {
			t.Fatal(err)
		}
		decoded, err := decodeStandard(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := fromStandard(decoded, nil); !slices.Equal(got.Uint8, labels) || !slices.Equal(got.Palette[:3], colours) {
			t.Errorf("read %v with %v", got.Uint8, got.Palette[:3])
		}
	}
}

func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*")
	for _, path := range append(paths, "testdata/volumes/times.nii", "testdata/volumes/second.nii.gz") {
		if content, err := os.ReadFile(path); err == nil {
			f.Add(content)
		}
	}
	path := filepath.Join(f.TempDir(), "image")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, _ = ReadStamp(path)
		for i, axes := range []string{"", "ZYX", "CYX", "CZYX", "YXZ", "", "ZTYX", "TZCYX", "YXZ"} {
			file, err := OpenAs(path, Reading{Axes: axes, Dimensions: i / 5 * 3, Directions: "LPS"})
			for page := 0; err == nil && page < min(3, len(file.pages)); page++ {
				source := file.Source(page)
				h := source.Header()
				if h.Box().Pixels()*h.Bands > 1<<18 {
					continue
				}
				box := raster.Rect(h.Width/3, h.Height/2, h.Width, h.Height)
				_, _ = file.StoredBox(page, box)
				if m, err := source.Read(box); err == nil && len(m.Uint8)+len(m.Uint16)+len(m.Float) != box.Pixels()*m.Bands {
					t.Errorf("%d bytes for %v of %d bands", m.Bytes(), box, m.Bands)
				}
			}
		}
	})
}
