package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/npy"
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

const textureOrSpectra = `
features:
  texture: {use: filters, in: image, scales: [1.4], cell: 1}
  place: {use: position}
classifiers:
  site: {use: logistic, in: image}
branches:
  scribbles: {classifiers.site.in: %s}
  spectra: {classifiers.site.samples: 5000}
`

// writeFields draws dots on four bands of two classes in broad stripes. sample has a pixel's value from its class, 0 or 1, and some noise.
func (u user) writeFields(sample func(class, noise int) int) {
	const side, bands, unlabelled = 96, 4, 9
	random := rand.New(rand.NewPCG(1, 2))
	var samples, labels []uint8
	for pixel := range side * side {
		x, y := pixel%side, pixel/side
		class, label := x/16%2, unlabelled
		for range bands {
			samples = append(samples, uint8(sample(class, random.IntN(41)-20)))
		}
		if x%16/4 == 2 && y%16/4 == 2 {
			label = class
		}
		labels = append(labels, uint8(label))
	}
	var image, mask bytes.Buffer
	u.check(npy.Write(&image, []int{side, side, bands}, samples))
	u.check(npy.Write(&mask, []int{side, side}, labels))
	u.write("fields.npy", image.Bytes())
	u.write("dots.npy", mask.Bytes())
	u.write("fields.yaml", []byte("images: fields.npy\nmasks: dots.npy\naxes: YXC\nclasses: {a: 0, b: 1}\nignore: [9]\n"))
}

func TestSpectraAreTakenOnlyWhereTheyTellTheClassesApart(t *testing.T) {
	u := newUser(t, "count=3,width=32,height=32")
	for _, c := range []struct {
		scribblesRead, want string
		sample              func(class, noise int) int
	}{
		{"place", "spectra kept", func(class, noise int) int { return 100 + 60*class + noise }},
		{"texture", "spectra left out", func(class, noise int) int { return 128 + (1+4*class)*noise }},
	} {
		u.writeFields(c.sample)
		u.write("p.yaml", fmt.Appendf(nil, textureOrSpectra, c.scribblesRead))
		u.potts("run", "p.yaml", "--data", "fields.yaml", "--out", c.scribblesRead)
		if m := u.metrics(c.scribblesRead); u.outcomes(c.scribblesRead) != c.want || m.MeanIoU < 90 {
			t.Errorf("against %s, it chose %v and scores %v", c.scribblesRead, m.Choices, m.MeanIoU)
		}
	}

	// One pixel of each class cannot be held out, and still trains.
	var image, mask bytes.Buffer
	u.check(npy.Write(&image, []int{1, 9, 4}, []uint8{3: 200, 35: 0}))
	u.check(npy.Write(&mask, []int{1, 9}, []uint8{0, 9, 9, 9, 9, 9, 9, 9, 1}))
	for _, name := range []string{"a.npy", "b.npy"} {
		u.write("images/"+name, image.Bytes())
		u.write("masks/"+name, mask.Bytes())
	}
	u.write("two.yaml", []byte("{images: images/*.npy, masks: masks/*.npy, axes: YXC, classes: {a: 0, b: 1}, ignore: [9], splits: {test: [images/b.npy]}}"))
	u.potts("run", "p.yaml", "--data", "two.yaml", "--out", "two")
	if got := u.outcomes("two"); got != "" {
		t.Errorf("two pixels chose %s", got)
	}
}

// default has folds for its stack, and drf, whose learner changes its classifier, is trained again without each.
func TestOneDotOfEachClassTrainsAndIsNotCalledHeldOut(t *testing.T) {
	const side, unlabelled = 48, 9
	u := newUser(t, "count=3,width=32,height=32")
	samples, labels := make([]uint8, side*side), bytes.Repeat([]uint8{unlabelled}, side*side)
	copy(samples, bytes.Repeat([]uint8{200}, side*side/2))
	labels[10*side+10], labels[40*side+40] = 0, 1
	for name, values := range map[string][]uint8{"halves.npy": samples, "dots.npy": labels} {
		var file bytes.Buffer
		u.check(npy.Write(&file, []int{side, side}, values))
		u.write(name, file.Bytes())
	}
	u.write("dots.yaml", []byte("images: halves.npy\nmasks: dots.npy\nclasses: {a: 0, b: 1}\nignore: [9]\n"))
	for _, pipeline := range []string{"default", "drf"} {
		u.says(u.potts("run", pipeline, "--data", "dots.yaml", "--out", pipeline+"-run"), "Too few pixels are labelled")
		if m := u.metrics(pipeline + "-run"); m.HeldOut != "" || m.MeanIoU == 0 {
			t.Errorf("%s has a mean IoU of %v on held-out %q", pipeline, m.MeanIoU, m.HeldOut)
		}
	}
}
