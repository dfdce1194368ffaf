package discover

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
)

func discover(t *testing.T, folder string) *Draft {
	t.Helper()
	drafts, err := Discover(folder, 0)
	if err != nil || len(drafts) != 1 {
		t.Fatalf("got the readings %q, and %v", every.Map(drafts, (*Draft).Summary), err)
	}
	return drafts[0]
}

func splitsOf(d *dataset.Dataset) []string {
	return []string{names(d.Train), names(d.Validation), names(d.Test)}
}

// laidOut fills in N with an image's number and S with its split.
func laidOut(images, masks string) files {
	f := files{}
	for i, split := range []string{"train", "train", "val", "test"} {
		fill := strings.NewReplacer("N", fmt.Sprint(i), "S", split)
		f[fill.Replace(images)], f[fill.Replace(masks)] = photograph(i), binaryPNG
	}
	return f
}

func TestLayoutsAreFound(t *testing.T) {
	for _, c := range [][3]string{
		{"images/N.jpg", "masks/N.png", "images/*.jpg masks/*.png"},
		{"N.Png", "N_mask.png", "*.png *_mask.png"},
		{"N.jpg", "N.png", "*.jpg *.png"},
		{"N.jpg", "labels/N.jpg.png", "*.jpg labels/*.jpg.png"},
		{"a/N.png", "b/N.png", "a/*.png b/*.png"},
		{"d/imgN.tif", "d/gtN.tif", "d/img*.tif d/gt*.tif"},
		{"case [N]/image.png", "case [N]/label.png", "*/image.png */label.png"},
		{"tile N/images/1.png", "tile N/masks/1.png", "*/images/*.png */masks/*.png"},
		{"img/S/N_rgb.png", "ann/S/N_ids.png", "img/*/*_rgb.png ann/*/*_ids.png"},
		{"S_images/N.png", "S_masks/N.png", "*_images/*.png *_masks/*.png"},
		{"S/N.png", "Sannot/N.png", "*/*.png *annot/*.png"},
	} {
		draft := discover(t, laidOut(c[0], c[1]).write(t))
		if all, _ := draft.Data.Split("all"); draft.images[0]+" "+draft.masks[0] != c[2] || len(all) != 4 {
			t.Errorf("%s gives %v with %d images, want %s", c[0], draft.Summary(), len(all), c[2])
		}
		if d := draft.Data; strings.Contains(c[0], "S") && (len(d.Train) != 2 || !strings.Contains(names(d.Validation), "val")) {
			t.Errorf("%s has the splits %v", c[0], splitsOf(d))
		}
	}
}

func describe(d *Draft) string {
	spell := func(c Class) string { return c.Name + "=" + strings.Join(c.Values, "+") }
	return fmt.Sprint(every.Map(d.Classes, spell), every.Map(d.Ignored, spell))
}

func TestClassesAndVoidAreGuessed(t *testing.T) {
	dark := color.Black
	scribble := colours(dark)
	scribble.Set(1, 1, red)
	scribble.Set(9, 9, blue)
	objects := image.NewGray(square)
	for i := range objects.Pix {
		objects.Pix[i] = uint8(i/side/4*4+i%side/4) % 9
	}
	for want, c := range map[string]struct {
		masks []string
		extra files
	}{
		"[background=0 foreground=255] []":                                  {masks: []string{binaryPNG, asPNG(colours(dark, color.White)), asJPEG(greys(0, 250))}},
		"[background=0 foreground=255+1] []":                                {masks: []string{binaryPNG, asPNG(greys(0, 1))}},
		"[background=0 class_1=1 class_7=7] [=255]":                         {masks: []string{asPNG(greys(0, 1, 7, 255))}},
		"[background=0 class_128=128 class_255=255] []":                     {masks: []string{asPNG(greys(0, 128, 255))}},
		"[background=0 class_1=1 class_2=2] []":                             {masks: []string{asPNG(greys(0, 1)), asPNG(paletted(color.Palette{dark, red, blue}, 1, 2))}},
		"[class_0000c8=#0000c8 class_c80000=#c80000] [=#000000]":            {masks: []string{asPNG(colours(red, red, blue, dark)), asPNG(scribble)}},
		"[background=#000000 class_0000c8=#0000c8 class_c80000=#c80000] []": {masks: []string{asPNG(colours(dark, dark, red, blue))}},
		"[no=#c80000 a: b=#0000c8] [void=#000000]": {
			[]string{asPNG(colours(dark, dark, red, blue))},
			files{"labelmap.txt": "# label:color_rgb:parts:actions\r\nno:200,0,0::\r\nvoid:0,0,0::\r\nunused:1,2,3::\r\na: b:0,0,200::"},
		},
		"[background=#000000 class_008000=#008000 class_800000=#800000] [=#e0e0c0]": {
			masks: []string{asPNG(colours(dark, color.RGBA{128, 0, 0, 255}, color.RGBA{0, 128, 0, 255}, color.RGBA{224, 224, 192, 255}))},
		},
		"[background=#000000 class_0000c8=#0000c8+2 class_c80000=#c80000+1] []": {masks: []string{
			asPNG(greys(0, 0, 1, 2)), asPNG(paletted(color.Palette{dark, red, blue}, 0, 0, 1, 2)), asPNG(colours(dark, dark, red, blue)),
		}},
		"[background=transparent foreground=0] []": {masks: []string{asPNG(colours(dark, color.Transparent))}},
		"[background=0 object=1..] []": {masks: []string{
			asPNG(greys(0, 1, 2)), asPNG(greys(0, 1, 2, 3)), asPNG(objects),
		}},
		"[sea=#0000c8 class_c80000=#c80000] [Unlabeled=#9b9b9b]": {
			[]string{asPNG(colours(red, blue, color.Gray{155}))},
			files{"classes.json": `{"classes": [{"title": "sea", "color": "#0000C8"}, {"title": "Unlabeled", "color": "#9B9B9B"}]}`},
		},
		"[sky=0 sea=2] []": {[]string{asPNG(greys(0, 2))}, files{"class_names.txt": "sky\nland\nsea\n"}},
	} {
		f := files{}
		for i, mask := range c.masks {
			f[fmt.Sprintf("images/%d.png", i)], f[fmt.Sprintf("masks/%d.png", i)] = photograph(i), mask
		}
		maps.Copy(f, c.extra)
		draft := discover(t, f.write(t))
		if got := describe(draft); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		all, _ := draft.Data.Split("all")
		for _, e := range all {
			if _, err := e.Mask(); err != nil {
				t.Errorf("%s: %v", want, err)
			}
		}
	}
}

