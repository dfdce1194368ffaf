package boost

import (
	"bytes"
	"flag"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/plugins/features/boxes"
	"github.com/potts/potts/plugins/features/filterbank"
	"github.com/potts/potts/plugins/internal/trees"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

var export = flag.String("export", "", "a `folder` in which BenchmarkMSRC saves its samples as .npy files, to time other programs on")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A sampler draws cells of MSRC-21 with their 2,585 features.
type sampler struct {
	*testing.B
	colours []color.Color // of the classes, as they are met
}

var unscored = []color.Color{color.RGBA{A: 255}, color.RGBA{128, 0, 128, 255}, color.RGBA{64, 0, 0, 255}}

func (s *sampler) read(name string) (raster.Field, raster.Mask) {
	decode := func(path string) []byte { return must(os.ReadFile(testenv.Shared(s, "msrc21/"+path))) }
	photo := must(png.Decode(bytes.NewReader(decode("images/" + name + ".png"))))
	truth := must(png.Decode(bytes.NewReader(decode("masks/" + name + "_GT.png"))))
	frame := raster.WholeFrame(photo.Bounds().Dx(), photo.Bounds().Dy())
	image, mask := raster.Field{Lattice: raster.Lattice{Frame: frame, Cell: 1}, Channels: 3}, raster.Mask{Frame: frame}
	for i := range frame.Pixels() {
		r, g, b, _ := photo.At(i%frame.Width, i/frame.Width).RGBA()
		image.Data = append(image.Data, float32(r)/0xffff, float32(g)/0xffff, float32(b)/0xffff)
		colour, label := color.RGBAModel.Convert(truth.At(i%frame.Width, i/frame.Width)), raster.Ignored
		if !slices.Contains(unscored, colour) {
			if !slices.Contains(s.colours, colour) {
				s.colours = append(s.colours, colour)
			}
			label = slices.Index(s.colours, colour)
		}
		mask.Labels = append(mask.Labels, uint8(label))
	}
	return image, mask
}

// draw takes up to 220 labelled cells from each image of a split.
func (s *sampler) draw(split string) (values []float32, labels []uint8) {
	random := rand.New(rand.NewPCG(1, 1))
	filters, shapes := sdktest.New(s, filterbank.Stage, sdktest.Config{}), sdktest.New(s, boxes.Stage, sdktest.Config{})
	names := strings.Fields(string(must(os.ReadFile(testenv.Shared(s, "msrc21/splits/"+split+".txt")))))
	values = make([]float32, 0, len(names)*220*2585)
	for _, i := range random.Perm(len(names)) {
		image, mask := s.read(strings.TrimSuffix(names[i], filepath.Ext(names[i])))
		features := must(shapes.Field(must(filters.Field(image))))
		truth, _ := mask.CellLabels(features.Cell)
		cells := slices.DeleteFunc(random.Perm(len(truth)), func(cell int) bool { return truth[cell] == raster.Ignored })
		for _, cell := range cells[:min(220, len(cells))] {
			values, labels = append(values, features.Vector(cell)...), append(labels, truth[cell])
		}
	}
	if prefix := filepath.Join(*export, strings.ToLower(split)); *export != "" {
		save(prefix+"_x.npy", []int{len(labels), len(values) / len(labels)}, values)
		save(prefix+"_y.npy", []int{len(labels)}, labels)
	}
	return values, labels
}

func save[T float32 | uint8](path string, shape []int, values []T) {
	file := must(os.Create(path))
	must(0, npy.Write(file, shape, values))
	must(0, file.Close())
}

// BenchmarkMSRC times a fit from floats, binning included, and a prediction of the validation samples.
func BenchmarkMSRC(b *testing.B) {
	s := sampler{B: b}
	values, labels := s.draw("Train")
	heldValues, heldLabels := s.draw("Validation")
	for _, count := range []int{500, 750} {
		b.Run(strconv.Itoa(count)+" trees", func(b *testing.B) {
			c := &sdk.Call{Classes: len(s.colours), Threads: runtime.GOMAXPROCS(0)}
			settings := boost{Trees: count, Depth: 5, Rate: 0.1, Tries: 64, MinLeaf: 20, Ridge: 0.2}
			for b.Loop() {
				start, table := time.Now(), trees.NewTable(len(values)/len(labels), c.Threads)
				table.Reserve(len(labels))
				table.Add(values, labels)
				table.Finish(c.Rand())
				ensemble := must(settings.train(c, table, table.Sibling()))
				fitted := time.Now()
				b.ReportMetric(accuracyOf(&ensemble, heldValues, heldLabels, c.Threads), "accuracy-%")
				b.ReportMetric(time.Since(fitted).Seconds(), "predict-s")
				b.ReportMetric(fitted.Sub(start).Seconds(), "fit-s")
			}
		})
	}
}
