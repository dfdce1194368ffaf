package outline

import (
	"image"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// winding counts the times that rings go anticlockwise around a pixel.
func winding(rings [][]image.Point, pixel image.Point) (turns int) {
	for _, ring := range rings {
		for i, from := range ring {
			switch to := ring[(i+1)%len(ring)]; {
			case from.X > pixel.X:
			case from.Y <= pixel.Y && pixel.Y < to.Y:
				turns++
			case to.Y <= pixel.Y && pixel.Y < from.Y:
				turns--
			}
		}
	}
	return turns
}

func TestRingsEncloseEachPixelOnceWhateverTheTiles(t *testing.T) {
	const none = 2
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 12).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height")
		labels := rapid.SliceOfN(rapid.SampledFrom([]uint8{0, 0, 0, 1, 1, none}), width*height, width*height).Draw(t, "labels")
		cut := rapid.IntRange(0, width).Draw(t, "cut")
		whole, tiled := make(Rows, height), make(Rows, height)
		for y := range height {
			row := labels[y*width:][:width]
			whole[y] = AppendRuns(nil, row, 0, none)
			tiled[y] = AppendRuns(AppendRuns(nil, row[cut:], cut, none), row[:cut], 0, none)
		}
		tiled.Join()
		if !reflect.DeepEqual(whole, tiled) {
			t.Fatalf("tiles give %v, not %v", tiled, whole)
		}
		owners, regions := make([]int, len(labels)), 0
		for region := range tiled.Regions() {
			regions++
			rings := region.Rings()
			for _, ring := range rings {
				seen := map[image.Point]bool{}
				for _, corner := range ring {
					if seen[corner] {
						t.Fatalf("%v touches itself", ring)
					}
					seen[corner] = true
				}
			}
			for i, label := range labels {
				pixel := image.Pt(i%width, i/width)
				turns := winding(rings, pixel)
				if turns != 0 && (turns != 1 || owners[i] != 0 || int32(label) != region.ID || winding(rings[:1], pixel) != 1) {
					t.Fatalf("%v wind %d times around %v", rings, turns, pixel)
				}
				owners[i] += turns * regions
			}
		}
		for i, label := range labels {
			runs := whole.Crop(image.Rect(0, 0, 1, 1).Add(image.Pt(i%width, i/width)))[0]
			if covered := len(runs) > 0; covered != (label != none) || covered != (owners[i] != 0) || covered && runs[0].ID != int32(label) {
				t.Fatalf("pixel %d is in region %d and runs %v", i, owners[i], runs)
			}
			if i%width > 0 && labels[i-1] == label && owners[i-1] != owners[i] || i >= width && labels[i-width] == label && owners[i-width] != owners[i] {
				t.Fatalf("pixel %d is parted from its neighbour", i)
			}
		}
	})
}
