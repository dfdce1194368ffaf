package tiff

import (
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/potts/potts/sdk/raster"
)

// A Place says which of a file's volumes an image is a slice of. Each time point and each OME series is one.
type Place struct {
	Volume  int // the same for the slices of one volume
	Spacing raster.Spacing
}

// SaysVolume reports whether the file calls its pages the slices of a volume. ImageJ
// calls those of any stack slices, so it must also give their distance, or time points.
func (f *File) SaysVolume() bool {
	if f.IsOME() {
		doc, _ := f.omeDocument() // a damaged one says nothing
		return len(doc.Series) > 0 && doc.Series[0].SizeZ > 1
	}
	return strings.Contains(f.Axes, "Z") || f.imageJNumber("slices") > 1 && (f.imageJValue("spacing") != "" || f.spacing.Unit != "" || f.imageJNumber("frames") > 1)
}

// imageJPlace is that of the i-th image, once channels have been joined.
func (f *File) imageJPlace(i int) Place {
	slices, frames := f.imageJNumber("slices"), f.imageJNumber("frames")
	switch order := strings.ToLower(f.imageJValue("order")); {
	case frames == 1:
		return Place{0, f.spacing}
	case strings.Index(order, "t") < strings.Index(order, "z"):
		return Place{i % frames, f.spacing}
	}
	return Place{i / slices, f.spacing}
}

// imageJSpacing is zero for other files, whose resolution is only for printing.
func (f *File) imageJSpacing(src *io.SectionReader) raster.Spacing {
	unit, depth := LengthUnit(f.imageJValue("unit")), f.imageJValue("spacing")
	if unit == "" && depth == "" {
		return raster.Spacing{}
	}
	z, _ := strconv.ParseFloat(depth, 64) // ImageJ leaves out a distance of 1
	first := f.Pages[0]
	return inOneUnit(
		length{first.inverseOf(src, tagXResolution), unit},
		length{first.inverseOf(src, tagYResolution), LengthUnit(f.imageJValue("yunit"))},
		length{z, LengthUnit(f.imageJValue("zunit"))})
}

// inverseOf reads a fraction upside down, or 0.
func (d directory) inverseOf(src *io.SectionReader, tag int64) float64 {
	const fractionSize = 8
	stored, err := d.bytes(src, tag)
	if err != nil || len(stored) != fractionSize {
		return 0
	}
	return float64(d.number(stored[4:])) / float64(d.number(stored[:4]))
}

func (s omeSeries) spacing() raster.Spacing {
	if s.PhysicalSizeX == "" {
		return raster.Spacing{}
	}
	read := func(size, unit string) length {
		value, _ := strconv.ParseFloat(strings.TrimSpace(size), 64)
		return length{value, LengthUnit(cmp.Or(unit, "µm"))}
	}
	spacing := inOneUnit(read(s.PhysicalSizeX, s.PhysicalSizeXUnit), read(s.PhysicalSizeY, s.PhysicalSizeYUnit), read(s.PhysicalSizeZ, s.PhysicalSizeZUnit))
	if s.PhysicalSizeZ == "" && s.SizeZ > 1 {
		return raster.Spacing{} // half a voxel size would give wrong volumes
	}
	return spacing
}

type length struct {
	value float64
	unit  string
}

var metres = map[string]float64{"Å": 1e-10, "nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "inch": 0.0254}

// Metres is the length of a unit, or 0 if it is not known.
func Metres(unit string) float64 { return metres[unit] }

// inOneUnit gives all in the unit of x. A length that is missing is 1.
func inOneUnit(x, y, z length) raster.Spacing {
	convert := func(l length) float64 {
		size := math.Abs(l.value)
		if size == 0 || math.IsNaN(size) || math.IsInf(size, 0) {
			return 1
		}
		if metres[l.unit] != 0 && metres[x.unit] != 0 && l.unit != x.unit {
			size *= metres[l.unit] / metres[x.unit]
		}
		return size
	}
	return raster.Spacing{X: convert(x), Y: convert(y), Z: convert(z), Unit: x.unit}
}

// LengthUnit spells a unit in one way. Pixels are no unit.
func LengthUnit(text string) string {
	switch strings.ToLower(text) {
	case "um", "µm", "μm", "\ufffdm", "?m", `\u00b5m`, `\u03bcm`, "micron", "microns", "micrometer", "micrometre":
		return "µm"
	case `\u00c5`, `\u212b`, "å", "angstrom":
		return "Å"
	case "in", "inches":
		return "inch"
	case "pixel", "pixels", "px":
		return ""
	}
	return strings.ToValidUTF8(text, "?")
}
