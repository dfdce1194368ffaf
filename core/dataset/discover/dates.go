package discover

import (
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// chooseDates keeps one of the images that show the same ground. Polygons are drawn on one date. On another they may lie
// under clouds or on a harvested field, and teach what is wrong. So the image is kept on which their classes differ most.
func (d *Draft) chooseDates() error {
	rest, before := d.Data.All(), len(d.leaveOut)
	for len(rest) > 0 {
		var same, others []*dataset.Example
		for _, e := range rest {
			if first := rest[0]; e.Box() == first.Box() && e.Place.SameGrid(first.Place, e.Width, e.Height) {
				same = append(same, e)
			} else {
				others = append(others, e)
			}
		}
		rest = others
		if len(same) == 1 {
			continue
		}
		scores := make([]float64, len(same))
		for i, e := range same {
			var err error
			scores[i], err = explainedByClass(e)
			if err != nil {
				return err
			}
		}
		best := same[slices.Index(scores, slices.Max(scores))]
		for _, e := range same {
			if e != best {
				d.leaveOut = append(d.leaveOut, escape(e.Name))
			}
		}
		d.choose("%d images show the same ground, and the classes differ most on %s, so leave_out names the rest; "+
			"take one out of that list if the shapes are true of its date too", len(same), best.Name)
	}
	if len(d.leaveOut) == before {
		return nil
	}
	return d.open()
}

// moments are those of some pixels' values in one band.
type moments struct{ count, sum, squares float64 }

func (m *moments) add(v float64) { m.count, m.sum, m.squares = m.count+1, m.sum+v, m.squares+v*v }

func (m moments) scatter() float64 { return m.squares - m.sum*m.sum/max(m.count, 1) }

// explainedByClass is the share of each band's variance that lies between the classes, summed over the bands and the labelled pixels.
func explainedByClass(e *dataset.Example) (float64, error) {
	all, byClass := make([]moments, e.Bands), make([][raster.Ignored]moments, e.Bands)
	for _, block := range e.Blocks(imageio.BlockPixels) {
		mask, err := e.ReadMask(block)
		if err != nil {
			return 0, err
		}
		if !dataset.HasLabels(mask.Labels) {
			continue
		}
		pixels, err := e.ReadImage(block)
		if err != nil {
			return 0, err
		}
		for pixel, label := range mask.Labels {
			for band := 0; label != raster.Ignored && band < pixels.Bands; band++ {
				all[band].add(float64(pixels.Sample(pixel, band)))
				byClass[band][label].add(float64(pixels.Sample(pixel, band)))
			}
		}
	}
	explained := 0.0
	for band, total := range all {
		within := 0.0
		for _, class := range byClass[band] {
			within += class.scatter()
		}
		if total.scatter() > 0 {
			explained += total.count * (1 - within/total.scatter())
		}
	}
	return explained, nil
}
