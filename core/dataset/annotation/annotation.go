// Package annotation reads what labelling tools export beside or in place of mask images:
// shapes, which it draws as those tools do, and lists of class names.
package annotation

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the limit on one file.
const MaxBytes = 2 << 30

// The labels of the pixels outside every shape, and of void. The spellings are LabelMe's.
const (
	Background = "_background_"
	Void       = "__ignore__"
)

// A Format is a kind of annotation file.
type Format int

// The formats.
const (
	LabelMe Format = iota + 1
	YOLO
	GeoJSON
	COCO
	CVAT
)

// ListsImages reports whether one file names many images. Otherwise each image has a file of its own.
func (f Format) ListsImages() bool { return f == COCO || f == CVAT }

// A File is the content of an annotation file.
type File struct {
	Format Format
	Sheets []Sheet
	Labels []string // in use; in the file's own order if it lists images, and otherwise sorted

	PassedOver int      // boxes, lines and points, which outline no region
	Crowds     int      // regions that are void because their objects were not outlined
	Attributes []string // the properties of GeoJSON features, if none of them gave a label
}

// A Sheet is the shapes on one image.
type Sheet struct {
	Image         string // the path that the file gives
	Width, Height int    // 0 if the file does not say
	Shapes        []Shape
	Needs         string // a further file that drawing reads, if any
}

// A Shape is a region with a label.
type Shape struct {
	Label string
	layer int // a higher one covers a lower one
	trace func(c *canvas) error
}

// ErrUnknownFormat is the error for a file of some other kind.
var ErrUnknownFormat = errors.New("it is no LabelMe, COCO, GeoJSON, CVAT or YOLO file")

// IsFileName reports whether a name has the extension of a format that [Read] knows.
func IsFileName(name string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(path.Ext(name)), ".{"), ",") // a pattern may end in .{json,geojson}
	return slices.Contains([]string{"json", "geojson", "xml", "txt"}, first)
}

// Read reads a file of any format. attribute names the property that holds
// a GeoJSON feature's label; if it is empty, the usual ones are tried.
func Read(file, attribute string) (*File, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	content, err := parse(file, text, attribute)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	return content, nil
}

func readBytes(file string) ([]byte, error) {
	if info, err := os.Stat(file); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s is past the limit of %d bytes; split it", file, MaxBytes)
	}
	return os.ReadFile(file)
}

func readText(file string) ([]byte, error) {
	text, err := readBytes(file)
	if err != nil {
		return nil, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}

func parse(file string, text []byte, attribute string) (*File, error) {
	switch strings.ToLower(path.Ext(file)) {
	case ".txt":
		return parseYOLO(string(text))
	case ".xml":
		return parseCVAT(text)
	}
	var content struct {
		labelMeFile
		cocoFile
	}
	err := json.Unmarshal(text, &content)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("its JSON is damaged at byte %d: %w", bad.Offset, err)
	}
	switch {
	case content.Shapes == nil && (content.Images == nil || content.Annotations == nil):
		return parseGeoJSON(text, attribute)
	case err != nil:
		return nil, explainJSON(err)
	case content.Shapes != nil:
		return content.labelMeFile.convert()
	}
	return content.cocoFile.convert(file)
}

func explainJSON(err error) error {
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s, at byte %d", bad.Field, bad.Value, bad.Offset)
	}
	return err
}

// listLabels sets Labels to those in use: first in the given order, and then the rest sorted.
func (f *File) listLabels(order ...string) *File {
	var rest []string
	used := map[string]bool{Void: true}
	for _, sheet := range f.Sheets {
		for _, shape := range sheet.Shapes {
			if !used[shape.Label] {
				used[shape.Label], rest = true, append(rest, shape.Label)
			}
		}
	}
	slices.Sort(rest)
	for _, label := range append(order, rest...) {
		if used[label] && label != Void {
			used[label], f.Labels = false, append(f.Labels, label)
		}
	}
	return f
}
