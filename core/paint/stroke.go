package paint

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/potts/potts"
	"github.com/potts/potts/core/imageio"
)

// A stroke is one use of a tool.
type stroke struct {
	Picture int    `json:"picture"`
	Tool    string `json:"tool"`  // brush, polygon, fill or accept
	Value   int    `json:"value"` // of the class, or 255 to erase; accept takes the model's
	// Paths are the brush's lines, or the polygons. For fill and accept there is one, with the point that was clicked.
	Paths  [][]point `json:"paths"`
	Radius float64   `json:"radius"`
	// View has the left, top, right and bottom that fill and accept stay within.
	View [4]int `json:"view"`
}

// The limits of a stroke, which keep it quick.
const (
	mostPoints  = 20_000
	mostRadius  = 512
	mostTouched = 1 << 28 // pixels in the rows that it crosses
	// Fill and accept reach this far from the click.
	fillReach, acceptReach = 4096, 1024
)

func (s stroke) check(p *picture, c classes) error {
	points := slices.Concat(s.Paths...)
	top, bottom := rowsUnder(points)
	switch {
	case len(points) == 0 || len(points) > mostPoints:
		return refusal("a stroke must have from 1 to %d points", mostPoints)
	case slices.ContainsFunc(points, func(at point) bool { return max(math.Abs(at[0]), math.Abs(at[1])) > 2*imageio.MaxSide }):
		return refusal("that stroke lies far outside the image")
	case s.Tool == "brush" && (s.Radius <= 0 || s.Radius > mostRadius):
		return refusal("the brush's radius must be above 0 and at most %d", mostRadius)
	case (min(bottom, p.Height)-max(top, 0))*p.Width > mostTouched:
		return refusal("that stroke is too tall for so wide an image; zoom in, and paint it in parts")
	case s.Value != potts.Unlabelled && c.find(s.Value) < 0:
		return errNoClass
	}
	return nil
}

// paint saves a stroke.
func (p *Painter) paint(ctx context.Context, s stroke) error {
	on, err := p.picture(s.Picture)
	if err == nil {
		err = s.check(on, p.board.read().classes)
	}
	if err != nil {
		return err
	}
	var draw func(*sheet)
	value, click := uint8(s.Value), slices.Concat(s.Paths...)[0].pixel()
	reachable := func(reach int) image.Rectangle {
		return image.Rectangle{click, click}.Inset(-reach).Intersect(rectangleOf(s.View)).Intersect(on.bounds())
	}
	switch s.Tool {
	case "brush", "polygon":
		draw = s.drawPaths
	case "fill":
		area := reachable(fillReach)
		if !click.In(area) {
			return nil
		}
		draw = func(to *sheet) { to.region(to.read(area, 1), area, click) }
	case "accept":
		area := reachable(acceptReach)
		if !click.In(area) {
			return nil
		}
		value, draw, err = p.accept(ctx, on, area, click)
	default:
		err = refusal("there is no tool %q", s.Tool)
	}
	if err != nil {
		return err
	}
	return p.labels.edit(touch{on, s.extent()}, func(m *mask) *mask { return m.drawn(value, draw) })
}

// extent is the box around the stroke's points.
func (s stroke) extent() (area image.Rectangle) {
	for _, at := range slices.Concat(s.Paths...) {
		area = area.Union(image.Rect(0, 0, 1, 1).Add(at.pixel()))
	}
	return area
}

func (s stroke) drawPaths(to *sheet) {
	for _, path := range s.Paths {
		if s.Tool == "brush" {
			to.brush(path, s.Radius)
		} else {
			to.polygon(path)
		}
	}
}

// accept draws the predicted region at a click. It goes round what the user has painted as another class.
func (p *Painter) accept(ctx context.Context, on *picture, area image.Rectangle, click image.Point) (uint8, func(*sheet), error) {
	model := p.board.read().shown
	if model == nil {
		return 0, nil, refusal("there are no predicted regions yet; first paint a stroke of two classes")
	}
	predicted, err := p.answer(ctx, model, on, area, false)
	if err != nil {
		return 0, nil, err
	}
	value := valueAt(predicted.values, area, click)
	return value, func(to *sheet) {
		for i, painted := range to.read(area, 1) {
			if painted != potts.Unlabelled && painted != value {
				predicted.values[i] = potts.Unlabelled
			}
		}
		if value != potts.Unlabelled && valueAt(predicted.values, area, click) == value {
			to.region(predicted.values, area, click)
		}
	}, nil
}

func rectangleOf(sides [4]int) image.Rectangle {
	return image.Rect(sides[0], sides[1], sides[2], sides[3])
}

func boxOf(area image.Rectangle) potts.Box {
	return potts.Rect(area.Min.X, area.Min.Y, area.Max.X, area.Max.Y)
}
