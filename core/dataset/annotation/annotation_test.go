package annotation

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
)

func coco(segmentation string) string {
	return `{"images": [{"id": 7, "file_name": "a.png", "width": 6, "height": 4}], "categories": [{"id": 2, "name": "x"}],
		"annotations": [{"image_id": 7, "category_id": 2, "segmentation": ` + segmentation + `}]}`
}

func labelMe(shape string) string { return `{"shapes": [{"label": "x", ` + shape + `}]}` }

func draw(text string) (string, error) {
	_, pixels, err := sample{"a.json", text}.draw()
	return pixels, err
}

// The pictures are those that pycocotools and Pillow draw.
var drawings = map[string]string{
	coco(`[[1, 1, 4, 1, 4, 3, 1, 3]]`):                             "...... .xxx.. .xxx.. ......",
	coco(`[[-2, -1, 7.5, 0.2, 0.3, 4.6]]`):                         "xxxxxx xxxxx. xxxx.. xx....",
	coco(`{"size": [4, 6], "counts": [5, 2, 2, 6, 1, 1, 7]}`):      "...xx. .xxx.. .xxx.. ..x...",
	coco(`{"size": [4, 6], "counts": "5224OK6"}`):                  "...xx. .xxx.. .xxx.. ..x...",
	labelMe(`"points": [[0.7, 0], [5, 1.2], [1, 3]]`):              "x..... xxxxxx .xxx.. .x....",
	labelMe(`"shape_type": "rectangle", "points": [[4,2], [1,1]]`): "...... .xxxx. .xxxx. ......",
	labelMe(`"shape_type": "circle", "points": [[2,1], [4,1]]`):    "xxxxx. xxxxx. xxxxx. .xxx..",
	labelMe(`"shape_type": "point", "points": [[3,2]]`):            "xxxxxx xxxxxx xxxxxx xxxxxx",
}

func TestShapesAreDrawnAsTheirToolsDo(t *testing.T) {
	for text, want := range drawings {
		if got, err := draw(text); err != nil || got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestBadAnnotationsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"shapes": [`:    "damaged at byte",
		`[1]`:             "no LabelMe",
		coco(`[[1]]`):     "odd number",
		coco(`[[1e9,0]]`): "far outside",
		coco(`{"size": [4, 6], "counts": [5, 99]}`):                   "do not add up",
		coco(`{"size": [6, 4], "counts": [24]}`):                      "for 4×6 pixels",
		strings.Replace(coco(`[[0,0]]`), `"id": 2`, `"id": 3`, 1):     "category_id",
		labelMe(`"shape_type": "cuboid", "points": [[1, 1], [2, 2]]`): "cuboid",
		labelMe(`"points": "here"`):                                   "points cannot be",
	} {
		if _, err := draw(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func drawFile(t *testing.T, path string, sheet int, labelOf func(string) uint8) []uint8 {
	t.Helper()
	file, err := Read(path, "")
	if err != nil {
		t.Fatal(err)
	}
	s := file.Sheets[sheet]
	labels, err := s.Draw(image.Pt(s.Width, s.Height), image.Rect(0, 0, s.Width, s.Height), 0, labelOf)
	if err != nil {
		t.Fatal(err)
	}
	return labels
}

func TestAgreesWithLabelMesOwnRendering(t *testing.T) {
	folder := testenv.Shared(t, "formats/labelme")
	numbers := map[string]uint8{"bottle": 5, "bus": 6, "car": 7, "chair": 9, "person": 15, "sofa": 18, "__ignore__": 255}
	for _, name := range []string{"2011_000003", "2011_000006", "2011_000025"} {
		file, err := imageio.Open(filepath.Join(folder, "expected", name+".png"))
		if err != nil {
			t.Fatal(err)
		}
		want, err := file.Stored(0)
		if err != nil {
			t.Fatal(err)
		}
		differing := 0
		for i, label := range drawFile(t, filepath.Join(folder, name+".json"), 0, func(name string) uint8 { return numbers[name] }) {
			if label != want.Uint8[i] {
				differing++
			}
		}
		if differing > 1 { // Pillow's versions differ by as much
			t.Errorf("%s differs in %d pixels", name, differing)
		}
	}
}

func TestRunLengthsAgreeWithPanopticImages(t *testing.T) {
	folder := testenv.Shared(t, "formats/coco/rle/sample_data")
	labelOf := func(name string) uint8 {
		if name == Void { // only a panoptic image tells void from background
			return 0
		}
		return name[0] + uint8(len(name))
	}
	for sheet := range 2 {
		fromRuns := drawFile(t, filepath.Join(folder, "panoptic_coco_detection_format.json"), sheet, labelOf)
		if string(fromRuns) != string(drawFile(t, filepath.Join(folder, "panoptic_examples.json"), sheet, labelOf)) {
			t.Errorf("image %d differs", sheet)
		}
	}
}
