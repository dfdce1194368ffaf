package predict

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/npy"
)

func niftiOf(sizes [3]int, affine [12]float32, voxels []uint8) []byte {
	header := make([]byte, 352)
	for at, field := range map[int]any{
		0: int32(348), 40: [4]int16{3, int16(sizes[0]), int16(sizes[1]), int16(sizes[2])}, 70: int16(2),
		76: [4]float32{1, 1, 1, 1}, 254: int16(2), 280: affine, 344: []byte("n+1"),
	} {
		_, _ = binary.Encode(header[at:], binary.LittleEndian, field)
	}
	return append(header, voxels...)
}

func TestEveryOutputOfATurnedScanLiesAsItsFileDoes(t *testing.T) {
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h := must(host.Open(t.Context(), host.Config{Folders: []string{testenv.Binaries(t)}}))
	defer h.Close()
	released, folder := filepath.Join(testenv.Root(), "internal/e2e/testdata/released"), t.TempDir()
	picture := must(must(imageio.Open(released + "/data/images/test00.png")).Image(0))
	width, height, depth := picture.Width-5, picture.Height, 3

	// The turned file has its i along y, its j back through the slices, and its k back along x.
	straight, turned, inStraight := make([]uint8, width*height*depth), make([]uint8, width*height*depth), make([]int, width*height*depth)
	for at := range straight {
		x, y, z := at%width, at/width%height, at/width/height
		stored := ((width-1-x)*depth+depth-1-z)*height + y
		straight[at] = picture.Uint8[(y*picture.Width+x+2*z)*picture.Bands]
		turned[stored], inStraight[stored] = straight[at], at
	}
	for name, content := range map[string][]byte{
		"straight.nii": niftiOf([3]int{width, height, depth}, [12]float32{1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0}, straight),
		"turned.nii":   niftiOf([3]int{height, depth, width}, [12]float32{0, 0, -1, 5, 1, 0, 0, 0, 0, -1, 0, 0}, turned),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o := Options{Model: must(model.Load(released + "/drf/model.potts")), Out: t.TempDir(), Extras: Extras{Probabilities: true, Overlays: true, Objects: true}}
	o.Model.Volumes = dataset.Volumes{Dimensions: 3, Directions: "RAS"}
	for _, labelled := range []int{2, 0} { // the second time, it resumes
		inputs, _ := Inputs(o.Model, []string{folder})
		summary := must(Run(t.Context(), exec.NewEngine(exec.Config{Host: h, Threads: 2, Memory: exec.DefaultMemory}), o, inputs))
		if summary.Labelled != labelled || summary.Failures != nil {
			t.Fatalf("%+v", summary)
		}
	}
	output := func(name string) *bytes.Reader { return bytes.NewReader(must(os.ReadFile(filepath.Join(o.Out, name)))) }
	probabilities := func(name string) ([]int, []float32) {
		file := output(name)
		header := must(npy.ReadHeader(file))
		return header.Shape, must(npy.ReadValues[float32](file, header))
	}
	classes := len(o.Model.Classes)
	_, want := probabilities("straight.npy")
	shape, got := probabilities("turned.npy")
	if !slices.Equal(shape, []int{width, depth, height, classes}) {
		t.Fatalf("the probabilities have the shape %v", shape)
	}
	for stored, at := range inStraight {
		if !slices.Equal(got[stored*classes:][:classes], want[at*classes:][:classes]) {
			t.Fatalf("voxel %d has other probabilities than in the straight file", stored)
		}
	}
	if overlay := must(jpeg.DecodeConfig(output("turned.overlay.jpg"))); overlay.Width != height || overlay.Height != depth {
		t.Errorf("the overlay is %d×%d", overlay.Width, overlay.Height)
	}

	numbers, objects := must(must(imageio.Open(filepath.Join(o.Out, "turned.objects.nii"))).Image(0)), 0
	must(readObjects(filepath.Join(o.Out, "turned.objects.csv"), func(row objectRow) {
		objects++
		var along [3][]int
		for at := range turned {
			if int(numbers.Sample(at, 0)) == objects {
				along = [3][]int{append(along[0], at%height), append(along[1], at/height%depth), append(along[2], at/height/depth)}
			}
		}
		for axis, name := range []string{"x", "y", "z"} {
			sum := 0
			for _, place := range along[axis] {
				sum += place
			}
			if row["centre_"+name] != fmt.Sprintf("%.3f", float64(sum)/float64(len(along[axis]))) || row["box_"+name] != fmt.Sprint(slices.Min(along[axis])) {
				t.Errorf("along %s, the numbered mask disagrees with %v", name, row)
			}
		}
	}))
	if objects == 0 {
		t.Error("there are no objects")
	}
}
