package report

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/pipeline/pipelinetest"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/core/train"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

const markup = `</script></title>"'><i id=injected>`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func madeUpPipeline(t *testing.T) *pipeline.Pipeline {
	return must(must(pipeline.Load(pipelinetest.File(t, "p.yaml", pipelinetest.Valid), nil)).Resolve(pipelinetest.Catalog{}))
}

// madeUpRun has 5,000 images, each worse than the one before, and markup in every name.
func madeUpRun(t *testing.T) Run {
	const count = 5000
	data := must(dataset.Open("synthetic:count=8,width=48,height=32,classes=2", 1))
	e, classes := data.Train[0], slices.Clone(data.Classes)
	classes[1].Name = markup
	r := Run{
		Model: &model.Model{Pipeline: madeUpPipeline(t)}, Examples: slices.Repeat([]*dataset.Example{e}, count), Threads: 2,
		Result: &result.Result{
			Classes: classes, Folder: t.TempDir(), Notes: []string{markup},
			Curves:    []train.Curve{{Stage: "site", Name: markup, Values: []float64{3, 2, 2}}, {Name: "flat", Values: []float64{0}}},
			Detection: []score.Point{{}, {FalsePositives: 9, DetectionRate: 100}},
		},
	}
	for i := range int64(count) {
		r.Result.Images = append(r.Result.Images, score.Image{
			Name:   fmt.Sprintf("image %d %s", i, markup),
			Pixels: []score.Entry{{Count: count}, {Truth: 1, Count: i + 1}, {Truth: 1, Predicted: 1, Count: count}}, Cells: score.Confusion{1, 1, i, 1},
		})
	}
	r.Result.Metrics = result.Metrics{Pipeline: markup, Data: markup, Summary: score.Summarise(r.Result.Images, dataset.ClassNames(classes))}
	if err := imageio.WriteLabels(filepath.Join(r.Result.Folder, result.Predictions, e.Output()), must(e.Mask()), dataset.Colours(classes), ""); err != nil {
		t.Fatal(err)
	}
	return r
}

// seen is what testdata/probe.js found.
type seen struct {
	Errors, Fetched, Exhibits []string
	Injected, Pictures, Dots  int
	Text, Opacity             string
	Overflows                 bool
	Rows                      []int
}

// browse opens a folder's report in Chromium, and checks what must hold of any report.
func browse(t *testing.T, folder string) seen {
	t.Helper()
	page := string(must(os.ReadFile(filepath.Join(folder, result.ReportFile))))
	if len(page) > 2<<20 || strings.Contains(page, "ZgotmplZ") || regexp.MustCompile(`\b(NaN|Inf)\b[ ",]`).MatchString(page) {
		t.Errorf("the page, of %d bytes, is too large or has a value that failed to print", len(page))
	}
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	probed := pipelinetest.File(t, "probed.html", strings.Replace(page, "<head>", "<head><script>"+string(must(os.ReadFile("testdata/probe.js")))+"</script>", 1))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=600,800", "--dump-dom", probed,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium will not start as root without it
	}
	dom := must(exec.Command(browser, args...).Output())
	var s seen
	if err := json.Unmarshal([]byte(must(url.PathUnescape(string(regexp.MustCompile(`%7B[^<]*`).Find(dom))))), &s); err != nil {
		t.Fatalf("%v in %.300s", err, dom)
	}
	if len(s.Errors)+len(s.Fetched)+s.Injected > 0 || s.Overflows || !strings.Contains(s.Text, markup) {
		t.Errorf("errors %q, fetched %q, injected %d, overflows %v", s.Errors, s.Fetched, s.Injected, s.Overflows)
	}
	return s
}

func TestARunOfThousandsOfImagesInABrowser(t *testing.T) {
	r := madeUpRun(t)
	if err := r.Write(); err != nil {
		t.Fatal(err)
	}
	s := browse(t, r.Result.Folder)
	const shown = worstShown + othersShown
	if len(s.Exhibits) != shown || s.Pictures != 3*shown {
		t.Fatalf("%d exhibits with %d pictures", len(s.Exhibits), s.Pictures)
	}
	if s.Exhibits[0] != "image 4999 "+markup || s.Exhibits[shown-1] != "image 0 "+markup {
		t.Errorf("the gallery runs from %s to %s", s.Exhibits[0], s.Exhibits[shown-1])
	}
	if strings.Index(s.Text, "Ranked by") > strings.Index(s.Text, "predicted area") {
		t.Error("the pictures do not come before the tables")
	}
	if !slices.Equal(s.Rows, []int{25, 50, 1}) || s.Opacity != "0.25" {
		t.Errorf("the list had %v rows, and the labels' opacity is %s", s.Rows, s.Opacity)
	}
}

