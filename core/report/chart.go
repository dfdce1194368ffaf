package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A chart is lines and dots between two axes, placed in the units of its SVG.
type chart struct {
	Title string
	size
	Left, Top, Right, Bottom float64 // the plot's edges
	X, Y                     axis
	Lines, Dots              []mark
	Legend                   []mark
}

type size struct{ Width, Height float64 }

var (
	small  = size{340, 220}
	square = size{276, 252}
	large  = size{620, 360}
)

type point struct{ X, Y float64 }

// A mark is a line's path, or a dot's place. Its series decides its colour; -1 is grey.
type mark struct {
	point
	Series      int
	Path, Label string
}

type axis struct {
	Title           string
	Ticks           []tick
	Middle          float64
	low, high, step float64
	from, to        float64 // where low and high are drawn
}

type tick struct {
	At    float64
	Label string
}

// axisOver returns an axis that covers a range with a few round steps, none below leastStep.
func axisOver(low, high, leastStep float64) axis {
	const mostSteps = 5
	if pad := max(math.Abs(low), 1) * 1e-3; high-low < pad*1e-3 {
		low, high = low-pad, high+pad
	}
	rough := max((high/2-low/2)/mostSteps*2, leastStep)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= rough {
			step = factor * power
		}
	}
	return axis{low: math.Floor(low/step) * step, high: math.Ceil(high/step) * step, step: step}
}

func (a axis) titled(title string) axis {
	a.Title = title
	return a
}

func (a axis) drawn(from, to float64) axis {
	a.from, a.to, a.Middle = from, to, (from+to)/2
	for i := range min(int(math.Round((a.high-a.low)/a.step)), 10) + 1 {
		value := (math.Round(a.low/a.step) + float64(i)) * a.step
		a.Ticks = append(a.Ticks, tick{a.place(value), strconv.FormatFloat(value, 'g', 7, 64)})
	}
	return a
}

func (a axis) place(value float64) float64 {
	return math.Round(10*(a.from+(value-a.low)/(a.high-a.low)*(a.to-a.from))) / 10
}

func newChart(title string, s size, x, y axis) chart {
	c := chart{Title: title, size: s, Left: 56, Top: 10, Right: s.Width - 18, Bottom: s.Height - 40}
	c.X, c.Y = x.drawn(c.Left, c.Right), y.drawn(c.Bottom, c.Top)
	return c
}

func (c *chart) line(series int, points []point) {
	var path strings.Builder
	for _, p := range points {
		fmt.Fprintf(&path, "%g,%g ", c.X.place(p.X), c.Y.place(p.Y))
	}
	c.Lines = append(c.Lines, mark{Series: series % seriesColours, Path: path.String()})
}

func (c *chart) dot(series int, p point, label string) {
	c.Dots = append(c.Dots, mark{point: point{c.X.place(p.X), c.Y.place(p.Y)}, Series: series % seriesColours, Label: label})
}

// seriesColours is how many series style.css has colours for.
const seriesColours = 14
