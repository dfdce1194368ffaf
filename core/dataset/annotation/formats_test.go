package annotation

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"path"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/fixture"
)

// A sample is a file's name and content.
type sample struct{ name, text string }

// draw gives the first sheet as 6×4 characters, each the first of its label.
func (s sample) draw() (*File, string, error) {
	file, err := parse(s.name, []byte(s.text), "")
	if err != nil || len(file.Sheets) == 0 {
		return file, "", err
	}
	pixels, err := file.Sheets[0].Draw(image.Pt(6, 4), image.Rect(0, 0, 6, 4), '.', func(name string) uint8 { return name[0] })
	return file, string(pixels), err
}

func cvat(shapes string) sample {
	return sample{"a.xml", `<annotations><image name="a.png" width="6" height="4">` + shapes + `</image></annotations>`}
}

func feature(properties, kind, coordinates string) sample {
	return sample{"a.geojson", `[{"type": "Feature", "properties": ` + properties + `, "geometry": {"type": "` + kind + `", "coordinates": ` + coordinates + `}}]`}
}

// cocoWith has a small square of x, and then another annotation of y.
func cocoWith(other string) sample {
	return sample{"a.json", `{"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "x"}, {"id": 2, "name": "y"}], "annotations": [
		{"image_id": 1, "category_id": 1, "segmentation": [[1,1, 3,1, 3,3, 1,3]]}, {"image_id": 1, "category_id": 2, ` + other + `}]}`}
}

var samples = map[sample]string{
	{"a.txt", "7 0 0 0.5 0 0.5 0.5 0 0.5\r\n3 0.5 0.5 0.2 0.2\r\n"}:                                                   "777... 777... ...... ......",
	feature(`{"classification": {"name": "x"}}`, "Polygon", `[[[0,0],[5,0],[5,4],[0,4]], [[1,1],[3,1],[3,3],[1,3]]]`): "xxxxx. x..xx. x..xx. xxxxx.",
	feature(`{"Class": 4}`, "MultiPolygon", `[[[[0,0],[2,0],[2,1],[0,1]]], [[[4,2,9],[6,2,9],[6,4,9],[4,4,9]]]]`):     "44.... ...... ....44 ....44",
	cvat(`<polygon label="x" points="1,1;4,1;4,3;1,3"/><box label="y"/>`):                                             "...... .xxx.. .xxx.. ......",
	cvat(`<mask label="x" rle="1, 3, 2" left="2" top="1" width="3" height="2"/>`):                                     "...... ...xx. ..x... ......",
	cvat(`<polygon label="y" z_order="1" points="0,0;3,0;3,4;0,4"/><polygon label="x" points="2,1;4,1;4,3;2,3"/>`):    "yyy... yyyx.. yyyx.. yyy...",
	cocoWith(`"segmentation": [[0,0, 5,0, 5,4, 0,4]]`):                                                                "yyyyy. yxxyy. yxxyy. yyyyy.",
	cocoWith(`"iscrowd": 1, "segmentation": {"size": [4, 6], "counts": [20, 4]}`):                                     "....._ .xx.._ .xx.._ ....._",
	cocoWith(`"bbox": [0, 0, 5, 4], "segmentation": []`):                                                              "...... .xx... .xx... ......",
	{"a.json", labelMe(`"shape_type": "linestrip", "points": [[-20, -1], [-1, -1], [-1, -20]]`)}:                      "xxxx.. xxxx.. xxx... xx....", // a round joint; Pillow leaves out two pixels of its outline
	{"a.json", labelMe(`"shape_type": "mask", "points": [[1.6, 0.5], [3, 2]], "mask": "` + whiteSquare + `"`)}:        "..xx.. ..xx.. ...... ......",
}

var whiteSquare = base64.StdEncoding.EncodeToString([]byte(fixture.PNG(fixture.Stripes(image.NewGray(image.Rect(0, 0, 2, 2)), color.White))))

