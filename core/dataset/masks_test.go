package dataset

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func oneMask(classes, mask string) files {
	return files{FileName: "images: a.*\nmasks: mask.*\n" + classes, "a.png": photograph(0), "mask.png": mask}
}

func TestMasksOfEveryKindGiveTheSameLabels(t *testing.T) {
	const (
		binary   = "classes: {a: 0, b: 255}"
		numbered = "classes: {a: 0, b: 1}"
		coloured = `classes: {a: "#c80000", b: "#0000C8"}`
	)
	words := func(a, b uint16) canvas { return stripes(image.NewGray16(square), color.Gray16{a}, color.Gray16{b}) }
	for name, c := range map[string]struct{ classes, mask string }{
		"grey":                   {binary, binaryPNG},
		"grey saved as colour":   {binary, asPNG(colours(color.Black, color.White))},
		"grey named by colour":   {`classes: {a: "#000", b: "#ffffff"}`, binaryPNG},
		"grey given a palette":   {binary, asPNG(paletted(color.Palette{color.White, color.Black}, 1, 0))},
		"scaled to 16 bits":      {binary, asPNG(words(0, 65535))},
		"16-bit numbers":         {"classes: {a: 1000, b: 7}", asPNG(words(1000, 7))},
		"JPEG":                   {binary, asJPEG(greys(3, 250))},
		"indices":                {numbered, asPNG(paletted(color.Palette{red, blue}, 0, 1))},
		"indices of greys":       {numbered, asPNG(paletted(color.Palette{color.White, color.Black}, 0, 1))},
		"numbers in a palette":   {numbered, asPNG(paletted(color.Palette{color.Gray{1}, color.Gray{0}}, 1, 0))},
		"colours":                {coloured, asPNG(colours(red, blue))},
		"colours in a palette":   {coloured, asPNG(paletted(color.Palette{blue, color.White, red}, 2, 0))},
		"half opaque":            {coloured, asPNG(colours(color.NRGBA{200, 0, 0, 128}, blue))},
		"alpha never set":        {coloured, asPNG(colours(color.NRGBA{R: 200}, color.NRGBA{B: 200}))},
		"transparent as a class": {`classes: {a: transparent, b: "#0000c8"}`, asPNG(colours(color.Transparent, blue))},
	} {
		t.Run(name, func(t *testing.T) {
			mask, err := oneMask(c.classes, c.mask).open(t).Train[0].Mask()
			want := slices.Repeat(slices.Concat(make([]uint8, side/2), slices.Repeat([]uint8{1}, side/2)), side)
			if err != nil || !slices.Equal(mask.Labels, want) {
				t.Errorf("got %v, %v", mask.Labels, err)
			}
		})
	}
}

func TestUndeclaredAndAmbiguousValuesAreErrors(t *testing.T) {
	const binary = "classes: {a: 0, b: 255}"
	speck := greys(0, 255)
	speck.Set(2, 3, color.Gray{77})
	for want, f := range map[string]files{
		"value 128, at x=6":    oneMask(binary, asPNG(greys(0, 128, 255))),
		"value 77, at x=2 y=3": oneMask(binary, asPNG(speck)),
		"no mask of these":     oneMask(binary, photograph(0)),
		"value 120":            oneMask(binary, asJPEG(greys(0, 120))),
		"value #0000c8":        oneMask(binary, asPNG(colours(color.Black, blue))),
		"palette index 2":      oneMask("classes: {a: 0, b: 1}", asPNG(paletted(color.Palette{color.Black, red, blue}, 0, 2))),
		"export the masks":     oneMask("classes: {a: 0, b: 1}", asJPEG(greys(0, 1))),
		"`transparent`":        oneMask(binary, asPNG(colours(color.Transparent, color.White))),
		"could be the index":   oneMask("classes: {a: 0, b: 1}\nignore: 255", asPNG(paletted(color.Palette{color.Black, color.White}, 0, 1))),
	} {
		_, err := f.open(t).Train[0].Mask()
		wantError(t, err, "mask.png", want)
	}
}

func TestSoftEdgesAreCounted(t *testing.T) {
	blended, smooth := greys(0, 255), greys(0, 255)
	for y := range side {
		blended.Set(8, y, color.Gray{128})
		smooth.Set(8, y, color.Gray{uint8(200 + y)})
	}
	for note, c := range map[string]struct {
		mask canvas
		edge uint8
	}{"0 went to the nearest class and 16 are ignored": {blended, raster.Ignored}, "16 went to the nearest class and 0": {smooth, 1}} {
		d := oneMask("classes: {a: 0, b: 255}", asPNG(c.mask)).open(t)
		if mask, err := d.Train[0].Mask(); err != nil || !slices.Equal(mask.Labels[7:10], []uint8{0, c.edge, 1}) {
			t.Errorf("got %v, %v", mask.Labels, err)
		}
		wantNote(t, d, note)
	}
}

