package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/core/imageio"
)

// A chart is a data set of square images in which each class is a colour, with a little noise.
type chart struct {
	classes, side int
	images        map[string]int // in each split
	label         func(split string, image, x, y int) int
}

// user writes the chart, after any retouching of its images.
func (c chart) user(t *testing.T, retouch ...func(split string, image, mask *imageio.Image)) user {
	t.Helper()
	u := newUser(t, "count=1,width=16,height=16")
	text := "images: images/*.png\nmasks: masks/*.png\nclasses:\n"
	for class := range c.classes {
		text += fmt.Sprintf("  c%d: %[1]d\n", class)
	}
	text += "splits:\n"
	for split, count := range c.images {
		text += fmt.Sprintf("  %s: [images/%[1]s*]\n", split)
		for i := range count {
			image, mask := c.draw(split, i)
			for _, change := range retouch {
				change(split, image, mask)
			}
			u.check(imageio.WritePNG(u.path(fmt.Sprintf("images/%s%d.png", split, i)), image, ""))
			u.check(imageio.WritePNG(u.path(fmt.Sprintf("masks/%s%d.png", split, i)), mask, ""))
		}
	}
	u.write("chart.yaml", []byte(text))
	return u
}

func (c chart) draw(split string, i int) (image, mask *imageio.Image) {
	const levels = 5 // of each band, for up to 125 classes
	random := rand.New(rand.NewPCG(uint64(len(split)), uint64(i)))
	image, mask = &imageio.Image{Width: c.side, Height: c.side, Bands: 3}, &imageio.Image{Width: c.side, Height: c.side, Bands: 1}
	for pixel := range c.side * c.side {
		class := c.label(split, i, pixel%c.side, pixel/c.side)
		mask.Uint8 = append(mask.Uint8, uint8(class))
		colour := class * 47 % (levels * levels * levels)
		for _, level := range []int{colour % levels, colour / levels % levels, colour / levels / levels} {
			image.Uint8 = append(image.Uint8, uint8(20+50*level+random.IntN(12)))
		}
	}
	return image, mask
}

// recalls trains the default pipeline on the chart, and checks the test recall of the first classes.
func (u user) recalls(classes int, least float64) {
	u.Helper()
	u.potts("run", "--data", "chart.yaml", "--out", "out")
	for _, class := range u.metrics("out").Classes[:classes] {
		if *class.Accuracy < least {
			u.Errorf("%s has a recall of %v, want at least %v", class.Name, *class.Accuracy, least)
		}
	}
}

func TestImagesMayHoldOneClassEach(t *testing.T) {
	chart{6, 24, map[string]int{"train": 6, "test": 6}, func(_ string, image, _, _ int) int { return image }}.user(t).recalls(6, 97)
}

func TestAClassThatTrainingLacksHarmsNoOther(t *testing.T) {
	chart{3, 32, map[string]int{"train": 3, "validation": 2, "test": 1}, func(split string, image, x, y int) int {
		if split != "train" && y > 12 {
			return 2
		}
		return (x/8 + image) % 2
	}}.user(t).recalls(2, 90)
}

func TestAHundredClassesAreLearned(t *testing.T) {
	u := chart{100, 80, map[string]int{"train": 6, "validation": 2, "test": 1}, func(split string, image, x, y int) int {
		return rand.New(rand.NewPCG(uint64(len(split)), uint64(image))).Perm(100)[y/8*10+x/8]
	}}.user(t)
	u.potts("run", "--data", "chart.yaml", "--out", "out")
	if got := u.metrics("out").MeanIoU; got < 92 {
		t.Errorf("mean IoU is %v", got)
	}
}

// Two kinds of spot, of four pixels each, differ only in brightness, far above a 16-bit background.
func TestRareBrightSpotsAreToldApart(t *testing.T) {
	const side, margin = 64, 5 // at the border a spot and its reflection would look like a larger one
	spots := func(split string, image, x, y int) int {
		random := rand.New(rand.NewPCG(uint64(len(split)), uint64(image)))
		for _, class := range []int{1, 2} {
			left, top := margin+random.IntN(side-2*margin), (image+class)%2*side/2+margin+random.IntN(side/2-2*margin)
			if x >= left && x < left+2 && y >= top && y < top+2 {
				return class
			}
		}
		return 0
	}
	u := chart{3, side, map[string]int{"train": 5, "validation": 1, "test": 3}, spots}.user(t, func(_ string, image, mask *imageio.Image) {
		deep := imageio.Image{Width: side, Height: side, Bands: 1}
		for pixel, class := range mask.Uint8 {
			deep.Uint16 = append(deep.Uint16, []uint16{180, 1500, 3000}[class]+uint16(image.Uint8[3*pixel]%50))
		}
		*image = deep
	})
	u.potts("run", "--data", "chart.yaml", "--out", "out")
	if got := u.metrics("out").MeanIoU; got < 100 {
		t.Errorf("mean IoU is %v", got)
	}
}

func TestAModelOfFlatImagesRunsOnOthersAndIsCalledUseless(t *testing.T) {
	stripes := func(_ string, image, x, _ int) int { return min((x/4+image)%4, 1) }
	u := chart{2, 16, map[string]int{"train": 2, "validation": 1, "test": 1}, stripes}.user(t, func(split string, image, _ *imageio.Image) {
		if split != "test" {
			image.Uint8 = bytes.Repeat([]byte{128}, len(image.Uint8))
		}
	})
	u.says(u.potts("run", "--data", "chart.yaml", "--out", "out"), "no better than")
}
