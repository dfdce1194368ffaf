package e2e

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// outcomes lists what a run chose.
func (u user) outcomes(run string) string {
	var found []string
	for _, c := range u.metrics(run).Choices {
		found = append(found, fmt.Sprint(c.Name, " ", c.Outcome()))
	}
	return strings.Join(found, ", ")
}

// trainsAgain checks that a run's pipeline.yaml gives the same figures.
func (u user) trainsAgain(run string) {
	u.Helper()
	u.potts("run", run+"/pipeline.yaml", "--out", run+"-again", "--no-cache")
	if first, again := u.metrics(run), u.metrics(run+"-again"); !reflect.DeepEqual(first.Classes, again.Classes) {
		u.Errorf("%s scores %v, and its pipeline.yaml %v", run, first.MeanIoU, again.MeanIoU)
	}
}

// The evidence is noisy from pixel to pixel, so smoothing pays, and a cost that leaves each image one label cannot.
const optionalTerms = `
classifiers:
  pixel: {use: precomputed, folder: network}
graph: {use: grid, cell: 1}
potentials:
  evidence: {use: evidence, in: pixel}
  harmful: {use: label-set, optional: true, params: {cost: {fixed: 5}, pairs: {fixed: 0}}}
  smooth: {use: ising, optional: true, params: {beta: {fixed: 0.7}}}
solver: {use: meanfield, start: pixel, optional: true}
learner: {use: search, evaluations: 3}
`

func TestOptionalTermsStayOnlyIfTheyPay(t *testing.T) {
	u := withNoisyNetwork(t, 15)
	u.write("p.yaml", []byte(optionalTerms))
	u.says(u.potts("run", "p.yaml", "--data", data, "--out", "both"), "tried on held-out pixels", "the whole random field")
	if got := u.outcomes("both"); got != "harmful left out, smooth kept, solver kept" {
		t.Errorf("got %s", got)
	}
	u.says(string(u.read("both/report.html")), "potential harmful", "left out")
	u.trainsAgain("both")

	u.potts("run", "p.yaml", "--data", data, "--out", "harmful", "--set", "potentials.smooth=null")
	u.potts("run", "p.yaml", "--data", data, "--out", "plain", "--set", "output=pixel")
	if got := u.outcomes("harmful"); got != "harmful left out, solver left out" || !bytes.Equal(u.read("harmful/pipeline.yaml"), u.read("plain/pipeline.yaml")) {
		t.Errorf("got %s, and\n%s", got, u.read("harmful/pipeline.yaml"))
	}
	if with, without := u.metrics("both").MeanIoU, u.metrics("plain").MeanIoU; with <= without {
		t.Errorf("the field took the test score from %v to %v", without, with)
	}
}

const branches = `
features:
  colour: {use: colour, cell: 8}
  place: {use: position}
classifiers:
  site: {use: logistic, in: [colour, place], samples: 5000}
branches:
  blind: {classifiers.site.in: place}
  fewer: {classifiers.site.samples: 4900}
`

func TestATrialTakesOnlyABranchThatDoesAsWell(t *testing.T) {
	u := newUser(t, "count=25,width=800,height=400,classes=3")
	u.write("p.yaml", []byte(branches))
	u.says(u.potts("check", "p.yaml", "--data", data), "short trial")
	u.potts("run", "p.yaml", "--data", data, "--out", "normal")
	if got := u.outcomes("normal"); got != "blind left out, fewer kept" {
		t.Errorf("got %v", u.metrics("normal").Choices)
	}
	u.says(string(u.read("normal/pipeline.yaml")), "samples: 4900")

	u.potts("run", "p.yaml", "--data", data, "--out", "quick", "--set", "effort=quick")
	if quick, normal := u.metrics("quick"), u.metrics("normal"); quick.Choices != nil || quick.MeanIoU < normal.MeanIoU-5 {
		t.Errorf("quick effort chose %v, and scores %v against %v", quick.Choices, quick.MeanIoU, normal.MeanIoU)
	}
	u.trainsAgain("quick")
}
