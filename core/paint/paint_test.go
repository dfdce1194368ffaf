package paint

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/robot"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

type report = painttest.Status

func scribbler() *robot.Robot {
	r := robot.New([]raster.Mask{scenery.Mask(0)})
	r.Start(4)
	return r
}

func TestStrokesTeachTheSketchAndThenThePipeline(t *testing.T) {
	root := sceneFolder(t, "")
	mine := filepath.Join(root, "mine.yaml")
	write(t, mine, "extends: sketch\nseed: 1\n")
	v, r := serve(t, Config{Folder: root, Pipeline: mine}), scribbler()
	for range 3 {
		v.scribble(0, r.Scribbles[0])
		v.await(report.Answered)
		r.Correct([]raster.Mask{v.answer(0)}, 4)
	}
	const floor = 80
	if got := score.Count(scenery.Mask(0), v.answer(0), 2).MeanIoU(); got < floor {
		t.Errorf("the mean IoU is %.1f, below the floor of %d", got, floor)
	}
	var place suggestion
	check(t, json.Unmarshal(v.call("suggest", nil), &place))
	if v.labels(place.Picture)[place.Y*scenery.Width+place.X] != potts.Unlabelled {
		t.Errorf("it suggests %+v, which is painted", place)
	}

	v.call("label-all", nil)
	done := v.await(func(s report) bool { return s.Job.Report != "" && len(s.Scores) > 0 })
	if done.Model.Pipeline != "mine.yaml" || !strings.HasPrefix(done.Job.Report, "Labelled 3 images") || done.Scores[0] < 50 {
		t.Fatalf("the status is %+v", done)
	}
	written, err := imageio.Open(filepath.Join(root, "painted", "predictions", "1.png"))
	check(t, err)
	stored, err := written.Stored(0)
	check(t, err)
	plain := v.answer(1).Labels
	if !bytes.Equal(stored.Uint8, plain) {
		t.Error("the page shows other labels than were written")
	}

	counts := make([]int64, 2)
	for picture := range scenery.Count {
		shown := raster.Mask{Frame: raster.WholeFrame(scenery.Width, scenery.Height), Labels: v.answer(picture).Labels}
		for _, o := range objects.Find(shown, objects.Rule{}).Objects {
			counts[o.Label]++
		}
	}
	if !slices.Equal(done.Job.Objects, counts) {
		t.Errorf("it counts %v objects, and the page shows %v", done.Job.Objects, counts)
	}

	v.call("amend", painttest.Fields{"smooth": true})
	v.await(func(s report) bool { return s.Settled() && len(s.Pipeline.Steps) > 4 })
	v.call("amend", painttest.Fields{"step": "smooth", "parameter": "base", "value": 5})
	if s := v.await(report.Settled); s.Problem != "" || changes(v.answer(1).Labels) >= changes(plain)*4/5 {
		t.Errorf("a strong potential leaves %d of %d changes of label. %s", changes(v.answer(1).Labels), changes(plain), s.Problem)
	}
	v.call("amend", painttest.Fields{"pipeline": mine})
	write(t, mine, `{extends: sketch, graph: {use: grid, cell: 2}, solver: {use: meanfield, start: trees, optional: true},
  potentials: {evidence: {use: evidence, in: trees}, edges: {use: contrast, optional: true}}}`)
	v.await(func(s report) bool { return strings.Contains(fmt.Sprint(s.Pipeline.Steps), "edges") })
	v.call("amend", painttest.Fields{"step": "edges", "parameter": "base", "value": 5})
	if s := v.await(report.Settled); s.Problem != "" || changes(v.answer(1).Labels) >= changes(plain)*4/5 {
		t.Errorf("an optional potential was left out although its weight was moved. %s", s.Problem)
	}
	v.call("amend", painttest.Fields{"pipeline": mine})
	write(t, mine, "extends: sketch\nsede: 1\n")
	v.await(func(s report) bool { return strings.Contains(s.Problem, "mine.yaml:2:") })
	write(t, mine, "extends: sketch\n")
	v.await(func(s report) bool { return s.Problem == "" })

	clicked := image.Pt(80, 60)
	v.await(report.Settled)
	predicted := v.answer(2).Labels
	v.call("stroke", painttest.Fields{"picture": 2, "tool": "accept", "paths": [][]point{{{80, 60}}}, "view": [4]int{0, 0, 160, 120}})
	accepted := v.labels(2)
	if accepted[clicked.Y*scenery.Width+clicked.X] == potts.Unlabelled {
		t.Error("the region that was clicked has no label")
	}
	for i, value := range accepted {
		if value != potts.Unlabelled && value != predicted[i] {
			t.Fatalf("pixel %d was accepted as %d, and predicted as %d", i, value, predicted[i])
		}
	}
}

