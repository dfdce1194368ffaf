package annotation

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"math"
	"slices"
	"strings"
)

type labelMeFile struct {
	Shapes      []labelMeShape `json:"shapes"`
	ImagePath   string         `json:"imagePath"`
	ImageWidth  int            `json:"imageWidth"`
	ImageHeight int            `json:"imageHeight"`
}

type labelMeShape struct {
	Label  string      `json:"label"`
	Type   string      `json:"shape_type"`
	Points [][]float64 `json:"points"`
	Mask   []byte      `json:"mask"` // a PNG, for the type "mask"
}

// LabelMe draws lines and points this far to each side.
const penRadius = 5

func (f labelMeFile) convert() (*File, error) {
	sheet := Sheet{Image: f.ImagePath, Width: f.ImageWidth, Height: f.ImageHeight}
	for i, shape := range f.Shapes {
		label := strings.TrimSpace(shape.Label)
		draw, err := shape.drawing()
		if label == "" {
			err = errors.New("it has no label")
		}
		if err != nil {
			return nil, fmt.Errorf("shape %d: %w", i+1, err)
		}
		sheet.Shapes = append(sheet.Shapes, Shape{Label: label, layer: i, trace: draw}) // later shapes cover earlier ones
	}
	return (&File{Format: LabelMe, Sheets: []Sheet{sheet}}).listLabels(), nil
}

func (s labelMeShape) drawing() (func(*canvas) error, error) {
	at, err := points(slices.Concat(s.Points...))
	if err != nil {
		return nil, err
	}
	if len(at) == 0 || len(at) < 2 && slices.Contains([]string{"rectangle", "circle"}, s.Type) {
		return nil, errors.New("it has too few points")
	}
	var draw func(c *canvas)
	switch s.Type {
	case "", "polygon", "oriented_rectangle", "rotation":
		draw = func(c *canvas) { c.polygon(at) }
	case "rectangle":
		corners := at // some tools give all four
		if len(at) == 2 {
			corners = []point{at[0], {at[1].x, at[0].y}, at[1], {at[0].x, at[1].y}}
		}
		draw = func(c *canvas) { c.polygon(corners) }
	case "circle":
		draw = func(c *canvas) { c.disc(at[0], math.Hypot(at[1].x-at[0].x, at[1].y-at[0].y)) }
	case "point", "points":
		draw = func(c *canvas) {
			for _, p := range at {
				c.disc(p, penRadius)
			}
		}
	case "line", "linestrip":
		draw = func(c *canvas) {
			for i := range at[1:] {
				c.stroke(at[i], at[i+1])
				if i > 0 {
					c.disc(at[i], penRadius-1) // a round joint
				}
			}
		}
	case "mask":
		return func(c *canvas) error { return c.stencil(at, s.Mask) }, nil
	default:
		return nil, fmt.Errorf("the shape_type %q is not supported", s.Type)
	}
	return func(c *canvas) error { draw(c); return nil }, nil
}

// polygon fills by the even-odd rule. As in Pillow, which LabelMe draws with,
// corners are cut to whole pixels and the outline is part of the shape.
func (c *canvas) polygon(corners []point) {
	crossings := map[int][]float64{}
	lowest := int(slices.MaxFunc(corners, func(a, b point) int { return int(a.y) - int(b.y) }).y)
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		x0, y0, x1, y1 := int(from.x), int(from.y), int(to.x), int(to.y)
		if y0 == y1 {
			c.row(y0, min(x0, x1), max(x0, x1))
			continue
		}
		bottom := max(y0, y1)
		for y := max(min(y0, y1), 0); y <= min(bottom, c.height-1); y++ {
			x := float64(x0) + float64((y-y0)*(x1-x0))/float64(y1-y0)
			crossings[y] = append(crossings[y], x)
			if y == bottom && y < lowest {
				crossings[y] = append(crossings[y], x) // an edge's end is painted but is no crossing
			}
		}
	}
	for y, xs := range crossings {
		slices.Sort(xs)
		for ; len(xs) >= 2; xs = xs[2:] {
			c.row(y, int(math.Floor(xs[0]+0.5)), int(math.Ceil(xs[1]-0.5)))
		}
	}
}

// disc fills the ellipse in the circle's bounding box of whole pixels.
func (c *canvas) disc(centre point, radius float64) {
	left, right := math.Trunc(centre.x-radius), math.Trunc(centre.x+radius)
	top, bottom := math.Trunc(centre.y-radius), math.Trunc(centre.y+radius)
	for y := max(int(top), 0); y <= min(int(bottom), c.height-1); y++ {
		height := (2*float64(y) - top - bottom) / (bottom - top + 1)
		half := math.Sqrt(1-height*height) * (right - left + 1) / 2
		c.row(y, int(math.Ceil((left+right)/2-half)), int(math.Floor((left+right)/2+half)))
	}
}

func (c *canvas) stroke(from, to point) {
	from, to = point{math.Trunc(from.x), math.Trunc(from.y)}, point{math.Trunc(to.x), math.Trunc(to.y)}
	length := max(1, math.Hypot(to.x-from.x, to.y-from.y))
	dx, dy := (to.x-from.x)/length, (to.y-from.y)/length
	// An even width leaves one side a pixel thinner.
	left := point{-math.Round((penRadius - 1) * dy), math.Round(penRadius * dx)}
	right := point{math.Round(penRadius * dy), -math.Round((penRadius - 1) * dx)}
	beside := func(p, by point) point { return point{p.x + by.x, p.y + by.y} }
	c.polygon([]point{beside(from, left), beside(to, left), beside(to, right), beside(from, right)})
}

// stencil adds the pixels where a PNG, laid into a box, is not black. As in LabelMe 7, the box's corner
// is rounded to the nearest pixel, or at a tie to the even one, and only a box of whole pixels crops the PNG.
func (c *canvas) stencil(box []point, file []byte) error {
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return err
	}
	if config.Width > 2*c.width || config.Height > 2*c.height {
		return errors.New("its mask is larger than the image")
	}
	mask, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return err
	}
	left, top := int(math.RoundToEven(box[0].x)), int(math.RoundToEven(box[0].y))
	if len(box) == 2 && !slices.ContainsFunc(box, func(p point) bool { return p != point{math.Trunc(p.x), math.Trunc(p.y)} }) {
		config.Width, config.Height = min(config.Width, int(box[1].x)-left+1), min(config.Height, int(box[1].y)-top+1)
	}
	for y := range config.Height {
		for x := range config.Width {
			if r, g, b, _ := mask.At(x, y).RGBA(); r|g|b != 0 {
				c.row(top+y, left+x, left+x)
			}
		}
	}
	return nil
}
