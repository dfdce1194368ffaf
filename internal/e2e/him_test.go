package e2e

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// drawnSide is the width and height of the images of [treeAndEvidence].
const drawnSide = 64

// treeAndEvidence draws masks, and a network's logits for them. It returns the
// mean IoU of the him pipeline's tree over those logits, and that of the logits alone.
func treeAndEvidence(t *testing.T, count, classes int, draw func(image, x, y int, logits []float32) (label uint8)) (tree, evidence float64) {
	u := newUser(t, fmt.Sprintf("count=%d,width=%d,height=%[2]d,classes=%d", count, drawnSide, classes))
	d := u.dataset()
	for image, e := range d.All() {
		mask := raster.Mask{Frame: raster.WholeFrame(drawnSide, drawnSide), Labels: make([]uint8, drawnSide*drawnSide)}
		logits := make([]float32, len(mask.Labels)*classes)
		for pixel := range mask.Labels {
			mask.Labels[pixel] = draw(image, pixel%drawnSide, pixel/drawnSide, logits[pixel*classes:][:classes])
		}
		u.check(imageio.WriteLabels(u.path("data/masks/"+path.Base(e.Name)), mask, dataset.Colours(d.Classes), ""))
		var file bytes.Buffer
		u.check(npy.Write(&file, []int{drawnSide, drawnSide, classes}, logits))
		u.write("network/"+strings.TrimSuffix(e.Name, ".png")+".npy", file.Bytes())
	}
	run := []string{"run", "him", "--data", data, "--set", "classifiers.combined={use: precomputed, folder: network, values: logits}"}
	u.potts(append(run, "--out", "tree")...)
	u.potts(append(run, "--out", "evidence", "--set", "output=combined")...)
	return u.metrics("tree").MeanIoU, u.metrics("evidence").MeanIoU
}

func TestHIMLosesNothingOfThinLines(t *testing.T) {
	tree, evidence := treeAndEvidence(t, 8, 2, func(image, x, y int, logits []float32) uint8 {
		// Waves two pixels wide, which the network sees faintly and a little out of place.
		distance := func(shift float64) float64 {
			return math.Abs(math.Mod(float64(y)+shift+20+7*math.Sin(float64(x+9*image)/8), 21) - 10)
		}
		logits[1] = float32(max(1-distance(0.3*math.Sin(float64(x*y))), -3))
		if distance(0) < 1 {
			return 1
		}
		return 0
	})
	if tree < evidence || evidence < 70 {
		t.Errorf("the tree has a mean IoU of %v, and its evidence %v", tree, evidence)
	}
}

func TestHIMMendsRegionsOfAnUnlikelyClass(t *testing.T) {
	const animals = 3
	tree, evidence := treeAndEvidence(t, 30, 1+animals, func(image, x, y int, logits []float32) uint8 {
		// Each image has one animal, and the network takes its head for another.
		animal, other := 1+image%animals, 1+(image+1)%animals
		if x < 8 || x >= 56 || y < 16 || y >= 48 {
			logits[0] = 4
			return 0
		}
		logits[animal] = 4
		if x < 20 {
			logits[other] = 4.15
		}
		return uint8(animal)
	})
	if tree < 99 || evidence > 75 {
		t.Errorf("the tree has a mean IoU of %v, and its evidence %v", tree, evidence)
	}
}