func TestAChangeAmongThePluginsStartsANewEngine(t *testing.T) {
	plugins := t.TempDir()
	v := serve(t, Config{Folder: sceneFolder(t, ""), Engine: potts.Options{Plugins: []string{plugins}}})
	v.await(func(s report) bool { return len(s.Pipeline.Steps) > 0 })
	before := v.painter.board.read().setup
	write(t, filepath.Join(plugins, testenv.Program("potts-plugin-new")), "a build that has only begun")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := v.painter.board.await(ctx, func(s state) bool { return s.setup.engine != before.engine })
	check(t, err)
}

func changes(labels []uint8) int { return len(slices.Compact(slices.Clone(labels))) }

func masksOf(t *testing.T, spec string) (*dataset.Dataset, map[string][]uint8) {
	t.Helper()
	d, err := discover.Open(spec, 0)
	check(t, err)
	masks := map[string][]uint8{}
	for _, e := range d.All() {
		mask, err := e.Mask()
		check(t, err)
		masks[filepath.Base(e.Name)] = mask.Labels
	}
	return d, masks
}

func TestStrokesAreADataSetAtOnceAndOutlastTheServer(t *testing.T) {
	root := sceneFolder(t, "day [1]")
	v, scribbles := serve(t, Config{Folder: root}), scribbler().Scribbles[0]
	v.call("add-class", painttest.Fields{"name": "doubtful"})
	v.call("change-class", painttest.Fields{"value": 1, "name": "no: #1", "colour": "#010101"})
	v.scribble(1, scribbles)
	check(t, v.Dots(0, 0, image.Pt(5, 5)))
	v.call("undo", nil)
	v.call("undo", nil)
	v.call("redo", nil)
	check(t, v.Dots(1, 2, image.Pt(0, 0)))
	v.call("remove-class", painttest.Fields{"value": 2})

	d, masks := masksOf(t, root)
	if names := dataset.ClassNames(d.Classes); !slices.Equal(names, []string{"background", "no: #1"}) || len(masks) != 1 || !bytes.Equal(masks["1.png"], scribbles.Labels) {
		t.Errorf("the folder has the classes %q and %d masks, or its mask differs from the strokes", names, len(masks))
	}
	if _, err := Open(t.Context(), Config{Folder: root}); err == nil || !strings.Contains(err.Error(), "another potts paint") {
		t.Errorf("a second painter of the folder got %v", err)
	}
	before := v.labels(1)
	v.stop()
	v = serve(t, Config{Folder: root})
	if s := v.await(report.Answered); !bytes.Equal(v.labels(1), before) || !slices.Equal(s.Labelled, []int{1}) || s.Classes[1].Name != "no: #1" {
		t.Errorf("after a restart the labels differ, or the status does: %+v", s)
	}
}

// labelledFolder has masks for two of its scenes.
func labelledFolder(t *testing.T) string {
	root := sceneFolder(t, "images")
	for i := range 2 {
		mask := &imageio.Image{Width: scenery.Width, Height: scenery.Height, Bands: 1, Uint8: scenery.Mask(i).Labels}
		check(t, imageio.WritePNG(filepath.Join(root, "masks", fmt.Sprint(i, ".png")), mask, ""))
	}
	return root
}

