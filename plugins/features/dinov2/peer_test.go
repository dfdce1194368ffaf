package dinov2

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

const peerPatch, peerTries = 14, 5

// BenchmarkPeer holds the real network's features to those of transformers, and times both on all cores.
// It may download the network. POTTS_PEER_PYTHON names a Python with torch and transformers.
func BenchmarkPeer(b *testing.B) {
	python := os.Getenv("POTTS_PEER_PYTHON")
	if python == "" {
		b.Skip("POTTS_PEER_PYTHON is not set")
	}
	images := []raster.Field{
		photograph(b, "msrc21/images/1_9_s.png"), photograph(b, "msrc21/images/7_3_s.png"),
		photograph(b, "cracks/images/001.jpg"), photograph(b, "dubai/Tile 1/images/image_part_001.jpg"),
	}
	want, theirs := transformers(b, python, images)
	for _, precision := range []string{"float32", "fast"} {
		b.Run(precision, func(b *testing.B) {
			h := stagetest.FitOn(b, Stage, fmt.Sprintf(`{"cell": %d, "precision": %q, "layers": [12]}`, peerPatch, precision), images[0])
			h.Threads = runtime.GOMAXPROCS(0)
			ours, difference, cosine := 0.0, 0.0, 1.0
			for i, image := range images {
				quickest := math.Inf(1)
				for range peerTries {
					start := time.Now()
					got := stagetest.Run(b, h, image)
					quickest = min(quickest, time.Since(start).Seconds())
					d, c := compare(got, want[i])
					difference, cosine = max(difference, d), min(cosine, c)
				}
				ours += quickest
			}
			if !(cosine > 0.995) || precision == "float32" && !(difference < 1e-3) {
				b.Errorf("a value is off by %g, and a patch has a cosine of %g", difference, cosine)
			}
			b.ReportMetric(1e9*ours, "ns/op")
			b.ReportMetric(theirs/ours, "times-PyTorch")
			b.ReportMetric(difference, "most-difference")
			b.ReportMetric(1-cosine, "most-1-cosine")
		})
	}
}

// photograph is as many whole patches of an image as one window holds.
func photograph(b *testing.B, name string) raster.Field {
	const window = 32
	file, err := os.Open(testenv.Shared(b, name))
	must(b, err)
	decoded, _, err := image.Decode(file)
	must(b, errors.Join(err, file.Close()))
	size := decoded.Bounds().Size().Div(peerPatch)
	return stagetest.Paint(min(size.X, window)*peerPatch, min(size.Y, window)*peerPatch, 1, 3, func(x, y, band int) float64 {
		red, green, blue, _ := decoded.At(x, y).RGBA()
		return float64([]uint32{red, green, blue}[band]) / math.MaxUint16
	})
}

func transformers(b *testing.B, python string, images []raster.Field) (features [][]float32, seconds float64) {
	var paths []string
	for i, image := range images {
		var file bytes.Buffer
		paths = append(paths, filepath.Join(b.TempDir(), fmt.Sprint(i, ".npy")))
		must(b, npy.Write(&file, []int{image.Height, image.Width, image.Channels}, image.Data))
		must(b, os.WriteFile(paths[i], file.Bytes(), 0o600))
	}
	output, err := exec.Command(python, append([]string{"testdata/forward.py", fmt.Sprint(peerTries)}, paths...)...).Output()
	must(b, err)
	must(b, json.Unmarshal(output, &seconds))
	for _, path := range paths {
		values, _, err := npy.ReadFile[float32](path)
		must(b, err)
		features = append(features, values)
	}
	return features, seconds
}

// compare returns the largest difference of any value, and the least cosine of any patch.
func compare(got raster.Field, want []float32) (difference, cosine float64) {
	for i, value := range got.Data {
		difference = max(difference, math.Abs(float64(value-want[i])))
	}
	cosine = 1
	for cell := range got.Cells() {
		x, y := got.Vector(cell), want[cell*got.Channels:][:got.Channels]
		cosine = min(cosine, float64(kernel.Dot(x, y))/math.Sqrt(float64(kernel.Dot(x, x)*kernel.Dot(y, y))))
	}
	return difference, cosine
}
