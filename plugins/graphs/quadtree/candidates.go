package quadtree

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// A shape is what all boxes of one size have in common.
type shape struct {
	patterns []pattern
	areas    []float32
}

type shapes map[[2]int32]shape

func sizeOf(b energy.Box) [2]int32 { return [2]int32{b.Right - b.Left, b.Bottom - b.Top} }

func (s shapes) of(b energy.Box) shape { return s[sizeOf(b)] }

func newShapes(p *energy.Parts) shapes {
	all, patterns := shapes{}, map[[2]int32][]pattern{}
	for _, box := range p.Boxes {
		size := sizeOf(box)
		if _, known := all[size]; known {
			continue
		}
		// A box with a pixel in each of the templates' cells has all their patterns.
		shown := [2]int32{min(size[0], int32(p.Side)), min(size[1], int32(p.Side))}
		if patterns[shown] == nil {
			patterns[shown] = patternsOf(p, shown[0], shown[1])
		}
		all[size] = shape{patterns[shown], areasOf(p, box)}
	}
	return all
}

// areasOf returns, by [parts.Row], the share of a node's pixels that each part covers.
func areasOf(p *energy.Parts, box energy.Box) []float32 {
	across, down := make([]float32, p.Side), make([]float32, p.Side)
	for x := box.Left; x < box.Right; x++ {
		across[p.TemplateCell(x, box.Left, box.Right)]++
	}
	for y := box.Top; y < box.Bottom; y++ {
		down[p.TemplateCell(y, box.Top, box.Bottom)]++
	}
	areas := make([]float32, p.Count()*energy.MaxParts)
	for template := range p.Count() {
		cells := p.Template(uint8(template))
		for y, height := range down {
			for x, width := range across {
				areas[parts.Row(uint8(template), int(cells[y*p.Side+x]))] += width * height
			}
		}
	}
	kernel.Scale(areas, 1/float32(box.Area()), areas)
	return areas
}

// groupSums sets row g of dst to the sums over the pattern's group g, for the listed classes.
func (p *pattern) groupSums(dst kernel.Matrix, sums parts.Sums, classes []uint8) {
	clear(dst.Data)
	for part, group := range p.group {
		from, to := sums.Row(parts.Row(p.template, part)), dst.Row(int(group))
		for i, class := range classes {
			to[i] += from[class]
		}
	}
}

// thirdClass is what a state of three classes must gain to rank with one of two.
// There are so many of them that they would fill the list.
const thirdClass = 0.1

// A pruner chooses candidates. It is for one goroutine.
type pruner struct {
	pooler *parts.Pooler
	width  int

	classes  []uint8   // all of them, the most plausible first
	bestMean []float32 // evidence for each class, in any one part
	groups   kernel.Matrix
	best     []candidate // best first
	least    float32     // the score to beat
}

type candidate struct {
	energy.State
	score float32
}

func newPruner(p *energy.Parts, evidence raster.Field, width int) *pruner {
	classes, shortlist := evidence.Channels, evidence.Channels
	if width == 0 {
		width = math.MaxInt
	} else {
		shortlist = min(classes, max(3, int(math.Ceil(math.Sqrt(float64(width)/2)))))
	}
	return &pruner{
		pooler: parts.NewPooler(p, evidence), width: width,
		classes: make([]uint8, classes), bestMean: make([]float32, classes), groups: kernel.NewMatrix(energy.MaxParts, shortlist),
	}
}

// candidates lists every class alone, so that context can always overturn the
// evidence, and a state for each set of the likely classes. The best mixed states then fill the list.
func (p *pruner) candidates(node int, shape shape, likely []uint8) []energy.State {
	sums := p.pooler.Sums(node)
	mixed := setStates(shape.patterns[1:], sums, likely)
	if len(mixed) < p.width {
		ofSets := mixed
		for _, c := range p.bestMixed(sums, shape) {
			if len(mixed) < p.width && !slices.Contains(ofSets, c.State) {
				mixed = append(mixed, c.State)
			}
		}
	}
	states := make([]energy.State, 0, sums.Cols+len(mixed)+1)
	for class := range sums.Cols {
		states = append(states, shape.patterns[0].state([energy.MaxParts]uint8{uint8(class)}))
	}
	return append(states, mixed...)
}

// bestMixed returns the mixed states with the best evidence, which last until the next call.
func (p *pruner) bestMixed(sums parts.Sums, shape shape) []candidate {
	shortlist := p.shortlist(sums, shape.areas)
	p.best, p.least = p.best[:0], -math.MaxFloat32
	for i := range shape.patterns[1:] {
		pattern := &shape.patterns[1+i]
		pattern.groupSums(p.groups, sums, shortlist)
		first, second, third := p.groups.Row(0), p.groups.Row(1), p.groups.Row(2)
		for a, classA := range shortlist {
			for b, classB := range shortlist {
				if a == b {
					continue
				}
				evidence := first[a] + second[b]
				if pattern.groups == 2 {
					p.offer(pattern, [...]uint8{classA, classB, classA}, evidence)
					continue
				}
				for c, classC := range shortlist {
					if c != a && c != b {
						p.offer(pattern, [...]uint8{classA, classB, classC}, evidence+third[c]-thirdClass)
					}
				}
			}
		}
	}
	return p.best
}

// shortlist returns the classes that mixed states are made of: those with the
// best mean evidence in some part.
func (p *pruner) shortlist(sums parts.Sums, areas []float32) []uint8 {
	for class := range p.classes {
		p.classes[class], p.bestMean[class] = uint8(class), -math.MaxFloat32
	}
	for row, area := range areas {
		if area == 0 {
			continue
		}
		for class, sum := range sums.Row(row) {
			if sum > p.bestMean[class]*area {
				p.bestMean[class] = sum / area
			}
		}
	}
	slices.SortStableFunc(p.classes, func(a, b uint8) int { return cmp.Compare(p.bestMean[b], p.bestMean[a]) })
	return p.classes[:p.groups.Cols]
}

func (p *pruner) offer(pattern *pattern, classes [energy.MaxParts]uint8, score float32) {
	if score > p.least {
		p.insert(pattern, classes, score)
	}
}

func (p *pruner) insert(pattern *pattern, classes [energy.MaxParts]uint8, score float32) {
	if len(p.best) < p.width {
		p.best = append(p.best, candidate{})
	}
	at := len(p.best) - 1
	for ; at > 0 && p.best[at-1].score < score; at-- {
		p.best[at] = p.best[at-1]
	}
	p.best[at] = candidate{pattern.state(classes), score}
	if len(p.best) == p.width {
		p.least = p.best[p.width-1].score
	}
}
