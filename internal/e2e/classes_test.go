package e2e

import (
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

func (c chart) user(t *testing.T) user {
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
