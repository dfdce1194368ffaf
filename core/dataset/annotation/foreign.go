package annotation

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Foreign is a format of labels that is recognised but not read.
type Foreign struct {
	Name   string // with its article
	Remedy string // how to get masks from it

	fileName, content *regexp.Regexp
}

func foreign(name, fileName, content, remedy string) Foreign {
	return Foreign{name, remedy, regexp.MustCompile(fileName), regexp.MustCompile(content)}
}

const fromLabelStudio = `in Label Studio, export polygons as "COCO", or brush labels as "Brush labels to COCO" or "Brush labels to PNG"; ` +
	"those PNG files are named after tasks, so save each as masks/CLASS/IMAGE.png, with the image's name that the JSON export gives for its task"

var foreignFormats = []Foreign{
	foreign("an ImageJ ROI set", `\.(zip|roi)$`, `(?s)^Iout|^PK.{28}[^\x00]*\.roi`,
		"in Fiji, open the image and its ROIs, choose More > OR (Combine) in the ROI Manager and then Edit > Selection > Create Mask, "+
			"and save the mask as masks/IMAGE.png"),
	foreign("a Label Studio export", `^task-\d+-annotation-\d+-by-.*\.(png|npy)$`, ``, fromLabelStudio),
	foreign("a Label Studio export", `\.(json|csv)$`, `"(brush|polygon)labels"|"completed_by"`, fromLabelStudio),
	foreign("a CSV file of run lengths, as on Kaggle", `\.csv$`, `(?i)^[^\n]*(encoded_?pixels|\brle)|[,;\t]"?(\d+ \d+ ){3}`,
		"decode each row into masks/CLASS/IMAGE.png: its numbers are pairs of a start, counted from 1, and a length; "+
			"the data's own description says whether they run down the columns or along the rows"),
	foreign("a Supervisely annotation", `\.json$`, `"classTitle"`, `in Supervisely, use "Export as masks", and keep the folders masks_machine`),
	foreign("a VGG Image Annotator project", `\.(json|csv)$`, `shape_attributes`, `in VIA, choose Annotation > "Export Annotations (COCO format)"`),
	foreign("an Aperio or ASAP annotation", `\.xml$`, `<Vertex |<ASAP_Annotations`, "import it into QuPath, and choose File > Export objects as GeoJSON"),
	foreign("a Pascal VOC file of boxes", `\.xml$`, `<bndbox>`, "boxes alone do not label pixels, so outline the objects, as LabelMe or CVAT lets you"),
	foreign("a MATLAB file", `\.mat$`, `^MATLAB`, "in MATLAB or Octave, save each array of labels with imwrite(uint8(labels), 'masks/IMAGE.png')"),
	foreign("a GIS layer of this format", `\.(km[lz]|gml|fgb|mif|gdbtable)$`, ``, "convert it to a GeoPackage with: ogr2ogr labels.gpkg THIS-FILE"),
	foreign("a packed shapefile", `\.zip$`, `(?s)^PK.{28}[^\x00]*\.(shp|shx|dbf|prj|cpg)`, "unpack it"),
}

// Recognise tells a foreign format from a file's name and the start of its content.
func Recognise(file string) (Foreign, bool) {
	var start []byte
	for _, format := range foreignFormats {
		if !format.fileName.MatchString(strings.ToLower(filepath.Base(file))) {
			continue
		}
		if start == nil {
			start = readStart(file)
		}
		if format.content.Match(start) {
			return format, true
		}
	}
	return Foreign{}, false
}

// readStart gives each byte past ASCII as a question mark, so that an expression counts bytes.
func readStart(path string) []byte {
	const enough = 16 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, enough)) // what could be read will do
	for i, b := range start {
		if b > '~' {
			start[i] = '?'
		}
	}
	return start
}
