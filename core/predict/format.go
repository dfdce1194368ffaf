package predict

import (
	"cmp"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// A format is the kind of file that holds an image's labels, and its mask. A volume's labels are its mask.
type format struct{ labelSuffix, maskSuffix string }

var (
	pngFormat         = format{".png", ".mask.png"}
	tiffFormat        = format{".tif", ".mask.tif"}
	niftiFormat       = format{labelSuffix: ".nii"}
	packedNIfTIFormat = format{labelSuffix: ".nii.gz"}
	arrayFormat       = format{labelSuffix: ".npy"}
	formats           = []format{pngFormat, tiffFormat, niftiFormat, packedNIfTIFormat, arrayFormat}
)

var mostPNGPixels = imageio.MaxPixels // a test lowers it

// formatOf chooses tiled TIFF for an image that is too large to be read whole, as its PNG would be too.
// A volume keeps its form.
func formatOf(e *dataset.Example) format {
	switch kind := e.Header().Form.Kind; {
	case kind == imageio.NIfTI && strings.EqualFold(filepath.Ext(e.Name), niftiFormat.labelSuffix):
		return niftiFormat
	case kind == imageio.NIfTI:
		return packedNIfTIFormat
	case kind == imageio.Array:
		return arrayFormat
	case e.IsVolume():
		return tiffFormat
	}
	if pixels := e.Width * e.Height; pixels > mostPNGPixels || pixels*e.Bands > imageio.MaxSamples {
		return tiffFormat
	}
	return pngFormat
}

// turnOfPlaces leads to the columns, rows and slices that the user knows. Those of a NIfTI file are its
// own, whichever way round the model reads it. Those of an array are what its axes were named.
func turnOfPlaces(e *dataset.Example) imageio.Turn {
	h := e.Header()
	if !h.Form.IsTurned() {
		h.Form = imageio.Form{}
	}
	return h.Turn()
}

// LabelName is the slash path of an example's label image, below the folder of results.
func LabelName(e *dataset.Example) string { return outputName(e, formatOf(e).labelSuffix) }

func outputName(e *dataset.Example, suffix string) string {
	return strings.TrimSuffix(e.Output(), pngFormat.labelSuffix) + suffix
}

func (f format) newSink(path string, e *dataset.Example, legend imageio.Legend) (imageio.Sink, error) {
	if e.IsVolume() {
		return imageio.NewVolumeSink(path, e.Header(), legend), nil
	}
	if f == tiffFormat {
		return imageio.NewTIFFSink(path, e.Width, e.Height, legend)
	}
	return imageio.NewPNGSink(path, e.Width, e.Height, legend), nil
}

// maskLegend stores labels in the values that the training masks had: grey if they were all numbers, and otherwise in colour.
func maskLegend(classes []dataset.Class, stamp string) imageio.Legend {
	numbers, colours, coloured := make([]uint16, len(classes)), dataset.Colours(classes), false
	for label, class := range classes {
		numbers[label] = uint16(label)
		if n, err := strconv.ParseUint(class.Value, 10, 16); err == nil {
			numbers[label], colours[label] = uint16(n), color.RGBA{uint8(n), uint8(n), uint8(n), math.MaxUint8}
		}
		coloured = coloured || strings.HasPrefix(class.Value, "#")
	}
	legend := imageio.Legend{Colours: colours, RGB: coloured, Stamp: func() string { return stamp }}
	if !coloured {
		legend.Numbers = numbers
	}
	return legend
}

// VolumeLegend stores a volume's labels in the masks' values. It prefers numbers, which programs for volumes expect.
func VolumeLegend(classes []dataset.Class) imageio.Legend {
	numbered := slices.Clone(classes)
	for i, class := range classes {
		numbered[i].Value = cmp.Or(class.Number, class.Value)
	}
	if legend := maskLegend(numbered, ""); !legend.RGB {
		return legend
	}
	return maskLegend(classes, "")
}
