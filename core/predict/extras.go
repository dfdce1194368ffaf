package predict

import (
	"io"
	"os"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/parse"
	"github.com/potts/potts/sdk/raster"
)

// A sink makes one file from an image's tiles. The file appears whole or not at all.
type sink interface {
	// add takes a tile and its labels. Tiles come from any goroutine and in any order.
	add(tile infer.Tile, labels raster.Mask) error
	// commit puts the file in its place, once every tile has been added.
	commit(done infer.Labelled) error
	// discard drops the file. It does nothing after commit.
	discard()
}

// An extra is a kind of file that is written beside an image's label image.
type extra struct {
	suffix string // follows the image's name
	wanted func(Extras, *dataset.Example) bool
	open   func(o Options, e *dataset.Example, path string) (sink, error) // nil if another kind's sink writes it
	// isOwn tells by its content whether potts wrote a file, since a user's own may have any name.
	isOwn func(path string) bool
	// suffices, if set, tells whether what an earlier command left is all that is asked for.
	suffices func(Options, *dataset.Example) bool
	// remove is set for a kind that is not one file.
	remove func(path string) error
}

const (
	probabilitySuffix      = ".npy"
	arrayProbabilitySuffix = ".probabilities.npy" // where the labels are NAME.npy
	overlaySuffix          = ".overlay.jpg"
	parsePictureSuffix     = ".parse.png"
	parseTreeSuffix        = ".parse.json"
)

// extras lists every kind. Writing, resuming and clearing away all follow from this table.
var extras = []extra{
	{
		suffix: probabilitySuffix, open: openProbabilities, isOwn: isProbabilityFile,
		wanted: func(x Extras, e *dataset.Example) bool { return x.Probabilities && formatOf(e) != arrayFormat },
	},
	{
		suffix: arrayProbabilitySuffix, open: openProbabilities, isOwn: isProbabilityFile,
		wanted: func(x Extras, e *dataset.Example) bool { return x.Probabilities && formatOf(e) == arrayFormat },
	},
	{suffix: overlaySuffix, wanted: func(x Extras, _ *dataset.Example) bool { return x.Overlays }, open: openOverlay, isOwn: startsWith(overlayStart)},
	maskIn(pngFormat),
	maskIn(tiffFormat),
	slicesExtra,
	objectTable, numbersIn(tiffFormat), numbersIn(niftiFormat), numbersIn(packedNIfTIFormat), numbersIn(arrayFormat),
	mapExtra, categoriesExtra, probabilityMapExtra, polygonsExtra,
	{suffix: parsePictureSuffix, wanted: wantsParse, open: openParsePicture, isOwn: stamped(parsePictureSuffix)},
	{suffix: parseTreeSuffix, wanted: wantsParse, open: openParseTree, isOwn: startsWith(parse.JSONStart)},
}

func wantsParse(x Extras, _ *dataset.Example) bool { return x.Parse }

// of lists the extras that are asked for of an image.
func (x Extras) of(e *dataset.Example) (wanted []extra) {
	for _, kind := range extras {
		if kind.wanted(x, e) {
			wanted = append(wanted, kind)
		}
	}
	return wanted
}

// maskIn is the labels in the data set's own values, for the images of one format.
func maskIn(f format) extra {
	return extra{
		suffix: f.maskSuffix,
		wanted: func(x Extras, e *dataset.Example) bool { return x.Masks && formatOf(e) == f && !e.IsVolume() },
		open: func(o Options, e *dataset.Example, path string) (sink, error) {
			file, err := f.newSink(path, e, maskLegend(o.Model.Classes, f.maskSuffix))
			return imageSink{file}, err
		},
		isOwn: stamped(f.maskSuffix),
	}
}

// An imageSink needs only the labels.
type imageSink struct{ file imageio.Sink }

func (s imageSink) add(_ infer.Tile, labels raster.Mask) error { return s.file.Write(labels) }

func (s imageSink) commit(infer.Labelled) error { return s.file.Commit() }

func (s imageSink) discard() { s.file.Discard() }

// stamped knows an extra that is an image, which has its suffix for a stamp.
func stamped(suffix string) func(path string) bool {
	return func(path string) bool {
		text, _, _ := imageio.ReadStamp(path)
		return text == suffix
	}
}

func startsWith(start string) func(path string) bool {
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer func() { _ = file.Close() }() // it was only read
		found := make([]byte, len(start))
		_, err = io.ReadFull(file, found)
		return err == nil && string(found) == start
	}
}