func TestImagesAreRankedByTheirWorstClass(t *testing.T) {
	r := &result.Result{Classes: make([]dataset.Class, 2)}
	for name, pixels := range map[string][3]int64{ // a defect's pixels: found, missed and false
		"perfect": {0, 0, 0}, "stray pixel": {0, 0, 1}, "rough outline": {3000, 500, 500}, "missed": {0, 20, 0}, "false alarm": {0, 0, 30},
	} {
		r.Images = append(r.Images, score.Image{Name: name, Pixels: []score.Entry{
			{Count: 10000}, {Truth: 1, Predicted: 1, Count: pixels[0]}, {Truth: 1, Count: pixels[1]}, {Predicted: 1, Count: pixels[2]},
		}})
	}
	r.Images = append(r.Images, score.Image{Name: "unlabelled"})
	var names []string
	for _, rank := range ranking(r) {
		names = append(names, r.Images[rank.image].Name)
	}
	if got := strings.Join(names, ", "); got != "false alarm, missed, rough outline, stray pixel, perfect" {
		t.Error(got)
	}
}

func TestAnExperimentInABrowser(t *testing.T) {
	a := madeUpRun(t).Result
	b := *a
	b.Images = slices.Clone(a.Images)
	b.Images[7].Cells = score.Confusion{1, 1, 0, 8}
	e := Experiment{
		Name: markup, Notes: []string{markup}, Table: &table.Table{Header: []string{"row"}, Rows: [][]string{{markup}, {"b"}, {"c"}}, Labels: 1},
		Lines:       [][]Trial{{{Name: markup, Folder: "a", Result: a}}, {{Name: "b", Folder: "b", Result: &b}}, {{Name: "c", Failure: markup}}},
		Comparisons: []Comparison{{Side{"b", 2, b.Images}, Side{markup, 2, a.Images}}, {Side{Name: "c"}, Side{markup, 2, a.Images}}},
	}
	if err := e.Write(a.Folder); err != nil {
		t.Fatal(err)
	}
	if s := browse(t, a.Folder); s.Dots != 2+500 || !strings.Contains(s.Text, "higher on 1 and lower on 0 of 5000 images") {
		t.Errorf("%d dots in\n%s", s.Dots, s.Text)
	}
}

func TestAParseHasAPictureForEachLevel(t *testing.T) {
	classes := []dataset.Class{{Colour: color.RGBA{R: 255, A: 255}}, {Colour: color.RGBA{B: 255, A: 255}}}
	red, blue := energy.State{}, energy.State{Classes: [energy.MaxParts]uint8{1, 1, 1}}
	g := &energy.Graph{Frame: raster.WholeFrame(8, 4), First: []int32{0, 2, 4, 6}, Parts: &energy.Parts{
		Boxes:  []energy.Box{{Right: 8, Bottom: 4}, {Right: 4, Bottom: 4, Level: 1}, {Left: 4, Right: 8, Bottom: 4, Level: 1}},
		States: []energy.State{red, blue, red, blue, red, blue}, Side: 1, Templates: []uint8{0},
	}}
	p := NewParse(&dataset.Example{Width: 8, Height: 4}, g, []int32{0, 0, 1}, classes)
	var got [][]uint8
	for _, level := range p.levels {
		_, encoded, _ := strings.Cut(string(level), ",")
		m := must(png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))).(*image.Paletted)
		got = append(got, []uint8{m.ColorIndexAt(60, 60), m.ColorIndexAt(120, 60), m.ColorIndexAt(180, 60)})
	}
	if fmt.Sprint(got) != "[[0 0 0] [0 2 1]]" {
		t.Errorf("the left, middle and right of each level are %v", got)
	}
}

func TestEveryWireOfTheDiagramJoinsNeighbouringColumns(t *testing.T) {
	var got []string
	for _, column := range layOut(madeUpPipeline(t)) {
		var slots []string
		for _, s := range column {
			var from []string
			for _, input := range s.from {
				from = append(from, input.name)
			}
			slots = append(slots, fmt.Sprint(s.name, from))
		}
		got = append(got, strings.Join(slots, " "))
	}
	want := []string{
		"image[]", "edges[image] graph[image]", "kernel[edges] graph[graph] smooth[graph]", "site[kernel] graph[graph] smooth[smooth]",
		"unary[site graph] smooth[smooth] site[site]", "solver[unary smooth site]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
