package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/testenv"
)

// byBrightness labels each pixel by its own value, so that a test can draw the labels that it wants.
const byBrightness = "version: 1\nfeatures:\n  bands: {use: bands, cell: 1}\nclassifiers:\n  site: {use: logistic, in: bands}\n"

// writePart draws bright squares with sides of some lengths in a row. The mask has those of more than 2 pixels a side.
func (u user) writePart(photo, mask string, sides ...int) {
	random := rand.New(rand.NewPCG(uint64(len(sides)), 1))
	picture, truth := image.NewGray(image.Rect(0, 0, 64, 32)), image.NewGray(image.Rect(0, 0, 64, 32))
	for pixel := range picture.Pix {
		x, y := pixel%64, pixel/64
		picture.Pix[pixel] = uint8(40 + random.IntN(20))
		if x/20 < len(sides) && x%20 < sides[x/20] && 5 <= y && y < 5+sides[x/20] {
			picture.Pix[pixel], truth.Pix[pixel] = 200, uint8(255*min(sides[x/20]/3, 1))
		}
	}
	for name, m := range map[string]image.Image{photo: picture, mask: truth} {
		var file bytes.Buffer
		u.check(png.Encode(&file, m))
		if name != "" {
			u.write(name, file.Bytes())
		}
	}
}

// inspector has followed the walk-through in docs/objects.md, with a pipeline that trains at once.
func inspector(t *testing.T) (u user, printed string) {
	t.Helper()
	u = newUser(t, "count=3,width=32,height=32")
	for i := range 20 {
		u.writePart(fmt.Sprintf("images/%02d.png", i), fmt.Sprintf("masks/%02d.png", i), [][]int{{1}, {8 + i%5, 2}, {9, 1, 6 + i%7}}[i%3]...)
	}
	u.writePart("photos/sound.png", "", 2)
	u.writePart("photos/faulty.png", "", 10, 1, 16)
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "objects.md"))
	u.check(err)
	u.write("dataset.yaml", regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindSubmatch(page)[1])
	u.write("brightness.yaml", []byte(byBrightness))
	for _, command := range regexp.MustCompile(`(?m)^potts ((run|predict|eval) .*)`).FindAllSubmatch(page, -1) {
		printed += u.potts(strings.Fields(strings.Replace(string(command[1]), "run ", "run brightness.yaml ", 1))...)
	}
	return u, printed
}

// objectRows returns the first cells of each row, joined.
func (u user) objectRows(name string, cells int) (rows []string) {
	u.Helper()
	lines, err := csv.NewReader(bytes.NewReader(u.read(name))).ReadAll()
	u.check(err)
	for _, line := range lines[1:] {
		rows = append(rows, strings.Join(line[:cells], " "))
	}
	return rows
}

func (u user) hasObjects(name string, cells int, want ...string) {
	u.Helper()
	if got := u.objectRows(name, cells); !slices.Equal(got, want) {
		u.Errorf("%s has the rows %q, want %q", name, got, want)
	}
}

func TestTheInspectorsWalkThrough(t *testing.T) {
	u, printed := inspector(t)
	u.says(printed, "Found 2 objects in 1 of 2 images", "Found 1 object in 1 of 2 images", "A false alarm was raised in 0 of")
	u.hasObjects("found/objects.csv", 12, "faulty.png defect 1 256 0.64 mm² 47.500 12.500 40 5 16 16")

	// The specks are labelled, and only the least size that training chose keeps them from being false objects.
	m := u.metrics("model")
	if o := m.Objects; o == nil || o.True == 0 || o.Counts != (objects.Counts{True: o.True, Predicted: o.True, Found: o.True}) || o.Images[score.Hit]+o.Images[score.Clean] != m.Images {
		t.Errorf("the objects of %d images are %+v", m.Images, o)
	}
	if !bytes.Equal(u.read("verdicts.csv"), u.read("model/verdicts.csv")) || len(u.objectRows("verdicts.csv", 1)) != m.Images {
		t.Errorf("eval has the verdicts\n%s\nand run\n%s", u.read("verdicts.csv"), u.read("model/verdicts.csv"))
	}
	u.predict(0, "photos", "--out", "all", "--min-size", "0", "--background", "none")
	u.hasObjects("all/objects.csv", 4, "faulty.png sound 1 1691", "faulty.png defect 2 100", "faulty.png defect 3 1", "faulty.png defect 4 256",
		"sound.png sound 1 2044", "sound.png defect 2 4")
	u.says(u.predict(1, "photos", "--out", "bad", "--background", "sund"), "sound, defect")

	t.Run("objects resume, and agree with their labels", func(t *testing.T) { checkObjectsResume(user{t, u.bin, u.home}) })
}

