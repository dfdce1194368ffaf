package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/fixture"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// niftiOf is a file of 2×1 voxels a slice, whose first axis leads right or left from an origin.
func niftiOf(step, origin float32, voxels ...uint8) string {
	header := make([]byte, 352)
	for at, field := range map[int]any{
		0: int32(348), 40: [4]int16{3, 2, 1, int16(len(voxels) / 2)}, 70: int16(2), 76: [4]float32{1, 1, 1, 1}, 254: int16(2),
		280: [12]float32{step, 0, 0, origin, 0, 1, 0, 0, 0, 0, 1, 0}, 344: []byte("n+1"),
	} {
		_, _ = binary.Encode(header[at:], binary.LittleEndian, field)
	}
	return string(header) + string(voxels)
}

func labelsOf(t *testing.T, e *Example) []uint8 {
	t.Helper()
	mask, err := e.Mask()
	if err != nil {
		t.Fatal(err)
	}
	return mask.Labels
}

const scansFile = "images: images/*.nii.gz\nmasks: masks/*.nii.gz\nclasses: {a: 0, b: 1}\nsplits: {}\n"

func TestScansAreTurnedAlikeAndTheirMasksWithThem(t *testing.T) {
	right, left := niftiOf(1, 5, 10, 20, 10, 20), niftiOf(-1, 6, 20, 10, 20, 10)
	d := files{
		FileName:       scansFile,
		"images/1.nii": right, "masks/1.nii": niftiOf(1, 5, 0, 1, 0, 1),
		"images/2.nii": right, "masks/2.nii": niftiOf(-1, 6, 1, 0, 1, 0),
		"images/3.nii": right, "masks/3.nii": niftiOf(1, 0, 0, 1, 0, 1),
		"images/4.nii": left, "masks/4.nii": niftiOf(-1, 6, 1, 0, 1, 0),
		"images/5.nii": left, "masks/5.nii": niftiOf(1, 0, 1, 0, 1, 0), // saved with no affine of its own
	}.open(t)
	if want := (Volumes{Dimensions: 3, Directions: "RAS"}); d.Volumes != want || len(d.Train) != 5 {
		t.Fatalf("%d volumes, read as %+v", len(d.Train), d.Volumes)
	}
	for _, e := range d.Train {
		image, err := e.Image()
		if err != nil {
			t.Fatal(err)
		}
		if labels := labelsOf(t, e); !bytes.Equal(image.Uint8, []uint8{10, 20, 10, 20}) || !bytes.Equal(labels, []uint8{0, 1, 0, 1}) {
			t.Errorf("%s has the voxels %v and the labels %v", e.Name, image.Uint8, labels)
		}
	}
}

func TestBlankSlicesOfAVolume(t *testing.T) {
	for _, c := range []struct{ key, marked, want string }{
		{"", "..#..#..", "??#??#??"},
		{"", "###.....", "###?????"},
		{"", "..###...", "..###..."},
		{"blank_masks: unlabelled", "..###...", "??###???"},
		{"blank_masks: background", "..#..#..", "..#..#.."},
	} {
		var voxels []uint8
		for _, slice := range c.marked {
			voxels = append(voxels, 0, uint8(strings.IndexRune(".#", slice)))
		}
		d := files{FileName: scansFile + c.key, "images/1.nii": niftiOf(1, 0, voxels...), "masks/1.nii": niftiOf(1, 0, voxels...)}.open(t)
		got := ""
		for slice := range slices.Chunk(labelsOf(t, d.Train[0]), 2) {
			got += map[uint8]string{0: ".", 1: "#", raster.Ignored: "?"}[slice[1]]
		}
		if got != c.want {
			t.Errorf("%s with %q gives %s, want %s", c.marked, c.key, got, c.want)
		}
	}
}

func TestSlicesMayBeLabelledAcrossAnyAxis(t *testing.T) {
	const side = 6
	for across, stride := range []int{1, side, side * side} {
		voxels, want := make([]uint8, side*side*side), bytes.Repeat([]uint8{raster.Ignored}, side*side*side)
		for at := range voxels {
			if place := at / stride % side; place%3 == 1 {
				if x, y, z := at%side, at/side%side, at/side/side; min(x, y, z) > 0 && max(x, y, z) < side-1 {
					voxels[at] = 1
				}
				want[at] = voxels[at]
			}
		}
		file := []byte(niftiOf(1, 0, voxels...))
		_, _ = binary.Encode(file[42:], binary.LittleEndian, [3]int16{side, side, side})
		d := files{FileName: scansFile, "images/1.nii": string(file), "masks/1.nii": string(file)}.open(t)
		if !bytes.Equal(labelsOf(t, d.Train[0]), want) {
			t.Errorf("the blank slices across axis %d are not the unlabelled ones", across)
		}
	}
}

