package discover

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
)

// A scene has a disc of class 1 in its upper half and one of class 2 in its lower, at places that its number decides.
type scene int

const sceneSide = 40

// depth is how far a pixel lies inside the disc of a class.
func (s scene) depth(class, x, y int) float64 {
	centreX, centreY := 9+(int(s)*7+class*11)%22, class*20-10
	return 7.5 - math.Hypot(float64(x-centreX), float64(y-centreY))
}

func (s scene) label(x, y int) int {
	return oneIf(s.depth(1, x, y) > 0) + 2*oneIf(s.depth(2, x, y) > 0)
}

// A content makes one of a scene's files.
type content func(s scene, name string) string

// drawn is an image file. Unless its name says JPEG it is a PNG, which is read under any name.
func drawn(canvas func() canvas, at func(s scene, x, y int) color.Color) content {
	return func(s scene, name string) string {
		m := canvas()
		for i := range sceneSide * sceneSide {
			m.Set(i%sceneSide, i/sceneSide, at(s, i%sceneSide, i/sceneSide))
		}
		if path.Ext(name) == ".jpg" {
			return asJPEG(m)
		}
		return asPNG(m)
	}
}

var sceneBounds = image.Rect(0, 0, sceneSide, sceneSide)

func inGrey(at func(s scene, x, y int) int) content {
	return drawn(func() canvas { return image.NewGray(sceneBounds) }, func(s scene, x, y int) color.Color { return color.Gray{uint8(at(s, x, y))} })
}

func inColour(at func(s scene, x, y int) color.Color) content {
	return drawn(func() canvas { return image.NewRGBA(sceneBounds) }, at)
}

func (s scene) brightness(x, y int) int {
	return 60*s.label(x, y) + int(rand.NewPCG(uint64(s), uint64(y*sceneSide+x)).Uint64()%100)
}

// valued is a mask with a value for the background and for each class.
func valued(values ...int) content {
	return inGrey(func(s scene, x, y int) int { return values[s.label(x, y)] })
}

func text(all string) content { return func(scene, string) string { return all } }

// sometimes leaves a file out of every third scene.
func sometimes(c content) content {
	return func(s scene, name string) string { return strings.Repeat(c(s, name), oneIf(s%3 > 0)) }
}

// outlined writes each disc as a square, with a format that takes the class's number and then the corners.
func outlined(before, shape, between, after string, scale float64) content {
	return func(s scene, _ string) string {
		return before + strings.Join(every.Map([]int{1, 2}, func(class int) string {
			x, y := float64(9+(int(s)*7+class*11)%22), float64(class*20-10)
			return fmt.Sprintf(shape, class-1, (x-6)*scale, (y-6)*scale, (x+6)*scale, (y+6)*scale)
		}), between) + after
	}
}

var (
	channel = inGrey(scene.brightness)
	photo   = inColour(func(s scene, x, y int) color.Color {
		return color.RGBA{uint8(s.brightness(x, y)), uint8(s.brightness(y, x)), 90, 255}
	})
	binary, indexed, blank = valued(0, 255, 255), valued(0, 1, 2), valued(0, 0, 0)
	upper, lower           = valued(0, 255, 0), valued(0, 0, 255)
	soft                   = inGrey(func(s scene, x, y int) int { return int(255 * min(max(0.5+s.depth(1, x, y)/4, 0), 1)) })
	coloured               = inColour(func(s scene, x, y int) color.Color { return []color.Color{color.Black, red, blue}[s.label(x, y)] })
	fieldOfView            = inGrey(func(_ scene, x, y int) int { return 255 * oneIf(math.Hypot(float64(x-20), float64(y-20)) < 19) })
	// objects numbers 3 to 12 squares, and skips the number 2.
	objects = inGrey(func(s scene, x, y int) int {
		n := 1 + y/10*4 + x/10
		return n * oneIf(n <= 5+int(s)%8 && n != 2 && x%10 < 7 && y%10 < 7)
	})

	yolo    = outlined("", "%d %[2]g %[3]g %[4]g %[3]g %[4]g %[5]g %[2]g %[5]g", "\n", "", 1.0/sceneSide)
	labelMe = outlined(`{"shapes": [`, `{"label": "kind%d", "shape_type": "rectangle", "points": [[%g, %g], [%g, %g]]}`, ",", "]}", 1)
	quPath  = outlined(`{"type": "FeatureCollection", "features": [`, `{"type": "Feature", "properties": {"classification": {"name": "kind%d"}},
		"geometry": {"type": "Polygon", "coordinates": [[[%[2]g, %[3]g], [%[4]g, %[3]g], [%[4]g, %[5]g], [%[2]g, %[5]g]]]}}`, ",", "]}", 1)
)

// A plan has the files of each scene. In their paths, # is its number, % a hash, $ its split and @ its kind of defect.
type plan map[string]content

func (p plan) files(scenes int) files {
	f := files{}
	for n := range scenes {
		fill := strings.NewReplacer("#", fmt.Sprint(10+n), "%", fmt.Sprintf("%012x", rand.NewPCG(1, uint64(n)).Uint64()>>16),
			"$", []string{"train", "test", "train", "val"}[n%4], "@", []string{"crack", "hole", "stain"}[n%3])
		for pattern, content := range p {
			if made := content(scene(n), pattern); made != "" {
				f[fill.Replace(pattern)] = made
			}
		}
	}
	return f
}

func newPaletted(palette ...color.Color) canvas { return image.NewPaletted(sceneBounds, palette) }

func newGrey16() canvas { return image.NewGray16(sceneBounds) }
