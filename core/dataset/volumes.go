package dataset

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// Volumes is the part of an [imageio.Reading] that is about depth and size. A model keeps that of its data set.
type Volumes struct {
	Dimensions int            `json:"dimensions,omitempty"`
	Directions string         `json:"directions,omitempty"`
	Spacing    raster.Spacing `json:"spacing,omitzero"`
}

func volumesOf(r imageio.Reading) Volumes { return Volumes{r.Dimensions, r.Directions, r.Spacing} }

// Apply returns a reading with these settings.
func (v Volumes) Apply(r imageio.Reading) imageio.Reading {
	r.Dimensions, r.Directions, r.Spacing = v.Dimensions, v.Directions, v.Spacing
	return r
}

// digest is what the settings add to an image's digest: nothing if there are none, since saved models know their images by it.
func (v Volumes) digest() []any {
	if v == (Volumes{}) {
		return nil
	}
	return []any{v}
}

// parseReading checks the keys that say how to read the images.
func (f *file) parseReading() error {
	if err := imageio.CheckAxes(f.axes.text); err != nil {
		return f.axes.Errorf("%v", err)
	}
	if err := f.dimensions.checkChoice("dimensions", "2", "3"); err != nil {
		return err
	}
	f.reading.Axes, f.reading.Spacing.Unit = f.axes.text, imageio.LengthUnit(f.unit.text)
	f.reading.Dimensions, _ = strconv.Atoi(f.dimensions.text) // 0 if it is absent
	if len(f.spacing) == 0 {
		return nil
	}
	if len(f.spacing) != 3 && (len(f.spacing) != 2 || f.reading.Dimensions == 3) {
		return f.spacing[0].Errorf("spacing is the distances [z, y, x] between voxels, such as [2, 0.5, 0.5], or [y, x] for flat images")
	}
	sizes := []float64{1}
	for _, e := range f.spacing {
		size, err := strconv.ParseFloat(e.text, 64)
		if err != nil || !(size > 0) || math.IsInf(size, 0) {
			return e.Errorf("%q is no distance; write a number above 0 with a decimal point, and its unit under `unit`", e.text)
		}
		sizes = append(sizes, size)
	}
	sizes = sizes[len(sizes)-3:]
	f.reading.Spacing.Z, f.reading.Spacing.Y, f.reading.Spacing.X = sizes[0], sizes[1], sizes[2]
	return nil
}

// settleDirections has every NIfTI file read the way round that most are stored.
func (d *Dataset) settleDirections(items []*item) error {
	counts := map[string]int{}
	for _, it := range items {
		if directions := it.headers[0].Form.Directions; directions != "" {
			counts[directions]++
		}
	}
	if len(counts) == 0 || items[0].reading.Dimensions == 2 {
		return nil
	}
	d.Volumes.Directions = slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	return phrase.FirstFew(every.InParallel(len(items), func(i int) error {
		items[i].reading.Directions = d.Volumes.Directions
		return items[i].inspect()
	}))
}

// makeVolumes replaces each series of slices by its volume, and checks the keys about volumes against the images.
func (d *Dataset) makeVolumes(f *file, items []*item, series [][]*item) ([]*item, error) {
	items, err := stackSeries(items, series)
	if err != nil {
		return nil, err
	}
	d.Volumes.Dimensions, d.Volumes.Spacing = f.reading.Dimensions, f.reading.Spacing
	var calibrated []string
	anyVolume, anySpacing := false, false
	for _, it := range items {
		e, stated := it.pages[0], f.reading.Spacing
		anyVolume, anySpacing = anyVolume || e.Depth > 1, anySpacing || e.Spacing.X > 0
		if stated.X > 0 && !isNear(e.Spacing, stated, e.Depth) {
			calibrated = append(calibrated, it.match.Written)
		}
	}
	if anyVolume {
		d.Volumes.Dimensions = 3
	}
	if calibrated != nil {
		d.notef("spacing and unit are not used for %s with a pixel size of their own (%s)", phrase.Count(len(calibrated), "image"), phrase.Some(calibrated))
	}
	var errs []error
	if f.reading.Dimensions == 3 && !anyVolume {
		errs = append(errs, f.dimensions.Errorf("dimensions is 3, but no image has several slices; if the pages that %s calls channels or time points "+
			"are slices, add `axes: ZYX`, and if each slice is a file, number the files", items[0].path))
	}
	if anyVolume && len(f.spacing) == 2 {
		errs = append(errs, f.spacing[0].Errorf("the images are volumes, so spacing needs three distances: [z, y, x]"))
	}
	if f.reading.Spacing.Unit != "" && !anySpacing {
		errs = append(errs, f.unit.Errorf("the images have no pixel size, so unit needs a spacing too, such as `spacing: [2, 0.5, 0.5]`"))
	}
	return items, errors.Join(errs...)
}

// isNear reports whether an image's spacing is the stated one, as nearly as people round it.
func isNear(own, stated raster.Spacing, depth int) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) < 0.01*b }
	return near(own.X, stated.X) && near(own.Y, stated.Y) && (depth == 1 || near(own.Z, stated.Z)) && own.Unit == cmp.Or(stated.Unit, own.Unit)
}
