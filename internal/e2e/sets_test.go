package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/npy"
)

const setsPipeline = `version: 1
classifiers:
  colour: {use: boost, trees: 15, samples: 3000}
graph: {use: grid}
potentials:
  evidence: {use: evidence, in: colour, params: {weight: {fixed: 1}}}
solver: {use: expansion}
`

func TestTermsOverSetsMendAWeakClassifierUnderEachLearner(t *testing.T) {
	u := newUser(t, "count=15,width=64,height=48,classes=5")
	u.write("sets.yaml", []byte(setsPipeline))
	u.potts("run", "sets.yaml", "--data", data, "--out", "plain")
	for learner, solver := range map[string]string{
		"{use: search, evaluations: 6}": "expansion", "{use: perceptron, epochs: 1}": "expansion", "{use: margin, epochs: 1}": "expansion",
		"{use: likelihood, epochs: 1}": "meanfield", "{use: pseudolikelihood, evaluations: 2}": "meanfield",
	} {
		out := strings.Trim(strings.Fields(learner)[1], ",")
		u.potts("run", "sets.yaml", "--data", data, "--out", out, "--set", "learner="+learner, "--set", "solver.use="+solver,
			"--set", "potentials.labels={use: label-set}", "--set", "potentials.whole={use: segments, size: 8}")
		if got, plain := u.metrics(out).MeanIoU, u.metrics("plain").MeanIoU; got < plain+1 {
			t.Errorf("%s reaches a mean IoU of %v, and the classifier alone %v", out, got, plain)
		}
	}
	u.write("a.png", u.read("data/images/"+u.named("test", 0)))
	for _, model := range []string{"perceptron", "likelihood"} {
		u.potts("predict", model+"/model.potts", "a.png", "--probabilities", "--out", model+"-labels")
		probabilities, _, err := npy.ReadFile[float32](u.path(model + "-labels/a.npy"))
		u.check(err)
		for pixel, label := range u.labels(model + "-labels/a.png").Pix {
			if p := probabilities[5*pixel:][:5]; p[label] < slices.Max(p) || !(slices.Min(p) > 1e-20) {
				t.Fatalf("under %s, pixel %d has label %d and probabilities %v", model, pixel, label, p)
			}
		}
	}
}
