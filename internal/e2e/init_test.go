package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"testing"
)

// writeArray saves bytes in a NumPy file, with planes of 32×32 whose halves have two values each.
func (u user) writeArray(name, shape string, noise int, halves ...[2]byte) {
	header := "{'descr': '|u1', 'fortran_order': False, 'shape': (" + shape + "), }\n"
	content := append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...)
	for _, plane := range halves {
		for i := range 32 * 32 {
			content = append(content, plane[i%32/16]+byte(i*i%noise))
		}
	}
	u.write(name, content)
}

func TestWhatInitFindsReachesPredict(t *testing.T) {
	u := newUser(t, "count=5,width=32,height=32")
	flat, telling := [2]byte{90, 90}, [2]byte{10, 200}
	for i := range 3 {
		u.writeArray(fmt.Sprintf("stacks/images/%d.npy", i), "6, 32, 32", 23+i, append(slices.Repeat([][2]byte{flat}, 5), telling)...)
		u.writeArray(fmt.Sprintf("stacks/masks/%d.npy", i), "32, 32", 1, [2]byte{0, 1})
		u.writeArray(fmt.Sprintf("bands/images/%d_dapi.npy", i), "32, 32", 23+i, flat)
		u.writeArray(fmt.Sprintf("bands/images/%d_gfp.npy", i), "32, 32", 23+i, telling)
		u.writeArray(fmt.Sprintf("bands/masks/%d.npy", i), "32, 32", 1, [2]byte{0, 1})
	}
	u.write("p.yaml", []byte("classifiers:\n  pixels: {use: logistic}\n"))
	for folder, labels := range map[string]string{"stacks": "0.png", "bands": "0_dapi.png"} {
		u.write(folder+"/notes.csv", []byte("a,b"))
		u.says(u.potts("init", folder), "left out 1 file (notes.csv)", "dataset.png")
		_, err := png.Decode(bytes.NewReader(u.read(folder + "/dataset.png")))
		u.check(err)
		u.potts("run", "p.yaml", "--data", folder, "--out", folder+"-run")
		u.potts("predict", folder+"-run/model.potts", folder+"/images", "--out", folder+"-labels")
		predicted, err := png.Decode(bytes.NewReader(u.read(folder + "-labels/" + labels)))
		u.check(err)
		if predicted.At(3, 9) == predicted.At(28, 9) {
			t.Errorf("%s: the last band was not seen", folder)
		}
	}
}
