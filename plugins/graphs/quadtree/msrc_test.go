package quadtree

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// readMask numbers a mask's colours as they come, and ignores black.
func readMask(t *testing.T, name string) (mask raster.Mask, classes int) {
	file, err := os.ReadFile(testenv.Shared(t, "msrc21/masks/"+strings.Split(name, ".")[0]+"_GT.png"))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	mask.Frame = raster.WholeFrame(picture.Bounds().Dx(), picture.Bounds().Dy())
	var colours []color.Color
	for i := range mask.Pixels() {
		colour, label := color.RGBAModel.Convert(picture.At(i%mask.Width, i/mask.Width)), raster.Ignored
		if colour != (color.RGBA{A: 255}) {
			if !slices.Contains(colours, colour) {
				colours = append(colours, colour)
			}
			label = slices.Index(colours, colour)
		}
		mask.Labels = append(mask.Labels, uint8(label))
	}
	return mask, len(colours)
}

func TestTrueStatesLoseFewPixelsOfMSRC(t *testing.T) {
	names, err := os.ReadFile(testenv.Shared(t, "msrc21/splits/Validation.txt"))
	q := quadtree{Levels: 5, Width: 1}
	if err != nil || q.Prepare() != nil {
		t.Fatal(err)
	}
	var labelled, lost float64
	for name := range strings.FieldsSeq(string(names)) {
		mask, classes := readMask(t, name)
		q.ClassWeights = make([]float32, classes)
		nothing := raster.NewField(raster.Lattice{Frame: mask.Frame, Cell: raster.WholeImage}, classes)
		g, err := q.Build(&sdk.Call{Classes: classes}, []raster.Field{nothing}, &mask)
		if err != nil {
			t.Fatal(err)
		}
		for node, truth := range g.Truth {
			g.Truth[node] = max(truth, 0)
		}
		for i, label := range g.Paint(g.Truth).Labels {
			if truth := mask.Labels[i]; truth != raster.Ignored {
				labelled++
				if label != truth {
					lost++
				}
			}
		}
	}
	t.Logf("true states lose %.2f%% of labelled pixels", 100*lost/labelled)
	if lost > 0.02*labelled {
		t.Fail()
	}
}
