package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/npy"
)

// trained returns a user with model/model.potts, and a.png, b.png and deep/a.png in photos/.
func trained(t *testing.T, sets ...string) user {
	t.Helper()
	u := newUser(t, small)
	u.potts(append([]string{"run", "drf", "--data", data, "--out", "model"}, sets...)...)
	for i, name := range []string{"a.png", "b.png", "deep/a.png"} {
		u.write("photos/"+name, u.read("data/images/"+u.named("test", i)))
	}
	return u
}

func (u user) predict(status int, args ...string) string {
	u.Helper()
	return u.exits(status, append([]string{"predict", "model/model.potts"}, args...)...)
}

func (u user) labels(name string) *image.Paletted {
	u.Helper()
	decoded, err := png.Decode(bytes.NewReader(u.read(name)))
	u.check(err)
	paletted, ok := decoded.(*image.Paletted)
	if !ok {
		u.Fatalf("%s has no palette", name)
	}
	return paletted
}

func TestPredictGoesOnPastBadFilesAndResumes(t *testing.T) {
	u := trained(t)
	whole := u.read("photos/b.png")
	u.write("photos/b.png", whole[:len(whole)/2])
	u.write("photos/notes.png", []byte("no image"))
	u.says(u.predict(1, "photos", "--out", "out"), "Labelled 2 images", "photos/b.png", "photos/notes.png", "2 of the inputs")

	u.write("photos/b.png", whole)
	u.check(os.Remove(u.path("photos/notes.png")))
	u.says(u.predict(0, "photos", "--out", "out"), "Labelled 1 image ", "2 more")

	// A changed input, a cut output and another model each mean new work.
	u.write("photos/a.png", whole)
	u.write("out/deep/a.png", u.read("out/deep/a.png")[:200])
	u.says(u.predict(0, "photos", "--out", "out"), "Labelled 2 images")
	u.potts("run", "drf", "--data", data, "--out", "other", "--set", "output=site")
	u.says(u.potts("predict", "other/model.potts", "photos", "--out", "out"), "Labelled 3 images")
}

func TestPredictNeverReplacesAUsersFile(t *testing.T) {
	u := trained(t)
	u.check(os.CopyFS(u.path("before"), os.DirFS(u.path("photos"))))
	u.says(u.predict(1, "photos", "--out", "photos/deep/.."), "would replace the input")
	u.says(u.predict(1, "photos/a.png", "--out", "photos/deep"), "potts did not write it")
	u.sameFiles("before", "photos")

	u.says(u.predict(0, "photos/a.png", "photos/deep/a.png", "--out", "both"), "Labelled 2 images")
	if n := len(u.files("both")); n != 2 {
		t.Errorf("two inputs of one name gave %d outputs", n)
	}
}

func TestAnImageNeverTakesTheLabelsOfAnotherOfItsName(t *testing.T) {
	u := trained(t)
	u.predict(0, "photos/a.png", "--out", "out", "--overlays")
	u.check(os.CopyFS(u.path("before"), os.DirFS(u.path("out"))))
	u.says(u.predict(1, "photos/deep/a.png", "--out", "out"), "out/a.png holds the labels of another image")
	u.says(u.predict(1, "photos/deep", "--out", "out", "--shard", "1/2"), "another image")
	u.sameFiles("before", "out")

	// It is still the same image when it is edited and reached another way, or when it is moved.
	u.write("photos/a.png", u.read("photos/b.png"))
	u.says(u.predict(0, u.path("photos/deep")+"/../a.png", "--out", "out"), "Labelled 1 image ")
	u.check(os.Rename(u.path("photos"), u.path("moved")))
	u.says(u.predict(0, "moved/a.png", "--out", "out"), "Labelled 0 images", "1 more")
}

func TestNewLabelsLeaveNoEarlierExtras(t *testing.T) {
	u := trained(t)
	u.potts("run", "him", "--data", data, "--out", "him")
	extras := []string{"predict", "him/model.potts", "photos", "--out", "out", "--probabilities", "--overlays", "--masks", "--parse", "--areas"}
	u.potts(extras...)
	u.says(u.potts(extras...), "Labelled 0 images")

	u.predict(0, "photos", "--out", "fresh")
	for name, content := range map[string]string{"b.overlay.jpg": "mine", "b.parse.json": "{}", "areas-1-of-2.csv": "image,width,height,weight\nb,2,2,7\n"} {
		u.write("out/"+name, []byte(content))
		u.write("fresh/"+name, []byte(content))
	}
	u.says(u.predict(0, "photos", "--out", "out"), "Labelled 3 images")
	u.sameFiles("fresh", "out")

	u.predict(0, "photos/a.png", "--out", "out", "--masks")
	u.check(os.Remove(u.path("out/a.png")))
	u.says(u.predict(1, "photos/a.png", "--out", "out"), "out/a.mask.png belongs to a label image that is gone")
}

