package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/protocol"
)

// A diagram draws a pipeline from left to right. A step's column is the length of the longest path
// to it, and an output that skips columns has a lane of its own through them, so no wire crosses a box.
type diagram struct {
	Width, Height float64
	Boxes         []box
	Wires         []wire
	Starts        bool // the solver has a start
}

type box struct {
	X, Y                         float64
	Name, Use, Kind, Time, Title string
	Bar                          float64 // its time, as a length
}

type wire struct {
	Path   string
	Dashed bool
}

const (
	boxWidth, boxHeight = 128, 62
	laneHeight          = 2
	columnGap, rowGap   = 36, 10
)

// A slot is a place in a column: a step's box, or a lane for its output.
type slot struct {
	name   string
	lane   bool
	from   []*slot // in the column before
	middle float64
}

func diagramOf(p *pipeline.Pipeline, times []result.StageTime) diagram {
	columns := layOut(p)
	d := diagram{Width: float64(len(columns)*(boxWidth+columnGap) - columnGap + 2), Starts: p.Output().Start != ""}
	for _, column := range columns {
		d.Height = max(d.Height, stack(column, 0))
	}
	longest := 1e-9
	for _, t := range times {
		longest = max(longest, t.TrainSeconds+t.PredictSeconds)
	}
	for c, column := range columns {
		slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.inputHeight(), b.inputHeight()) })
		stack(column, (d.Height-stack(column, 0))/2)
		x := float64(1 + c*(boxWidth+columnGap))
		for _, s := range column {
			step := p.Step(s.name)
			for _, from := range s.from {
				path := fmt.Sprintf("M%g %gC%g %[2]g %[3]g %[5]g %[4]g %[5]g", x-columnGap, from.middle, x-columnGap/2, x, s.middle)
				if s.lane {
					path += fmt.Sprint("h", boxWidth)
				}
				d.Wires = append(d.Wires, wire{path, !s.lane && step.Start == from.name})
			}
			if !s.lane {
				b := boxOf(step, times, longest)
				b.X, b.Y = x, s.middle-boxHeight/2
				d.Boxes = append(d.Boxes, b)
			}
		}
	}
	return d
}

func layOut(p *pipeline.Pipeline) [][]*slot {
	columns := [][]*slot{{{name: pipeline.Image}}}
	// tracks has, for each output, its slot in each column from its own to the furthest that it has reached.
	tracks, first := map[string][]*slot{pipeline.Image: {columns[0][0]}}, map[string]int{}
	for _, step := range p.Steps {
		inputs, column := inputsOf(p, step), 0
		for _, name := range inputs {
			column = max(column, first[name]+1)
		}
		if column == len(columns) {
			columns = append(columns, nil)
		}
		s := &slot{name: step.Name}
		for _, name := range inputs {
			for next := first[name] + len(tracks[name]); next < column; next++ {
				lane := &slot{name: name, lane: true, from: []*slot{tracks[name][len(tracks[name])-1]}}
				tracks[name], columns[next] = append(tracks[name], lane), append(columns[next], lane)
			}
			s.from = append(s.from, tracks[name][column-1-first[name]])
		}
		tracks[step.Name], first[step.Name], columns[column] = []*slot{s}, column, append(columns[column], s)
	}
	return columns
}

// inputsOf adds the inputs that a pipeline file leaves unsaid.
func inputsOf(p *pipeline.Pipeline, step *pipeline.Step) []string {
	inputs := slices.Clone(step.In)
	switch step.Kind {
	case protocol.Kind_KIND_POTENTIAL:
		return append(inputs, "graph")
	case protocol.Kind_KIND_SOLVER:
		for _, potential := range p.OfKind(protocol.Kind_KIND_POTENTIAL) {
			inputs = append(inputs, potential.Name)
		}
	}
	if step.Start != "" {
		return append(inputs, step.Start)
	}
	if len(inputs) == 0 {
		return []string{pipeline.Image} // it still takes the image's size
	}
	return inputs
}

// stack places a column's slots downward from top, and returns their height.
func stack(column []*slot, top float64) float64 {
	y := top
	for _, s := range column {
		height := float64(boxHeight + rowGap)
		if s.lane {
			height = laneHeight + rowGap
		}
		s.middle, y = y+height/2, y+height
	}
	return y - top
}

// inputHeight is the mean height of a slot's inputs. Sorting by it avoids most crossings.
func (s *slot) inputHeight() float64 {
	var sum float64
	for _, from := range s.from {
		sum += from.middle / float64(len(s.from))
	}
	return sum
}

// boxOf describes a step; nil stands for the image.
func boxOf(step *pipeline.Step, times []result.StageTime, longest float64) box {
	const room = 17 // letters
	if step == nil {
		return box{Name: pipeline.Image, Kind: "image", Title: pipeline.Image}
	}
	b := box{Name: shortened(step.Name, room), Use: shortened(step.Use, room), Kind: step.Kind.Word()}
	b.Title = fmt.Sprintf("%s: %s %s", step.Name, b.Kind, step.Use)
	for _, t := range times {
		if total := t.TrainSeconds + t.PredictSeconds; t.Name == step.Name {
			b.Time, b.Bar = formatSeconds(total), total/longest*(boxWidth-20)
			if t.Cached {
				b.Time += ", fit cached"
			}
		}
	}
	return b
}
