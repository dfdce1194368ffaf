package convnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

func poolOf(t *testing.T, examples ...sdk.Example) *pool {
	t.Helper()
	layout := &Layout{Levels: newLevels(1, 1, []int{4, 4}, math.Inf(1), 1), Classes: 2}
	p := newPool(layout, rand.New(rand.NewPCG(1, 2)))
	if err := p.add(examples); err != nil {
		t.Fatal(err)
	}
	layout.place(examples[0].Inputs, p.scalers())
	return p
}

func TestACropsLabelsLieUnderItsInputs(t *testing.T) {
	class := func(x, y int) int { return (x/5 + y/7) % 2 }
	p := poolOf(t, stagetest.Example(class, stagetest.Paint(41, 29, 1, 1, func(x, y, _ int) float64 { return float64(class(x, y)) })))
	p.layout.Inputs[0].Scaler = unscaled(1)
	n, crops := newNetwork(p.layout), newCropper(&convnet{Side: 32, Depth: 1, Orientations: 8, Zoom: 2, Layout: *p.layout}, p)
	var values workspace
	values.arrange(n, n.tensors(crops.size), keepingAll)
	labels, weights := make([]uint8, crops.size.X), make([]float32, crops.size.X)
	for range 100 {
		e, v := crops.draw(p.random)
		n.read(&values, e.inputs, v)
		labelled := 0
		for y := range crops.size.Y {
			crops.truth(labels, weights, e, v, 0, y)
			for x, value := range values.tensors[n.inputs[0]].row(0, y).Data {
				if labels[x] == raster.Ignored {
					continue
				}
				labelled++
				if math.Abs(float64(value)-float64(labels[x])) > 0.5 {
					t.Fatalf("cell %d, %d of %+v reads %g, and is labelled %d", x, y, v, value, labels[x])
				}
			}
		}
		if labelled == 0 {
			t.Fatalf("%+v misses the image", v)
		}
	}
}

func TestSmallObjectsAreDrawnAndWeighedBeyondTheirArea(t *testing.T) {
	const side, speck = 100, 90*100 + 90
	p := poolOf(t, stagetest.Example(func(x, y int) int {
		if x < 64 && y < 64 || x/2 == 45 && y/2 == 45 {
			return 1
		}
		return 0
	}, stagetest.Noise(1, side, side, 1, 1)))
	sizes, weights := p.examples[0].sizes, p.objectWeights(0.25)[1]
	if small, large := weights[sizes[speck]], weights[sizes[0]]; math.Abs(float64(small/large)-math.Pow(4096/4, 0.25)) > 0.01 {
		t.Errorf("a pixel weighs %g in the speck, and %g in the stain", small, large)
	}
	inSpeck := slices.DeleteFunc(slices.Clone(p.byObject[1]), func(s spot) bool { return s.cell < speck })
	if len(inSpeck) != 2 || len(p.byObject[1]) != 66 {
		t.Errorf("%d of %d spots are in the speck", len(inSpeck), len(p.byObject[1]))
	}
}

func TestObjectsAreThoseThatSpreadingLabelsFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		size := raster.Point{X: 1 + random.IntN(9), Y: 1 + random.IntN(9), Z: 1 + random.IntN(3)}
		e := example{size: size, labels: make([]uint8, size.X*size.Y*size.Z)}
		got, want := make([]int32, len(e.labels)), make([]int32, len(e.labels))
		for cell := range e.labels {
			e.labels[cell], got[cell], want[cell] = []uint8{0, 1, raster.Ignored}[random.IntN(3)], int32(cell), int32(cell)
		}
		touch := func(a, b int) bool {
			dx, dy, dz := a%size.X-b%size.X, a/size.X%size.Y-b/size.X%size.Y, a/size.X/size.Y-b/size.X/size.Y
			return dz == 0 && dx*dx+dy*dy <= 2 || dz*dz == 1 && dx == 0 && dy == 0
		}
		for before := []int32(nil); !slices.Equal(before, want); {
			before = slices.Clone(want)
			for a, label := range e.labels {
				for b := range e.labels {
					if label != raster.Ignored && label == e.labels[b] && touch(a, b) {
						want[a] = min(want[a], want[b])
					}
				}
			}
		}
		e.eachObject(func(cells []int32) {
			for _, cell := range cells {
				got[cell] = slices.Min(cells)
			}
		})
		if !slices.Equal(got, want) {
			t.Fatalf("in %v of size %v, the objects are %v, want %v", e.labels, size, got, want)
		}
	}
}