func TestOutputsInsideTheInputFolderAreNotInputs(t *testing.T) {
	u := trained(t)
	args := []string{"photos", "--out", "photos/labels", "--probabilities", "--overlays", "--masks"}
	u.says(u.predict(0, args...), "Labelled 3 images")
	u.says(u.predict(0, args...), "Labelled 0 images", "3 more")

	// Nor are those of another --out, or a run's predictions.
	u.check(os.Rename(u.path("model/predictions"), u.path("photos/predictions")))
	u.says(u.predict(0, "photos", "--out", "photos/second"), "Labelled 3 images")
	u.says(u.predict(0, "photos", "--out", "elsewhere"), "Labelled 3 images")
}

func TestResumingRemovesTheDraftsThatAKillLeft(t *testing.T) {
	u := trained(t)
	u.predict(0, "photos", "--out", "clean")
	u.check(os.CopyFS(u.path("out"), os.DirFS(u.path("clean"))))
	for _, name := range []string{"out/.potts-ABC234.tmp", "out/deep/.potts-DEF567.tmp"} {
		u.write(name, []byte("half a file"))
		u.check(os.Chtimes(u.path(name), time.Time{}, time.Unix(1e9, 0)))
	}
	u.predict(0, "photos", "--out", "out")
	u.sameFiles("clean", "out")
}

func TestShardsShareOutTheImages(t *testing.T) {
	u := trained(t)
	u.predict(0, "data/images", "--out", "whole")
	for _, shard := range []string{"3/3", "1/3", "2/3"} {
		u.says(u.predict(0, "data/images", "--out", "shared", "--shard", shard), "Labelled 5 images")
	}
	u.says(u.predict(0, "data/images", "--out", "shared", "--shard", "2/3"), "Labelled 0 images")
	u.sameFiles("whole", "shared")

	// Each shard replaces its own rows of areas.csv, and lists them in a file of its own too.
	u.predict(0, "data/images", "--out", "shared", "--areas")
	u.potts("run", "drf", "--data", data, "--out", "other", "--set", "output=site")
	u.potts("predict", "other/model.potts", "data/images", "--out", "whole", "--areas")
	for _, shard := range []string{"1/2", "2/2"} {
		u.potts("predict", "other/model.potts", "data/images", "--out", "shared", "--areas", "--shard", shard)
	}
	if !bytes.Equal(u.read("shared/areas.csv"), u.read("whole/areas.csv")) || bytes.Count(u.read("shared/areas-2-of-2.csv"), []byte("\n")) != 1+7 {
		t.Errorf("the areas are\n%s\nand\n%s", u.read("shared/areas.csv"), u.read("shared/areas-2-of-2.csv"))
	}
}

func TestAreasListTheImagesOfEveryCommandWhileTheirLabelsStand(t *testing.T) {
	u := trained(t)
	u.predict(0, "photos/b.png", "--out", "out", "--areas")
	u.predict(0, "photos/a.png", "--out", "out", "--areas")
	u.says(string(u.read("out/areas.csv")), "\na.png,128,96,", "\nb.png,128,96,")

	u.write("photos/b.png", u.read("photos/deep/a.png"))
	u.predict(0, "photos/b.png", "--out", "out")
	if areas := u.read("out/areas.csv"); bytes.Contains(areas, []byte("b.png")) || !bytes.Contains(areas, []byte("a.png")) {
		t.Errorf("after b.png was labelled again, the areas are\n%s", areas)
	}
}

