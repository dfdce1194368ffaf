package report

import (
	"html/template"
	"image"
	"image/color"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Parse shows how a hierarchical model explained one image: at each level, every node's template.
type Parse struct {
	example *dataset.Example
	levels  []template.URL
}

// ToParse chooses the few examples whose parses a report shows, from the worst to the best.
func ToParse(r *result.Result, examples []*dataset.Example) []*dataset.Example {
	const shown = 5
	var chosen []*dataset.Example
	for _, i := range spread(ranking(r.Images), shown) {
		chosen = append(chosen, examples[i])
	}
	return chosen
}

// NewParse draws the states of a graph that has parts and covers the whole example.
func NewParse(e *dataset.Example, g *energy.Graph, states []int32, classes []dataset.Class) Parse {
	const side, outline = 240, raster.Ignored
	palette := paletteOf(dataset.Colours(classes))
	palette[outline] = color.White
	longer := max(e.Width, e.Height)
	bounds := image.Rect(0, 0, max(1, e.Width*side/longer), max(1, e.Height*side/longer))

	var levels [][]int // the nodes of each
	for node, box := range g.Parts.Boxes {
		for int(box.Level) >= len(levels) {
			levels = append(levels, nil)
		}
		levels[box.Level] = append(levels[box.Level], node)
	}
	p := Parse{example: e}
	mask := raster.Mask{Frame: raster.WholeFrame(e.Width, e.Height), Labels: make([]uint8, e.Width*e.Height)}
	for _, nodes := range levels {
		for _, node := range nodes {
			g.Parts.PaintBox(mask.Labels, e.Width, node, g.Parts.States[g.Offset(node)+int(states[node])])
		}
		level := thumbnail(mask, bounds, palette)
		for _, node := range nodes {
			b := g.Parts.Boxes[node]
			drawEdges(level, image.Rect(int(b.Left)*side/longer, int(b.Top)*side/longer, int(b.Right)*side/longer, int(b.Bottom)*side/longer), outline)
		}
		p.levels = append(p.levels, pngURL(level))
	}
	return p
}

// drawEdges draws a box's top and left sides, where it has a neighbour, unless they would hide its content.
func drawEdges(m *image.Paletted, box image.Rectangle, index uint8) {
	const leastSide = 6
	if min(box.Dx(), box.Dy()) < leastSide {
		return
	}
	for x := box.Min.X; x < box.Max.X && box.Min.Y > 0; x++ {
		m.SetColorIndex(x, box.Min.Y, index)
	}
	for y := box.Min.Y; y < box.Max.Y && box.Min.X > 0; y++ {
		m.SetColorIndex(box.Min.X, y, index)
	}
}

type parseExhibit struct {
	Name          string
	Width, Height int
	Photo         template.CSS
	Levels        []template.URL
}

func (r Run) parses() ([]parseExhibit, error) {
	var exhibits []parseExhibit
	for _, p := range r.Parses {
		photo, bounds, err := photoOf(p.example)
		if err != nil {
			return nil, err
		}
		exhibits = append(exhibits, parseExhibit{p.example.Name, bounds.Dx(), bounds.Dy(), photo, p.levels})
	}
	return exhibits, nil
}