const seriesFile = "images: images/*/*.png\nmasks: masks/*/*.png\nclasses: {a: 0, b: 255}\nsplits: {}\ndimensions: 3\n"

func slicesIn(f files, pattern string, numbers ...int) files {
	for _, n := range numbers {
		f["images/"+fmt.Sprintf(pattern, n)] = fixture.PNG(fixture.Greys(uint8(n)))
	}
	return f
}

func TestNumberedFilesMakeVolumes(t *testing.T) {
	f := files{FileName: seriesFile + "spacing: [2, 0.5, 0.25]\nunit: um"}
	slicesIn(f, "mouse 1/s%d_v2.png", 9, 10, 11)
	slicesIn(f, "movie/cell_z%02d_t1.png", 9, 10, 11)
	slicesIn(f, "movie/cell_z%02d_t2.png", 9, 10, 11)
	for _, name := range []string{"mouse 1/s10_v2.png", "movie/cell_z10_t1.png", "movie/cell_z10_t2.png"} {
		f["masks/"+name] = binaryPNG
	}
	d := f.open(t)
	const want = "images/mouse 1.png images/movie/cell_t1.png images/movie/cell_t2.png"
	if got := names(d.Train); got != want {
		t.Fatalf("the volumes are %s", got)
	}
	e := d.Train[0]
	area := e.Width * e.Height
	if labels := labelsOf(t, e); HasLabels(labels[:area]) || !HasLabels(labels[area:2*area]) || HasLabels(labels[2*area:]) {
		t.Error("the labels are not in the middle slice alone")
	}

	reading := d.Volumes.Apply(imageio.Reading{})
	found, errs := Unlabelled([]string{filepath.Dir(e.Path)}, func(string) bool { return false }, reading, nil)
	if errs != nil || len(found) != 1 || found[0].Output() != "mouse 1.png" {
		t.Fatalf("prediction finds %s: %v", names(found), errs)
	}
	relisted, errs := Relist([]Listing{found[0].Listing()}, reading)
	if errs != nil {
		t.Fatal(errs)
	}
	for _, e := range []*Example{e, found[0], relisted[0]} {
		image, err := e.Image()
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Compact(image.Uint8); !bytes.Equal(got, []uint8{9, 10, 11}) || e.Spacing != (raster.Spacing{X: 0.25, Y: 0.5, Z: 2, Unit: "µm"}) {
			t.Errorf("the slices are %v, spaced %v", got, e.Spacing)
		}
	}
}

func TestMistakesAboutVolumesAreNamed(t *testing.T) {
	series := func(extra string, numbers ...int) files {
		return slicesIn(files{FileName: seriesFile + extra, "masks/a/1.png": binaryPNG}, "a/%d.png", numbers...)
	}
	scan := niftiOf(1, 0, 0, 1, 0, 1)
	for want, f := range map[string]files{
		"a slice of a volume is missing": series("", 1, 2, 4),
		"no image has several slices":    series("", 1),
		"spacing is the distances":       series("spacing: [0,5, 0,5, 2]", 1, 2),
		`"0.5um" is no distance`:         series("spacing: [2, 0.5um, 0.5um]", 1, 2),
		`"NaN" is no distance`:           series(fmt.Sprintf("spacing: [%v, 1, 1]", math.NaN()), 1, 2),
		"unit needs a spacing":           series("unit: mm", 1, 2),
		"is 2×1×3 but its image":         {FileName: scansFile, "images/1.nii": scan, "masks/1.nii": niftiOf(1, 0, 0, 1, 0, 1, 0, 1)},
		"cut short":                      {FileName: scansFile, "images/1.nii": scan[:len(scan)-1], "masks/1.nii": scan},
	} {
		_, err := Open(fixture.Write(t, f), 0)
		fixture.WantError(t, err, want)
	}
}