func TestExtrasAgreeWithTheLabels(t *testing.T) {
	u := trained(t, "--set", "output=site", "--set", "score.cell=1")
	u.check(os.Rename(u.path("photos/b.png"), u.path("photos/=b.png")))
	u.predict(0, "photos/a.png", "--out", "out")
	u.says(u.predict(0, "photos", "--out", "out", "--probabilities", "--overlays", "--masks", "--areas"), "Labelled 3 images")
	labels := u.labels("out/a.png")

	probabilities, shape, err := npy.ReadFile[float32](u.path("out/a.npy"))
	u.check(err)
	mask, err := png.Decode(bytes.NewReader(u.read("out/a.mask.png")))
	u.check(err)
	overlay, err := jpeg.DecodeConfig(bytes.NewReader(u.read("out/a.overlay.jpg")))
	u.check(err)
	if fmt.Sprint(shape, overlay.Width, overlay.Height) != "[96 128 2] 128 96" {
		t.Fatalf("the probabilities are %v, and the overlay %d×%d", shape, overlay.Width, overlay.Height)
	}
	for pixel, label := range labels.Pix {
		p := probabilities[2*pixel:][:2]
		if math.Abs(float64(p[0]+p[1])-1) > 1e-5 || kernel.ArgMax(p) != int(label) && math.Abs(float64(p[0]-p[1])) > 1e-5 {
			t.Fatalf("pixel %d has label %d and probabilities %v", pixel, label, p)
		}
		if got := color.RGBAModel.Convert(mask.At(pixel%128, pixel/128)); got != color.RGBAModel.Convert(labels.Palette[label]) {
			t.Fatalf("pixel %d has label %d and mask value %v", pixel, label, got)
		}
	}

	first := u.read("out/areas.csv")
	u.says(u.predict(0, "photos", "--out", "out", "--areas"), "Labelled 0 images")
	rows, err := csv.NewReader(bytes.NewReader(u.read("out/areas.csv"))).ReadAll()
	u.check(err)
	if buildings := strconv.Itoa(bytes.Count(labels.Pix, []byte{1})); len(rows) != 4 || rows[1][0] != "'=b.png" || rows[2][4] != buildings || !bytes.Equal(first, u.read("out/areas.csv")) {
		t.Errorf("with %s pixels of building in a.png, the areas are %q", buildings, rows)
	}
}

func TestExtrasReplaceOnlyWhatPottsWrote(t *testing.T) {
	u := trained(t)
	array := []byte(npy.Magic + "\x01\x00\x76\x00" + fmt.Sprintf("%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1, 1), }") + "mine")
	u.write("out/a.npy", array)
	u.write("out/b.mask.png", u.read("photos/b.png"))
	u.predict(0, "photos", "--out", "out")
	extras := []string{"--out", "out", "--probabilities", "--masks"}
	u.says(u.predict(1, append(extras, "photos")...), "out/a.npy exists", "out/b.mask.png exists", "Labelled 1 image ")
	if !bytes.Equal(u.read("out/a.npy"), array) || !bytes.Equal(u.read("out/b.mask.png"), u.read("photos/b.png")) {
		t.Error("a file of the user's was replaced")
	}

	u.write("photos/deep/a.png", u.read("photos/b.png"))
	u.says(u.predict(1, append(extras, "photos")...), "Labelled 1 image ", "2 of the inputs")
}

func TestPredictLabelsAgainWhenAFileThatAStageReadsChanges(t *testing.T) {
	u := newUser(t, "count=5,width=16,height=16,classes=2")
	name := u.named("test", 0)
	save := func(pixel ...float32) {
		var file bytes.Buffer
		u.check(npy.Write(&file, []int{16, 16, 2}, slices.Repeat(pixel, 16*16)))
		images, err := os.ReadDir(u.path("data/images"))
		u.check(err)
		for _, image := range images {
			array := image.Name()[:len(image.Name())-len("png")] + "npy"
			u.write("network/"+array, file.Bytes())
			u.write("network/images/"+array, file.Bytes())
		}
	}
	save(0.9, 0.1)
	u.write("p.yaml", []byte("classifiers:\n  network: {use: precomputed, folder: network}\n"))
	u.potts("run", "p.yaml", "--data", data, "--out", "model")
	args := []string{"data/images/" + name, "--out", "out", "--set", "classifiers.network.folder=network"}
	u.says(u.predict(0, args...), "Labelled 1 image ")
	u.says(u.predict(0, args...), "Labelled 0 images")
	save(0.1, 0.9)
	u.says(u.predict(0, args...), "Labelled 1 image ")
	if label := u.labels("out/" + name).Pix[0]; label != 1 {
		t.Errorf("the label is still %d", label)
	}
	u.write("new.png", u.read("data/images/"+name))
	u.says(u.predict(1, "new.png", "--out", "network", "--set", "classifiers.network.folder=network"), "reads the files in network")
}
