package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

var stackHeader = imageio.Header{Width: 40, Height: 32, Depth: 16, Spacing: raster.Spacing{X: 0.5, Y: 0.5, Z: 1, Unit: "µm"}}

// nuclei are two balls, of 4 µm radius.
func nuclei(seed int) raster.Mask {
	h := stackHeader
	truth := raster.Mask{Frame: raster.WholeVolume(h.Width, h.Height, h.Depth), Labels: make([]uint8, h.Box().Pixels())}
	for i := range truth.Labels {
		for _, centre := range []raster.Point{{X: 9, Y: 10 + seed, Z: 6}, {X: 30, Y: 21 - seed, Z: 9}} {
			x, y, z := i%h.Width-centre.X, i/h.Width%h.Height-centre.Y, 2*(i/h.Width/h.Height-centre.Z)
			if x*x+y*y+z*z < 64 {
				truth.Labels[i] = 1
			}
		}
	}
	return truth
}

// writeStack saves 8-bit values below 255, as ImageJ would.
func (u user) writeStack(name string, values raster.Mask) {
	greys := make([]uint16, raster.Ignored)
	for i := range greys {
		greys[i] = uint16(i)
	}
	sink := imageio.NewVolumeSink(u.path(name), stackHeader, imageio.Legend{Numbers: greys})
	u.check(sink.Write(values))
	u.check(sink.Commit())
}

func TestTheWalkThroughForVolumesWorks(t *testing.T) {
	const stacks, maskValue = 5, 7
	t.Parallel()
	u := user{t, testenv.Binaries(t), t.TempDir()}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range stacks {
		image, mask := nuclei(n), nuclei(n)
		for i, label := range image.Labels {
			image.Labels[i], mask.Labels[i] = 50*label+uint8(random.IntN(150)), maskValue*label
			if slice := i / image.Width / image.Height; slice%5 != 3 {
				mask.Labels[i] = 0
			}
		}
		u.writeStack(fmt.Sprintf("nuclei/images/embryo%d.tif", n+1), image)
		u.writeStack(fmt.Sprintf("nuclei/masks/embryo%d.tif", n+1), mask)
	}
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "volumes.md"))
	u.check(err)
	for _, command := range regexp.MustCompile("```sh\npotts (.*)\n").FindAllStringSubmatch(string(page), -1) {
		args := strings.Fields(command[1])
		if args[0] == "run" {
			args = append(args, "--set", "effort=quick", "--set", "classifiers.final.in=[detail]") // the other classifiers take long
		}
		u.potts(args...)
	}
	u.says(string(u.read("nuclei/dataset.yaml")), "\ndimensions: 3\n", "blank_masks: unlabelled", "[1, 0.5, 0.5] µm")
	u.says(string(u.read("run1/report.html")), "slice 9 of 16")

	rows, err := csv.NewReader(bytes.NewReader(u.read("results/objects.csv"))).ReadAll()
	u.check(err)
	const ball = 4.0 / 3 * math.Pi * 4 * 4 * 4
	const tolerance = 0.1
	balls := 0
	for _, row := range rows[1:] {
		size, _ := strconv.ParseFloat(row[slices.Index(rows[0], "size")], 64)
		if math.Abs(size/ball-1) < tolerance && row[slices.Index(rows[0], "unit")] == "µm³" {
			balls++
		}
	}
	if balls != 2*stacks {
		t.Errorf("%d objects have about the %.0f µm³ of a nucleus:\n%q", balls, ball, rows)
	}

	file, err := imageio.OpenAs(u.path("results/embryo1.tif"), imageio.Reading{Dimensions: 3})
	u.check(err)
	if h := file.Headers()[0]; h.Box() != stackHeader.Box() || h.Spacing != stackHeader.Spacing {
		t.Fatalf("the labels are %+v", h)
	}
	stored, err := file.Stored(0)
	u.check(err)
	found := nuclei(0)
	for i, value := range stored.Uint8 {
		found.Labels[i] = value / maskValue
	}
	if got := score.Count(nuclei(0), found, 2).MeanIoU(); got < 80 {
		t.Errorf("the mean IoU over all slices is %.1f", got)
	}
}
