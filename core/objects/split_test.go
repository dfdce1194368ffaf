package objects

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func TestHeightsAreDistancesToTheNearestPixelOutside(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		mask := noise(random)
		set, size := Find(mask, Rule{}), pixelSize(mask.Frame)
		numbers := set.Numbers(mask.Box())
		for i, spans := range set.spans() {
			for pixel, got := range newTerrain(spans, mask.Box(), size).heights {
				want, a := math.Sqrt(math.MaxFloat32), pointOf(mask.Frame, pixel)
				for other, number := range numbers {
					if b := pointOf(mask.Frame, other); number != uint32(i+1) {
						want = min(want, math.Hypot(math.Hypot(float64(a.X-b.X)*size[0], float64(a.Y-b.Y)*size[1]), float64(a.Z-b.Z)*size[2]))
					}
				}
				if math.Abs(float64(got)-want) > 1e-5*want {
					t.Fatalf("pixel %v of %v is %g from the outside, want %g", a, mask, got, want)
				}
			}
			break
		}
	}
}

type ball struct{ x, y, z, radius float64 }

// depth is how far inside a ball a pixel lies, as a share of the radius.
func (b ball) depth(p raster.Point, spacing raster.Spacing) float64 {
	return 1 - math.Hypot(math.Hypot(float64(p.X)*spacing.X-b.x, float64(p.Y)*spacing.Y-b.y), float64(p.Z)*spacing.Z-b.z)/b.radius
}

func TestTouchingBallsAreSplitAtTheirNecks(t *testing.T) {
	flat, deep := raster.WholeFrame(70, 60), raster.WholeVolume(40, 40, 20)
	flat.Spacing, deep.Spacing = raster.Spacing{X: 1, Y: 1}, raster.Spacing{X: 1, Y: 1, Z: 2}
	for name, c := range map[string]struct {
		frame raster.Frame
		balls []ball
	}{
		"three discs, and one apart": {flat, []ball{{15, 15, 0, 10}, {31, 19, 0, 9}, {36, 36, 0, 11}, {58, 48, 0, 7}}},
		"one cut by the edge":        {flat, []ball{{2, 30, 0, 12}, {21, 32, 0, 11}}},
		"one above the other":        {deep, []ball{{20, 20, 11, 9}, {22, 19, 26, 9}}},
	} {
		inside := func(p raster.Point, least float64) int {
			return slices.IndexFunc(c.balls, func(b ball) bool { return b.depth(p, c.frame.Spacing) > least })
		}
		mask := painted(c.frame, func(p raster.Point) uint8 { return uint8(min(inside(p, 0)+1, 1)) })
		set := inTiles(rand.New(rand.NewPCG(1, 1)), mask, Rule{Background: new(uint8(0)), Split: true})
		if len(set.Objects) != len(c.balls) {
			t.Errorf("%s: %v", name, set.Objects)
			continue
		}
		owners, pixels := map[int]uint32{}, make([]int64, len(c.balls)+1)
		for pixel, number := range set.Numbers(mask.Box()) {
			pixels[number]++
			core := inside(pointOf(mask.Frame, pixel), 0.3)
			if (number > 0) != (mask.Labels[pixel] == 1) || core >= 0 && owners[core] != 0 && owners[core] != number {
				t.Fatalf("%s: pixel %v is in object %d", name, pointOf(mask.Frame, pixel), number)
			}
			owners[core] = number
		}
		for i, o := range set.Objects {
			if o.Pixels != pixels[i+1] {
				t.Errorf("%s: object %d is said to have %d pixels, and has %d", name, i+1, o.Pixels, pixels[i+1])
			}
		}
	}
}

func TestConvexObjectsAreNotSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 200 {
		long, short := 10+random.Float64()*18, 1+random.Float64()*9
		sin, cos := math.Sincos(random.Float64() * math.Pi)
		mask := painted(raster.WholeFrame(64, 64), func(p raster.Point) uint8 {
			x, y := float64(p.X)-31.3, float64(p.Y)-31.6
			along, across := (x*cos+y*sin)/long, (y*cos-x*sin)/short
			if []float64{math.Hypot(along, across), max(math.Abs(along), math.Abs(across))}[i%2] < 1 {
				return 1
			}
			return raster.Ignored
		})
		if got, want := Find(mask, Rule{Split: true}).Objects, Find(mask, Rule{}).Objects; !slices.Equal(got, want) {
			t.Errorf("a shape of %.1f by %.1f became %v", 2*long, 2*short, got)
		}
	}
}
