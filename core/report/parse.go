package report

import (
	"html/template"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/parse"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/energy"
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
	for _, rank := range evenly(ranking(r), shown) {
		chosen = append(chosen, examples[rank.image])
	}
	return chosen
}

// NewParse draws the states of a graph that has parts and covers the whole example.
func NewParse(e *dataset.Example, g *energy.Graph, states []int32, classes []dataset.Class) Parse {
	const side = 240
	p, tree := Parse{example: e}, parse.New(g, states)
	for level := range tree.Levels() {
		p.levels = append(p.levels, pngURL(tree.Draw(level, side, overlay.Tints(classes))))
	}
	return p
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
		photo, bounds, err := photoOf(p.example, 0)
		if err != nil {
			return nil, err
		}
		exhibits = append(exhibits, parseExhibit{p.example.Name, bounds.Dx(), bounds.Dy(), photo, p.levels})
	}
	return exhibits, nil
}
