// Package annotation reads labels that are kept as shapes, in LabelMe's and
// COCO's JSON, and draws them as those tools do.
package annotation

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/potts/potts/core/imageio"
)

// MaxBytes is the limit on one file.
const MaxBytes = 2 << 30

// A Format is a kind of annotation file.
type Format int

// The formats.
const (
	LabelMe Format = iota + 1 // a file for each image
	COCO                      // a file for many images
)

// A File is the content of an annotation file.
type File struct {
	Format Format
	Sheets []Sheet
	Labels []string // in use; COCO's in the order of their ids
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
	draw  func(c *canvas) error
}

// ErrUnknownFormat is the error for JSON of some other kind.
var ErrUnknownFormat = errors.New("it is neither a LabelMe file, which has shapes, nor a COCO file, which has images and annotations")

// Read reads a file of either format.
func Read(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s is past the limit of %d bytes; split it", path, MaxBytes)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return file, nil
}

func parse(path string, text []byte) (*File, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	var content struct {
		labelMeFile
		cocoFile
	}
	err = json.Unmarshal(text, &content)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("its JSON is damaged at byte %d: %w", bad.Offset, err)
	}
	if content.Shapes == nil && (content.Images == nil || content.Annotations == nil) {
		return nil, ErrUnknownFormat
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s cannot be a JSON %s, at byte %d", bad.Field, bad.Value, bad.Offset)
	} else if err != nil {
		return nil, err
	}
	if content.Shapes != nil {
		return content.labelMeFile.convert()
	}
	return content.cocoFile.convert(path)
}

// Draw returns a label for each pixel of a sheet of that size. Later shapes
// cover earlier ones, and background is left where there is none.
func (s Sheet) Draw(width, height int, background uint8, labelOf func(name string) uint8) ([]uint8, error) {
	c := &canvas{width: width, height: height, pixels: slices.Repeat([]uint8{background}, width*height)}
	for _, shape := range s.Shapes {
		c.ink = labelOf(shape.Label)
		if err := shape.draw(c); err != nil {
			return nil, fmt.Errorf("a shape of %q: %w", shape.Label, err)
		}
	}
	return c.pixels, nil
}

type canvas struct {
	width, height int
	pixels        []uint8
	ink           uint8
	segments      []uint32 // each pixel's id in a panoptic image, once it is read
}

// row paints from left to right, both included, as far as that is on the canvas.
func (c *canvas) row(y, left, right int) {
	for x := max(left, 0); y >= 0 && y < c.height && x <= min(right, c.width-1); x++ {
		c.pixels[y*c.width+x] = c.ink
	}
}

// column paints from top to just above bottom.
func (c *canvas) column(x, top, bottom int) {
	for y := top; y < bottom; y++ {
		c.pixels[y*c.width+x] = c.ink
	}
}

type point struct{ x, y float64 }

// points pairs coordinates up, and refuses those that no image could hold.
func points(coordinates []float64) ([]point, error) {
	if len(coordinates)%2 != 0 {
		return nil, errors.New("it has an odd number of coordinates")
	}
	all := make([]point, len(coordinates)/2)
	for i := range all {
		all[i] = point{coordinates[2*i], coordinates[2*i+1]}
		if max(math.Abs(all[i].x), math.Abs(all[i].y)) > 2*imageio.MaxSide {
			return nil, fmt.Errorf("the point (%g, %g) lies far outside any image", all[i].x, all[i].y)
		}
	}
	return all, nil
}