func TestEachFormatIsDrawn(t *testing.T) {
	for s, want := range samples {
		file, got, err := s.draw()
		if err != nil || got != strings.ReplaceAll(want, " ", "") {
			t.Fatalf("%s gives %s, %v; want %s", s.text, got, err, want)
		}
		if hasBox := strings.Contains(s.text, "box") || path.Ext(s.name) == ".txt"; hasBox != (file.PassedOver == 1) {
			t.Errorf("%s: passed over %d", s.text, file.PassedOver)
		}
	}
}

func TestWhatCannotBeDrawnNamesTheCause(t *testing.T) {
	for s, want := range map[sample]string{
		{"a.txt", "0 10 10 40 10 40 40"}:                                    "line 1: \"10\" is no YOLO coordinate",
		{"a.txt", "0 0.1 0.1 0.9 0.1 0.9 0.9 0.87"}:                         "is a confidence",
		{"a.xml", `<annotations><track/></annotations>`}:                    "CVAT for images",
		cvat(`<polygon label="x" points="1,1;a"/>`):                         "a polygon on a.png",
		cvat(`<mask label="x" rle="1" width="3" height="2"/>`):              "do not add up",
		feature(`{}`, "Polygon", `[[[55.1,25.2],[55.2,25.2],[55.2,25.3]]]`): "places on a map",
	} {
		_, _, err := s.draw()
		fixture.WantError(t, err, want)
	}
}

var nameLists = map[sample]string{
	{"a.txt", "__ignore__\n_background_\ngrade 2\n"}:                           "[{_background_ []} {grade 2 []}]",
	{"a.txt", "sky, sea"}:                                                      "[{sky []} {sea []}]",
	{"a.txt", "64 128 64\tAnimal\n0 0 0\t\tVoid"}:                              "[{Animal [#408040]} {Void [#000000]}]",
	{"a.txt", "# label:color_rgb:parts:actions\ncrack:255,0,0::"}:              "[{crack [#ff0000]}]",
	{"a.csv", "Pixel Value, Class\r\n0, background\r\n1, \"a, b\"\r\n"}:        "[{background [0]} {a, b [1]}]",
	{"a.csv", "My classes\n\nid;name;checked\n;;\n2.0;grade 7;yes\n0;wall;no"}: "[{grade 7 [2]} {wall [0]}]",
	{"a.csv", "name,r,g,b,note\nsea,0,0,200,deep\nsky,n/a,0,0,"}:               "[{sea [#0000c8]}]",
	{"a.csv", "name\nsky\nsea"}:                                                "[{sky []} {sea []}]",
	{"a.csv", "Sizes\nfile,width\na,wide\nb,wide"}:                             "[]",
	{"a.yaml", "names:\n  0: rust\n  3: paint"}:                                "[{rust [0]} {paint [3]}]",
	{"a.json", `{"classes": [{"title": "sea", "color": "#0000C8"}]}`}:          "[{sea [#0000c8]}]",
	{"a.json", "{\n\t\"rust\": [1, 1, 1],\n\t\"paint\": [2, 2, 2]\n}"}:         "[{rust [#010101]} {paint [#020202]}]",
}

func TestNamesKeepTheValuesThatTheirListGives(t *testing.T) {
	for s, want := range nameLists {
		names, _ := parseNames(s.name, s.text)
		if got := fmt.Sprint(names); got != want {
			t.Errorf("%q gives %s, want %s", s.text, got, want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	for s := range samples {
		f.Add(s.name, s.text)
	}
	for text := range drawings {
		f.Add("a.json", text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if _, got, err := (sample{"a" + path.Ext(name), text}).draw(); err == nil && got != "" && len(got) != 6*4 {
			t.Errorf("drew %d pixels", len(got))
		}
	})
}

func FuzzNames(f *testing.F) {
	for s := range nameLists {
		f.Add(s.name, s.text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		names, _ := parseNames(name, strings.ToValidUTF8(text, "?"))
		for _, name := range names {
			if name.Text == "" {
				t.Errorf("%q gives an empty name", text)
			}
		}
	})
}
