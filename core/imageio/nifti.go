package imageio

import (
	"io"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/nifti"
	"github.com/potts/potts/sdk/raster"
)

func niftiPages(f *File, src *io.SectionReader) ([]page, error) {
	r, err := nifti.Unpacked(src)
	if err != nil {
		return nil, err
	}
	h, err := nifti.Read(r)
	if err != nil {
		return nil, err
	}
	form := Form{Kind: NIfTI, Directions: h.Directions(), geometry: h.Geometry}
	if f.reading.maskOf != nil && (!h.IsPlaced() || f.reading.maskOf.Directions == "") {
		form.Directions = f.reading.maskOf.Directions
	}
	form.axes = turnedAxes(form.Directions, f.reading.Directions)
	a := voxelArray{
		path: f.path, start: h.Start, packed: nifti.IsPacked(src), Type: h.Type, slope: h.Slope, intercept: h.Intercept,
		axes: "CT" + form.axes, sizes: slices.Clone(h.Sizes[:]),
	}
	slices.Reverse(a.sizes)
	switch channels := h.Sizes[4]; {
	case h.RGB && channels == 1:
		a.axes, a.sizes = a.axes[1:]+"C", append(a.sizes[1:], 3)
	case strings.Contains(f.reading.Axes, "C") && channels == 1:
		a.axes = "TC" + form.axes
	}
	steps := h.Steps()
	along := func(axis string) float64 { return steps[2-strings.Index(strings.ToUpper(form.axes), axis)] }
	spacing := raster.Spacing{X: along("X"), Y: along("Y"), Z: along("Z"), Unit: h.Unit()}
	if spacing == (raster.Spacing{X: 1, Y: 1, Z: 1}) {
		spacing = raster.Spacing{}
	}
	f.isArray, f.saysVolume = true, true
	volumes, err := a.volumes(Header{Spacing: spacing, Form: form}, src.Size())
	if f.reading.Dimensions != 2 {
		return volumes, err
	}
	var pages []page
	for i := 0; i < len(volumes) && len(pages) <= MaxPages; i++ {
		pages = append(pages, slicesOf(volumes[i])...)
	}
	return pages, err
}

// turnedAxes names a file's axes, as a [voxelArray] does, so that x, y and z lead in the wanted directions.
func turnedAxes(stored, wanted string) string {
	if stored == "" || !areDirections(wanted) {
		return "ZYX"
	}
	axes := make([]byte, 3)
	for i, letter := range stored {
		if axis := strings.IndexRune(wanted, letter); axis >= 0 {
			axes[2-i] = "XYZ"[axis]
		} else {
			opposite := (nifti.Backward + nifti.Forward)[strings.IndexRune(nifti.Forward+nifti.Backward, letter)]
			axes[2-i] = "xyz"[strings.IndexByte(wanted, opposite)]
		}
	}
	return string(axes)
}

// areDirections reports whether a text has one letter for each axis of the body, as "RAS" has.
func areDirections(text string) bool {
	return len(text) == 3 && strings.ContainsAny(text, "RL") && strings.ContainsAny(text, "AP") && strings.ContainsAny(text, "SI")
}
