package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
)

// A random network has little to offer, so this floor also shows that the other features take over.
func TestPretrainedKeepsItsAccuracyAndItsModelNeedsNoWeights(t *testing.T) {
	u := newUser(t, "count=10,width=96,height=72,classes=4")
	u.check(os.CopyFS(u.path("network"), os.DirFS(testenv.TinyNetwork())))
	u.potts("run", "pretrained", "--data", data, "--out", "run", "--set", "features.dinov2.folder=network")
	const floor = 90
	if got := u.metrics("run").MeanIoU; got < floor {
		t.Errorf("mean IoU is %v, below the floor of %v", got, floor)
	}
	u.check(os.RemoveAll(u.path("network")))
	want := fmt.Sprintf("mean IoU %.2f%%", u.metrics("run").MeanIoU)
	u.says(u.potts("eval", "run/model.potts", "--data", data), want)
}

// This uses the real network if it has been downloaded, and never downloads it.
func TestPretrainedLearnsPhotographsFromAFew(t *testing.T) {
	u := newUser(t, "count=1")
	listed, err := os.ReadFile(testenv.Shared(t, "msrc21/dataset.yaml"))
	u.check(err)
	for _, folder := range []string{"images", "masks"} {
		u.check(os.Symlink(testenv.Shared(t, "msrc21/"+folder), u.path(folder)))
	}
	classes, _, _ := strings.Cut(string(listed), "splits:")
	u.write("few.yaml", []byte(classes+`splits: {train: ["images/[457]_[12]_s.png"], test: ["images/[457]_[34]_s.png"]}`))
	command := u.command("run", "pretrained", "--data", "few.yaml", "--out", "run", "--set", "output=objects", "--set", "features.dinov2.cell=16")
	command.Env = append(command.Env, "HF_HUB_OFFLINE=1")
	output, err := command.CombinedOutput()
	if strings.Contains(string(output), "HF_HUB_OFFLINE is set") {
		t.Skip("facebook/dinov2-small has not been downloaded")
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const floor = 85
	if got := u.metrics("run").GlobalAccuracy; got < floor {
		t.Errorf("global accuracy is %v, below the floor of %v", got, floor)
	}
}
