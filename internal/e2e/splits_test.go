package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"
)

// sparselyLabelled returns a user whose d.yaml has one image in each split, and labels only in those named.
func sparselyLabelled(t *testing.T, labelled ...string) user {
	t.Helper()
	u := newUser(t, "count=5,width=32,height=32")
	save := func(path string, left, right byte) {
		halves := image.NewGray(image.Rect(0, 0, 32, 32))
		for i := range halves.Pix {
			halves.Pix[i] = []byte{left, right}[i%32/16]
		}
		var file bytes.Buffer
		u.check(png.Encode(&file, halves))
		u.write(path, file.Bytes())
	}
	text := "images: images/*.png\nmasks: masks/*.png\nclasses: {dark: 0, light: 1}\nignore: [255]\nsplits:\n"
	for i, split := range []string{"train", "validation", "test"} {
		save("images/"+split+".png", byte(i), 200)
		save("masks/"+split+".png", 255, 255)
		text += fmt.Sprintf("  %s: [images/%[1]s.png]\n", split)
	}
	for _, split := range labelled {
		save("masks/"+split+".png", 0, 1)
	}
	u.write("d.yaml", []byte(text))
	u.write("p.yaml", []byte("data: d.yaml\nclassifiers:\n  first: {use: logistic}\n  second: {use: logistic, in: first}\n"))
	return u
}

func TestSplitsWithoutLabelsAreNeitherTrainedOnNorScored(t *testing.T) {
	u := sparselyLabelled(t, "train")
	u.says(u.exits(1, "run", "p.yaml", "--split", "test"), "no labelled pixel in its test split")
	u.says(u.potts("run", "p.yaml", "--out", "out"), "held-out blocks of the training split", "global accuracy 100.00%")
	u.says(u.exits(1, "eval", "out/model.potts", "--data", "d.yaml"), "trained on every labelled image", "--split train")
	u.says(u.potts("eval", "out/model.potts", "--data", "d.yaml", "--split", "train"), "1 train image")
}

func TestScoringOnWhatTrainedAStageSaysSo(t *testing.T) {
	u := sparselyLabelled(t, "train", "validation", "test")
	u.says(u.potts("run", "p.yaml", "--split", "validation"), "The validation images also train second")
}
