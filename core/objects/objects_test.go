package objects

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/sdk/raster"
)

func pointOf(f raster.Frame, pixel int) raster.Point {
	return raster.Point{X: pixel % f.Width, Y: pixel / f.Width % f.Height, Z: pixel / f.Width / f.Height}
}

func painted(frame raster.Frame, label func(raster.Point) uint8) raster.Mask {
	mask := raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
	for pixel := range mask.Labels {
		mask.Labels[pixel] = label(pointOf(frame, pixel))
	}
	return mask
}

// noise is a small image or volume of runs of any length.
func noise(random *rand.Rand) raster.Mask {
	frame := raster.WholeVolume(1+random.IntN(40), 1+random.IntN(10), max(random.IntN(6)-1, 1))
	frame.Spacing = raster.Spacing{X: 0.5, Y: 0.7, Z: 2}
	kinds, steadiness, label := 1+random.IntN(5), 1+random.IntN(12), uint8(0)
	return painted(frame, func(raster.Point) uint8 {
		if random.IntN(steadiness) == 0 {
			label = []uint8{0, 1, raster.Ignored, 2, raster.Ignored}[random.IntN(kinds)]
		}
		return label
	})
}

// flood returns the pixels of each object that a rule keeps.
func flood(mask raster.Mask, rule Rule) (regions [][]int) {
	left := slices.Clone(mask.Labels)
	for seed, label := range left {
		if label == raster.Ignored || rule.IsBackground(label) {
			continue
		}
		region := []int{seed}
		left[seed] = raster.Ignored
		for i := 0; i < len(region); i++ {
			for step := range 27 {
				p := pointOf(mask.Frame, region[i])
				x, y, z := p.X+step%3-1, p.Y+step/3%3-1, p.Z+step/9-1
				next := (z*mask.Height+y)*mask.Width + x
				if min(x, y, z) >= 0 && x < mask.Width && y < mask.Height && z < mask.Slices() && left[next] == label {
					left[next], region = raster.Ignored, append(region, next)
				}
			}
		}
		if rule.MinPixels == nil || int64(len(region)) >= rule.MinPixels[label] {
			regions = append(regions, region)
		}
	}
	return regions
}

// inTiles gives a finder a mask in boxes of random size and order.
func inTiles(random *rand.Rand, mask raster.Mask, rule Rule) *Set {
	var boxes []raster.Box
	size := raster.Point{X: 1 + random.IntN(30), Y: 1 + random.IntN(8), Z: 1 + random.IntN(3)}
	for pixel := range mask.Labels {
		if p := pointOf(mask.Frame, pixel); p.X%size.X+p.Y%size.Y+p.Z%size.Z == 0 {
			boxes = append(boxes, raster.Box{Min: p, Max: raster.Point{X: p.X + size.X, Y: p.Y + size.Y, Z: p.Z + size.Z}}.Intersect(mask.Box()))
		}
	}
	finder := NewFinder(mask.Frame)
	for _, i := range random.Perm(len(boxes)) {
		finder.Add(raster.Mask{Frame: mask.WithBox(boxes[i]), Labels: feed.Crop(mask.Labels, raster.Lattice{Frame: mask.Frame, Cell: 1}, 1, boxes[i])})
	}
	return finder.Find(rule)
}

func TestObjectsAreThoseThatFloodingFindsWhateverTheTiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		mask, rule := noise(random), []Rule{{}, {Background: new(uint8(0)), MinPixels: []int64{0, 3, 9}}}[i%2]
		set := inTiles(random, mask, rule)
		var want []Object
		numbers := make([]uint32, len(mask.Labels))
		for _, region := range flood(mask, rule) {
			want = append(want, Object{mask.Labels[region[0]], int64(len(region))})
			for _, pixel := range region {
				numbers[pixel] = uint32(len(want))
			}
		}
		if !slices.Equal(set.Objects, want) {
			t.Fatalf("%v has the objects %v, want %v", mask, set.Objects, want)
		}
		for _, box := range []raster.Box{mask.Box(), {Min: pointOf(mask.Frame, len(numbers)/3), Max: pointOf(mask.Frame, len(numbers)-1)}} {
			if !box.Empty() && !slices.Equal(set.Numbers(box), feed.Crop(numbers, raster.Lattice{Frame: mask.Frame, Cell: 1}, 1, box)) {
				t.Fatalf("%v is numbered %v within %v, want that of %v", mask, set.Numbers(box), box, numbers)
			}
		}
	}
}

func TestShapesAreThoseOfEveryPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		mask := noise(random)
		shapes, size := Find(mask, Rule{}).Shapes(nil), pixelSize(mask.Frame)
		for i, region := range flood(mask, Rule{}) {
			var sides []vector
			want, n := Shape{Box: raster.Box{Min: mask.Box().Max}}, float64(len(region))
			for _, pixel := range region {
				p, b := pointOf(mask.Frame, pixel), &want.Box
				b.Min = raster.Point{X: min(b.Min.X, p.X), Y: min(b.Min.Y, p.Y), Z: min(b.Min.Z, p.Z)}
				b.Max = raster.Point{X: max(b.Max.X, p.X+1), Y: max(b.Max.Y, p.Y+1), Z: max(b.Max.Z, p.Z+1)}
				want.X, want.Y, want.Z = want.X+float64(p.X)/n, want.Y+float64(p.Y)/n, want.Z+float64(p.Z)/n
				for side := range 6 {
					at := vector{float64(p.X) * size[0], float64(p.Y) * size[1], float64(p.Z) * size[2]}
					at[side/2] += (float64(side%2) - 0.5) * size[side/2]
					sides = append(sides, at)
				}
			}
			for j, a := range sides {
				for _, b := range sides[:j] {
					want.Length = max(want.Length, (a[0]-b[0])*(a[0]-b[0])+(a[1]-b[1])*(a[1]-b[1])+(a[2]-b[2])*(a[2]-b[2]))
				}
			}
			want.Length = math.Sqrt(want.Length)
			got := shapes[i]
			if got.Box != want.Box || math.Abs(got.X-want.X)+math.Abs(got.Y-want.Y)+math.Abs(got.Z-want.Z)+math.Abs(got.Length-want.Length) > 1e-9 {
				t.Fatalf("object %d of %v has the shape %+v, want %+v", i, mask, got, want)
			}
		}
	}
}

func TestObjectsAreFoundMissedOrFalse(t *testing.T) {
	row := func(text string) *Set {
		mask := painted(raster.WholeFrame(len(text), 1), func(p raster.Point) uint8 { return text[p.X] - '0' })
		return Find(mask, Rule{Background: new(uint8(0))})
	}
	m := Compare(
		row("1111111100111111110011111111000000002222"),
		row("0111111110100000000000000000100100001122"))
	for _, c := range []struct {
		label     uint8
		minPixels int64
		want      Counts
	}{{1, 0, Counts{3, 5, 2, 1, 3}}, {1, 2, Counts{3, 2, 1, 2, 1}}, {2, 0, Counts{1, 1, 1, 0, 0}}} {
		if got := m.Count(c.label, c.minPixels); got != c.want {
			t.Errorf("label %d from %d pixels has %+v, want %+v", c.label, c.minPixels, got, c.want)
		}
	}
	// F1 is 4/8 with every speck, 2/5 from 2 pixels, and 2/4 from 3.
	if got := m.BestMinPixels(1); got != 1 {
		t.Errorf("a size of %d gains nothing, and loses a true object", got)
	}
	m = Compare(row("11111111000000000"), row("11111111010101100"))
	if got := m.BestMinPixels(1); got != 3 {
		t.Errorf("the least size is %d, and the largest speck 2", got)
	}
}
