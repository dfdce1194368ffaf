package superpixels

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// disc is a synthetic image of a bright disc under noise, and its mask.
func disc(width, height, bands int, noise float32) (raster.Field, raster.Mask) {
	frame, random := raster.WholeFrame(width, height), rand.New(rand.NewPCG(1, 2))
	image, mask := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, bands), raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
	for pixel := range mask.Labels {
		if dx, dy := pixel%width-width/2, pixel/width-height/2; dx*dx+dy*dy < height*height/9 {
			mask.Labels[pixel] = 1
		}
		for band := range bands {
			image.Vector(pixel)[band] = 0.4*float32(mask.Labels[pixel]) + noise*random.Float32()
		}
	}
	return image, mask
}

func build(t testing.TB, size, threads int, image raster.Field, mask *raster.Mask) *energy.Graph {
	stage := superpixels{Size: size, Compactness: 10, Rounds: 4}
	g, err := stage.Build(&sdk.Call{Classes: 2, Threads: threads, Frame: image.Frame}, []raster.Field{image}, mask)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// flood marks the pixels that can be reached from one without leaving its region.
func flood(g *energy.Graph, x, y int, region int32, seen []bool) {
	if x < 0 || y < 0 || x == g.Width || y == g.Height || seen[y*g.Width+x] || g.Regions[y*g.Width+x] != region {
		return
	}
	seen[y*g.Width+x] = true
	for _, step := range [][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		flood(g, x+step[0], y+step[1], region, seen)
	}
}

func TestRegionsAreConnectedAndEdgesAreTheirBorders(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		image, _ := disc(1+random.IntN(50), 1+random.IntN(50), 1+random.IntN(4), 0.6)
		size := 2 + random.IntN(12)
		g := build(t, size, 1, image, nil)
		if !reflect.DeepEqual(g, build(t, size, 3, image, nil)) {
			t.Fatal("the graph depends on the number of threads")
		}
		pieces, seen, borders := 0, make([]bool, g.Pixels()), map[energy.Edge]bool{}
		for pixel, region := range g.Regions {
			if !seen[pixel] {
				pieces++
				flood(g, pixel%g.Width, pixel/g.Width, region, seen)
			}
			for _, other := range []int{pixel - min(pixel%g.Width, 1), pixel - min(pixel/g.Width, 1)*g.Width} {
				if next := g.Regions[other]; next != region {
					borders[energy.Edge{From: min(region, next), To: max(region, next)}] = true
				}
			}
		}
		if pieces != g.Nodes || len(borders) != len(g.Edges) {
			t.Fatalf("%d pieces for %d nodes, and %d borders for %d edges", pieces, g.Nodes, len(borders), len(g.Edges))
		}
		for _, e := range g.Edges {
			if !borders[e] {
				t.Fatalf("edge %v is no border", e)
			}
		}
	}
}

func TestRegionsFollowAnOutline(t *testing.T) {
	image, mask := disc(160, 120, 3, 0.05)
	g := build(t, 10, 1, image, &mask)
	wrong := 0
	for pixel, label := range g.Paint(g.Truth).Labels {
		if label != mask.Labels[pixel] {
			wrong++
		}
	}
	if wrong > 20 || g.Nodes < 150 || g.Nodes > 250 {
		t.Errorf("%d regions lose %d pixels; want about 192 that lose almost none", g.Nodes, wrong)
	}
}

func TestOnlyRegionsWithALabelledPixelHaveATruth(t *testing.T) {
	image, mask := disc(40, 40, 1, 0.05)
	for pixel := range mask.Labels {
		mask.Labels[pixel] = raster.Ignored
	}
	mask.Labels[77] = 1
	g := build(t, 10, 1, image, &mask)
	for node, truth := range g.Truth {
		if scribbled := int32(node) == g.Regions[77]; scribbled != (truth == 1) || scribbled != (g.Weights[node] > 0) || truth == 0 {
			t.Errorf("node %d has truth %d and weight %g", node, truth, g.Weights[node])
		}
	}
}

func BenchmarkMegapixel(b *testing.B) {
	image, _ := disc(1000, 1000, 3, 0.1)
	for b.Loop() {
		build(b, 10, 1, image, nil)
	}
}