func TestAnExistingDataSetIsShownAndNeverChanged(t *testing.T) {
	root := labelledFolder(t)
	_, originals := masksOf(t, root)
	v := serve(t, Config{Folder: root})
	if s := v.await(report.Answered); !slices.Equal(s.Labelled, []int{0, 1}) || !bytes.Equal(v.labels(1), originals["1.png"]) {
		t.Fatalf("the folder's labels are not shown: %+v", s)
	}
	check(t, v.Dots(0, potts.Unlabelled, image.Pt(0, 0)))
	check(t, v.Dots(2, 1, image.Pt(1, 0)))
	if s := v.await(report.Settled); s.Problem != "" {
		t.Fatal(s.Problem)
	}

	_, own := masksOf(t, root)
	d, painted := masksOf(t, filepath.Join(root, "painted"))
	if len(own) != 2 || !bytes.Equal(own["0.png"], originals["0.png"]) {
		t.Error("the folder's own data set has changed")
	}
	if painted["0.png"][0] != potts.Unlabelled || !bytes.Equal(painted["0.png"][1:], originals["0.png"][1:]) ||
		!bytes.Equal(painted["1.png"], originals["1.png"]) || painted["2.png"][1] != 1 || len(d.Train) < 2 {
		t.Error("the painted data set does not have the folder's labels with the strokes on top")
	}
}

func TestTheSlicesOfAStackShareOneMask(t *testing.T) {
	root := t.TempDir()
	var stack bytes.Buffer
	page := blankMask(70, 50).drawn(9, func(s *sheet) { s.disc(point{30, 30}, 12) })
	check(t, writeTIFF(&stack, []*mask{page, page, page}, "a stack"))
	write(t, filepath.Join(root, "stack.tif"), strings.ReplaceAll(stack.String(), "potts", "other"))
	out := filepath.Join(t.TempDir(), "elsewhere")
	v := serve(t, Config{Folder: root, Out: out})
	check(t, v.Dots(1, 1, image.Pt(30, 40)))
	check(t, v.Dots(2, 0, image.Pt(69, 49)))
	if s := v.await(report.Settled); s.Problem != "" {
		t.Error(s.Problem)
	}
	v.stop()

	_, masks := masksOf(t, out)
	if masks["stack_p002.tif"][40*70+30] != 1 || masks["stack_p003.tif"][70*50-1] != 0 || dataset.HasLabels(masks["stack_p001.tif"]) {
		t.Error("the strokes are not on their slices")
	}
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Errorf("with --out it wrote to the folder: %v", entries)
	}
	if again := serve(t, Config{Folder: root, Out: out}).labels(1); !bytes.Equal(again, masks["stack_p002.tif"]) {
		t.Error("the stack's mask is read back wrongly")
	}
}

func TestWhatOthersWroteIsNeverOverwritten(t *testing.T) {
	root := sceneFolder(t, "")
	v := serve(t, Config{Folder: root})
	check(t, v.Dots(0, 0, image.Pt(0, 0)))
	path := filepath.Join(root, "painted", "masks", "0.png.png")
	check(t, imageio.WritePNG(path, &imageio.Image{Width: 160, Height: 120, Bands: 1, Uint8: make([]uint8, 160*120)}, ""))
	if err := v.Dots(0, 1, image.Pt(1, 0)); err == nil || !strings.Contains(err.Error(), "another program") || v.labels(0)[1] != potts.Unlabelled {
		t.Errorf("a stroke on a mask that was edited elsewhere gave %v", err)
	}
	for _, out := range []string{root, filepath.Join(root, "0.png", "below-a-file")} {
		if _, err := Open(t.Context(), Config{Folder: root, Out: out}); err == nil || !strings.Contains(err.Error(), "--out") {
			t.Errorf("writing to %s gave %v", out, err)
		}
	}
}
