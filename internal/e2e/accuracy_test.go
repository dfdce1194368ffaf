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
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// guard checks that a pipeline reaches a mean IoU, and that neither threads nor the cache change its model or labels.
func (u user) guard(floor float64, args ...string) {
	u.Helper()
	run := func(out string, more ...string) string {
		return u.potts(append(append([]string{"run", "--data", data, "--out", out}, args...), more...)...)
	}
	run("first", "--threads", "1", "--split", "train")
	run("cached", "--threads", "2") // another split, so that it takes each stage from the cache and not the whole run
	run("fresh", "--threads", "3", "--no-cache")
	if got := u.metrics("fresh").MeanIoU; got < floor {
		u.Errorf("mean IoU is %v, below the floor of %v", got, floor)
	}
	u.sameFiles("fresh/predictions", "cached/predictions")
	for _, other := range []string{"first", "cached"} {
		if !bytes.Equal(u.read("fresh/model.potts"), u.read(other+"/model.potts")) {
			u.Errorf("the %s run has another model than the one on three threads with no cache", other)
		}
	}
}

func (u user) dataset() *dataset.Dataset {
	u.Helper()
	d, err := dataset.Open(u.path(data), 0)
	u.check(err)
	return d
}

func (u user) masks(examples []*dataset.Example) (masks []raster.Mask) {
	u.Helper()
	for _, e := range examples {
		mask, err := e.Mask()
		u.check(err)
		masks = append(masks, mask)
	}
	return masks
}

func TestDefaultKeepsItsAccuracyAndAreas(t *testing.T) {
	u := newUser(t, "count=10,width=96,height=72,classes=4")
	u.guard(87, "default")
	// The two test images hold too few objects for their areas to be sure, whatever the model.
	u.potts("run", "--data", data, "--out", "fitted", "--split", "validation")
	for _, class := range u.metrics("fitted").Classes {
		if class.Accuracy == nil {
			continue
		}
		if area := *class.Accuracy / *class.Precision; math.Abs(area-1) > 0.05 {
			t.Errorf("%s is given %.2f times its area", class.Name, area)
		}
	}
}

func TestHIMKeepsItsAccuracy(t *testing.T) {
	newUser(t, "count=15,width=96,height=72,classes=4").guard(78, "him", "--set", "classifiers.local.trees=60")
}

func TestTheSketchKeepsItsAccuracy(t *testing.T) {
	newUser(t, "count=10,width=96,height=72,classes=4").guard(75, "sketch")
}

func TestTheDRFKeepsItsAccuracy(t *testing.T) {
	newUser(t, "count=15,width=256,height=192,classes=2").guard(70, "drf")
}

func TestEveryLearnerKeepsItsAccuracy(t *testing.T) {
	u := newUser(t, "count=15,width=256,height=192,classes=2")
	u.says(u.potts("run", "learners", "--data", data, "--out", "table"), "duality gap", "smooth.k, smooth.v")
	for row, floor := range map[string]float64{
		"classifier-alone": 73, "pseudolikelihood-icm": 75, "likelihood-bp": 74.5, "likelihood-meanfield": 75,
		"perceptron-mincut": 73, "margin-mincut": 75, "search-mincut": 75, "likelihood-meanfield-kernel": 78,
	} {
		if got := u.metrics("table/" + row).MeanIoU; got < floor {
			t.Errorf("%s: mean IoU is %v, below the floor of %v", row, got, floor)
		}
	}
}

func TestScribblesKeepTheirAccuracy(t *testing.T) {
	u := newUser(t, "count=3,width=128,height=96,classes=3")
	d := u.dataset()
	r := robot.New(u.masks(d.Train))
	r.Start(5)
	for i, e := range d.Train {
		u.check(imageio.WriteLabels(u.path("data/masks/"+path.Base(e.Name)), r.Scribbles[i], dataset.Colours(d.Classes), ""))
	}
	listed, _, _ := strings.Cut(string(u.read(data)), "splits:")
	u.write(data, []byte(listed+"ignore: [\"#000000\"]\nsplits: {train: splits/train.txt, test: splits/test.txt}\n"))
	u.guard(76, "default")
}

// withNoisyNetwork gives the user a folder of another model's probabilities, which are right at three pixels in four.
func withNoisyNetwork(t *testing.T, count int) user {
	u := newUser(t, fmt.Sprintf("count=%d,width=64,height=48,classes=2", count))
	all := u.dataset().All()
	for i, mask := range u.masks(all) {
		second := make([]float32, len(mask.Labels))
		for pixel, label := range mask.Labels {
			noise := math.Mod(float64(pixel*pixel)*math.Phi, 1)
			second[pixel] = float32((float64(label) + 2*noise) / 3)
		}
		var file bytes.Buffer
		u.check(npy.Write(&file, []int{mask.Height, mask.Width, 1}, second))
		u.write(fmt.Sprintf("network/%s.npy", strings.TrimSuffix(all[i].Name, ".png")), file.Bytes())
	}
	return u
}

func TestRefineKeepsItsAccuracy(t *testing.T) {
	withNoisyNetwork(t, 5).guard(93, "refine", "--set", "classifiers.network.folder=network")
}
