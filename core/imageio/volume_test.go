package imageio

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

func TestVolumesAgreeWithNibabelAndTifffile(t *testing.T) {
	python, folder := testenv.Python(t, "nibabel", "tifffile"), t.TempDir()
	script := func(command string) {
		if output, err := exec.Command(python, "testdata/volumes/peers.py", command, folder).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	script("write")
	_, err := OpenAs(filepath.Join(folder, "shaped.tif"), Reading{Dimensions: 3})
	if err == nil || !strings.Contains(err.Error(), "axes: TZYX") {
		t.Errorf("four unnamed axes gave %v", err)
	}
	for name, want := range map[string]struct {
		axes                   string
		laterTimes, laterBands int
	}{
		"plain.nii": {}, "float.nii.gz": {}, "big-endian.nii": {}, "second.nii.gz": {}, "scaled.nii.gz": {}, "turned.nii.gz": {}, "quaternion.nii": {},
		"times.nii.gz": {laterTimes: 1}, "channels.nii": {axes: "CZYX", laterBands: 1},
		"fiji.tif": {}, "truncated.tif": {}, "misnamed.tif": {axes: "ZYX"}, "pages.tif": {},
		"hyperstack.tif": {laterTimes: 1, laterBands: 1}, "zct.ome.tif": {laterTimes: 1, laterBands: 1},
		"shaped.tif": {axes: "TZYX", laterTimes: 1}, "named.tif": {laterTimes: 1},
		"rows.npy": {}, "fortran.npy": {}, "last.npy": {axes: "YXZ"},
	} {
		t.Run(name, func(t *testing.T) {
			spacing := raster.Spacing{X: 0.5, Y: 0.25, Z: 2, Unit: "µm"}
			reading := Reading{Axes: want.axes, Dimensions: 3, Directions: "RAS", Spacing: raster.Spacing{X: 9, Y: 9, Z: 9}}
			if strings.Contains(name, ".nii") {
				spacing.Unit = "mm"
			} else if strings.Contains("pages.tif shaped.tif rows.npy fortran.npy last.npy", name) || name == "named.tif" {
				reading.Spacing = spacing
			}
			file, err := OpenAs(filepath.Join(folder, name), reading)
			if err != nil {
				t.Fatal(err)
			}
			h := file.Headers()[0]
			if math.Abs(h.Spacing.Z-spacing.Z) < 1e-12 {
				h.Spacing.Z = spacing.Z // it was converted from another unit
			}
			if file.Pages() != 1+want.laterTimes || h.Bands != 1+want.laterBands || h.Box().Max != (raster.Point{X: 7, Y: 6, Z: 5}) || h.Spacing != spacing {
				t.Fatalf("%d volumes like %+v", file.Pages(), h)
			}
			for time := range file.Pages() {
				checkVoxels(t, file.Source(time), time, h.Box())
				checkVoxels(t, file.Source(time), time, raster.Box{Min: raster.Point{X: 2, Y: 1, Z: 3}, Max: raster.Point{X: 6, Y: 3, Z: 5}})
			}
			writeVoxelLabels(t, filepath.Join(folder, "labels", name), h)
		})
	}
	script("check")
}

func eachVoxel(box raster.Box, visit func(i, value int)) {
	for i := range box.Pixels() {
		x, y, z := box.Min.X+i%box.Width(), box.Min.Y+i/box.Width()%box.Height(), box.Min.Z+i/box.Width()/box.Height()
		visit(i, x+7*y+3*z)
	}
}

func checkVoxels(t *testing.T, source Source, time int, box raster.Box) {
	m, err := source.Read(box)
	if err != nil {
		t.Fatal(err)
	}
	eachVoxel(box, func(i, value int) {
		for band := range m.Bands {
			if got, want := m.Sample(i, band), value+50*time+100*band; got != float32(want) {
				t.Fatalf("voxel %d of %v, at time %d and in band %d, is %g and not %d", i, box, time, band, got, want)
			}
		}
	})
}

// writeVoxelLabels writes eight blocks, and then sees that the file is known by its stamp only while it is whole.
func writeVoxelLabels(t *testing.T, path string, h Header) {
	sink := NewVolumeSink(path, h, Legend{Numbers: []uint16{0, 7, 300}, Stamp: func() string { return "a stamp" }})
	for block := range 8 {
		corner := raster.Point{X: 4 * (block & 1), Y: 2 * (block & 2), Z: block & 4}
		box := raster.Box{Min: corner, Max: raster.Point{X: corner.X + 4, Y: corner.Y + 4, Z: corner.Z + 4}}.Intersect(h.Box())
		part := raster.Mask{Frame: raster.WholeVolume(h.Width, h.Height, h.Depth).WithBox(box), Labels: make([]uint8, box.Pixels())}
		eachVoxel(box, func(i, value int) { part.Labels[i] = uint8(value % 3) })
		if err := sink.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := sink.Commit(); err != nil {
		t.Fatal(err)
	}
	if stamp, whole, err := ReadStamp(path); stamp != "a stamp" || !whole {
		t.Errorf("the stamp is %q, whole %t: %v", stamp, whole, err)
	}
	content, _ := os.ReadFile(path)
	cut := filepath.Join(t.TempDir(), "cut")
	if err := os.WriteFile(cut, content[:len(content)-20], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, whole, _ := ReadStamp(cut); whole {
		t.Error("a file that is cut short counts as whole")
	}
}

func TestADamagedNIfTIHeaderIsAnErrorAtWorst(t *testing.T) {
	sound, path := must(os.ReadFile("testdata/volumes/times.nii")), filepath.Join(t.TempDir(), "scan.nii")
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		content := slices.Clone(sound)
		for range 6 {
			content[random.IntN(344)] = []byte{0, 1, 2, 127, 128, 255}[random.IntN(6)]
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, _ = ReadStamp(path)
		file, err := OpenAs(path, Reading{Directions: "PIL", Dimensions: 2 + random.IntN(2)})
		if err != nil {
			continue
		}
		m, err := file.Image(file.Pages() - 1)
		if h := file.Headers()[0]; err != nil || len(m.Uint8)+len(m.Uint16)+len(m.Float) != h.Box().Pixels()*h.Bands {
			t.Fatalf("the header %+v was accepted, but its voxels were not read: %v", h, err)
		}
		read++
	}
	if read == 0 {
		t.Error("no file was read")
	}
}
