package train

import (
	"bytes"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

const withBranches = `
features:
  behind: {use: next-slice}
classifiers:
  site: {use: logistic, in: behind}
branches:
  slices: {classifiers.site.in: image}
  scribbles: {classifiers.site.in: [behind, image]}
`

// relabelled is a data set of noisy volumes, whose labels are made from each voxel's place, its own colour, and that of the voxel behind it.
func relabelled(label func(at raster.Point, own, behind uint8) uint8) *dataset.Dataset {
	const side = 12
	var volumes []*dataset.Example
	for i, name := range []string{"a", "b", "c", "d"} {
		e, labels := noisyVolume(uint64(i), side, side)
		for at, value := range must(e.Image()).Uint8 {
			labels[at] = label(raster.Point{X: at % side, Y: at / side % side, Z: at / side / side}, value/255, labels[at])
		}
		volumes = append(volumes, e.WithLabels(name, labels))
	}
	return must(dataset.New("volumes", []string{"black", "white"}, volumes[:1], volumes[1:], nil))
}

func TestTheTrialTakesSlicesOnlyWhereDepthMisleads(t *testing.T) {
	c := newEngine(t, 2)
	for _, depthTells := range []bool{false, true} {
		trainer := prepare(t, c, withBranches, relabelled(func(_ raster.Point, own, behind uint8) uint8 {
			if depthTells {
				return behind
			}
			return own
		}))
		var record Record
		chosen := must(trainer.hold(t.Context(), trial{trainer, trainer.rivalBranches(), byImage}, &record))
		if len(record.Choices) != 1 || record.Choices[0].Kept == depthTells || (chosen == trainer) != depthTells {
			t.Errorf("where depth tells is %t, the trial gives %+v", depthTells, record.Choices)
		}
	}
}

func TestAFewWholeSlicesAcrossAnyAxisAreNoScribbles(t *testing.T) {
	c := newEngine(t, 2)
	for name, isLabelled := range map[string]func(raster.Point) bool{
		"slices":  func(at raster.Point) bool { return at.Z%6 == 3 },
		"rows":    func(at raster.Point) bool { return at.Y%6 == 3 },
		"columns": func(at raster.Point) bool { return at.X%6 == 3 },
		"strokes": func(at raster.Point) bool { return at.Z%6 == 3 && at.X == at.Y },
	} {
		trainer := prepare(t, c, withBranches, relabelled(func(at raster.Point, own, _ uint8) uint8 {
			if isLabelled(at) {
				return own
			}
			return raster.Ignored
		}))
		s := &session{Trainer: trainer, data: trainer.Data}
		if scribbled := must(s.chooseBranch(t.Context())) != trainer; scribbled != (name == "strokes") {
			t.Errorf("%s: taken for scribbles is %t", name, scribbled)
		}
	}
}

func TestQuickTrainingSeesAFewBlocksOfALargeVolume(t *testing.T) {
	const side = 192
	labels := bytes.Repeat([]uint8{0, 1}, side*side*side/2)
	large := dataset.NewExample("large", &imageio.Image{Width: side, Height: side, Depth: side, Bands: 1, Uint8: labels}, labels)
	data := must(dataset.New("volumes", []string{"black", "white"}, []*dataset.Example{large}, nil, nil))
	part := must(prepare(t, newEngine(t, 2), withBranches, data).dataFor(protocol.Effort_EFFORT_QUICK)).Train
	if pixels := pixelsOf(part); pixels > 1.2*quickTrainingPixels || part[0].Depth != part[0].Width {
		t.Errorf("it sees %d voxels, in blocks like %v", pixels, part[0].Box())
	}
}
