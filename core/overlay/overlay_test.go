package overlay

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/raster"
)

func grey(name, value string, level uint8) dataset.Class {
	return dataset.Class{Name: name, Value: value, Colour: color.RGBA{level, level, level, 255}}
}

func TestTintsCanBeSeenAndToldApart(t *testing.T) {
	red := dataset.Class{Name: "roof", Value: "#c80000", Colour: color.RGBA{200, 0, 0, 255}}
	for name, c := range map[string]struct {
		classes  []dataset.Class
		untinted int
	}{
		"0 and 255":        {[]dataset.Class{grey("sound", "0", 0), grey("crack", "255", 255)}, 0},
		"0, 1 and 2":       {[]dataset.Class{grey("a", "1", 1), grey("b", "0", 0), grey("c", "2", 2)}, 1},
		"white background": {[]dataset.Class{grey("ink", "0", 0), grey("Background", "255", 255)}, 1},
		"two names":        {[]dataset.Class{{Name: "other"}, {Name: "cell"}}, 0},
		"no background":    {[]dataset.Class{grey("sky", "#808080", 128), red, grey("snow", "#ffffff", 255)}, -1},
		"many greys":       {slices.Repeat([]dataset.Class{grey("a", "9", 9)}, 12), -1},
	} {
		tints := Tints(c.classes)
		for label, tint := range tints {
			if label == c.untinted {
				if tint != (color.RGBA{}) {
					t.Errorf("%s: the background is tinted %v", name, tint)
				}
				continue
			}
			brightest, darkest := max(tint.R, tint.G, tint.B), min(tint.R, tint.G, tint.B)
			near := func(other color.RGBA) bool { return squaredDistance(tint, other) < 50*50 }
			if tint.A != 255 || brightest < 150 || darkest > 100 || slices.ContainsFunc(tints[:label], near) {
				t.Errorf("%s: class %d is hard to see among %v", name, label, tints)
			}
			if c.classes[label] == red && tint != red.Colour {
				t.Errorf("%s: red became %v", name, tint)
			}
		}
	}
}

func TestAMiniatureIsTheSameHoweverTheImageIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	labelAt := func(x, y int) uint8 { return uint8(7*x + 13*y) }
	for range 50 {
		width, height := 1+random.IntN(60), 1+random.IntN(60)
		size, side := image.Pt(1+random.IntN(width), 1+random.IntN(height)), 1+random.IntN(30)
		m := NewMiniature(size, nil)
		for top := 0; top < height; top += side {
			for left := 0; left < width; left += side {
				part := raster.Mask{Frame: raster.WholeFrame(width, height)}
				part.X, part.Y, part.Width, part.Height = left, top, min(side, width-left), min(side, height-top)
				for i := range part.Width * part.Height {
					part.Labels = append(part.Labels, labelAt(left+i%part.Width, top+i/part.Width))
				}
				m.Add(part)
			}
		}
		for i, got := range m.Pix {
			x := (float64(i%size.X) + 0.5) * float64(width) / float64(size.X)
			y := (float64(i/size.X) + 0.5) * float64(height) / float64(size.Y)
			if want := labelAt(int(x), int(y)); got != want {
				t.Fatalf("%d×%d as %v in parts of %d: pixel %d is %d, not %d", width, height, size, side, i, got, want)
			}
		}
	}
}

func TestBackgroundAndNoDataStayAsTheyAre(t *testing.T) {
	m := NewMiniature(image.Pt(5, 1), []color.RGBA{{}, {255, 0, 0, 255}})
	m.Add(raster.Mask{Frame: raster.WholeFrame(5, 1), Labels: []uint8{raster.Ignored, 0, 1, 1, 1}})
	picture := image.NewRGBA(m.Rect)
	for i := range picture.Pix {
		picture.Pix[i] = 128
	}
	m.Draw(picture)
	want := []uint8{128, 128, 128, 128, 128, 128, 128, 128, 255, 0, 0, 128, 177, 78, 78, 128, 177, 78, 78, 128}
	if !slices.Equal(picture.Pix, want) {
		t.Errorf("the picture is %v", picture.Pix)
	}
}
