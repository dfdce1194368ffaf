package report

import (
	"fmt"
	"math"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// A confusion is the matrix as a drawing, of which only the cells that are not zero are drawn.
type confusion struct {
	Width, Height       int
	Margin, Cell, Inner int
	Labels              []confusionLabel
	Cells               []confusionCell
}

type confusionLabel struct {
	At   int
	Name string
}

type confusionCell struct {
	X, Y        int
	Strength    string // the colour's opacity
	Right, Dark bool
	Text, Title string
}

func confusionOf(r *result.Result) confusion {
	const (
		longestName = 18
		letterWidth = 7
	)
	n := len(r.Classes)
	c := confusion{Cell: min(max(500/n, 22), 72)}
	for _, class := range r.Classes {
		c.Margin = max(c.Margin, 12+letterWidth*min(len([]rune(class.Name)), longestName))
	}
	c.Inner = n * c.Cell
	c.Width, c.Height = c.Margin+c.Inner+c.Margin/2, c.Margin+c.Inner+1
	pixels, _ := score.Total(r.Images, n)
	for t, class := range r.Classes {
		c.Labels = append(c.Labels, confusionLabel{c.Margin + t*c.Cell + c.Cell/2, shortened(class.Name, longestName)})
		_, actual, _ := pixels.Class(t)
		for p, count := range pixels[t*n:][:n] {
			share := float64(count) / float64(max(actual, 1))
			if share < 0.001 {
				continue
			}
			cell := confusionCell{
				X: c.Margin + p*c.Cell, Y: c.Margin + t*c.Cell, Right: t == p, Dark: share > 0.45,
				Strength: fmt.Sprintf("%.2f", math.Sqrt(share)), // small confusions must show too
				Title:    fmt.Sprintf("%.1f%% of %s is labelled %s (%d pixels)", 100*share, class.Name, r.Classes[p].Name, count),
			}
			if share >= 0.005 {
				cell.Text = fmt.Sprintf("%.0f", 100*share)
			}
			c.Cells = append(c.Cells, cell)
		}
	}
	return c
}
