package annotation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

	// The panoptic form has instead a PNG whose colours are the segments' ids.
	FileName string `json:"file_name"`
	Segments []struct {
		ID       uint32 `json:"id"`
		Category id     `json:"category_id"`
	} `json:"segments_info"`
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
	for i, image := range f.Images {
		if sheets[image.ID] != nil {
			return nil, fmt.Errorf("%s and %s have the same image id, %s", sheets[image.ID].Image, image.FileName, image.ID)
		}
		file.Sheets[i] = Sheet{Image: image.FileName, Width: image.Width, Height: image.Height}
		sheets[image.ID] = &file.Sheets[i]
	}
	names, used := map[id]string{}, map[string]bool{}
	for _, category := range f.Categories {
		names[category.ID] = strings.TrimSpace(category.Name)
	}
	for i, a := range f.Annotations {
		sheet := sheets[a.Image]
		if sheet == nil {
			return nil, fmt.Errorf("annotation %d has the image_id %s, which is not among the images", i+1, a.Image)
		}
		shapes, err := a.shapes(sheet, path)
		for _, shape := range shapes {
			category := id(shape.Label)
			if shape.Label = names[category]; shape.Label == "" {
				err = fmt.Errorf("its category_id, %s, has no name among the categories", category)
			}
			sheet.Shapes, used[shape.Label] = append(sheet.Shapes, shape), true
		}
		if err != nil {
			return nil, fmt.Errorf("annotation %d, on %s: %w", i+1, sheet.Image, err)
		}
	}
	slices.SortStableFunc(f.Categories, func(a, b cocoCategory) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	for _, category := range f.Categories {
		if name := names[category.ID]; used[name] {
			file.Labels, used[name] = append(file.Labels, name), false
		}
	}
	return file, nil
}

// shapes returns the annotation's shapes, labelled with their category's id.
func (a cocoAnnotation) shapes(sheet *Sheet, path string) (shapes []Shape, err error) {
	if a.FileName != "" && a.Segments != nil {
		sheet.Needs = filepath.Join(strings.TrimSuffix(path, filepath.Ext(path)), filepath.Base(a.FileName))
		for _, segment := range a.Segments {
			shapes = append(shapes, Shape{string(segment.Category), func(c *canvas) error { return c.segment(sheet.Needs, segment.ID) }})
		}
		return shapes, nil
	}
	if len(bytes.Trim(a.Segmentation, "nul[] \t\r\n")) == 0 {
		return nil, errors.New("it has no segmentation; boxes alone do not label pixels")
	}
	// The text takes less memory than the numbers, so it is parsed when drawn.
	return []Shape{{string(a.Category), func(c *canvas) error { return c.segmentation(a.Segmentation) }}}, nil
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

func (c *canvas) segment(path string, id uint32) error {
	if c.segments == nil {
		ids, err := imageio.Read(path, 0)
		if err != nil {
			return err
		}
		if ids.Width != c.width || ids.Height != c.height || len(ids.Uint8) != 3*len(c.pixels) {
			return fmt.Errorf("%s is not a colour image of %d×%d pixels", path, c.width, c.height)
		}
		for rgb := range slices.Chunk(ids.Uint8, 3) {
			c.segments = append(c.segments, uint32(rgb[0])|uint32(rgb[1])<<8|uint32(rgb[2])<<16)
		}
	}
	for i, found := range c.segments {
		if found == id {
			c.pixels[i] = c.ink
		}
	}
	return nil
}
