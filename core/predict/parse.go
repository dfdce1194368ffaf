package predict

import (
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

// A parseSink holds an image's parse until its labels are written.
type parseSink struct {
	tree  *parse.Tree
	write func(*parse.Tree) error
}

func (s *parseSink) add(t infer.Tile, _ raster.Mask) error {
	if t.Frame.Pixels() != t.Example.Width*t.Example.Height {
		return errors.New("it is so large that it is labelled in tiles, which have no one parse; leave out --parse")
	}
	s.tree = parse.New(t.Graph, t.Solution.States)
	return nil
}

func (s *parseSink) commit(infer.Labelled) error { return s.write(s.tree) }

func (*parseSink) discard() {}

func openParseTree(o Options, _ *dataset.Example, path string) (sink, error) {
	return &parseSink{write: func(tree *parse.Tree) error {
		return atomicfile.Write(path, func(w io.Writer) error { return tree.WriteJSON(w, dataset.ClassNames(o.Model.Classes)) })
	}}, nil
}

func openParsePicture(o Options, e *dataset.Example, path string) (sink, error) {
	const leastSide, mostSide = 320, 1024 // of each level's picture
	return &parseSink{write: func(tree *parse.Tree) error {
		sheet := tree.Sheet(min(max(e.Width, e.Height, leastSide), mostSide), dataset.Colours(o.Model.Classes))
		colours := make([]color.RGBA, len(sheet.Palette))
		for i, c := range sheet.Palette {
			colours[i] = color.RGBAModel.Convert(c).(color.RGBA)
		}
		indices := raster.Mask{Frame: raster.WholeFrame(sheet.Rect.Dx(), sheet.Rect.Dy()), Labels: sheet.Pix}
		return imageio.WriteLabels(path, indices, colours, parsePictureSuffix)
	}}, nil
}
