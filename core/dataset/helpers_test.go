package dataset

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/every"
)

const side = 16

// files maps slash paths to their content.
type files map[string]string

func (f files) write(t testing.TB) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, content := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func (f files) open(t testing.TB) *Dataset {
	t.Helper()
	d, err := Open(f.write(t), 0)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func asPNG(m image.Image) string {
	var out bytes.Buffer
	_ = png.Encode(&out, m) // a buffer takes everything
	return out.String()
}

func asJPEG(m image.Image) string {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, m, nil)
	return out.String()
}

// withOrientation adds EXIF data to a JPEG.
func withOrientation(file string, code byte) string {
	return file[:2] + "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
		string(code) + "\x00\x00\x00\x00\x00\x00" + file[2:]
}

type canvas interface {
	image.Image
	Set(x, y int, c color.Color)
}

var square = image.Rect(0, 0, side, side)

// stripes paints upright bands of equal width.
func stripes(m canvas, colours ...color.Color) canvas {
	size := m.Bounds().Size()
	for i := range size.X * size.Y {
		m.Set(i%size.X, i/size.X, colours[i%size.X*len(colours)/size.X])
	}
	return m
}

func greys(levels ...uint8) canvas {
	return stripes(image.NewGray(square), every.Map(levels, func(v uint8) color.Color { return color.Gray{v} })...)
}

func paletted(palette color.Palette, indices ...int) canvas {
	return stripes(image.NewPaletted(square, palette), every.Map(indices, func(i int) color.Color { return palette[i] })...)
}

func colours(all ...color.Color) canvas { return stripes(image.NewNRGBA(square), all...) }

// photograph is noise that differs with the seed.
func photograph(seed int) string {
	m := image.NewGray(square)
	for i := range m.Pix {
		m.Pix[i] = uint8((i*i + seed) * 97)
	}
	return asPNG(m)
}

var (
	red, blue = color.RGBA{200, 0, 0, 255}, color.RGBA{0, 0, 200, 255}
	binaryPNG = asPNG(greys(0, 255))
)

func names(examples []*Example) string {
	return strings.Join(every.Map(examples, func(e *Example) string { return e.Name }), " ")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantNote(t *testing.T, d *Dataset, part string) {
	t.Helper()
	if notes := strings.Join(d.Notes(), "\n"); !strings.Contains(notes, part) {
		t.Errorf("the notes are %q, want one with %q", notes, part)
	}
}
