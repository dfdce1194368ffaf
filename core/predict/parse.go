package predict

import (
	"cmp"
	"errors"
	"image/color"
	"io"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/parse"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// keepParse holds an image's parse until its labels are written.
func (d *draft) keepParse(t infer.Tile) error {
	if t.Frame.Pixels() != t.Example.Width*t.Example.Height {
		return errors.New("it is so large that it is labelled in tiles, which have no one parse; leave out --parse")
	}
	d.parse = parse.New(t.Graph, t.Solution.States)
	return nil
}

func (o Options) writeParse(e *dataset.Example, tree *parse.Tree) error {
	const leastSide, mostSide = 320, 1024 // of each level's picture
	sheet := tree.Sheet(min(max(e.Width, e.Height, leastSide), mostSide), dataset.Colours(o.Model.Classes))
	colours := make([]color.RGBA, len(sheet.Palette))
	for i, c := range sheet.Palette {
		colours[i] = color.RGBAModel.Convert(c).(color.RGBA)
	}
	indices := raster.Mask{Frame: raster.WholeFrame(sheet.Rect.Dx(), sheet.Rect.Dy()), Labels: sheet.Pix}
	return cmp.Or(
		imageio.WriteLabels(o.path(e, parsePictureSuffix), indices, colours, parsePictureSuffix),
		atomicfile.Write(o.path(e, parseTreeSuffix), func(w io.Writer) error { return tree.WriteJSON(w, dataset.ClassNames(o.Model.Classes)) }),
	)
}
