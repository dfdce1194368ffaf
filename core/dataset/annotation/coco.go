package annotation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio"
)

type cocoFile struct {
	Images []struct {
		ID       id     `json:"id"`
		FileName string `json:"file_name"`
		Width    int    `json:"width"`
		Height   int    `json:"height"`
	} `json:"images"`
	Annotations []cocoAnnotation `json:"annotations"`
	Categories  []cocoCategory   `json:"categories"`
}

type cocoCategory struct {
	ID   id     `json:"id"`
	Name string `json:"name"`
}

type cocoAnnotation struct {
	Image        id              `json:"image_id"`
	Category     id              `json:"category_id"`
	Segmentation json.RawMessage `json:"segmentation"`
	Crowd        flag            `json:"iscrowd"`
	// Only CVAT writes "occluded" here, and it marks as a crowd whatever was painted with its brush.
	Attributes json.RawMessage `json:"attributes"`

	// The panoptic form has instead a PNG whose colours are the segments' ids.
	FileName string       `json:"file_name"`
	Segments []cocoRegion `json:"segments_info"`
}

type cocoRegion struct {
	ID       uint32 `json:"id"`
	Category id     `json:"category_id"`
	Crowd    flag   `json:"iscrowd"`
}

// A flag is written as 1 by most tools and as true by some.
type flag bool

func (f *flag) UnmarshalJSON(text []byte) error {
	*f = flag(bytes.ContainsAny(text, "1t"))
	return nil
}

// An id is written as a number by most tools and as text by some.
type id string

func (i *id) UnmarshalJSON(text []byte) error {
	*i = id(strings.Trim(string(text), `"`))
	return nil
}

func (f cocoFile) convert(path string) (*File, error) {
	file := &File{Format: COCO, Sheets: make([]Sheet, len(f.Images))}
	sheets := map[id]*Sheet{}
	for i, listed := range f.Images {
		if sheets[listed.ID] != nil {
			return nil, fmt.Errorf("%s and %s have the same image id, %s", sheets[listed.ID].Image, listed.FileName, listed.ID)
		}
		file.Sheets[i] = Sheet{Image: listed.FileName, Width: listed.Width, Height: listed.Height}
		sheets[listed.ID] = &file.Sheets[i]
	}
	names := map[id]string{}
	var order []string
	slices.SortStableFunc(f.Categories, func(a, b cocoCategory) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	for _, category := range f.Categories {
		names[category.ID] = strings.TrimSpace(category.Name)
		order = append(order, names[category.ID])
	}
	// Some tools mark every mask as a crowd, because the format ties run lengths to crowds.
	marksCrowds := slices.ContainsFunc(f.Annotations, func(a cocoAnnotation) bool { return !bool(a.Crowd) })
	for i, a := range f.Annotations {
		sheet := sheets[a.Image]
		if sheet == nil {
			return nil, fmt.Errorf("annotation %d has the image_id %s, which is not among the images", i+1, a.Image)
		}
		regions := a.Segments
		switch {
		case a.FileName != "" && a.Segments != nil:
			sheet.Needs = filepath.Join(strings.TrimSuffix(path, filepath.Ext(path)), filepath.Base(a.FileName))
			sheet.Shapes = append(sheet.Shapes, Shape{Label: Void, trace: func(c *canvas) error { return c.segment(sheet.Needs, 0) }})
		case len(bytes.Trim(a.Segmentation, "nul[] \t\r\n")) == 0:
			file.PassedOver++
		default:
			regions = []cocoRegion{{Category: a.Category, Crowd: a.Crowd && flag(marksCrowds && !bytes.Contains(a.Attributes, []byte(`"occluded"`)))}}
		}
		for _, region := range regions {
			label := names[region.Category]
			if region.Crowd {
				label = Void
				file.Crowds++
			} else if label == "" {
				return nil, fmt.Errorf("annotation %d, on %s: its category_id, %s, has no name among the categories", i+1, sheet.Image, region.Category)
			}
			sheet.Shapes = append(sheet.Shapes, Shape{Label: label, trace: func(c *canvas) error {
				if a.Segments != nil && sheet.Needs != "" {
					return c.segment(sheet.Needs, region.ID)
				}
				return c.segmentation(a.Segmentation) // the text takes less memory than the numbers, so it is parsed only now
			}})
		}
	}
	return file.listLabels(order...), nil
}

func (c *canvas) segmentation(text json.RawMessage) error {
	var outlines [][]float64
	if json.Unmarshal(text, &outlines) == nil {
		for _, outline := range outlines {
			corners, err := points(outline)
			if err != nil {
				return err
			}
			c.cocoPolygon(corners)
		}
		return nil
	}
	var rle struct {
		Size   [2]int          `json:"size"`
		Counts json.RawMessage `json:"counts"`
	}
	if json.Unmarshal(text, &rle) != nil {
		return errors.New("its segmentation is neither a list of polygons nor run lengths")
	}
	if rle.Size != [2]int{c.height, c.width} {
		return fmt.Errorf("its run lengths are for %d×%d pixels, not %d×%d", rle.Size[1], rle.Size[0], c.width, c.height)
	}
	var (
		packed string
		counts []int
	)
	if json.Unmarshal(rle.Counts, &packed) == nil {
		counts = unpackCounts(packed)
	} else if json.Unmarshal(rle.Counts, &counts) != nil {
		return errRunLengths
	}
	return c.runs(counts)
}

// segment adds the pixels that have an id in a panoptic image.
func (c *canvas) segment(path string, id uint32) error {
	if c.segments == nil {
		ids, err := imageio.Read(path, 0)
		if err != nil {
			return err
		}
		if ids.Width != c.width || ids.Height != c.height || len(ids.Uint8) != 3*c.width*c.height {
			return fmt.Errorf("%s is not a colour image of %d×%d pixels", path, c.width, c.height)
		}
		c.segments = map[uint32][]image.Rectangle{}
		for y := range c.height {
			row := ids.Uint8[3*y*c.width:]
			idAt := func(x int) uint32 { return uint32(row[3*x]) | uint32(row[3*x+1])<<8 | uint32(row[3*x+2])<<16 }
			for left, x := 0, 1; x <= c.width; x++ {
				if x == c.width || idAt(x) != idAt(left) {
					c.segments[idAt(left)] = append(c.segments[idAt(left)], image.Rect(left, y, x, y+1))
					left = x
				}
			}
		}
	}
	for _, span := range c.segments[id] {
		c.add(span)
	}
	return nil
}
