package predict

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

const (
	mapSuffix            = ".tif"
	categoriesSuffix     = mapSuffix + ".aux.xml"
	probabilityMapSuffix = ".probabilities.tif"
)

// isMap reports whether an image gives a GeoTIFF. If it is too large for a PNG, that is its label image.
func isMap(e *dataset.Example) bool { return e.Place != nil && !e.IsVolume() }

func hasAreas(e *dataset.Example) bool { return isMap(e) && e.Place.HasAreas() }

// The extras of a GeoTIFF.
var (
	mapExtra = extra{
		suffix: mapSuffix,
		wanted: func(_ Extras, e *dataset.Example) bool { return isMap(e) && formatOf(e) != tiffFormat },
		open: func(o Options, e *dataset.Example, path string) (sink, error) {
			file, err := imageio.NewMapSink(path, e.Header(), mapLegend(o.Model.Classes, func() string { return mapSuffix }))
			return imageSink{file}, err
		},
		isOwn: stamped(mapSuffix),
	}
	categoriesExtra = extra{
		suffix: categoriesSuffix,
		wanted: func(_ Extras, e *dataset.Example) bool { return isMap(e) },
		open: func(o Options, _ *dataset.Example, path string) (sink, error) {
			return fixedFile{path, mapLegend(o.Model.Classes, nil).Categories()}, nil
		},
		isOwn: func(path string) bool {
			text, _ := os.ReadFile(path) // a file that cannot be read is not ours to replace
			return bytes.Contains(text, []byte(imageio.CategoriesMark))
		},
	}
	probabilityMapExtra = extra{
		suffix: probabilityMapSuffix,
		wanted: func(x Extras, e *dataset.Example) bool { return x.Probabilities && isMap(e) },
		open: func(o Options, e *dataset.Example, path string) (sink, error) {
			file, err := imageio.NewBandSink(path, e.Header(), dataset.ClassNames(o.Model.Classes), probabilityMapSuffix)
			return probabilityMap{file}, err
		},
		isOwn: stamped(probabilityMapSuffix),
	}
)

// mapLegend has the training labels' own numbers. If those were colours, it has the classes' places, and shows them in those colours.
func mapLegend(classes []dataset.Class, stamp func() string) imageio.MapLegend {
	legend := imageio.MapLegend{Names: dataset.ClassNames(classes), Colours: dataset.Colours(classes), Stamp: stamp}
	for _, class := range classes {
		if n, err := strconv.ParseUint(class.Value, 10, 16); err == nil && !slices.Contains(legend.Numbers, uint16(n)) {
			legend.Numbers = append(legend.Numbers, uint16(n))
		}
	}
	if len(legend.Numbers) < len(classes) {
		legend.Numbers = placesOf(classes)
	}
	return legend
}

// StoredNumbers has what an example's label image holds for each class. It is nil if that holds colours.
func StoredNumbers(e *dataset.Example, classes []dataset.Class) []uint16 {
	switch {
	case e.IsVolume():
		return VolumeLegend(classes).Numbers
	case isMap(e) && formatOf(e) == tiffFormat:
		return mapLegend(classes, nil).Numbers
	}
	return placesOf(classes)
}

func placesOf(classes []dataset.Class) (places []uint16) {
	for label := range classes {
		places = append(places, uint16(label))
	}
	return places
}

// A fixedFile does not depend on the labels.
type fixedFile struct {
	path    string
	content []byte
}

func (fixedFile) add(infer.Tile, raster.Mask) error { return nil }

func (f fixedFile) commit(infer.Labelled) error { return atomicfile.WriteBytes(f.path, f.content) }

func (fixedFile) discard() {}

type probabilityMap struct{ file imageio.BandSink }

func (m probabilityMap) add(tile infer.Tile, _ raster.Mask) error {
	return tile.Probabilities(func(y int, row []float32) error { return m.file.WriteRow(tile.Core.Min.X, y, tile.Core.Width(), row) })
}

func (m probabilityMap) commit(infer.Labelled) error { return m.file.Commit() }

func (m probabilityMap) discard() { m.file.Discard() }

// Ground is summed in whole square centimetres, so that the order of the tiles cannot change a digit.
const (
	squareCentimetresPerMetre   = 10_000
	squareCentimetresPerHectare = squareCentimetresPerMetre * geo.SquareMetresPerHectare
)

// addGround adds the ground that each class covers in a part of an image. Within a row of
// the part, a pixel's area changes so slowly that it is taken to do so in a straight line.
func addGround(ground []int64, labels raster.Mask, place *geo.Place) {
	var metres [raster.Ignored + 1]float64
	for y := range labels.Height {
		left, middle := float64(labels.X)+0.5, float64(labels.Y+y)+0.5
		first := place.PixelArea(left, middle)
		step := (place.PixelArea(left+float64(labels.Width), middle) - first) / float64(labels.Width)
		for x, label := range labels.Labels[y*labels.Width:][:labels.Width] {
			metres[label] += first + float64(x)*step
		}
	}
	for class := range ground {
		ground[class] += int64(math.Round(metres[class] * squareCentimetresPerMetre))
	}
}