func checkObjectsResume(u user) {
	u.predict(0, "photos", "--out", "whole", "--min-size", "2")
	u.predict(0, "photos", "--out", "out", "--min-size", "2", "--shard", "2/2")
	u.predict(0, "photos", "--out", "out", "--min-size", "2", "--shard", "1/2")
	u.sameFiles("whole", "out")
	u.check(os.Remove(u.path("out/objects.csv")))
	u.says(u.predict(0, "photos", "--out", "out", "--min-size", "2"), "Labelled 0 images", "Found 3 objects in 2 of 2 images")
	u.sameFiles("whole", "out")

	u.writePart("photos/faulty.png", "", 7)
	u.predict(0, "photos", "--out", "out")
	u.hasObjects("out/objects.csv", 4, "sound.png defect 1 4")
	if files := u.files("out"); files["faulty.objects.csv"] != nil || files["faulty.objects.tif"] != nil {
		u.Error("the objects of replaced labels are still there")
	}

	mine := append(u.read("out/objects.csv"), "total,,,4,,,,,,,,,,,,\n"...)
	u.write("out/objects.csv", mine)
	u.says(u.predict(1, "photos", "--out", "out", "--objects"), "objects.csv exists, and potts did not write it")
	if !bytes.Equal(u.read("out/objects.csv"), mine) {
		u.Error("a user's total was lost")
	}
}

func TestObjectsAreCountedWholeAcrossHeldOutBlocks(t *testing.T) {
	u := newUser(t, "count=3,width=32,height=32")
	u.writePart("=part.png", "mask.png", 12, 16, 9)
	u.write("brightness.yaml", []byte(byBrightness))
	u.write("one.yaml", []byte(`{images: =part.png, masks: mask.png, classes: {background: 0, "=defect": 255}}`))
	u.potts("run", "brightness.yaml", "--data", "one.yaml", "--out", "model")
	if m := u.metrics("model"); m.HeldOut != "blocks" || m.Objects == nil || m.Objects.Counts != (objects.Counts{True: 3, Predicted: 3, Found: 3}) {
		t.Errorf("held-out %s have the objects %+v", m.HeldOut, m.Objects)
	}
	// A spreadsheet would take these names for formulas.
	u.hasObjects("model/verdicts.csv", 2, "'=part.png found")
	u.predict(0, "=part.png", "--out", "out", "--min-size", "200")
	u.hasObjects("out/objects.csv", 4, "'=part.png '=defect 1 256")
}

func TestObjectsAreScikitImages(t *testing.T) {
	python := testenv.Python(t, "skimage", "tifffile", "nibabel")
	u := newUser(t, "count=3,width=32,height=32")
	u.write("brightness.yaml", []byte(byBrightness))
	potts := u.command()
	script := exec.Command(python, filepath.Join(testenv.Root(), "internal", "e2e", "testdata", "regionprops.py"), potts.Path)
	script.Dir, script.Env = potts.Dir, potts.Env
	if output, err := script.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// Quick effort trains on windows of a large image, which are here of unequal sizes.
func TestObjectsAreCountedOverTheWindowsOfAnImage(t *testing.T) {
	const side, step, squares = 1601, 107, 15 * 15
	u, picture := newUser(t, "count=3,width=32,height=32"), image.NewGray(image.Rect(0, 0, side, side))
	for pixel := range picture.Pix {
		if x, y := pixel%side%step, pixel/side%step; 30 <= min(x, y) && max(x, y) < 70 {
			picture.Pix[pixel] = 255
		}
	}
	var file bytes.Buffer
	u.check(png.Encode(&file, picture))
	u.write("image.png", file.Bytes())
	u.write("mask.png", file.Bytes())
	u.write("large.yaml", []byte("images: image.png\nmasks: mask.png\nclasses: {background: 0, square: 255}\n"))
	u.write("brightness.yaml", []byte(byBrightness+"effort: quick\n"))
	u.says(u.potts("run", "brightness.yaml", "--set", "features.bands.cell=4", "--data", "large.yaml", "--out", "run"), "only that part is scored")
	got := u.metrics("run").Objects.Classes[0]
	if got.True < 3*squares/4 || got.True > squares || got.Found != got.True || got.Predicted != got.True {
		t.Errorf("most of %d squares were to be scored and found: %+v", squares, got)
	}
}
