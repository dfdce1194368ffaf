package quadtree

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

const classes = 3

func build(t *testing.T, q quadtree, scene sdktest.Scene, truth *raster.Mask) *energy.Graph {
	t.Helper()
	q.ClassWeights = slices.Repeat([]float32{1}, classes)
	if err := q.Prepare(); err != nil {
		t.Fatal(err)
	}
	g, err := q.Build(&sdk.Call{Classes: classes, Threads: 2}, []raster.Field{scene.Scores}, truth)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func painted(g *energy.Graph, node int, state energy.State) []uint8 {
	labels := slices.Repeat([]uint8{classes}, g.Pixels())
	g.Parts.PaintBox(labels, g.Width, node, state)
	return labels
}

// everyState lists all templates with all classes, those that paint alike too.
func everyState(p *energy.Parts) (all []energy.State) {
	for template := range p.Count() {
		for code := range uint8(classes * classes * classes) {
			all = append(all, energy.State{Template: uint8(template), Classes: [3]uint8{code % classes, code / classes % classes, code / classes / classes}})
		}
	}
	return all
}

func TestEachLevelCoversEveryPixelOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		frame, levels := raster.WholeFrame(1+random.IntN(40), 1+random.IntN(40)), 1+random.IntN(7)
		boxes, edges := split(frame, levels)
		covered := make([]int, levels*frame.Pixels())
		for _, b := range boxes {
			for y := b.Top; y < b.Bottom; y++ {
				for x := b.Left; x < b.Right; x++ {
					covered[int(b.Level)*frame.Pixels()+int(y)*frame.Width+int(x)]++
				}
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 || len(edges) != len(boxes)-1 {
			t.Fatalf("%d levels over %+v are no tiling", levels, frame)
		}
	}
}

func TestFullListsHaveEveryPaintingOnce(t *testing.T) {
	for _, size := range [][2]int{{30, 26}, {7, 3}, {1, 1}} {
		g := build(t, quadtree{Levels: 2, Likely: 2}, sdktest.NewScene(1, size[0], size[1], classes), nil)
		for node := range g.Nodes {
			listed := map[string]bool{}
			for _, state := range g.StatesOf(node) {
				listed[string(painted(g, node, state))] = true
			}
			if len(listed) != g.States(node) {
				t.Errorf("%v: node %d has %d states for %d paintings", size, node, g.States(node), len(listed))
			}
			for _, state := range everyState(g.Parts) {
				if !listed[string(painted(g, node, state))] {
					t.Fatalf("%v: node %d lacks %v", size, node, state)
				}
			}
		}
	}
}

func TestTheTrueStateAgreesMostEvenIfPruned(t *testing.T) {
	scene, other := sdktest.NewScene(2, 45, 38, classes), sdktest.NewScene(3, 45, 38, classes)
	mask := other.Mask // which the scores know nothing of
	for i := range 12 * mask.Width {
		mask.Labels[i] = raster.Ignored
	}
	q := quadtree{Levels: 3, Width: 2}
	g, unseen := build(t, q, scene, &mask), build(t, q, scene, nil)
	for node, truth := range g.Truth {
		agreement := func(state energy.State) (pixels int) {
			for i, label := range painted(g, node, state) {
				if label == mask.Labels[i] {
					pixels++
				}
			}
			return pixels
		}
		most := 0
		for _, state := range everyState(g.Parts) {
			most = max(most, agreement(state))
		}
		states := g.StatesOf(node)
		if unseen.States(node) != classes+q.Width || !slices.Equal(states[:classes+q.Width], unseen.StatesOf(node)) {
			t.Errorf("node %d: the mask changed the candidates", node)
		}
		if (truth == energy.Unknown) != (most == 0) || most > 0 && agreement(states[truth]) != most {
			t.Errorf("node %d: true state %d does not agree on %d pixels", node, truth, most)
		}
		for i, state := range states {
			var want float32
			if box := g.Parts.Boxes[node]; box.Level == 2 {
				want = float32(most-agreement(state)) / float32(box.Area())
			}
			if got := g.Loss[g.Offset(node)+i]; got < want-1e-5 || got > want+1e-5 {
				t.Errorf("node %d: state %d has a loss of %g, not %g", node, i, got, want)
			}
		}
	}
}

func TestUpperNodesListTheSetsOfASmallObject(t *testing.T) {
	const many, speck = 12, 7
	scores := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(128, 128), Cell: 4}, many)
	for cell := range scores.Cells() {
		class := cell / (scores.Cells() / 2)
		if cell == 100 {
			class = speck
		}
		copy(scores.Vector(cell), slices.Repeat([]float32{-6}, many))
		scores.Vector(cell)[speck], scores.Vector(cell)[class] = -9, 0
	}
	for cell := range 3 { // so that the speck is likelier than any class that is nowhere
		scores.Vector(101 + cell)[0], scores.Vector(101 + cell)[speck] = -6, 0
	}
	q := quadtree{Levels: 4, Likely: 1, Width: 1}
	if err := q.Prepare(); err != nil {
		t.Fatal(err)
	}
	g, err := q.Build(&sdk.Call{Classes: many}, []raster.Field{scores}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(g.StatesOf(0), func(s energy.State) bool {
		return slices.Equal(slices.Sorted(slices.Values(s.Classes[:])), []uint8{0, 1, speck})
	}) {
		t.Errorf("the root has no state with both halves and the speck: %v", g.StatesOf(0)[many:])
	}
}

func TestListsTooLongForMemoryAreRefused(t *testing.T) {
	q := quadtree{Levels: 5}
	if err := q.Prepare(); err != nil {
		t.Fatal(err)
	}
	_, err := q.Build(&sdk.Call{Classes: 21}, []raster.Field{sdktest.NewScene(1, 64, 64, 21).Scores}, nil)
	if err == nil || !strings.Contains(err.Error(), "lower width") {
		t.Errorf("got %v", err)
	}
}

func TestTemplateFiles(t *testing.T) {
	if p, err := parseTemplates(shippedTemplates); err != nil || p.Count() != 30 {
		t.Errorf("the shipped file gives %d bytes of templates and %v", len(p.Templates), err)
	}
	saved := "\ufeff# from Notepad\r\n. .\r\n. . \r\n\r\n\r\n█░\r\n██"
	if p, err := parseTemplates(saved); err != nil || !slices.Equal(p.Templates, []uint8{0, 0, 0, 0, 0, 1, 0, 0}) {
		t.Errorf("got %v and %v", p.Templates, err)
	}
	for text, want := range map[string]string{
		"":                           "no template has a single part",
		".o\n.o":                     "no template has a single part",
		"..\n...":                    "line 2 of the templates: it has 3 characters",
		"..\n..\n..":                 "line 3 of the templates: this template has more than 2 rows",
		"..\n#.":                     "line 2 of the templates: the template above has 1 rows",
		"ab\ncd":                     "'d' is a fourth kind",
		strings.Repeat(".\n\n", 257): "more than 256 templates",
	} {
		if _, err := parseTemplates(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTemplates(f *testing.F) {
	f.Add("..\n..\n\n.o\nxo\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parseTemplates(text)
		if err == nil && (len(p.Templates)%(p.Side*p.Side) != 0 || patternsOf(&p, 3, 2)[0].groups != 1) {
			t.Errorf("accepted %v", p)
		}
	})
}
