package annotation

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/potts/potts/core/imageio"
)

// A cvatFile is in the format "CVAT for images 1.1".
type cvatFile struct {
	XMLName       xml.Name
	TaskLabels    []string   `xml:"meta>task>labels>label>name"`
	JobLabels     []string   `xml:"meta>job>labels>label>name"`
	ProjectLabels []string   `xml:"meta>project>labels>label>name"`
	Tracks        []struct{} `xml:"track"`
	Images        []struct {
		Name   string      `xml:"name,attr"`
		Width  int         `xml:"width,attr"`
		Height int         `xml:"height,attr"`
		Shapes []cvatShape `xml:",any"`
	} `xml:"image"`
}

type cvatShape struct {
	XMLName xml.Name
	Label   string `xml:"label,attr"`
	Layer   int    `xml:"z_order,attr"`

	Points string `xml:"points,attr"` // of a polygon

	CentreX  float64 `xml:"cx,attr"` // of an ellipse
	CentreY  float64 `xml:"cy,attr"`
	RadiusX  float64 `xml:"rx,attr"`
	RadiusY  float64 `xml:"ry,attr"`
	Rotation float64 `xml:"rotation,attr"` // clockwise, in degrees

	Runs   string `xml:"rle,attr"` // of a mask, along the rows of its box
	Left   int32  `xml:"left,attr"`
	Top    int32  `xml:"top,attr"`
	Width  int    `xml:"width,attr"`
	Height int    `xml:"height,attr"`
}

func parseCVAT(text []byte) (*File, error) {
	if !bytes.Contains(text, []byte("<annotations")) {
		return nil, ErrUnknownFormat
	}
	var content cvatFile
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		if utf8.Valid(text) { // UTF-16 has been converted already
			return input, nil
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	switch err := decoder.Decode(&content); {
	case err != nil:
		line, _ := decoder.InputPos()
		return nil, fmt.Errorf("its XML is damaged at line %d: %w", line, err)
	case content.Tracks != nil:
		return nil, errors.New(`it holds the tracks of a video; export it from CVAT again as "CVAT for images 1.1"`)
	case content.XMLName.Local != "annotations" || content.Images == nil:
		return nil, ErrUnknownFormat
	}
	file := &File{Format: CVAT}
	for _, image := range content.Images {
		sheet := Sheet{Image: image.Name, Width: image.Width, Height: image.Height}
		for _, shape := range image.Shapes {
			trace, err := shape.tracing()
			label := strings.TrimSpace(shape.Label)
			if trace != nil && label == "" {
				err = errors.New("it has no label")
			}
			switch {
			case err != nil:
				return nil, fmt.Errorf("a %s on %s: %w", shape.XMLName.Local, image.Name, err)
			case trace != nil:
				sheet.Shapes = append(sheet.Shapes, Shape{label, shape.Layer, trace})
			case shape.XMLName.Local != "tag":
				file.PassedOver++
			}
		}
		file.Sheets = append(file.Sheets, sheet)
	}
	return file.listLabels(append(append(content.TaskLabels, content.JobLabels...), content.ProjectLabels...)...), nil
}

// tracing is nil for a shape that outlines no region.
func (s cvatShape) tracing() (func(*canvas) error, error) {
	var numbers []float64
	for field := range strings.FieldsFuncSeq(cmp.Or(s.Points, s.Runs), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", field)
		}
		numbers = append(numbers, number)
	}
	switch s.XMLName.Local {
	case "mask":
		return func(c *canvas) error { return s.traceRuns(c, numbers) }, nil
	case "ellipse":
		numbers = s.ellipse()
	case "polygon":
	default:
		return nil, nil
	}
	corners, err := points(numbers)
	return func(c *canvas) error { c.cocoPolygon(corners); return nil }, err // CVAT fills its masks with pycocotools
}

func (s cvatShape) ellipse() (coordinates []float64) {
	const corners = 360
	sin, cos := math.Sincos(s.Rotation * math.Pi / 180)
	for i := range corners {
		y, x := math.Sincos(2 * math.Pi * float64(i) / corners)
		x, y = x*s.RadiusX, y*s.RadiusY
		coordinates = append(coordinates, s.CentreX+x*cos-y*sin, s.CentreY+x*sin+y*cos)
	}
	return coordinates
}

// traceRuns adds every second run.
func (s cvatShape) traceRuns(c *canvas, runs []float64) error {
	if min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > imageio.MaxSide {
		return errRunLengths
	}
	at := 0
	for i, run := range runs {
		if math.IsNaN(run) || run < 0 || run > float64(s.Width*s.Height-at) {
			return errRunLengths
		}
		end := at + int(run)
		for y := at / s.Width; i%2 == 1 && y*s.Width < end; y++ {
			c.row(int(s.Top)+y, int(s.Left)+max(at-y*s.Width, 0), int(s.Left)+min(end-y*s.Width, s.Width)-1)
		}
		at = end
	}
	if at != s.Width*s.Height {
		return errRunLengths
	}
	return nil
}