func TestMasksOfTurnedPhotographs(t *testing.T) {
	wide := stripes(image.NewGray(image.Rect(0, 0, 2*side, side)), color.Black, color.White)
	tall := image.NewGray(image.Rect(0, 0, side, 2*side))
	setAll(tall.Pix[side*side:], 255)
	blank := greys(9)
	for name, c := range map[string]struct {
		image, mask canvas
		orientation byte
		key         string
		first       uint8 // the label at the top left, as viewed
	}{
		"stored, by size": {wide, wide, 8, "", 1},
		"viewed, by size": {wide, tall, 6, "", 0},
		"stored, by key":  {blank, greys(0, 255), 3, "mask_orientation: stored", 1},
		"viewed, by key":  {blank, greys(0, 255), 3, "mask_orientation: viewed", 0},
	} {
		f := oneMask("classes: {a: 0, b: 255}\n"+c.key, asPNG(c.mask))
		f["a.png"] = withOrientation(asJPEG(c.image), c.orientation)
		if mask, err := f.open(t).Train[0].Mask(); err != nil || mask.Width != side || mask.Labels[0] != c.first || mask.Labels[len(mask.Labels)-1] == c.first {
			t.Errorf("%s: got %v, %v", name, mask, err)
		}
	}
}

func TestMasksThatFitEitherWayRoundAreNeverGuessed(t *testing.T) {
	const dataset = "images: 'images/*.jpg'\nmasks: 'masks/*.png'\nclasses: {a: 0, b: 255}"
	edged := greys(0, 255, 255, 255)
	upsideDown := withOrientation(asJPEG(edged), 3)
	files{FileName: dataset, "images/a.jpg": upsideDown, "masks/a.png": asPNG(greys(0, 255, 255, 0))}.open(t)

	wide := withOrientation(asJPEG(image.NewGray(image.Rect(0, 0, 2*side, side))), 6)
	shapes := func(width, height int) string {
		return fmt.Sprintf(`{"imageWidth": %d, "imageHeight": %d, "shapes": [{"label": "b", "points": [[0, 0]]}]}`, width, height)
	}
	const labelMe = "images: 'images/*.jpg'\nmasks: 'masks/*.json'\n"
	for name, c := range map[string]struct {
		files
		first uint8 // the label at the top left of a.jpg, as viewed
	}{
		"like a stored mask": {files{FileName: dataset, "masks/b.png": asPNG(image.NewGray(image.Rect(0, 0, 2*side, side)))}, 1},
		"like a viewed mask": {files{FileName: dataset, "masks/b.png": asPNG(image.NewGray(image.Rect(0, 0, side, 2*side)))}, 0},
		"LabelMe":            {files{FileName: labelMe}, 1},
		"LabelMe, by key":    {files{FileName: labelMe + "mask_orientation: stored"}, 0},
		"like stored shapes": {files{FileName: labelMe, "masks/b.json": shapes(2*side, side)}, 0},
	} {
		maps.Copy(c.files, files{"images/a.jpg": upsideDown, "images/b.jpg": wide, "masks/a.png": asPNG(edged), "masks/a.json": shapes(side, side)})
		all, _ := c.open(t).Split("all")
		a := all[slices.IndexFunc(all, func(e *Example) bool { return e.Name == "images/a.jpg" })]
		if mask, err := a.Mask(); err != nil || mask.Labels[0] != c.first {
			t.Errorf("%s: got %v, %v", name, mask, err)
		}
	}
}

func TestShapesMapToClasses(t *testing.T) {
	const shapes = `{"shapes": [
		{"label": "cow", "shape_type": "rectangle", "points": [[0, 0], [0, 0]]},
		{"label": "ant", "shape_type": "rectangle", "points": [[1, 0], [1, 0]]},
		{"label": "__ignore__", "shape_type": "rectangle", "points": [[2, 0], [2, 0]]}]}`
	folder := func(classes string) files {
		return files{FileName: "images: '*.png'\nmasks: '*.json'\n" + classes, "a.png": photograph(0), "a.json": shapes, "other.json": "[]"}
	}
	for classes, want := range map[string][]uint8{
		"":                     {2, 1, raster.Ignored, 0},
		"ignore: [ant]":        {1, raster.Ignored, raster.Ignored, 0},
		"ignore: _background_": {1, 0, raster.Ignored, raster.Ignored},
		"classes: [cow, ant]":  {0, 1, raster.Ignored, raster.Ignored},
		"classes: {animal: [cow, ant], rest: _background_}": {0, 0, raster.Ignored, 1},
	} {
		if mask, err := folder(classes).open(t).Train[0].Mask(); err != nil || !slices.Equal(mask.Labels[:4], want) {
			t.Errorf("%q gives %v, %v", classes, mask.Labels, err)
		}
	}
	_, err := Open(folder("classes: [background, cows, ant]").write(t), 0)
	wantError(t, err, "a.json", `"cow"`, `did you mean "cows"`)
}
