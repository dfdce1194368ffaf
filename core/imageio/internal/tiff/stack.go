package tiff

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/potts/potts/sdk/raster"
)

// A Stack describes a volume of labels. It is written as a plain TIFF with a
// compressed strip for each slice, since ImageJ reads neither tiles nor BigTIFF.
type Stack struct {
	Size    raster.Point
	Spacing raster.Spacing
	Style   Style
	OME     bool // it is described as OME does, and otherwise as ImageJ does
	Stamp   string
}

// stackSoftware is followed by the stamp, since the description is taken.
const stackSoftware = software + " stack "

// Write asks for the samples of each slice in turn.
func (s Stack) Write(out io.Writer, slice func(z int) []byte) error {
	file := classic.header()
	var strip bytes.Buffer
	compressor, at := zlib.NewWriter(nil), len(file)
	for z := range s.Size.Z {
		strip.Reset()
		compressor.Reset(&strip)
		_, _ = compressor.Write(slice(z)) // a buffer takes anything
		_ = compressor.Close()
		stripAt := at + len(classic.encode(s.entries(z, 0, 0), at, 0))
		end := (stripAt + strip.Len() + 1) / 2 * 2 // offsets must be even
		if end > math.MaxUint32 {
			return errors.New("its labels are past the 4 GB that a TIFF stack holds; cut the volume into parts")
		}
		next := end
		if z == s.Size.Z-1 {
			next = 0
		}
		file = slices.Concat(file, classic.encode(s.entries(z, stripAt, strip.Len()), at, next), strip.Bytes(), make([]byte, strip.Len()%2))
		if _, err := out.Write(file); err != nil {
			return err
		}
		file, at = nil, end
	}
	return nil
}

func (s Stack) entries(z, stripAt, stripSize int) []entry {
	const noUnit = 1
	photometric := BlackIsZero
	if s.Style.Samples == 3 {
		photometric = RGB
	}
	entries := []entry{
		numberEntry(tagWidth, typeLong, s.Size.X),
		numberEntry(tagHeight, typeLong, s.Size.Y),
		numberEntry(tagBits, typeShort, slices.Repeat([]int{s.Style.Bits}, s.Style.Samples)...),
		numberEntry(tagCompression, typeShort, compressedDeflate),
		numberEntry(tagPhotometric, typeShort, int(photometric)),
		numberEntry(tagStripOffsets, typeLong, stripAt),
		numberEntry(tagSamples, typeShort, s.Style.Samples),
		numberEntry(tagRowsPerStrip, typeLong, s.Size.Y),
		numberEntry(tagStripSizes, typeLong, stripSize),
		inverseEntry(tagXResolution, s.Spacing.X),
		inverseEntry(tagYResolution, s.Spacing.Y),
		numberEntry(tagResolutionUnit, typeShort, noUnit),
	}
	if z == 0 {
		entries = append(entries, textEntry(tagDescription, s.description()), textEntry(tagSoftware, stackSoftware+s.Stamp))
	}
	return entries
}

// inverseEntry is the fraction nearest to 1/size, by continued fractions, so that one that was read comes back as it was.
func inverseEntry(tag uint16, size float64) entry {
	above, below, lastAbove, lastBelow := 1.0, 0.0, 0.0, 1.0
	for rest := 1 / size; ; rest = 1 / (rest - math.Floor(rest)) {
		nextAbove, nextBelow := math.Floor(rest)*above+lastAbove, math.Floor(rest)*below+lastBelow
		if !(max(nextAbove, nextBelow) <= math.MaxUint32) {
			break
		}
		above, below, lastAbove, lastBelow = nextAbove, nextBelow, above, below
	}
	return entry{tag, typeFraction, numberEntry(tag, typeLong, int(above), max(int(below), 1)).values}
}

func (s Stack) description() string {
	if s.OME {
		return s.omeDescription()
	}
	text := fmt.Sprintf("ImageJ=1.11a\nimages=%d\nslices=%[1]d\n", s.Size.Z)
	if s.Spacing.Unit != "" {
		text += "unit=" + escapeForImageJ(s.Spacing.Unit) + "\n"
	}
	if s.Spacing.Z != 0 {
		text += fmt.Sprintf("spacing=%g\n", s.Spacing.Z)
	}
	return text + "loop=false\n"
}

// escapeForImageJ keeps a unit to one line of ASCII.
func escapeForImageJ(unit string) (text string) {
	for _, r := range strings.Replace(unit, "µm", "um", 1) {
		if r < ' ' || r > '~' {
			text += fmt.Sprintf(`\u%04X`, r)
		} else {
			text += string(r)
		}
	}
	return text
}

func (s Stack) omeDescription() string {
	var unit, sizes strings.Builder
	_ = xml.EscapeText(&unit, []byte(strings.Replace(s.Spacing.Unit, "inch", "in", 1))) // a builder takes anything
	for axis, size := range []float64{s.Spacing.X, s.Spacing.Y, s.Spacing.Z} {
		if s.Spacing.Unit != "" {
			fmt.Fprintf(&sizes, ` PhysicalSize%c="%g" PhysicalSize%[1]cUnit="%[3]s"`, "XYZ"[axis], size, unit.String())
		}
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">`+
		`<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint%d" BigEndian="true" Interleaved="%t" SizeX="%d" SizeY="%d" SizeZ="%d" SizeC="%d" SizeT="1"%s>`+
		`<Channel ID="Channel:0:0" SamplesPerPixel="%[6]d"/><TiffData IFD="0" PlaneCount="%[5]d"/></Pixels></Image></OME>`,
		s.Style.Bits, s.Style.Samples > 1, s.Size.X, s.Size.Y, s.Size.Z, s.Style.Samples, sizes.String())
}

// ReadStackStamp is [ReadStamp] for a [Stack].
func ReadStackStamp(src *io.SectionReader) (stamp string, whole bool) {
	l, at, err := readHeader(src)
	if err != nil {
		return "", false
	}
	first, _ := l.readDirectory(src, at) // a damaged one has no fields
	stamp, marked := strings.CutPrefix(first.text(src, tagSoftware), stackSoftware)
	if !marked {
		return "", false
	}
	f, err := Open("", src)
	if err != nil {
		return stamp, false
	}
	last := f.Pages[len(f.Pages)-1]
	_, err = last.chunks(src, image.Rect(0, 0, last.Width, last.Height))
	return stamp, err == nil
}
