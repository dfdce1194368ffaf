package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// writeTiled saves a grey tiled TIFF, which has no data where pixel gives [raster.Ignored].
func (u user) writeTiled(name string, width, height int, pixel func(x, y int) uint8) {
	u.Helper()
	whole, greys := raster.Mask{Frame: raster.WholeFrame(width, height), Labels: make([]uint8, width*height)}, make([]uint16, raster.Ignored)
	for i := range greys {
		greys[i] = uint16(i)
	}
	for y := range height {
		for x := range width {
			whole.Labels[y*width+x] = pixel(x, y)
		}
	}
	sink, err := imageio.NewTIFFSink(u.path(name), width, height, imageio.Legend{Numbers: greys})
	u.check(err)
	u.check(sink.Write(whole))
	u.check(sink.Commit())
}

// Squares are bright squares on a dark ground, with no data in the first few columns.
const squareSide, missingColumns = 64, 8

func squareAt(x, y int) uint8 { return uint8((x/squareSide + y/squareSide) % 2) }

func (u user) writeSquares(name string, width, height int) {
	u.Helper()
	random := rand.New(rand.NewPCG(uint64(len(name)), 1))
	u.writeTiled("squares/masks/"+name, width, height, func(x, y int) uint8 { return 200 * squareAt(x, y) })
	u.writeTiled("squares/images/"+name, width, height, func(x, y int) uint8 {
		if x < missingColumns {
			return raster.Ignored
		}
		return 60 + 120*squareAt(x, y) + uint8(random.Uint32()%2)
	})
}

// runOnSquares trains on a small image, and scores one of some size.
func runOnSquares(t *testing.T, width, height int) (u user, output string) {
	t.Helper()
	u = newReleasedUser(t)
	u.writeSquares("train.tif", 256, 256)
	u.writeSquares("test.tif", width, height)
	u.write("squares/dataset.yaml", []byte("images: images/*.tif\nmasks: masks/*.tif\nclasses: {ground: 0, square: 200}\n"+
		"splits: {train: ['*/train*'], test: ['*/test*']}\n"))
	u.write("p.yaml", []byte("classifiers: {brightness: {use: logistic, in: image}}\n"))
	return u, u.potts("run", "p.yaml", "--data", "squares", "--out", "model")
}

func TestALargeTiledImageStreamsThroughRunAndPredict(t *testing.T) {
	const width, height = 4224, 4096 // more pixels than are ever read whole
	u, output := runOnSquares(t, width, height)
	u.says(output, "mean IoU 100.00%")
	found, err := result.Read(u.path("model"))
	u.check(err)
	if wrong, labelled := found.Images[0].Errors(); wrong != 0 || labelled != (width-missingColumns)*height {
		t.Errorf("%d of %d pixels are wrong", wrong, labelled)
	}
	u.predict(0, "squares/images/test.tif", "--out", "out", "--areas")
	u.says(string(u.read("out/areas.csv")), fmt.Sprintf("test.tif,%d,%d,%d,%[3]d\n", width, height, (width-missingColumns)*height/2))
	if !bytes.Equal(u.read("out/test.png"), u.read("model/predictions/images/test.png")) {
		t.Error("run and predict wrote different labels")
	}
	for pixel, label := range u.labels("out/test.png").Pix {
		if x, y := pixel%width, pixel/width; x >= missingColumns && label != squareAt(x, y) || x < missingColumns && label != raster.Ignored {
			t.Fatalf("the label at %d, %d is %d", x, y, label)
		}
	}
}

func TestPixelsWithoutDataGetNoClassInAnyOutput(t *testing.T) {
	u, _ := runOnSquares(t, 128, 64)
	u.predict(0, "squares/images/test.tif", "--out", "out", "--areas", "--masks", "--probabilities", "--overlays")
	u.says(string(u.read("out/areas.csv")), fmt.Sprintf("test.tif,128,64,%d,%d\n", (64-missingColumns)*64, 64*64))
	for _, name := range []string{"out/test.png", "out/test.mask.png"} {
		picture, err := png.Decode(bytes.NewReader(u.read(name)))
		u.check(err)
		_, _, _, missing := picture.At(missingColumns-1, 0).RGBA()
		_, _, _, present := picture.At(missingColumns, 0).RGBA()
		if missing != 0 || present != math.MaxUint16 {
			t.Errorf("%s has the opacity %d without data, and %d with", name, missing, present)
		}
	}
	probabilities, _, err := npy.ReadFile[float64](u.path("out/test.npy"))
	u.check(err)
	if edge := probabilities[2*missingColumns-1:][:2]; !math.IsNaN(edge[0]) || !(edge[1] > 0.5) {
		t.Errorf("the probabilities at the edge of the data are %v", edge)
	}
}

func TestAnUnlikeImageIsNamedEveryTime(t *testing.T) {
	u := trained(t)
	u.writeTiled("photos/grey.tif", 128, 96, func(x, y int) uint8 { return uint8(x + y) })
	const note = "grey.tif is unlike the training images"
	u.says(u.predict(0, "photos", "--out", "out"), note, "Labelled 4 images")
	resumed := u.predict(0, "photos", "--out", "out", "--areas")
	u.says(resumed, note, "Labelled 0 images")
	rows := bytes.Split(u.read("out/areas.csv"), []byte("\n"))
	if bytes.Count([]byte(resumed), []byte("unlike")) != 1 || !bytes.HasSuffix(rows[1], []byte(",")) || !bytes.Contains(rows[4][len("grey.tif"):], []byte("grey")) {
		t.Errorf("%s\nand the areas are\n%s", resumed, u.read("out/areas.csv"))
	}

	image := "data/images/" + u.named("test", 0)
	u.check(os.Rename(u.path("photos/grey.tif"), u.path(image))) // the format is told from the content
	u.says(u.potts("eval", "model/model.potts", "--data", data), u.named("test", 0)+" is unlike the training images")
}
