package imageio

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

// BenchmarkRead reads public files with this package and with the standard library.
func BenchmarkRead(b *testing.B) {
	for _, set := range [][2]string{
		{"photograph", "msrc21/images/*_1_s.png"}, {"mask", "msrc21/masks/*_1_s_GT.png"},
		{"micrograph", "membranes/image/?.png"}, {"jpeg", "dubai/Tile 2/images/*.jpg"},
	} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Shared(b, ""), set[1]))
		measure := func(name string, read func(path string) error) {
			b.Run(set[0]+"/"+name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					if err := read(paths[i%len(paths)]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("potts", func(path string) error {
			_, err := Read(path, 0)
			return err
		})
		measure("standard", func(path string) error {
			_, err := decodeStandard(path)
			return err
		})
	}
}

func decodeStandard(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	decoded, _, err := image.Decode(file)
	return decoded, err
}

func BenchmarkWriteLabels(b *testing.B) {
	mask := raster.Mask{Frame: raster.WholeFrame(320, 213), Labels: make([]uint8, 320*213)}
	for i := range mask.Labels {
		x, y := i%320-100, i/320-80
		mask.Labels[i] = uint8((x*x + 2*y*y) / 6000 % 3)
	}
	path := filepath.Join(b.TempDir(), "labels.png")
	b.Run("potts", func(b *testing.B) {
		for b.Loop() {
			if err := WriteLabels(path, mask, make([]color.RGBA, 3), ""); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("standard", func(b *testing.B) {
		palette := make(color.Palette, 17) // enough entries for a byte a pixel
		for i := range palette {
			palette[i] = color.Black
		}
		m := &image.Paletted{Pix: mask.Labels, Stride: 320, Rect: image.Rect(0, 0, 320, 213), Palette: palette}
		// Both sides compress at the fastest level, reuse their buffers and write atomically.
		encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(oneBuffer)}
		for b.Loop() {
			if err := atomicfile.Write(path, func(w io.Writer) error { return encoder.Encode(w, m) }); err != nil {
				b.Fatal(err)
			}
		}
	})
}

type oneBuffer struct{ kept *png.EncoderBuffer }

func (o *oneBuffer) Get() *png.EncoderBuffer       { return o.kept }
func (o *oneBuffer) Put(buffer *png.EncoderBuffer) { o.kept = buffer }