func TestDoubtsAreExplained(t *testing.T) {
	grey := files{"images/a.png": photograph(0), "masks/a.png": asPNG(colours(red, blue, color.Gray{155}))}
	wantNote(t, grey.open(t), "the grey #9b9b9b (31% of the pixels) is a class, since")
	_, err := Discover(files{"images/a.png": photograph(0), "masks/a.jpg": asJPEG(greys(0, 1))}.write(t), 0)
	wantError(t, err, "again as PNG")
}

func TestADraftSavedElsewhereGivesTheSameData(t *testing.T) {
	for _, layout := range [][2]string{{"d [1]/images/N.png", "d [1]/masks/N.png"}, {"d [1]/S/images/N.png", "d [1]/S/masks/N.png"}} {
		root := laidOut(layout[0], layout[1]).write(t)
		draft := discover(t, filepath.Join(root, "d [1]"))
		for _, path := range []string{filepath.Join(root, "near.yaml"), filepath.Join(t.TempDir(), "far.yaml")} {
			text, err := draft.Text(path)
			if err != nil || os.WriteFile(path, text, 0o666) != nil {
				t.Fatal(err)
			}
			d, err := Open(path, 0)
			if err != nil {
				t.Fatal(err)
			}
			if len(d.Train) != len(draft.Data.Train) || !strings.HasSuffix(d.Test[0].Name, draft.Data.Test[0].Name) || !filepath.IsLocal(d.Test[0].Output()) {
				t.Errorf("%s gives %v, want %v", text, splitsOf(d), splitsOf(draft.Data))
			}
		}
	}
}

func TestPublicFoldersAreUnderstood(t *testing.T) {
	for folder, want := range map[string]string{
		"msrc21":                "images/*.png masks/*_GT.png: 23 classes, 1 ignored, 256 to test",
		"dubai":                 "*/images/*.jpg */masks/*.png: 5 classes, 2 ignored",
		"membranes":             "image/*.png label/*.png: 2 classes, 0 ignored",
		"formats/voc":           "image.jpg label.png: 3 classes, 1 ignored",
		"formats/jpeg-masks":    "images/*.jpg masks/*.jpg: 2 classes, 0 ignored",
		"formats/labelme":       "*.jpg *.json: 7 classes, 1 ignored",
		"formats/coco/polygons": "JPEGImages/*.jpg annotations.json: 7 classes, 0 ignored",
	} {
		d := discover(t, testenv.Shared(t, folder))
		got := fmt.Sprintf("%s %s: %d classes, %d ignored, %d to test", d.images[0], d.masks[0], len(d.Classes), len(d.Ignored), len(d.Data.Test))
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, want %s", folder, got, want)
		}
	}
}

func TestTheUserSaysWhichWayRoundMasksAre(t *testing.T) {
	edged := greys(0, 255, 255, 255)
	for _, orientation := range []byte{2, 3, 6} {
		f := files{"images/a.jpg": withOrientation(asJPEG(edged), orientation), "masks/a.png": asPNG(edged)}
		folder := f.write(t)
		_, err := Open(folder, 0)
		wantError(t, err, "potts init")

		f[dataset.FileName] = string(discover(t, folder).text(""))
		_, err = Open(f.write(t), 0)
		wantError(t, err, "mask_orientation: stored")
		f[dataset.FileName] = strings.Replace(f[dataset.FileName], "# mask_orientation: stored", "mask_orientation: stored", 1)
		f.open(t)
	}
}
