package e2e

import (
	"encoding/json"
	"math"
	"os"
	"path"
	"testing"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/kernel"
)

// releasedRuns gives the dataset file of each run in testdata/released.
var releasedRuns = map[string]string{
	"default": "data/colour.yaml",
	"deep":    "data/deep.yaml",
	"drf":     "data/binary.yaml",
	"him":     "data/colour.yaml",
	"others":  "data/colour.yaml",
}

// newReleasedUser has a copy of what the first release stored.
func newReleasedUser(t *testing.T) user {
	t.Helper()
	t.Parallel()
	u := user{t, testenv.Binaries(t), t.TempDir()}
	u.check(os.CopyFS(u.home, os.DirFS("testdata/released")))
	return u
}

func TestReleasedModelsGiveTheirLabels(t *testing.T) {
	for run := range releasedRuns {
		t.Run(run, func(t *testing.T) {
			u := newReleasedUser(t)
			folder := "images"
			if run == "deep" {
				folder = "deep"
			}
			// The portable kernels round differently, which may move a few pixels at borders.
			const portableShare = 0.002
			for _, portable := range []string{"0", "1"} {
				out, allowed := "portable"+portable, portableShare
				if portable == "0" && kernel.AVX2() {
					allowed = 0
				}
				command := u.command("predict", run+"/model.potts", "data/"+folder, "--out", out)
				if portable == "1" {
					command.Env = append(command.Env, "POTTS_PORTABLE=1")
				}
				if output, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				for _, name := range []string{"test00.png", "test01.png", "test02.png"} {
					want, got := u.labels(path.Join(run, "predictions", folder, name)), u.labels(path.Join(out, name))
					if share := differingShare(want.Pix, got.Pix); share > allowed {
						t.Errorf("%s/%s: %.3f%% of the labels differ from the release's", out, name, 100*share)
					}
				}
			}
		})
	}
}

func differingShare(a, b []uint8) float64 {
	if len(a) != len(b) {
		return 1
	}
	differing := 0
	for i := range a {
		if a[i] != b[i] {
			differing++
		}
	}
	return float64(differing) / float64(len(a))
}

func TestReleasedDatasetFilesGiveTheirScores(t *testing.T) {
	u := newReleasedUser(t)
	for _, run := range []string{"deep", "him"} {
		output, err := u.command("eval", run+"/model.potts", "--data", releasedRuns[run], "--json").Output()
		u.check(err)
		var released, now map[string]any
		u.check(json.Unmarshal(u.read(run+"/metrics.json"), &released))
		u.check(json.Unmarshal(output, &now))
		for key := range released {
			if _, kept := now[key]; !kept {
				t.Errorf("%s: the metrics have lost the key %s", run, key)
			}
		}
		for _, key := range []string{"mean_iou", "global_accuracy", "average_accuracy", "images"} {
			if math.Abs(now[key].(float64)-released[key].(float64)) > 0.2 {
				t.Errorf("%s: %s was %v, and is now %v", run, key, released[key], now[key])
			}
		}
	}
}

func TestReleasedPipelinesStillResolve(t *testing.T) {
	u := newReleasedUser(t)
	for run := range releasedRuns {
		u.potts("check", run+"/pipeline.yaml")
	}
}

func TestReleasedRunsCompareWithNewOnes(t *testing.T) {
	u := newReleasedUser(t)
	u.says(u.potts("compare", "default", "him"), "97.20", "90.77")
	u.potts("run", "drf/pipeline.yaml", "--out", "again")
	u.says(u.potts("compare", "drf", "again"), "56.16")
}
